"""DATA as the commands take it (images, a feature file, posts or arrays) as one `FeatureSet`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from jaxemo.errors import InputError
from jaxemo.io import feature_files
from jaxemo.io.feature_files import FeatureSet
from jaxemo.io.images import find_images
from jaxemo.io.names import join
from jaxemo.io.posts import Posts, read_posts
from jaxemo.io.vote_joining import attach
from jaxemo.io.votes import Votes, read_votes
from jaxemo.predictors import registry
from jaxemo.text import views as text_views
from jaxemo.vision.extraction import extract
from jaxemo.vision.registry import resolve_views

if TYPE_CHECKING:
    from jaxemo.predictors import Model

Data = Any  # A path, a FeatureSet, a mapping of arrays, one array, a list of images, or posts.
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".jsonl", ".ndjson", ".parquet")
MOST_BULKY_IMAGES = 10_000


def load(
    data: Data,
    labels: Any = None,
    *,
    views: str | Sequence[str] | None = None,
    methods: Sequence[str] = (),
    model: "Model | None" = None,
    emotions: Sequence[str] | None = None,
    rename: Mapping[str, str] | None = None,
    min_votes: int = 1,
    text_columns: str | Sequence[str] | None = None,
    features: Any = None,
    skip_unreadable: bool = False,
    labelled: bool = False,
) -> FeatureSet:
    """The views of `data`, and its votes.

    Args:
        labels: a table of votes, a feature file that has them, or an array in the rows' order.
        views: the views to use. By default a feature file's all, and else the default views.
        methods: those to be fitted, in case one needs a view of its own.
        model: give exactly the views that this model was fitted on.
        features: for posts, a feature file that stands in for their images.
        labelled: keep only rows with votes, and compute nothing for the others.
    """
    names = [name.strip() for name in views.split(",")] if isinstance(views, str) else views
    names = model.views if model is not None else names
    source = _open(data, text_columns, model, bare=features is not None)
    if features is not None and not isinstance(source, Posts):
        raise InputError("--features goes with a table of posts; give a feature file as DATA.")
    rows = source if isinstance(source, FeatureSet) else FeatureSet(_row_names(source), {})
    if labelled or labels is not None:
        votes = _votes(rows, labels, emotions=emotions, rename=rename, min_votes=min_votes)
        rows = attach(rows, votes, source.image_names if isinstance(source, Posts) else None)
    if isinstance(source, FeatureSet):
        return rows.select(names, _describe(data)) if names else rows

    wanted = _image_views(names, methods)
    provenance = model.provenance if model is not None else None
    if isinstance(source, dict):
        if model is not None and text_views.WORDS in model.views:
            raise InputError(f"the model was fitted on posts, and {_describe(data)} has no text.")
        paths = {name: source[name] for name in rows.files}
        if len(paths) > MOST_BULKY_IMAGES and any(v.bulky for v in resolve_views(wanted)):
            raise InputError(
                f"cnnr holds 0.8 MB for each image and takes at most {MOST_BULKY_IMAGES:,} at a "
                f"time, not {len(paths):,}; use fewer, or another method."
            )
        found = extract(paths, wanted, skip_unreadable=skip_unreadable, provenance=provenance)
        kept = rows.rows(_positions(found.files, rows.files))
        return replace(kept, views=found.views, provenance=found.provenance)

    posts = source.rows(_positions(rows.files, source.ids))
    if features is not None:
        visual = _given_visual_side(posts, _open(features, None, None, bare=False), names)
    else:
        visual = _extracted_visual_side(posts, wanted, provenance, skip_unreadable)
    return _with_text(replace(rows, views=visual.views, provenance=visual.provenance), posts, model)


def image_folder(data: Data) -> Path | None:
    """The folder below which the rows' names lie, if `data` is a folder of images."""
    return Path(data).resolve() if _is_path(data) and Path(data).is_dir() else None


def _open(
    data: Data, text_columns: Any, model: "Model | None", bare: bool
) -> FeatureSet | Posts | dict[str, Path]:
    if isinstance(data, FeatureSet | Posts):
        return data
    if isinstance(data, Mapping):
        return feature_files.from_arrays(data)
    if isinstance(data, pd.DataFrame):
        return read_posts(data, text_columns, bare=bare)
    if isinstance(data, list | tuple) and data and all(map(_is_path, data)):
        return {os.fspath(path): Path(path) for path in data}
    if not _is_path(data):
        view = model.views[0] if model is not None and len(model.views) == 1 else "features"
        return feature_files.from_arrays({view: data})
    suffix = Path(data).suffix.lower()
    if Path(data).is_dir():
        # A folder's .txt files are often not captions, so they are read only on request.
        as_posts = text_columns or (model is not None and text_views.WORDS in model.views)
        return read_posts(data, text_columns) if as_posts else find_images(data)
    if suffix in feature_files.SUFFIXES:
        return feature_files.read_features(data)
    return (
        read_posts(data, text_columns, bare=bare) if suffix in TABLE_SUFFIXES else find_images(data)
    )


