"""The training set, in the coordinates that the solvers work in."""

from collections.abc import Sequence
from typing import NamedTuple

import chex
import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from jaxemo.numerics import EXACT


class View(NamedTuple):
    """One view, centred and turned onto its principal axes. Neither step changes J."""

    mean: Array  # [d]
    axes: Array  # [d, r], orthonormal, with r = min(N, d).
    rows: Array  # [N, r], with orthogonal columns.
    spectrum: Array  # [r], the squared length of each column of `rows`.


class Dictionary(NamedTuple):
    """What `prepare` makes of a training set."""

    views: tuple[View, ...]
    labels: Array  # [N, L]

    @property
    def size(self) -> int:
        """N."""
        return self.labels.shape[-2]

    @property
    def rows(self) -> tuple[Array, ...]:
        return tuple(view.rows for view in self.views)

    @property
    def spread(self) -> Array:
        """[M], the mean squared distance of a training image from the centre of each view."""
        return jnp.stack([jnp.sum(view.spectrum) for view in self.views]) / self.size


def prepare(views: Sequence[ArrayLike], labels: ArrayLike) -> Dictionary:
    """Make a dictionary of M views [N, d_m] and their label distributions [N, L].

    Views are used as given: nothing is scaled and no dimension is dropped.
    """
    labels, *arrays = as_floats(labels, *views)
    chex.assert_scalar_positive(len(arrays), custom_message="prepare needs at least one view")
    chex.assert_rank([labels, *arrays], 2)
    chex.assert_equal_shape_prefix([labels, *arrays], 1)
    return Dictionary(tuple(map(_rotate, arrays)), labels)


def as_floats(*values: ArrayLike) -> list[Array]:
    """The values as arrays of one floating type: float32, or float64 if any is and JAX allows."""
    arrays = [jnp.asarray(value) for value in values]
    dtype = jnp.result_type(jnp.float32, *arrays)
    return [array.astype(dtype) for array in arrays]


def express(view: View, queries: Array) -> tuple[Array, Array]:
    """Queries [T, d] in the view's coordinates [T, r], and their squared distance [T] from them."""
    centred = queries - view.mean[None]
    inside = jnp.matmul(centred, view.axes, precision=EXACT)
    if view.axes.shape[0] == view.axes.shape[1]:
        return inside, jnp.zeros_like(queries[:, 0])
    outside = centred - jnp.matmul(inside, view.axes.T, precision=EXACT)
    return inside, jnp.sum(outside**2, axis=1)


@jax.jit
def _rotate(features: Array) -> View:
    mean = jnp.mean(features, axis=0)
    centred = features - mean[None]
    # The triangle has the same axes, and spares the SVD an N-row factor.
    tall = len(features) > 2 * features.shape[1]
    reduced = jnp.linalg.qr(centred, mode="r") if tall else centred
    _, singular_values, axes = jnp.linalg.svd(reduced, full_matrices=False)
    return View(mean, axes.T, jnp.matmul(centred, axes.T, precision=EXACT), singular_values**2)
