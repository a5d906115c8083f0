"""Scaling and PCA of one view, fitted on training images only.

This is NumPy, because it runs once for each shape and compiling would cost more than it does.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

# "mean", "inverse_scale" and "limit", each [d], and after PCA "axes" [d, r].
Projection = dict[str, Any]

# More rows than this change the axes by less than the votes' noise.
FITTED_ROWS = 16_384
# In standard deviations. A column that is nearly constant in training would otherwise decide all.
CLIP = 5.0
# Added to a row's squared length before it is scaled to 1, so that views of few columns keep
# their magnitudes. It is negligible from about fifty columns up.
LENGTH_FLOOR = 4.0
BLOCK_ROWS = 4096


def fit(view: ArrayLike, dimensions: int | None = 50, standardise: bool = True) -> Projection:
    """Centre and scale `view` [N, d] and, unless None, keep `dimensions` components.

    Each column gets its own scale if `standardise`, and else all share one.
    """
    view = np.asarray(view)
    view = view[evenly_spaced(len(view), FITTED_ROWS)]
    present = view[~np.isnan(view[:, 0])].astype(float)
    present = present if len(present) else np.zeros((1, view.shape[1]))
    mean, spreads = present.mean(axis=0), present.std(axis=0)
    # What varies only in float32's last digits is constant.
    spreads[spreads <= 2e-7 * np.abs(mean)] = 0
    scale = spreads if standardise else np.sqrt(np.mean(spreads**2))
    inverse = np.divide(1, scale, out=np.zeros_like(spreads), where=spreads > 1e-36)
    projection = {
        "mean": mean.astype(np.float32),
        "inverse_scale": inverse.astype(np.float32),
        "limit": (CLIP * np.maximum(spreads * inverse, 1)).astype(np.float32),
    }
    if dimensions is None or view.shape[1] <= dimensions:
        return projection
    return projection | {"axes": leading_axes(scores(projection, view), dimensions)}


def apply(projection: Projection, view: Any) -> Any:
    """Rows [T, d] as rows of about unit length [T, r]. A missing (NaN) row becomes the centre.

    It takes JAX arrays too, under `jit`.
    """
    rows = scores(projection, view)
    if "axes" in projection:
        rows = rows @ projection["axes"]
    return rows / ((rows * rows).sum(axis=1, keepdims=True) + LENGTH_FLOOR) ** 0.5


def scores(projection: Projection, view: Any) -> Any:
    """Rows [T, d] centred, scaled and clipped, before any PCA."""
    xp = view.__array_namespace__()
    mean, inverse, limit = (projection[key][None] for key in ("mean", "inverse_scale", "limit"))
    with np.errstate(over="ignore", invalid="ignore"):
        scaled = xp.clip((view - mean) * inverse, -limit, limit)
    return xp.where(xp.isnan(scaled), 0, scaled)


def fit_all(
    views: list[np.ndarray], dimensions: int | None = 50
) -> tuple[list[Projection], list[np.ndarray]]:
    """Each view's projection, and the view projected."""
    projections = [fit(view, dimensions) for view in views]
    return projections, apply_all(projections, views)


def apply_all(projections: list[Projection], views: list[np.ndarray]) -> list[np.ndarray]:
    """`apply` for each view, in bounded working memory."""
    return [
        np.concatenate(
            [apply(p, view[at : at + BLOCK_ROWS]) for at in range(0, len(view), BLOCK_ROWS)]
        )
        for p, view in zip(projections, views, strict=True)
    ]


def leading_axes(rows: np.ndarray, count: int) -> np.ndarray:
    """[d, at most `count`], the leading right singular vectors of [N, d]; 0 beyond its rank."""
    rows = rows[evenly_spaced(len(rows), FITTED_ROWS)]
    wide = rows.shape[1] > len(rows)
    variances, vectors = np.linalg.eigh(rows @ rows.T if wide else rows.T @ rows)
    variances, vectors = variances[::-1][:count], vectors[:, ::-1][:, :count]
    real = variances > 1e-6 * variances[0]
    if wide:
        vectors = rows.T @ vectors / np.sqrt(np.where(real, variances, 1))
    return np.ascontiguousarray(vectors * real)


def evenly_spaced(count: int, limit: int) -> np.ndarray:
    """At most `limit` positions that cover `range(count)`."""
    return np.linspace(0, count - 1, min(count, limit)).round().astype(int)
