"""Weighted multi-modal shared sparse learning (Zhao et al., IJCAI 2017) as pure functions.

A query is rebuilt in every view m as a mix θ_m of the training images, by minimising

    J(Θ, w) = Σ_m w_m ‖y_m − X_mᵀθ_m‖² + α Σ_n ‖Θ_n‖₂ + β ‖w‖²

with w and every θ_m on a simplex. The same mix of the training labels, PᵀΘw, is the prediction.

Axes: N training images, T queries, M views, d features of a view (r after rotation), L labels,
K rows of a working set.
"""

from jaxemo.wmmssl.dictionary import Dictionary, prepare
from jaxemo.wmmssl.problem import objective
from jaxemo.wmmssl.solution import Solution, coefficients, contributions
from jaxemo.wmmssl.solving import SOLVERS, solve

__all__ = [
    "SOLVERS",
    "Dictionary",
    "Solution",
    "coefficients",
    "contributions",
    "objective",
    "prepare",
    "solve",
]
