"""Working sets: the few training images that a query's steps are taken on.

About thirty coefficients end non-zero whatever N is. The stopping rule scans all N images anyway,
and its violations say which to bring in, so the answer is that of the full problem.
"""

import jax
import jax.numpy as jnp
from jax import Array

from jaxemo.wmmssl.dictionary import Dictionary
from jaxemo.wmmssl.problem import TINY, Iterate, Problem, squared_lengths
from jaxemo.wmmssl.scanning import scan

SIZES = (64, 256, 1024)


def sizes_for(training_size: int) -> tuple[int, ...]:
    """The sizes to try in turn. A query moves on only if its set is too small for its answer."""
    sizes: list[int] = []
    for size in SIZES:
        # Steps on all rows are shared matrix products, which beat steps on a large private set.
        if training_size <= (4 * size if sizes else size):
            return (*sizes, training_size)
        sizes.append(size)
    return tuple(sizes)


def gather(dictionary: Dictionary, indices: Array) -> Array:
    """The rows [M, K, r]. A set of all N images is always in order."""
    if len(indices) == dictionary.size:
        return dictionary.rows
    return dictionary.rows.at[jnp.arange(len(dictionary.rows))[:, None], indices[None]].get(
        mode="promise_in_bounds"
    )


def nearest(dictionary: Dictionary, problems: Problem, size: int) -> Iterate:
    """For each of S queries, the even mix of `size` training images near it."""
    count, view_count, _ = problems.target.shape
    if size == dictionary.size:
        indices = jnp.broadcast_to(jnp.arange(size, dtype=jnp.int32), (count, size))
    else:
        emphasis = 1 / jnp.maximum(dictionary.spread, TINY)[:, None]
        if problems.fixed_weights is not None:
            emphasis = problems.fixed_weights.T

        def closeness(rows: Array, products: Array) -> Array:
            parts = emphasis[:, None] * (2 * products - squared_lengths(rows)[:, :, None] - TINY)
            return sum(parts[1:], start=parts[0])

        scores, images = scan(dictionary, problems.target, closeness)
        indices = jnp.take_along_axis(images, jax.lax.top_k(scores, size)[1], axis=1)
    centres = jax.vmap(lambda each: jnp.mean(gather(dictionary, each), axis=1))(indices)
    coefficients = jnp.full((count, view_count, size), 1 / size, problems.alpha.dtype)
    return Iterate(indices, coefficients, centres - problems.target)


def widen(iterate: Iterate, size: int, training_size: int) -> Iterate:
    """The same Θ on a larger set."""
    indices, coefficients, errors = iterate
    if size == training_size:
        dense = jnp.zeros((len(errors), size), coefficients.dtype).at[:, indices].set(coefficients)
        return Iterate(jnp.arange(size, dtype=indices.dtype), dense, errors)
    # At least `size - K` of the first `size` images are not members yet.
    is_member = jnp.zeros(size, bool).at[indices].set(True, mode="drop")
    (others,) = jnp.nonzero(~is_member, size=size - len(indices))
    wider = jnp.concatenate([indices, others.astype(indices.dtype)])
    return Iterate(wider, jnp.pad(coefficients, ((0, 0), (0, len(others)))), errors)
