"""Histograms of integer labels."""

import jax.numpy as jnp
from jax import Array


def count(labels: Array, bins: int, weights: Array | None = None) -> Array:
    """Total weight per label, [bins]. Weights of shape [*labels.shape, k] give [bins, k]."""
    weights = jnp.ones(labels.shape, jnp.float32) if weights is None else weights
    columns = weights.shape[labels.ndim :]
    totals = jnp.zeros((bins, *columns), jnp.float32)
    return totals.at[labels.ravel()].add(weights.reshape(-1, *columns), mode="promise_in_bounds")
