"""The encoders on tiny random weights, against their definitions in NumPy."""

import shutil

import huggingface_hub
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from safetensors.numpy import load_file
from scipy.special import softmax
from sentencepiece import SentencePieceProcessor

from jaxemo.errors import InputError
from jaxemo.io.images import read_image
from jaxemo.vision import texts, vocabularies
from jaxemo.vision.encoders import weights
from jaxemo.vision.extraction import extract
from jaxemo.vision.registry import resolve_views
from jaxemo.vision.squares import square
from tests import tiny_encoders
from tests.tiny_encoders import BIAS, HEADS, LAYERS, PATCH, SCALE, TEXT_LENGTH, WIDTH


class PlainSiglip:
    def __init__(self, folder, tower):
        stored = load_file(folder / "model.safetensors")
        self.tensors = {name.removeprefix(f"{tower}_model."): stored[name] for name in stored}

    def linear(self, name, x):
        weight = self.tensors[f"{name}weight"]
        return x @ weight.reshape(len(weight), -1).T + self.tensors[f"{name}bias"]

    def norm(self, name, x):
        standard = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-6)
        return standard * self.tensors[f"{name}.weight"] + self.tensors[f"{name}.bias"]

    def perceptron(self, name, x):
        x = self.linear(f"{name}mlp.fc1.", x)
        gate = 1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x**3))
        return self.linear(f"{name}mlp.fc2.", x * gate / 2)

    def attend(self, name, *projected):
        heads = zip(*(np.hsplit(each, HEADS) for each in projected), strict=True)
        mixed = [softmax(q @ k.T / (WIDTH / HEADS) ** 0.5, axis=1) @ v for q, k, v in heads]
        return self.linear(f"{name}.out_proj.", np.hstack(mixed))

    def blocks(self, x):
        x = x + self.tensors["embeddings.position_embedding.weight"]
        for name in (f"encoder.layers.{depth}." for depth in range(LAYERS)):
            normed = self.norm(f"{name}layer_norm1", x)
            projected = [self.linear(f"{name}self_attn.{part}_proj.", normed) for part in "qkv"]
            x = x + self.attend(f"{name}self_attn", *projected)
            x = x + self.perceptron(name, self.norm(f"{name}layer_norm2", x))
            yield x


def test_the_vision_tower(tiny, photos):
    net = PlainSiglip(tiny["JAXEMO_SIGLIP2"], "vision")
    image = np.asarray(Image.open(photos / "3.png").resize((224, 224), Image.Resampling.BILINEAR))
    patches = sliding_window_view(image / 127.5 - 1, (PATCH, PATCH), (0, 1))[::PATCH, ::PATCH]
    _, middle, last = net.blocks(net.linear("embeddings.patch_embedding.", patches.reshape(49, -1)))
    tokens = net.norm("post_layernorm", last)
    query = net.linear("head.attention.in_proj_", net.tensors["head.probe"][0])[:, :WIDTH]
    _, key, value = np.hsplit(net.linear("head.attention.in_proj_", tokens), 3)
    pooled = net.attend("head.attention", query, key, value)
    pooled += net.perceptron("head.", net.norm("head.layernorm", pooled))

    found = extract(photos, "siglip2,siglip2_mid").views
    assert_allclose(found["siglip2"][3], pooled[0], atol=2e-3)
    assert_allclose(found["siglip2_mid"][3], middle.mean(0), atol=2e-3)


def test_the_text_tower(tiny):
    net = PlainSiglip(tiny["JAXEMO_SIGLIP2"], "text")
    tokenizer = SentencePieceProcessor(str(tiny["JAXEMO_SIGLIP2"] / "tokenizer.model"))
    ids = tokenizer.encode("misty forest", add_eos=True)
    ids += [0] * (TEXT_LENGTH - len(ids))
    *_, last = net.blocks(net.tensors["embeddings.token_embedding.weight"][ids])
    expected = net.linear("head.", net.norm("final_layer_norm", last[-1]))
    found = texts.embed_texts(["cats", "Misty FOREST", "owls " * 100])
    assert_allclose(found[1], expected / np.linalg.norm(expected), atol=1e-5)


