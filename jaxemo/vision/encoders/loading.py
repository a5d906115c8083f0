"""From a folder of safetensors to the parameters of `siglip` and `resnet`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import jax
import numpy as np
from safetensors import SafetensorError, safe_open

from jaxemo.errors import InputError
from jaxemo.vision.encoders.resnet import Block, Convolution, ResNet
from jaxemo.vision.encoders.siglip import Parameters

_TOKEN_TABLE = "text_model.embeddings.token_embedding.weight"
_BATCH_NORM_EPSILON = 1e-5


@contextmanager
def _tensors(folder: Path, kind: str) -> Iterator[Any]:
    path = folder / "model.safetensors"
    try:
        with safe_open(path, framework="numpy") as tensors:
            yield tensors
    except (SafetensorError, OSError) as error:
        raise InputError(
            f"{path} does not hold whole {kind} weights ({error}). Download the file again, "
            "or name another folder."
        ) from error


def load_tower(folder: Path, tower: str, dtype: str = "float32") -> tuple[Parameters, int]:
    """SigLIP's "vision" or "text" tower and its number of heads. `dtype` is for the products."""
    prefix = f"{tower}_model."
    parameters: Parameters = {}
    with _tensors(folder, "SigLIP") as tensors:
        tensors.get_slice(f"{prefix}embeddings.position_embedding.weight")
        for name in tensors.keys():  # noqa: SIM118
            if name.startswith(prefix) and name != _TOKEN_TABLE:
                *parents, leaf = name.removeprefix(prefix).split(".")
                node = parameters
                for parent in parents:
                    node = node.setdefault(parent, {})
                tensor = tensors.get_tensor(name)
                # The blocks hold nearly all the work. A head multiplies single rows, for which
                # XLA would widen its weights again on every call.
                kind = dtype if tensor.ndim > 1 and parents[0] == "encoder" else "float32"
                node[leaf] = jax.device_put(tensor.astype(kind, copy=False))
    if tower == "vision":
        _split_projections(parameters["head"]["attention"])
    try:
        config = json.loads((folder / "config.json").read_bytes())
    except ValueError as error:
        raise InputError(f"{folder / 'config.json'} is not JSON: {error}.") from error
    return parameters, config.get(f"{tower}_config", {}).get("num_attention_heads", 12)


def _split_projections(attention: Parameters) -> None:
    """Give the pooling head's attention the layout that the blocks' attention has."""
    weights = np.split(np.asarray(attention.pop("in_proj_weight")), 3)
    biases = np.split(np.asarray(attention.pop("in_proj_bias")), 3)
    for name, weight, bias in zip(("q_proj", "k_proj", "v_proj"), weights, biases, strict=True):
        attention[name] = jax.device_put({"weight": weight, "bias": bias})


def load_token_rows(folder: Path, ids: np.ndarray) -> np.ndarray:
    """The rows [N, T, W] for ids [N, T]. The table is half the file, so it is never read whole."""
    with _tensors(folder, "SigLIP") as tensors:
        table = tensors.get_slice(_TOKEN_TABLE)
        rows = {row: table[row : row + 1][0] for row in set(ids.ravel().tolist())}
    return np.array([[rows[row] for row in text] for text in ids.tolist()], np.float32)


def load_calibration(folder: Path) -> tuple[float, float]:
    """The scale and the bias that turn SigLIP's cosines into logits."""
    with _tensors(folder, "SigLIP") as tensors:
        log_scale, bias = (
            tensors.get_tensor(name).item() for name in ("logit_scale", "logit_bias")
        )
    return float(np.exp(log_scale)), bias


def load_resnet(folder: Path, dtype: str = "float32") -> ResNet:
    """A bottleneck ResNet stored under timm's and torchvision's names.

    `dtype` is for the products of the last three stages. The layers before them stay in float32:
    rounding there moves the result ten times as far.
    """
    with _tensors(folder, "bottleneck ResNet") as tensors:
        names = set(tensors.keys())

        def convolution(kernel: str, norm: str) -> Convolution:
            gain, bias, mean, variance = (
                tensors.get_tensor(f"{norm}.{part}").astype(np.float32)
                for part in ("weight", "bias", "running_mean", "running_var")
            )
            scale = gain / np.sqrt(variance + _BATCH_NORM_EPSILON)
            early = kernel.startswith(("conv1", "layer1."))
            weight = tensors.get_tensor(f"{kernel}.weight").astype("float32" if early else dtype)
            return Convolution(weight.transpose(2, 3, 1, 0), scale, bias - mean * scale)

        def block(name: str) -> Block:
            reduce, spatial, expand = (
                convolution(f"{name}.conv{place}", f"{name}.bn{place}") for place in (1, 2, 3)
            )
            shortcut = None
            if f"{name}.downsample.0.weight" in names:
                shortcut = convolution(f"{name}.downsample.0", f"{name}.downsample.1")
            return Block(reduce, spatial, expand, shortcut)

        def stage(number: int) -> tuple[Block, ...]:
            blocks = (f"layer{number}.{place}" for place in count())
            return tuple(
                map(block, takewhile(lambda name: f"{name}.conv1.weight" in names, blocks))
            )

        network = ResNet(convolution("conv1", "bn1"), tuple(map(stage, (1, 2, 3, 4))))
    return jax.device_put(network)
