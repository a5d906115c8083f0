"""A bottleneck ResNet (He et al. 2016) with frozen batch statistics, for batches of B images.

It is cut before the last stage, so that fine-tuning that stage runs `trunk` once per image and
only `top` under `jax.grad`.

Products run in the type of the kernels, and everything between them in float32.
"""

from functools import reduce
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

_MEAN = (0.485, 0.456, 0.406)
_DEVIATION = (0.229, 0.224, 0.225)


class Convolution(NamedTuple):
    """A convolution, and the batch normalisation after it as a scale and a shift."""

    kernel: Array  # [height, width, in, out]
    scale: Array  # [out]
    shift: Array  # [out]


class Block(NamedTuple):
    reduce: Convolution
    spatial: Convolution
    expand: Convolution
    shortcut: Convolution | None = None


Stage = tuple[Block, ...]


class ResNet(NamedTuple):
    stem: Convolution
    stages: tuple[Stage, ...]


def _windows(x: Array, side: int, stride: int) -> list[Array]:
    """What each place of a window sees as it slides over `x`, padded with zeros."""
    padded = jnp.pad(x, [(0, 0), (side // 2,) * 2, (side // 2,) * 2, (0, 0)])
    return [
        jax.lax.slice(padded, corner, np.add(corner, x.shape).tolist(), (1, stride, stride, 1))
        for corner in np.ndindex(1, side, side, 1)
    ]


def _convolve(layer: Convolution, x: Array, stride: int = 1) -> Array:
    side, _, channels, _ = layer.kernel.shape
    if side > 1 and channels <= 64:
        padding, axes = [(side // 2,) * 2] * 2, ("NHWC", "HWIO", "NHWC")
        kernel = layer.kernel.astype(x.dtype)
        y = jax.lax.conv_general_dilated(x, kernel, (stride,) * 2, padding, None, None, axes)
    else:
        # With more channels, one product over gathered windows beats XLA's convolution on a CPU.
        windows = jnp.concatenate(_windows(x.astype(layer.kernel.dtype), side, stride), axis=-1)
        kernel = layer.kernel.reshape(windows.shape[-1], -1)
        y = jnp.dot(windows.reshape(-1, len(kernel)), kernel, preferred_element_type=jnp.float32)
    y = y.reshape(-1, y.shape[-1]) * layer.scale[None] + layer.shift[None]
    return y.reshape(*x[:, ::stride, ::stride].shape[:3], -1)


# Its own jit lets blocks of one shape share a trace.
@jax.jit
def _block(block: Block, x: Array) -> Array:
    # A stage halves the map as it doubles the channels; the first one does neither.
    stride = 2 if x.shape[-1] == 2 * block.reduce.kernel.shape[-1] else 1
    y = jax.nn.relu(_convolve(block.reduce, x))
    y = jax.nn.relu(_convolve(block.spatial, y, stride))
    skipped = x if block.shortcut is None else _convolve(block.shortcut, x, stride)
    return jax.nn.relu(_convolve(block.expand, y) + skipped)


def _stem(stem: Convolution, images: Array) -> Array:
    standard = (images - jnp.array(_MEAN, ndmin=4)) / jnp.array(_DEVIATION, ndmin=4)
    x = jax.nn.relu(_convolve(stem, standard, stride=2))
    return reduce(jnp.maximum, _windows(x, 3, stride=2))


def trunk(network: ResNet, images: Array) -> Array:
    """RGB [B, 224, 224, 3] in [0, 1] to the last stage's input: [B, 14, 14, 1024] for ResNet-50."""
    x = _stem(network.stem, images)
    for stage in network.stages[:-1]:
        for block in stage:
            x = _block(block, x)
    return x


def top(stage: Stage, x: Array) -> Array:
    """From the `trunk` to the vector that the ImageNet classifier reads, [B, 2048]."""
    for block in stage:
        x = _block(block, x)
    return x.mean((1, 2))
