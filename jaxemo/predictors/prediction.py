"""What a model says about a set of images."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Prediction:
    """The answer for T images. `numpy.asarray` gives the distributions."""

    files: list[str]
    emotions: list[str]
    distribution: np.ndarray  # [T, L], rows sum to 1.
    disagreement: np.ndarray  # [T], the chance that two viewers name different emotions.
    novelty: np.ndarray  # [T], 1 for a typical training image, more further out; NaN if zero-shot.
    views: list[str]
    weights: np.ndarray  # [T, M], each view's say; NaN if the method has no such thing.
    examples: np.ndarray  # [T, K], positions in `training_files`, largest share first.
    shares: np.ndarray  # [T, K], the part of the distribution that each example's votes make up.
    converged: np.ndarray  # [T]
    training_files: list[str]

    def frame(self) -> pd.DataFrame:
        """`file`, then a column per emotion."""
        frame = pd.DataFrame(self.distribution, columns=self.emotions)
        frame.insert(0, "file", self.files, allow_duplicates=True)
        return frame

    def explanations(self) -> Iterator[dict[str, Any]]:
        """For each image, a JSON-ready record of what is behind its distribution."""
        for row, file in enumerate(self.files):
            weights = zip(self.views, self.weights[row].tolist(), strict=True)
            examples = zip(self.examples[row].tolist(), self.shares[row].tolist(), strict=True)
            novelty = float(self.novelty[row])
            yield {
                "file": file,
                "weights": {view: round(w, 7) for view, w in weights if not np.isnan(w)},
                "examples": [
                    {"file": self.training_files[position], "share": round(share, 8)}
                    for position, share in examples
                    if share >= 1e-8
                ],
                "carried_by_examples": round(float(self.shares[row].sum()), 6),
                "disagreement": round(float(self.disagreement[row]), 6),
                "novelty": None if np.isnan(novelty) else round(novelty, 4),
                "converged": bool(self.converged[row]),
            }

    def __len__(self) -> int:
        return len(self.files)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.distribution, dtype=dtype, copy=copy)

    def _repr_html_(self) -> str:
        from jaxemo.plots.display import prediction_html

        return prediction_html(self)

    def __repr__(self) -> str:
        return f"Prediction for {len(self)} images\n{self.frame().round(3)}"
