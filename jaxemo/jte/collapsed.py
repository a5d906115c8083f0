"""The collapsed variational update (CVB0) of one block of one stream.

A (post, word) pair holds its shares γ over the components. With its own token taken out of the
counts, γ_k ∝ (n_dk + c π_k) (n_wk + β_kw) / (n_k + Σ_w β_kw). The normaliser of that expression
gives the token's leave-one-out probability, so a sweep measures held-out fit at no cost.

All counts and word priors of a stream come multiplied by its weight, which cancels in the ratio.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import jax
import numpy as np
from jax.sharding import Mesh, PartitionSpec

from jaxemo.devices import AXIS
from jaxemo.jte.backends import Backend, Compiled
from jaxemo.jte.blocks import Pairs

SPLIT, COPIED = PartitionSpec(AXIS), PartitionSpec()


class Tally(NamedTuple):
    """What the blocks of a stream add to."""

    words: Any  # [V, K] prior plus expected tokens; or probabilities, if they are not learned.
    totals: Any  # [K] sums of `words`.
    links: Any  # [K, K] expected tokens of this sweep per global and local component, or None.
    scores: Any  # [slots] sums of this sweep's log normalisers.


class Given(NamedTuple):
    """What stays fixed during a sweep."""

    doc_prior: Any  # [K] c π.
    mapping: Any  # [K, K] ψ, or None for the identity.
    token: Any  # What one token counts.
    floor: Any  # The least word prior.
    stride: Any  # How far to move, as a multiple of what the update asks.


TALLY_SPECS = Tally(COPIED, COPIED, COPIED, SPLIT)


def update_block(
    backend: Backend, learn: bool, shares: Any, posts: Any, tally: Tally, pairs: Pairs, given: Given
) -> tuple[Any, Any, Tally]:
    """The next `shares`, `posts` and `tally`; the last stays as it is unless we `learn`.

    Args:
        shares: [slots, K]; with a mapping, K global and then K local shares.
        posts: [rows, K] expected tokens.
    """
    xp, size = backend.xp, posts.shape[1]
    own = xp.minimum(pairs.counts, given.token)[:, None] * shares
    from_post = backend.take(posts, pairs.rows)
    from_post -= own[:, :size]
    from_post = _at_least(xp, from_post, np.float32(0))
    from_post += given.doc_prior[None]
    from_word = backend.take(tally.words, pairs.words)
    if learn:
        from_word -= own[:, -size:]
        from_word = _at_least(xp, from_word, given.floor)
        from_word *= 1 / _at_least(xp, tally.totals, given.floor)[None]
    odds = from_post * (from_word if given.mapping is None else from_word @ given.mapping.T)
    normaliser = odds @ np.ones(size, np.float32)
    if given.mapping is not None:
        odds = xp.concatenate([odds, from_word * (from_post @ given.mapping)], axis=1)
        links = given.mapping * (((pairs.counts / normaliser)[:, None] * from_post).T @ from_word)
        tally = tally._replace(links=tally.links + backend.over_devices(links))
    change = odds
    change *= (1 / normaliser)[:, None]
    change -= shares
    steps = given.stride * pairs.counts
    posts = backend.add(posts, pairs.rows, steps, change[:, :size])
    if learn:
        tally = tally._replace(
            words=backend.add_everywhere(tally.words, pairs.words, steps, change[:, -size:]),
            totals=tally.totals + backend.over_devices(steps @ change[:, -size:]),
            scores=tally.scores + pairs.counts * xp.log(normaliser),
        )
    change *= given.stride
    shares += change
    return shares, posts, tally


def _at_least(xp: Any, values: Any, floor: Any) -> Any:
    # Under XLA a selection is cheaper than a maximum, which must also look out for NaN.
    return np.maximum(values, floor) if xp is np else xp.where(values > floor, values, floor)


@cache
def compiled_update(mesh: Mesh, learn: bool) -> Callable[..., tuple[Any, Any, Tally]]:
    """`update_block` over the devices of `mesh`, in the memory of the arrays that it is given."""
    function: Callable[..., Any] = partial(update_block, Compiled(mesh.size > 1), learn)
    if mesh.size > 1:
        changing = SPLIT, SPLIT, TALLY_SPECS
        specs = *changing, SPLIT, COPIED
        function = jax.shard_map(
            function, mesh=mesh, in_specs=specs, out_specs=changing, check_vma=False
        )
    # XLA's library kernels for CPUs are half as fast as its own loops on rows this short.
    options = {"xla_cpu_experimental_ynn_fusion_type": ""}
    return jax.jit(function, donate_argnums=(0, 1, 2), compiler_options=options)
