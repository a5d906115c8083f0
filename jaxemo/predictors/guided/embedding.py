"""Each view as rows of about unit length in which the leading components count most.

With a few hundred labels only a view's strong components can be learned; the weak ones mostly
blur its distances. Amplifying the strong ones gains about 2% of KL on network embeddings.
"""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxemo.numerics import EXACT, divide
from jaxemo.predictors import projection, view_choice
from jaxemo.predictors.contract import Fitted, Training

MOST_COMPONENTS = 192
# Components beyond this share of the images describe those images, and not new ones.
COMPONENTS_PER_IMAGE = 0.25
# A component with this share of the variance gets half the full gain, of this much variance.
HALF_GAIN_SHARE, FULL_GAIN = 0.012, 6.0


def fit(training: Training) -> list[Fitted]:
    """For each view: its `scaling`, its leading `axes` [d, r], and their `gains` [r]."""
    count = int(np.clip(COMPONENTS_PER_IMAGE * len(training.labels), 1, MOST_COMPONENTS))
    sample = projection.evenly_spaced(len(training.labels), projection.FITTED_ROWS)
    scalings = view_choice.projections(training.views, training.labels, dimensions=None)
    views = projection.apply_all(scalings, [view[sample] for view in training.views])
    embeddings = []
    for scaling, rows in zip(scalings, views, strict=True):
        axes = projection.leading_axes(rows, count)
        embeddings.append({"scaling": scaling, "axes": axes, "gains": _gains(rows, axes)})
    return embeddings


@jax.jit
def apply(embeddings: list[Fitted], views: list[Array]) -> list[Array]:
    """Views [T, d_m] as embedded rows of the same widths."""
    return [_embed(embedding, view) for embedding, view in zip(embeddings, views, strict=True)]


def _gains(rows: np.ndarray, axes: np.ndarray) -> np.ndarray:
    shares = np.sum((rows @ axes) ** 2, axis=0) / max(np.sum(rows**2), 1e-30)
    return np.sqrt(1 + FULL_GAIN * shares / (shares + HALF_GAIN_SHARE)) - 1


def _embed(embedding: Fitted, view: Array) -> Array:
    rows, axes = projection.apply(embedding["scaling"], view), embedding["axes"]
    extra = jnp.matmul(rows, axes, precision=EXACT) * embedding["gains"][None]
    amplified = rows + jnp.matmul(extra, axes.T, precision=EXACT)
    lengths = [jnp.sum(each**2, axis=1, keepdims=True) for each in (rows, amplified)]
    return amplified * jnp.sqrt(divide(*lengths))