def _votes(rows: FeatureSet, labels: Any, **options: Any) -> Votes:
    if labels is None:
        if rows.labels is None:
            raise InputError("the data has no votes; give a table of them with --labels.")
        return read_votes(rows, **options)
    if _is_path(labels) or isinstance(labels, pd.DataFrame | FeatureSet):
        return read_votes(labels, **options)
    # A bare array has no names, so `emotions` names its columns instead of picking among them.
    arrays = {"files": rows.files, "labels": labels, "rows": np.zeros((len(rows.files), 1))}
    if named := options.pop("emotions"):
        arrays["emotions"] = named
    return read_votes(feature_files.from_arrays(arrays, "the labels"), **options)


def _image_views(names: Sequence[str] | None, methods: Sequence[str]) -> list[str]:
    own = [registry.find(method).own_views for method in methods]
    common = [] if own and all(own) else names or ["default"]
    return [name for name in (*common, *sum(own, ())) if name not in text_views.NAMES]


def _extracted_visual_side(
    posts: Posts, wanted: list[str], provenance: Any, skip_unreadable: bool
) -> FeatureSet:
    images = zip(posts.ids, posts.images, strict=True)
    paths = {name: path for name, path in images if path is not None}
    if not (wanted and paths):
        return FeatureSet(posts.ids, {})
    found = extract(paths, wanted, skip_unreadable=skip_unreadable, provenance=provenance)
    return _spread(found, _positions(found.files, posts.ids), posts)


def _given_visual_side(posts: Posts, given: Any, names: Sequence[str] | None) -> FeatureSet:
    if not isinstance(given, FeatureSet):
        raise InputError("--features takes a feature file, as 'jaxemo features' writes it.")
    if names:
        given = given.select([name for name in names if name not in text_views.NAMES])
    images = list(dict.fromkeys(filter(None, posts.image_names)))
    by_image = dict(zip(images, join(images, given.files), strict=True))
    matches = [
        by_id if by_image.get(image or "") is None else by_image[image or ""]
        for image, by_id in zip(posts.image_names, join(posts.ids, given.files), strict=True)
    ]
    rows = {row: match for row, match in enumerate(matches) if match is not None}
    if not rows:
        raise InputError(
            f"{posts.label}: no post's image or id is in the feature file, which has "
            f"{given.files[0]!r} where the posts have {posts.image_names[0] or posts.ids[0]!r}."
        )
    return _spread(given.rows(list(rows.values())), list(rows), posts)


def _spread(found: FeatureSet, rows: list[int], posts: Posts) -> FeatureSet:
    """A row for every post, NaN for those without an image."""
    views = {}
    for name, view in found.views.items():
        views[name] = np.full((len(posts), view.shape[1]), np.nan, np.float32)
        views[name][rows] = view
    return FeatureSet(posts.ids, views, provenance=found.provenance)


def _with_text(rows: FeatureSet, posts: Posts, model: "Model | None") -> FeatureSet:
    views, provenance = dict(rows.views), dict(rows.provenance)
    if text_views.WORDS in model.views if model is not None else any(posts.texts):
        views |= text_views.describe(posts.texts)
        provenance |= text_views.PROVENANCE
    if model is not None and model.files:
        for name in model.views:
            width = model.training.views[name].shape[1]
            views.setdefault(name, np.full((len(posts), width), np.nan, np.float32))
    if not views or all(np.isnan(view).all() for view in views.values()):
        raise InputError(f"{posts.label} has no image or text that this can use.")
    return replace(rows, views=views, provenance=provenance)


def _row_names(source: Posts | dict[str, Path]) -> list[str]:
    return source.ids if isinstance(source, Posts) else list(source)


def _positions(names: Sequence[str], among: Sequence[str]) -> list[int]:
    positions = {name: position for position, name in enumerate(among)}
    return [positions[name] for name in names]


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _describe(data: Data) -> str:
    return str(data) if _is_path(data) else "the data"
