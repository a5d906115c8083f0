"""A bottleneck ResNet (He et al. 2016) with frozen batch statistics, for one image.

It is cut before the last stage, so that fine-tuning that stage runs `trunk` once per image and
only `top` under `jax.grad`.

Products run in the type of the kernels, and everything between them in float32.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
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


def _convolve(layer: Convolution, x: Array, stride: int = 1) -> Array:
    side = layer.kernel.shape[0]
    x = x.astype(layer.kernel.dtype)
    # One matrix product over gathered windows: XLA's own convolution has no fast bfloat16 form
    # on a CPU, where it is three times slower.
    height, width, _ = x.shape
    padded = jnp.pad(x, [(side // 2,) * 2, (side // 2,) * 2, (0, 0)])
    shifts = [
        jax.lax.slice_in_dim(rows, column, column + width, stride, axis=1)
        for rows in (jax.lax.slice_in_dim(padded, row, row + height, stride) for row in range(side))
        for column in range(side)
    ]
    windows = jnp.concatenate(shifts, axis=-1)
    kernel = layer.kernel.reshape(windows.shape[-1], -1)
    y = jnp.dot(windows.reshape(-1, len(kernel)), kernel, preferred_element_type=jnp.float32)
    return (y * layer.scale[None] + layer.shift[None]).reshape(*windows.shape[:2], -1)


# Its own jit lets blocks of one shape share a trace.
@jax.jit
def _block(block: Block, x: Array) -> Array:
    # A stage halves the map as it doubles the channels; the first one does neither.
    stride = 2 if x.shape[-1] == 2 * block.reduce.kernel.shape[-1] else 1
    y = jax.nn.relu(_convolve(block.reduce, x))
    y = jax.nn.relu(_convolve(block.spatial, y, stride))
    skipped = x if block.shortcut is None else _convolve(block.shortcut, x, stride)
    return jax.nn.relu(_convolve(block.expand, y) + skipped)


def _stem(stem: Convolution, image: Array) -> Array:
    """RGB [224, 224, 3] in [0, 1] to the first stage's input, [56, 56, 64]."""
    standard = (image - jnp.array([[_MEAN]])) / jnp.array([[_DEVIATION]])
    x = jax.nn.relu(_convolve(stem, standard, stride=2))
    return jax.lax.reduce_window(
        x, -jnp.inf, jax.lax.max, (3, 3, 1), (2, 2, 1), [(1, 1), (1, 1), (0, 0)]
    )


def trunk(network: ResNet, image: Array) -> Array:
    """RGB [224, 224, 3] in [0, 1] to the last stage's input: [14, 14, 1024] for ResNet-50."""
    x = _stem(network.stem, image)
    for stage in network.stages[:-1]:
        for block in stage:
            x = _block(block, x)
    return x


def top(stage: Stage, x: Array) -> Array:
    """From the `trunk` to the vector that the ImageNet classifier reads: [2048] for ResNet-50."""
    for block in stage:
        x = _block(block, x)
    return x.mean((0, 1))
