"""Compiled programs that compute views, each at one fixed batch shape.

One shape means one compilation, and that no result depends on its neighbours in a batch.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from jaxemo.errors import InputError
from jaxemo.io.trace_cache import traced_once
from jaxemo.vision.encoders import loading, resnet, siglip, weights
from jaxemo.vision.encoders.precision import product_type
from jaxemo.vision.threads import chunks
from jaxemo.vision.view import Deferred, View

# From some inputs to the result of each, as NumPy. It may be called from several threads.
Program = Callable[[Sequence[np.ndarray]], list[Any]]


def batch_size(transformer: bool = True) -> int:
    """How many inputs one call takes.

    On a CPU, threads supply the parallelism. Most programs are fastest on one image, whose work
    stays in cache; a transformer needs a few to pay for reading its weights.
    """
    if jax.default_backend() != "cpu":
        return 32
    return 4 if transformer else 1


def compile_program(
    function: Callable[[Any, jax.Array], Any],
    parameters: Any,
    one: jax.ShapeDtypeStruct,
    size: int,
    stored_as: str | None = None,
) -> Program:
    """Compile `function(parameters, one input)` for batches of `size`, padded where short.

    With `stored_as`, a name that decides the function, later processes need not trace it.
    """

    def batched(parameters: Any, inputs: jax.Array) -> Any:
        if size == 1:
            return jax.tree.map(lambda leaf: leaf[None], function(parameters, inputs[0]))
        return jax.vmap(function, (None, 0))(parameters, inputs)

    # Accelerators otherwise round float32 products, and features would differ by device.
    with jax.default_matmul_precision("highest"):
        example = jax.ShapeDtypeStruct((size, *one.shape), one.dtype)
        traced = traced_once(batched, stored_as, parameters, example) if stored_as else batched
        compiled = jax.jit(traced).lower(parameters, example).compile()

    def program(inputs: Sequence[np.ndarray]) -> list[Any]:
        results = []
        for batch in chunks(inputs, size):
            padded = np.stack(batch + batch[:1] * (size - len(batch)))
            outputs = jax.device_get(compiled(parameters, padded))
            results += [jax.tree.map(itemgetter(row), outputs) for row in range(len(batch))]
        return results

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
    encoder, side = group[0].encoder, group[0].framing.size
    if encoder is None:
        return _descriptor_program(group, batch_size(transformer=False))
    return _encoder_program(encoder, side, loadable(encoder), batch_size(encoder == "siglip2"))


class Loadable(NamedTuple):
    """All that decides an encoder's parameters, and so keys the programs kept in memory."""

    folder: Path
    sha256: str
    dtype: str


def loadable(encoder: str) -> Loadable:
    return Loadable(weights.folder(encoder), weights.identity(encoder)["sha256"], product_type())


def _for_squares(
    function: Callable[..., Any],
    parameters: Any,
    side: int,
    size: int,
    stored_as: str | None = None,
) -> Program:
    def scaled(parameters: Any, square: jax.Array) -> Any:
        return function(parameters, square.astype(jnp.float32) / 255)

    square = jax.ShapeDtypeStruct((side, side, 3), np.uint8)
    return compile_program(scaled, parameters, square, size, stored_as)


@lru_cache(maxsize=64)
def _descriptor_program(group: tuple[View, ...], size: int) -> Program:
    def describe(_: None, image: jax.Array) -> dict[str, Any]:
        given = group[0].shared(image) if group[0].shared else image
        return {view.name: view.function(given) for view in group if view.function}

    built_in = all(isinstance(view.function, Deferred) for view in group)
    stored_as = repr(group) if built_in else None
    return _for_squares(describe, None, group[0].framing.size, size, stored_as)


@lru_cache(maxsize=2)
def _encoder_program(encoder: str, side: int, source: Loadable, size: int) -> Program:
    if encoder == "resnet":
        network = loading.load_resnet(source.folder, source.dtype)
        return _for_squares(_resnet_outputs, network, side, size)

    tower, heads = loading.load_tower(source.folder, "vision", source.dtype)
    if (trained := siglip.image_side(tower)) != side:
        raise InputError(f"{source.folder} is for {trained}-pixel images; use a model for {side}.")

    def outputs(tower: siglip.Parameters, image: jax.Array) -> dict[str, jax.Array]:
        embedding, middle, tokens = siglip.encode_image(tower, image, heads=heads)
        return {"siglip2": embedding, "siglip2_mid": middle, "siglip2_local": tokens}

    return _for_squares(outputs, tower, side, size)


def _resnet_outputs(network: resnet.ResNet, image: jax.Array) -> dict[str, jax.Array]:
    below = resnet.trunk(network, image[None])
    return {"cnn": resnet.top(network.stages[-1], below)[0], "cnn_trunk": below.ravel()}
