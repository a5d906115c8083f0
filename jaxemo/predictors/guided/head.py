"""A kernel softmax model of the votes, on at most a fixed number of landmark images.

A first, linear fit gives each image a point in label space. The views' kernel is narrowed along
those points, so that images count as alike when they look alike *and* promise like votes. The same
fit says which contrasts between emotions can be predicted, and the prior favours those.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from jaxemo.numerics import EXACT, divide
from jaxemo.predictors.guided import relevance
from jaxemo.predictors.neighbours import squared_distances

FIRST_RIDGE = 4.0
NARROWING = 0.17
# The share of the prior over label directions that stays even.
EVEN_SHARE = 0.3
# Eigenvalues of the landmarks' kernel below this share of the largest are rounding.
LEAST_EIGENVALUE = 1e-6


class Geometry(NamedTuple):
    """What the head learns before its softmax model, from B landmarks."""

    first_duals: Array  # [B, L]; the linear kernel times these gives the points in label space.
    points: Array  # [B, L], the landmarks' own.
    basis: Array  # [B, B]; the narrowed kernel times this gives orthogonal features.
    directions: Array  # [L, L], orthonormal.
    direction_variances: Array  # [L], with mean 1.


class Kernels(NamedTuple):
    """Between T images and the landmarks, each [T, B]."""

    linear: Array
    smooth: Array


@jax.jit
def kernels(amplitudes: Array, rows: list[Array], landmarks: list[Array]) -> Kernels:
    parts = zip(jnp.sum(amplitudes, axis=1), rows, landmarks, strict=True)
    linear = sum(weight * jnp.matmul(a, b.T, precision=EXACT) for weight, a, b in parts)
    return Kernels(jnp.asarray(linear), relevance.kernel(amplitudes, rows, landmarks))


@jax.jit
def geometry(among: Kernels, labels: Array, weights: Array) -> Geometry:
    """From the landmarks' kernels among themselves. Those of weight 0 play no part."""
    used = weights > 0
    both = used[:, None] & used[None]
    targets = relevance.targets_of(labels, weights)
    ridged = both * among.linear + FIRST_RIDGE * jnp.eye(len(labels))
    duals = jax.scipy.linalg.solve(ridged, targets, assume_a="pos")
    points = jnp.matmul(among.linear, duals, precision=EXACT)
    covariance = jnp.matmul(points.T * used[None], points, precision=EXACT)
    spread = jnp.sqrt(divide(jnp.trace(covariance), jnp.sum(used)))
    duals, points = divide(duals, spread), divide(points, spread)

    narrowed = both * _narrowed(among, points, points)
    spectrum, vectors = jnp.linalg.eigh(narrowed)
    real = spectrum > LEAST_EIGENVALUE * spectrum[-1]
    basis = used[:, None] * vectors * jnp.where(real, jax.lax.rsqrt(spectrum), 0)[None]

    # A rare emotion's logit moves further for the same change of its root.
    rarity = (divide(weights @ labels, jnp.sum(weights)) + 0.1 / labels.shape[1]) ** -0.25
    strengths, directions = jnp.linalg.eigh(covariance * jnp.outer(rarity, rarity))
    relative = divide(jnp.maximum(strengths, 0), jnp.mean(strengths))
    return Geometry(duals, points, basis, directions.T, EVEN_SHARE + (1 - EVEN_SHARE) * relative)


@jax.jit
def similarities(first_duals: Array, points: Array, between: Kernels) -> Array:
    """[T, B], the narrowed kernel between some images and the landmarks."""
    return _narrowed(between, jnp.matmul(between.linear, first_duals, precision=EXACT), points)


def features(learned: Geometry, between: Kernels) -> Array:
    """[T, B], on which the head is a linear softmax model."""
    narrowed = similarities(learned.first_duals, learned.points, between)
    return jnp.matmul(narrowed, learned.basis, precision=EXACT)


def _narrowed(between: Kernels, points: Array, landmark_points: Array) -> Array:
    return between.smooth * jnp.exp(-NARROWING * squared_distances(points, landmark_points))
