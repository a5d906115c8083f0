"""The training set, in the coordinates that the solvers work in."""

from collections.abc import Sequence
from typing import NamedTuple

import chex
import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from jaxemo.errors import InputError
from jaxemo.numerics import EXACT


class Dictionary(NamedTuple):
    """A training set whose views are centred and turned onto their principal axes.

    Neither step changes J. Narrower views are padded with zeros to the widest, so that one
    matrix product serves all.
    """

    means: list[Array]  # Each [d_m].
    axes: list[Array]  # Each [d_m, min(N, d_m)], orthonormal or zero.
    rows: Array  # [M, N, r]; each view's columns are orthogonal.
    spectrum: Array  # [M, r], the squared length of each column of `rows`.
    labels: Array  # [N, L]

    @property
    def size(self) -> int:
        """N."""
        return self.labels.shape[-2]

    @property
    def spread(self) -> Array:
        """[M], the mean squared distance of a training image from the centre of each view."""
        return jnp.sum(self.spectrum, axis=-1) / self.size


def prepare(views: Sequence[ArrayLike], labels: ArrayLike) -> Dictionary:
    """Make a dictionary of M views [N, d_m] and their label distributions [N, L].

    Views are used as given: nothing is scaled and no dimension is dropped.
    """
    if not len(views):
        raise InputError("prepare needs at least one view.")
    given = (getattr(array, "dtype", float) for array in (labels, *views))
    dtype = jnp.result_type(jnp.float32, *map(jax.dtypes.canonicalize_dtype, given))
    labels = jnp.asarray(labels, dtype)
    # One view at a time, so that a large training set is never held twice more.
    means, axes, rows, spectra = zip(
        *(_rotate(jnp.asarray(view, dtype), labels) for view in views), strict=True
    )
    return Dictionary(list(means), list(axes), _stack(rows), _stack(spectra), labels)


def express(dictionary: Dictionary, queries: Sequence[Array]) -> tuple[Array, Array]:
    """M views [T, d_m] in the dictionary's coordinates [T, M, r], and what is left out [T, M]."""
    targets, unreachable = [], []
    for mean, axes, query in zip(dictionary.means, dictionary.axes, queries, strict=True):
        centred = query - mean[None]
        targets.append(jnp.matmul(centred, axes, precision=EXACT))
        outside = centred - jnp.matmul(targets[-1], axes.T, precision=EXACT)
        unreachable.append(jnp.sum(outside**2, axis=1))
    return _stack(targets).swapaxes(0, 1), jnp.stack(unreachable, axis=1)


@jax.jit
def _stack(arrays: Sequence[Array]) -> Array:
    width = max(array.shape[-1] for array in arrays)
    gaps = [[(0, 0)] * (array.ndim - 1) + [(0, width - array.shape[-1])] for array in arrays]
    return jnp.stack(list(map(jnp.pad, arrays, gaps)))


@jax.jit
def _rotate(features: Array, labels: Array) -> tuple[Array, Array, Array, Array]:
    chex.assert_rank([features, labels], 2)
    chex.assert_equal_shape_prefix([features, labels], 1)
    mean = jnp.mean(features, axis=0)
    centred = features - mean[None]
    # The triangle has the same axes, and spares the SVD an N-row factor.
    tall = len(features) > 2 * features.shape[1]
    reduced = jnp.linalg.qr(centred, mode="r") if tall else centred
    _, singular_values, axes = jnp.linalg.svd(reduced, full_matrices=False)
    # Along an axis on which all images agree, no mix changes the error.
    axes = jnp.where(singular_values[:, None] > 1e-6 * singular_values[0], axes, 0)
    return mean, axes.T, jnp.matmul(centred, axes.T, precision=EXACT), singular_values**2
