"""WMMSSL as published: views of unit length and fixed α and β. For reproduction, not for use."""

from dataclasses import dataclass

import numpy as np
from jax import Array

from jaxemo.errors import unknown
from jaxemo.predictors import mixing, projection
from jaxemo.predictors.contract import Estimate, Fitted, Training
from jaxemo.predictors.settings import setting
from jaxemo.wmmssl import SOLVERS


@dataclass(frozen=True)
class Settings:
    # The paper prints 0.05, and its algorithm minimises J at twice that.
    alpha: float = setting(0.1)
    beta: float = setting(0.1, above=True)
    dimensions: int = setting(50, 1)
    solver: str = "projected_gradient"

    def __post_init__(self) -> None:
        if self.solver not in SOLVERS:
            raise unknown("solver", self.solver, SOLVERS)


def fit(key: Array, training: Training, settings: Settings) -> Fitted:
    projections, views = projection.fit_all(training.views, settings.dimensions)
    return {
        "projections": projections,
        "dictionary": mixing.prepare(views, training.labels),
        "solver": list(SOLVERS).index(settings.solver),
        "chosen": {"alpha": settings.alpha, "beta": settings.beta},
    }


def predict(fitted: Fitted, views: list[np.ndarray]) -> Estimate:
    queries = projection.apply_all(fitted["projections"], views)
    solver = list(SOLVERS)[fitted["solver"]]
    solution = mixing.solve(fitted["dictionary"], queries, solver=solver, **fitted["chosen"])
    return mixing.blend(solution, 1.0, np.asarray(solution.distribution))
