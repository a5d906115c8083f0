"""Methods that learn emotion distributions from views, under one contract, and fitted models.

Names load on first use, so that `registry` can be imported without JAX.
"""

import importlib
from typing import TYPE_CHECKING, Any

from jaxemo.predictors.registry import DEFAULT_METHOD, METHODS

if TYPE_CHECKING:
    from jaxemo.predictors.fitting import fit, setting_names, update, zero_shot_model
    from jaxemo.predictors.model import Model, load
    from jaxemo.predictors.prediction import Prediction

__all__ = [
    "DEFAULT_METHOD",
    "METHODS",
    "Model",
    "Prediction",
    "fit",
    "load",
    "setting_names",
    "update",
    "zero_shot_model",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = {"Model": "model", "load": "model", "Prediction": "prediction"}.get(name, "fitting")
    return getattr(importlib.import_module(f"{__name__}.{home}"), name)
