"""`fit`, `predict`, `update` and `load`."""

import json
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any

from jaxemo import cluster, datasets, predictors
from jaxemo.errors import InputError
from jaxemo.io import outputs
from jaxemo.io.outputs import PathLike
from jaxemo.io.tables import write_csv
from jaxemo.predictors import Model, Prediction
from jaxemo.predictors.fitting import check_settings
from jaxemo.predictors.model import KIND
from jaxemo.runtime import enable_compile_cache


def fit(
    data: datasets.Data,
    labels: Any = None,
    *,
    out: PathLike | None = None,
    method: str = predictors.DEFAULT_METHOD,
    views: str | Sequence[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    **reading: Any,
) -> Model:
    """Learn to predict emotion distributions from labelled images or posts.

    Args:
        data: a folder of images, a feature file, a table or data frame of posts, a mapping of
            view names to arrays [N, d], or one such array.
        labels: a table or data frame of votes, or an array [N, L] in the rows' order. Not needed
            if a feature file holds them.
        out: a folder to save the model in.
        method: a key of `jaxemo.predictors.METHODS`.
        views: the views to use; by default a feature file's all, and else the default views.
        settings: values to fix; the method tunes the others on the training data.
        reading: `emotions`, `rename`, `min_votes`, `text_columns`, `features`, `skip_unreadable`.

    >>> model = fit([[0.0], [1.0]], [[3, 1], [0, 4]], method="mean", emotions=["awe", "fear"])
    >>> predict([[0.5]], model).distribution.tolist()
    [[0.375, 0.625]]
    """
    enable_compile_cache()
    check_settings(method, settings or {})
    if out is not None:
        outputs.check_folder(out, KIND)
    features = datasets.load(data, labels, views=views, methods=[method], labelled=True, **reading)
    model = predictors.fit(method, features, settings, seed)
    return _saved(model.with_images(datasets.image_folder(data)), out)


def predict(
    data: datasets.Data,
    model: Model | PathLike | None = None,
    *,
    out: PathLike | None = None,
    explain: PathLike | None = None,
    emotions: Sequence[str] | None = None,
    **reading: Any,
) -> Prediction:
    """Predict each image's distribution of emotions.

    Args:
        data: as for `fit`, or a list of image paths.
        model: a model or its folder. Without one the prediction is zero-shot.
        out: a CSV file to write the distributions to.
        explain: a JSON Lines file to write the examples, weights and uncertainty to.
        emotions: for zero-shot, the words to choose between in place of Mikels' eight.
        reading: `text_columns`, `features`, `skip_unreadable`.
    """
    cluster.join()
    enable_compile_cache()
    if out is not None:
        outputs.check_file(out, data, explain, reading.get("features"))
    if explain is not None:
        outputs.check_file(explain, data, reading.get("features"))
    if model is not None and emotions:
        raise InputError("a model predicts the emotions it was fitted on; drop --emotions or it.")
    model = predictors.zero_shot_model(emotions) if model is None else load(model)
    prediction = model.predict(datasets.load(data, model=model, **reading))
    with ExitStack() as drafts:
        if explain is not None:
            draft = drafts.enter_context(outputs.replacing_file(explain))
            with draft.open("w", encoding="ascii") as stream:
                stream.writelines(json.dumps(each) + "\n" for each in prediction.explanations())
        if out is not None:
            write_csv(prediction.frame(), out)
    return prediction


def update(
    model: Model | PathLike,
    data: datasets.Data,
    labels: Any = None,
    *,
    out: PathLike | None = None,
    seed: int | None = None,
    **reading: Any,
) -> Model:
    """Add labelled images to a model and fit it again, without reading the old images.

    The arguments are those of `fit`. `out` may be the model's own folder.
    """
    enable_compile_cache()
    if out is not None:
        outputs.check_folder(out, KIND)
    model = load(model)
    features = datasets.load(data, labels, model=model, labelled=True, **reading)
    return _saved(predictors.update(model, features, seed), out)


def load(model: Model | PathLike) -> Model:
    """The emotion model saved in a folder. Topic models load with `jaxemo.topics.load`."""
    return model if isinstance(model, Model) else predictors.load(model)


def _saved(model: Model, out: PathLike | None) -> Model:
    if out is not None:
        model.save(out)
    return model
