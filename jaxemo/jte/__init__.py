"""One side of JTE, topics or emotions, on arrays of counts. docs/jte.md has the mathematics.

`jaxemo.jte.model` holds the NumPyro definition, and `generate` to draw corpora from it.
"""

from jaxemo.jte import measures
from jaxemo.jte.batches import BatchFolder
from jaxemo.jte.fitting import ENGINES, fit, infer, update
from jaxemo.jte.problem import Fitted, Priors, make_priors
from jaxemo.jte.selection import choose_components, choose_weights

__all__ = [
    "ENGINES",
    "BatchFolder",
    "Fitted",
    "Priors",
    "choose_components",
    "choose_weights",
    "fit",
    "infer",
    "make_priors",
    "measures",
    "update",
]
