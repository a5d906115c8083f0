"""Compiled programs that compute views, each at one fixed batch shape.

One shape means one compilation, and that no result depends on its neighbours in a batch.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from operator import itemgetter
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jaxemo.errors import InputError
from jaxemo.vision.encoders import loading, resnet, siglip, weights
from jaxemo.vision.encoders.precision import product_type
from jaxemo.vision.view import View

# From a few inputs to the result of each, as NumPy. It may be called from several threads.
Program = Callable[[Sequence[np.ndarray]], list[Any]]


def batch_size() -> int:
    """A CPU is fastest with one image per thread, whose work stays in cache."""
    return 1 if jax.default_backend() == "cpu" else 32


def compile_program(
    function: Callable[[Any, jax.Array], Any], parameters: Any, shape: tuple[int, ...], dtype: type
) -> Program:
    """Compile `function(parameters, one input)` for up to `batch_size()` inputs at a time."""
    size = batch_size()

    def batched(parameters: Any, inputs: jax.Array) -> Any:
        if size == 1:
            return jax.tree.map(lambda leaf: leaf[None], function(parameters, inputs[0]))
        return jax.vmap(function, (None, 0))(parameters, inputs)

    # Accelerators otherwise round float32 products, and features would differ by device.
    with jax.default_matmul_precision("highest"):
        example = jax.ShapeDtypeStruct((size, *shape), dtype)
        compiled = jax.jit(batched).lower(parameters, example).compile()

    def program(inputs: Sequence[np.ndarray]) -> list[Any]:
        padded = np.stack([*inputs, *[inputs[0]] * (size - len(inputs))])
        results = jax.device_get(compiled(parameters, padded))
        return [jax.tree.map(itemgetter(row), results) for row in range(len(inputs))]

    return program


def share_work(views: Sequence[View]) -> list[tuple[View, ...]]:
    """The views in groups, each of which one program computes."""
    groups: dict[Any, tuple[View, ...]] = {}
    for view in sorted(views, key=lambda view: view.name):
        work = (view.framing, view.encoder or view.shared or view.name)
        groups[work] = (*groups.get(work, ()), view)
    return list(groups.values())


def program_for(group: tuple[View, ...]) -> Program:
    """From uint8 squares to a dictionary by view name for each. It may download weights."""
    if (encoder := group[0].encoder) is None:
        return _descriptor_program(group, batch_size())
    digest = weights.identity(encoder)["sha256"]
    return _encoder_program(group, weights.folder(encoder), product_type(), digest, batch_size())


def _for_squares(function: Callable[..., Any], parameters: Any, size: int) -> Program:
    def scaled(parameters: Any, square: jax.Array) -> Any:
        return function(parameters, square.astype(jnp.float32) / 255)

    return compile_program(scaled, parameters, (size, size, 3), np.uint8)


@lru_cache(maxsize=64)
def _descriptor_program(group: tuple[View, ...], *_cache_keys: object) -> Program:
    def describe(_: None, image: jax.Array) -> dict[str, Any]:
        given = group[0].shared(image) if group[0].shared else image
        return {view.name: view.function(given) for view in group if view.function}

    return _for_squares(describe, None, group[0].framing.size)


@lru_cache(maxsize=4)
def _encoder_program(
    group: tuple[View, ...], folder: Path, dtype: str, *_cache_keys: object
) -> Program:
    size = group[0].framing.size
    if group[0].encoder == "resnet":
        network = loading.load_resnet(folder, dtype)
        return _for_squares(lambda *given: {"cnn": resnet.encode_image(*given)}, network, size)

    tower, heads = loading.load_tower(folder, "vision", dtype)
    if (trained := siglip.image_side(tower)) != size:
        raise InputError(
            f"{folder} is for {trained}-pixel images; jaxemo needs a {size}-pixel one."
        )
    encode = partial(siglip.encode_image, heads=heads)

    def outputs(tower: siglip.Parameters, image: jax.Array) -> dict[str, jax.Array]:
        return dict(zip(("siglip2", "siglip2_local"), encode(tower, image), strict=True))

    return _for_squares(outputs, tower, size)
