"""The pass over all N training images: the only work that grows with N."""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from jaxemo.numerics import EXACT
from jaxemo.wmmssl.dictionary import Dictionary

# A block's products stay in a CPU's cache.
CPU_BLOCK_ROWS = 1024
# A shortlist has at least this many entries, or N: several times the largest working set.
SHORTEST = 2048
LARGEST_GROUP = 256


class Shortlist(NamedTuple):
    """For each of S queries, the best-scoring image of each of C disjoint groups."""

    scores: Array  # [S, C]
    images: Array  # [S, C]


def scan(
    dictionary: Dictionary, vectors: Array, score: Callable[[Array, Array], Array]
) -> Shortlist:
    """Score every image by `score(rows [M, B, r], products [M, B, S]) -> [B, S]`.

    The products are those of the rows with `vectors` [S, M, r]. The best score of all is always on
    the shortlist, which keeps the stopping rule exact while nothing of size N is stored.
    """

    def block_scores(rows: Array) -> Array:
        # With the large operand on the left, a CPU reads it in place instead of repacking it.
        dimensions = ([2], [2]), ([0], [1])
        return score(rows, jax.lax.dot_general(rows, vectors, dimensions, precision=EXACT))

    size, (block, group) = dictionary.size, _layout(dictionary.size)
    if group == 1:
        scores = block_scores(dictionary.rows).T
        return Shortlist(scores, jnp.broadcast_to(jnp.arange(size, dtype=jnp.int32), scores.shape))

    def block_shortlist(first: Array) -> Shortlist:
        # The last block is moved back to fit, and what it shares with the one before is masked.
        start = jnp.minimum(first, size - block)
        scores = block_scores(jax.lax.dynamic_slice_in_dim(dictionary.rows, start, block, axis=1))
        is_new = (start + jnp.arange(block) >= first)[:, None]
        scores = jnp.where(is_new, scores, jnp.finfo(scores.dtype).min)
        best, member = _best_of(scores.reshape(group, block // group, -1))
        images = start + member * (block // group) + jnp.arange(block // group)[:, None]
        return Shortlist(best, images.astype(jnp.int32))

    blocks = jax.lax.map(block_shortlist, jnp.arange(0, size, block))
    return jax.tree.map(lambda part: jax.lax.collapse(part, 0, 2).T, blocks)


def group_of(images: Array, size: int) -> Array:
    """The place on a shortlist that each of these images competes for, among N = `size`."""
    block, group = _layout(size)
    if group == 1:
        return images
    number, places = images // block, block // group
    return number * places + (images - jnp.minimum(number * block, size - block)) % places


def _layout(size: int) -> tuple[int, int]:
    """The images in a block and in a group, both powers of two."""
    whole = 1 << (size.bit_length() - 1)
    block = CPU_BLOCK_ROWS if jax.default_backend() == "cpu" else min(128 * CPU_BLOCK_ROWS, whole)
    return block, min(max(whole // SHORTEST, 1), LARGEST_GROUP)


def _best_of(scores: Array) -> tuple[Array, Array]:
    """The maximum along the first axis, to four digits, and its position."""
    # The position rides in the lowest bits, because a plain maximum vectorises and argmax does not.
    integer, low_bits = jnp.dtype(f"int{8 * scores.itemsize}"), len(scores) - 1
    positions = jax.lax.broadcasted_iota(integer, scores.shape, 0)
    best = jnp.max((scores.view(integer) & ~low_bits | positions).view(scores.dtype), axis=0)
    return best, best.view(integer) & low_bits
