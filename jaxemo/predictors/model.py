"""A fitted model: predicting with it, and its checkpoint."""

import functools
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from jaxemo.console import log, progress
from jaxemo.devices import concatenate
from jaxemo.errors import InputError
from jaxemo.io.feature_files import FeatureSet
from jaxemo.io.outputs import PathLike
from jaxemo.predictors import novelty, registry
from jaxemo.predictors.contract import Estimate, Fitted
from jaxemo.predictors.prediction import Prediction

KIND = "emotion model"
ROWS_PER_STEP = 8192


@dataclass(frozen=True, repr=False, eq=False)
class Model:
    """A method fitted to labelled images."""

    method: str
    settings: dict[str, Any]  # As the user gave them; `chosen` has what tuning made of the rest.
    seed: int
    training: FeatureSet  # Kept whole, so that `update` need not see the old images again.
    fitted: Fitted
    image_folder: Path | None = None  # Where the training images were, for reports.
    versions: dict[str, str] = field(default_factory=dict)  # Of a loaded model's writer.
    stored_novelty: Fitted | None = None

    @property
    def emotions(self) -> list[str]:
        return self.training.emotions or []

    @property
    def views(self) -> list[str]:
        return list(self.training.views)

    @property
    def provenance(self) -> dict[str, Any]:
        return self.training.provenance

    @property
    def files(self) -> list[str]:
        return self.training.files

    @property
    def labels(self) -> np.ndarray:
        """[N, L], the training images' distributions."""
        votes = np.asarray(self.training.labels)
        return votes / votes.sum(axis=1, keepdims=True)

    @property
    def chosen(self) -> dict[str, float]:
        """The settings in effect, whether given or tuned."""
        return {name: float(f"{v:.4g}") for name, v in self.fitted.get("chosen", {}).items()}

    @property
    def keeps_views(self) -> bool:
        """False for zero-shot, and for `cnnr`, whose one view is too large to store."""
        return all(len(view) for view in self.training.views.values())

    @property
    def far_novelty(self) -> float:
        """The novelty that only a tenth of the training images exceed."""
        return float(self._novelty["far"])

    @functools.cached_property
    def _novelty(self) -> Fitted:
        return self.stored_novelty or novelty.fit(
            list(self.training.views.values()), self.labels.astype(np.float32)
        )

    def with_images(self, folder: PathLike | None) -> "Model":
        """The same model, knowing where its training images are, so that reports can show them."""
        return replace(self, image_folder=None if folder is None else Path(folder).resolve())

    def distribution(self, features: FeatureSet) -> np.ndarray:
        """[T, L] alone, which is quicker than `predict`."""
        return self._estimate(self.views_of(features)).distribution

    def predict(self, features: FeatureSet) -> Prediction:
        """Distributions, with their uncertainty and the training images behind them."""
        views, count = self.views_of(features), len(features.files)
        distribution, weights, examples, shares, converged, disagreement = self._estimate(views)
        if examples is None or shares is None:
            examples, shares = np.zeros((count, 0), int), np.zeros((count, 0), np.float32)
        order = np.argsort(-shares, axis=1, kind="stable")[:, : np.max(np.sum(shares > 0, axis=1))]
        return Prediction(
            files=features.files,
            emotions=self.emotions,
            distribution=distribution,
            disagreement=1 - np.sum(distribution**2, 1) if disagreement is None else disagreement,
            novelty=self._measure_novelty(views),
            views=self.views,
            weights=np.full((count, len(views)), np.nan) if weights is None else weights,
            examples=np.take_along_axis(examples, order, axis=1),
            shares=np.take_along_axis(shares, order, axis=1),
            converged=np.ones(count, bool) if converged is None else converged,
            training_files=self.files,
        )

    def save(self, path: PathLike) -> None:
        """Write an Orbax checkpoint, whole or not at all."""
        from jaxemo.io import checkpoints

        if not self.files:
            raise InputError("a zero-shot model has nothing to save; predict without a model.")
        arrays: Fitted = {"fitted": self.fitted, "labels": self.training.labels}
        if self.keeps_views:
            arrays |= {"novelty": self._novelty, "views": list(self.training.views.values())}
        # Relative, so that a shared model does not reveal its author's home folder.
        folder = self.image_folder and os.path.relpath(self.image_folder, Path(path).resolve())
        described = {name: getattr(self, name) for name in _DESCRIBED}
        described["widths"] = {name: view.shape[1] for name, view in self.training.views.items()}
        checkpoints.save(path, KIND, arrays, described | {"image_folder": folder})

    def views_of(self, features: FeatureSet) -> list[np.ndarray]:
        """The model's views out of `features`, if they were computed as its own were."""
        views = features.select(self.views).views
        for name, view in views.items():
            if view.shape[1] != (width := self.training.views[name].shape[1]):
                raise InputError(
                    f"the view {name!r} has {view.shape[1]} columns, but the model was fitted on "
                    f"{width}; compute it as the training features were."
                )
            then, now = self.provenance.get(name), features.provenance.get(name)
            if then and now and then != now:
                raise InputError(
                    f"the view {name!r} was computed with another version, list or weights than "
                    "the model's; predict from the images, or fit the model on these features."
                )
        return list(views.values())

    def _estimate(self, views: list[np.ndarray]) -> Estimate:
        predict = registry.find(self.method).implementation().predict
        starts = range(0, len(views[0]), ROWS_PER_STEP)
        parts = [
            predict(self.fitted, [view[start : start + ROWS_PER_STEP] for view in views])
            for start in progress(starts, description="Predicting", unit="batch")
        ]
        joined: list[Any] = [
            None if p[0] is None else concatenate(p) for p in zip(*parts, strict=True)
        ]
        estimate = Estimate(*joined)
        if estimate.converged is not None and (short := np.sum(~estimate.converged)):
            log.warning(f"The solver ran out of steps on {short} of {len(views[0])} images.")
        return estimate

    def _measure_novelty(self, views: list[np.ndarray]) -> np.ndarray:
        if not self.keeps_views:
            return np.full(len(views[0]), np.nan)
        measured = novelty.measure(self._novelty, list(self.training.views.values()), views)
        far = np.sum(measured > self.far_novelty)
        if far > len(measured) / 2 and len(measured) >= 5:
            log.warning(
                f"{far} of {len(measured)} images lie far from the model's training images, so "
                "their predictions are unreliable. Label some like them and run 'jaxemo update'."
            )
        return measured

    def _repr_html_(self) -> str:
        from jaxemo.plots.display import model_html

        return model_html(self)

    def __repr__(self) -> str:
        chosen = "".join(f", {name}={value:g}" for name, value in self.chosen.items())
        return (
            f"Model({self.method}, {len(self.files)} images, {len(self.emotions)} emotions, "
            f"views {'+'.join(self.views)}{chosen})"
        )


_DESCRIBED = ("method", "settings", "seed", "emotions", "provenance", "files")


def load(path: PathLike) -> Model:
    """The model that `Model.save` wrote. It predicts exactly as that one did."""
    from jaxemo.io import checkpoints

    arrays, about = checkpoints.load(path, KIND)
    empty = [np.zeros((0, width), np.float32) for width in about["widths"].values()]
    views = dict(zip(about["widths"], arrays.get("views", empty), strict=True))
    folder = about["image_folder"]
    return Model(
        about["method"],
        about["settings"],
        about["seed"],
        FeatureSet(about["files"], views, arrays["labels"], about["emotions"], about["provenance"]),
        arrays["fitted"],
        folder and (Path(path).resolve() / folder).resolve(),
        about["versions"],
        arrays.get("novelty"),
    )