def test_the_resnet(tiny, photos):
    tensors = load_file(tiny["JAXEMO_RESNET"] / "model.safetensors")

    def windows(x, side, stride):
        padded = np.pad(x, [(side // 2,) * 2] * 2 + [(0, 0)])
        return sliding_window_view(padded, (side, side), (0, 1))[::stride, ::stride]

    def layer(kernel, norm, x, stride=1):
        weight = tensors[f"{kernel}.weight"]
        y = np.einsum("yxihw,oihw->yxo", windows(x, weight.shape[-1], stride), weight)
        y = (y - tensors[f"{norm}.running_mean"]) / np.sqrt(tensors[f"{norm}.running_var"] + 1e-5)
        return y * tensors[f"{norm}.weight"] + tensors[f"{norm}.bias"]

    image = square(read_image(photos / "3.png"), resolve_views("cnn")[0].framing) / 255
    x = layer("conv1", "bn1", (image - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225], 2).clip(0)
    x = windows(x, 3, 2).max((-2, -1))
    for block, stride in (("1.0", 1), ("2.0", 2), ("3.0", 2), ("4.0", 2), ("4.1", 1)):
        name = f"layer{block}"
        y = layer(f"{name}.conv1", f"{name}.bn1", x).clip(0)
        y = layer(f"{name}.conv2", f"{name}.bn2", y, stride).clip(0)
        if block.endswith("0"):
            x = layer(f"{name}.downsample.0", f"{name}.downsample.1", x, stride)
        x = (x + layer(f"{name}.conv3", f"{name}.bn3", y)).clip(0)
    assert_allclose(extract(photos, "cnn").views["cnn"][3], x.mean((0, 1)), rtol=1e-3, atol=1e-4)


def test_bfloat16_is_close_to_float32_and_cached_apart(tiny, photos, monkeypatch):
    exact = extract(photos, "siglip2").views["siglip2"]
    monkeypatch.setenv("JAXEMO_PRECISION", "bfloat16")
    error = np.linalg.norm(extract(photos, "siglip2").views["siglip2"] - exact)
    assert 0 < error < 0.03 * np.linalg.norm(exact)


def test_an_image_does_not_depend_on_its_batch(tiny, photos, empty_cache):
    together = extract(photos, "siglip2").views["siglip2"]
    shutil.rmtree(empty_cache)
    assert_array_equal(extract(photos / "2.png", "siglip2").views["siglip2"][0], together[2])


def test_an_unrelated_concept_scores_the_bias():
    logits = texts.match_logits(3 * np.eye(4)[:2], np.eye(4)[1:], SCALE, BIAS)
    assert_allclose(logits, [[BIAS] * 3, [SCALE + BIAS, BIAS, BIAS]])


def test_concepts_are_scored_one_by_one_from_a_users_list(tiny, photos, tmp_path):
    (tmp_path / "a.txt").write_text("cats\ndogs\nmisty forest\n")
    (tmp_path / "b.txt").write_bytes(b"\xef\xbb\xbfMisty_Forest\r\n\r\n cats \r\n")
    first = extract(photos, f"siglip2,anp={tmp_path / 'a.txt'}")
    second = extract(photos, f"anp={tmp_path / 'b.txt'}")
    assert_array_equal(second.views["anp"], first.views["anp"][:, [2, 0]])

    image, (text,) = first.views["siglip2"][0], texts.embed_texts(["this is a photo of dogs."])
    expected = SCALE * image @ text / np.linalg.norm(image) + BIAS
    assert first.views["anp"][0, 1] == pytest.approx(expected, abs=1e-4)

    (tmp_path / "b.txt").unlink()  # A model keeps the list.
    assert_array_equal(
        extract(photos, provenance=second.provenance).views["anp"], second.views["anp"]
    )


@pytest.mark.parametrize(
    ("content", "message"), [(b"\n \n", "no concepts"), ("cats".encode("utf-16"), "UTF-8")]
)
def test_an_unusable_list_is_refused(tmp_path, content, message):
    (tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(InputError, match=message):
        resolve_views(f"anp={tmp_path / 'a.txt'}")


def test_the_vocabularies_have_the_papers_sizes():
    assert len(set(vocabularies.ATTRIBUTE_PROMPTS)) == 102
    assert len(set(vocabularies.PAIR_PROMPTS)) == 1200


def test_a_model_never_meets_other_weights(tiny, photos, tmp_path, monkeypatch):
    first = extract(photos, "siglip2")
    monkeypatch.setenv("JAXEMO_SIGLIP2", str(tiny_encoders.write_siglip(tmp_path / "other", 1)))
    with pytest.raises(InputError, match="came from the weights siglip"):
        extract(photos, provenance=first.provenance)
    assert not np.allclose(extract(photos, "siglip2").views["siglip2"], first.views["siglip2"])


def test_damaged_or_missing_weights_are_named(photos, tmp_path, monkeypatch):
    monkeypatch.setenv("JAXEMO_RESNET", str(tmp_path))
    with pytest.raises(InputError, match=r"has no model\.safetensors"):
        extract(photos, "cnn")
    (tmp_path / "model.safetensors").write_bytes(b"cut off")
    with pytest.raises(InputError, match="does not hold whole"):
        extract(photos, "cnn")


def test_offline_the_size_and_the_way_out_are_given(photos, empty_cache, monkeypatch, caplog):
    def offline(repository, name, revision):
        assert "1.5 GB" in caplog.text
        assert len(revision) == 40
        raise OSError("no route to host")

    monkeypatch.delenv("JAXEMO_SIGLIP2", raising=False)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    assert not weights.at_hand("siglip2")
    with pytest.raises(InputError, match=r"no route to host.*--views handcrafted"):
        extract(photos)
