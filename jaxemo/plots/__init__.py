"""Matplotlib figures in the report's colours. Each function returns a `Figure` and shows nothing.

`palette` and `display` (notebooks) are light; matplotlib loads with the first plot.
"""

import importlib
from typing import TYPE_CHECKING, Any

_HOMES = {
    "contact_sheet": "images",
    "distributions": "images",
    "explanation": "images",
    "save": "canvas",
    "top_words": "topics",
    "topic_emotion_map": "topics",
}

if TYPE_CHECKING:
    from jaxemo.plots.canvas import save
    from jaxemo.plots.images import contact_sheet, distributions, explanation
    from jaxemo.plots.topics import top_words, topic_emotion_map

__all__ = [
    "contact_sheet",
    "distributions",
    "explanation",
    "save",
    "top_words",
    "topic_emotion_map",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'jaxemo.plots' has no attribute {name!r}")
    return getattr(importlib.import_module(f"jaxemo.plots.{_HOMES[name]}"), name)
