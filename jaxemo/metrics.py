"""How far predicted emotion distributions lie from the true ones.

Each function takes two [T, L] arrays whose rows sum to 1 and returns [T], one score per image.
Leading axes broadcast. All compose with `jit` and `vmap`, and gradients stay finite at zero.
"""

from collections.abc import Callable

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from jaxemo import numerics

KL_CLIP = 1e-7


def ssd(truth: ArrayLike, predicted: ArrayLike) -> Array:
    """The sum of squared differences, Σ (p − q)²."""
    p, q = _aligned(truth, predicted)
    return jnp.sum((p - q) ** 2, axis=-1)


def kl(truth: ArrayLike, predicted: ArrayLike, clip: ArrayLike = KL_CLIP) -> Array:
    """KL(truth ‖ prediction) = Σ p ln(p / max(q, clip)), with 0 ln 0 = 0.

    >>> round(float(kl(jnp.array([1.0, 0.0]), jnp.array([0.5, 0.5]))), 4)
    0.6931
    """
    p, q = _aligned(truth, predicted)
    voted = p > 0
    ratio = jnp.where(voted, p, 1) / jnp.where(voted, jnp.maximum(q, clip), 1)
    return jnp.sum(p * jnp.log(ratio), axis=-1)


def bc(truth: ArrayLike, predicted: ArrayLike) -> Array:
    """The Bhattacharyya coefficient, Σ √(pq)."""
    p, q = _aligned(truth, predicted)
    return jnp.sum(numerics.sqrt(p * q), axis=-1)


def r2(truth: ArrayLike, predicted: ArrayLike) -> Array:
    """The squared Pearson correlation over emotions; 0 if either distribution is uniform."""
    p, q = _aligned(truth, predicted)
    return cosine(_centred(p), _centred(q)) ** 2


def chebyshev(truth: ArrayLike, predicted: ArrayLike) -> Array:
    """The largest difference, max |p − q|."""
    p, q = _aligned(truth, predicted)
    return jnp.max(jnp.abs(p - q), axis=-1)


def clark(truth: ArrayLike, predicted: ArrayLike) -> Array:
    """√Σ ((p − q) / (p + q))², with 0/0 = 0."""
    p, q = _aligned(truth, predicted)
    return numerics.norm(numerics.divide(p - q, p + q))


def canberra(truth: ArrayLike, predicted: ArrayLike) -> Array:
    """Σ |p − q| / (p + q), with 0/0 = 0."""
    p, q = _aligned(truth, predicted)
    return jnp.sum(numerics.divide(jnp.abs(p - q), p + q), axis=-1)


def cosine(truth: ArrayLike, predicted: ArrayLike) -> Array:
    """The cosine of the angle between the two distributions."""
    p, q = _aligned(truth, predicted)
    return jnp.sum(numerics.unit_length(p) * numerics.unit_length(q), axis=-1)


def intersection(truth: ArrayLike, predicted: ArrayLike) -> Array:
    """Σ min(p, q)."""
    return jnp.sum(jnp.minimum(*_aligned(truth, predicted)), axis=-1)


def top1(truth: ArrayLike, predicted: ArrayLike) -> Array:
    """1 if the predicted top emotion is any of the most voted ones, else 0.

    A prediction with a tie scores the share of its top emotions that hit, so that the order of the
    columns does not matter.
    """
    p, q = (x == jnp.max(x, axis=-1, keepdims=True) for x in _aligned(truth, predicted))
    return jnp.sum(p & q, axis=-1) / jnp.sum(q, axis=-1)


METRICS: dict[str, Callable[..., Array]] = {
    metric.__name__: metric
    for metric in (ssd, kl, bc, r2, chebyshev, clark, canberra, cosine, intersection, top1)
}
HIGHER_IS_BETTER = frozenset({"bc", "r2", "cosine", "intersection", "top1"})


def all_metrics(
    truth: ArrayLike, predicted: ArrayLike, kl_clip: ArrayLike = KL_CLIP
) -> dict[str, Array]:
    """Every metric, by name."""
    return {
        name: kl(truth, predicted, kl_clip) if metric is kl else metric(truth, predicted)
        for name, metric in METRICS.items()
    }


def _aligned(truth: ArrayLike, predicted: ArrayLike) -> list[Array]:
    return list(jnp.broadcast_arrays(jnp.asarray(truth) * 1.0, jnp.asarray(predicted) * 1.0))


def _centred(x: Array) -> Array:
    x = x - x[..., :1]  # Makes a uniform row exactly zero, which subtracting its mean need not.
    return x - jnp.mean(x, axis=-1, keepdims=True)
