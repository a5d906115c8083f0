"""Folders with both encoders' layouts and tiny random weights, for tests without a download."""

import json

import numpy as np
from safetensors.numpy import save_file
from sentencepiece import SentencePieceTrainer

WIDTH, HEADS, LAYERS, PATCH, TEXT_LENGTH = 16, 2, 3, 32, 64
SCALE, BIAS = 10.0, -4.0
LETTERS = "abcdefghijklmnopqrstuvwxyz"


def write_siglip(folder, seed=0):
    random, tensors = np.random.default_rng(seed), {}

    def layer(name, *shape):
        spread = np.prod(shape[1:]) ** -0.5
        tensors[f"{name}weight"] = random.normal(len(shape) == 1, min(spread, 0.3), shape)
        tensors[f"{name}bias"] = random.normal(0, 0.1, shape[0])

    def perceptron(name):
        layer(f"{name}mlp.fc1.", 2 * WIDTH, WIDTH)
        layer(f"{name}mlp.fc2.", WIDTH, 2 * WIDTH)

    for tower, length in (("vision_model.", (224 // PATCH) ** 2), ("text_model.", TEXT_LENGTH)):
        tensors[f"{tower}embeddings.position_embedding.weight"] = random.normal(
            0, 0.1, (length, WIDTH)
        )
        for block in (f"{tower}encoder.layers.{depth}." for depth in range(LAYERS)):
            perceptron(block)
            for name in ("q", "k", "v", "out"):
                layer(f"{block}self_attn.{name}_proj.", WIDTH, WIDTH)
            for number in (1, 2):
                layer(f"{block}layer_norm{number}.", WIDTH)
    layer("vision_model.embeddings.patch_embedding.", WIDTH, 3, PATCH, PATCH)
    layer("vision_model.post_layernorm.", WIDTH)
    layer("vision_model.head.attention.in_proj_", 3 * WIDTH, WIDTH)
    layer("vision_model.head.attention.out_proj.", WIDTH, WIDTH)
    layer("vision_model.head.layernorm.", WIDTH)
    perceptron("vision_model.head.")
    layer("text_model.final_layer_norm.", WIDTH)
    layer("text_model.head.", WIDTH, WIDTH)
    tensors["vision_model.head.probe"] = random.normal(size=(1, 1, WIDTH))
    tensors["text_model.embeddings.token_embedding.weight"] = random.normal(
        size=(len(LETTERS) + 4, WIDTH)
    )
    tensors |= {"logit_scale": np.log([SCALE]), "logit_bias": np.array([BIAS])}
    _save(folder, tensors)
    heads = {"num_attention_heads": HEADS}
    (folder / "config.json").write_text(json.dumps({"vision_config": heads, "text_config": heads}))
    with (folder / "tokenizer.model").open("wb") as stream:
        special = {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1}
        options = {"model_type": "char", "model_writer": stream, "minloglevel": 2}
        SentencePieceTrainer.train(sentence_iterator=iter([LETTERS]), **special, **options)
    return folder


def write_resnet(folder, seed=0):
    """Stages of 1, 1, 1 and 2 blocks, ending in 64 channels."""
    random, tensors = np.random.default_rng(seed), {}

    def layer(kernel, norm, given, made, side):
        spread = (2 / given) ** 0.5 / side
        tensors[f"{kernel}.weight"] = random.normal(0, spread, (made, given, side, side))
        for part, middle in (("weight", 1), ("bias", 0.1), ("running_mean", 0), ("running_var", 1)):
            tensors[f"{norm}.{part}"] = random.normal(middle, 0.1, made)

    layer("conv1", "bn1", 3, given := 2, 7)
    for stage, block in ((1, 0), (2, 0), (3, 0), (4, 0), (4, 1)):
        name, inner = f"layer{stage}.{block}", 2**stage
        layer(f"{name}.conv1", f"{name}.bn1", given, inner, 1)
        layer(f"{name}.conv2", f"{name}.bn2", inner, inner, 3)
        layer(f"{name}.conv3", f"{name}.bn3", inner, 4 * inner, 1)
        if block == 0:
            layer(f"{name}.downsample.0", f"{name}.downsample.1", given, 4 * inner, 1)
        given = 4 * inner
    _save(folder, tensors)
    return folder


def _save(folder, tensors):
    folder.mkdir(parents=True, exist_ok=True)
    arrays = {name: tensor.astype(np.float32) for name, tensor in tensors.items()}
    save_file(arrays, folder / "model.safetensors")
