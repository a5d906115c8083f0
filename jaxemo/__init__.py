"""What images make people feel: emotion distributions, and joint topic-emotion models.

Each command has a function of the same name here. The pure cores are `wmmssl`, `jte` and `metrics`.
"""

import importlib
from typing import TYPE_CHECKING, Any

from jaxemo.errors import InputError

__version__ = "0.1.0"

# Names load on first use, because importing JAX takes longer than `jaxemo --help` may.
_HOMES = {
    "jaxemo.api.prediction": ("fit", "load", "predict", "update"),
    "jaxemo.api.evaluation": ("evaluate", "score"),
    "jaxemo.api.features": ("features",),
    "jaxemo.api.retrieval": ("index", "report", "search"),
    "jaxemo.api.sweeps": ("sweep",),
    "jaxemo.paper.running": ("study",),
    "jaxemo.showcase.tour": ("demo",),
    "jaxemo.vision.registry": ("View", "register_view"),
}
_MODULES = ("estimators", "jte", "metrics", "plots", "topics", "wmmssl")

if TYPE_CHECKING:
    from jaxemo import estimators, jte, metrics, plots, topics, wmmssl
    from jaxemo.api.evaluation import evaluate, score
    from jaxemo.api.features import features
    from jaxemo.api.prediction import fit, load, predict, update
    from jaxemo.api.retrieval import index, report, search
    from jaxemo.api.sweeps import sweep
    from jaxemo.paper.running import study
    from jaxemo.showcase.tour import demo
    from jaxemo.vision.registry import View, register_view

__all__ = [
    "InputError",
    "View",
    "demo",
    "estimators",
    "evaluate",
    "features",
    "fit",
    "index",
    "jte",
    "load",
    "metrics",
    "plots",
    "predict",
    "register_view",
    "report",
    "score",
    "search",
    "study",
    "sweep",
    "topics",
    "update",
    "wmmssl",
]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return importlib.import_module(f"jaxemo.{name}")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(home), name)
    raise AttributeError(f"module 'jaxemo' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
