"""Everything that a user can choose about a topic model, checked before any work starts."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any

from jaxemo.errors import InputError, unknown

AUTO = "auto"
MOST_COMPONENTS = 1000
CHOICES = {
    "modality": ("joint", "text", "vision"),
    "method": ("jte", "lda", "mmlda", "jst"),
    "engine": ("variational", "gibbs", "svi"),
}
_WHOLE = ("topics", "emotion_count", "min_count", "max_words", "visual_words", "max_steps")


@dataclass(frozen=True)
class Settings:
    """None leaves a setting to the data. A fitted model holds what was then chosen."""

    topics: int | str = 20
    emotion_count: int | str | None = None  # By default as many as are seeded, or 8.
    modality: str = "joint"
    method: str = "jte"
    engine: str = "variational"
    doc_prior: float = 0.1
    emotion_doc_prior: float = 0.25
    word_prior: float = 0.01
    seed_strength: float = 10.0  # Prior counts per occurrence of an emotion word.
    vision_weight: float | None = None
    emotion_vision_weight: float | None = None
    coupled: bool = True
    learn_corpus: bool = True
    learn_mapping: bool = False
    min_count: int | None = None  # The posts that a word must be in.
    max_words: int = 50_000
    visual_words: int | None = None  # Per view.
    tolerance: float | None = None
    max_steps: int | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            value = _checked(field.name, getattr(self, field.name), field.default)
            object.__setattr__(self, field.name, value)
        if self.method in ("lda", "jst") and self.modality == "vision":
            raise InputError(f"{self.method} reads only text; for images use mmlda or jte.")
        if self.method in ("lda", "mmlda") and self.emotion_count is not None:
            raise InputError(f"{self.method} has no emotions; leave out --emotion-count.")
        if self.method != "jte" and (self.learn_mapping or not self.coupled):
            raise InputError(f"{self.method} has no mapping and no uncoupled form; use jte.")

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "Settings":
        """Like the constructor, but a mistyped name is answered with the nearest right one."""
        for name in values:
            if name not in NAMES:
                raise unknown("setting", name, NAMES)
        return cls(**values)


def _checked(name: str, value: Any, default: Any) -> Any:
    if name in CHOICES:
        if value not in CHOICES[name]:
            raise unknown(name, str(value), CHOICES[name])
        return value
    if isinstance(default, bool):
        if not isinstance(value, bool):
            raise InputError(f"{name} must be true or false, not {value!r}.")
        return value
    counts_components = name in ("topics", "emotion_count")
    if value is None is default or (value == AUTO and counts_components):
        return value
    kind, wanted = (Integral, "whole number") if name in _WHOLE else (Real, "number")
    if isinstance(value, bool) or not isinstance(value, kind) or not 0 < float(value) < math.inf:  # type: ignore[arg-type]
        alternative = " or auto" if counts_components else ""
        raise InputError(f"{name} must be a positive {wanted}{alternative}, not {value!r}.")
    return int(value) if name in _WHOLE else float(value)  # type: ignore[call-overload,arg-type]


NAMES = tuple(field.name for field in fields(Settings))
