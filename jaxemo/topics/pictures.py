"""The visual side of posts, from their image files or from a feature file."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from jaxemo.console import log
from jaxemo.errors import InputError
from jaxemo.io import names
from jaxemo.io.feature_files import FeatureSet, from_arrays, read_features
from jaxemo.io.posts import Posts
from jaxemo.text.vocabulary import SIDES
from jaxemo.topics.feelings import EMBEDDING
from jaxemo.topics.visual_words import Views, VisualWords
from jaxemo.vision import extraction
from jaxemo.vision.registry import all_views

FeatureSource = str | os.PathLike[str] | FeatureSet | Mapping[str, Any]
Batch = tuple[list[int], Views]  # Which pictures, and their views.

PAPER_VIEWS = "geo_map,gist,tiny_image,geo_colour,geo_textons,lbp,lbp_hf,textons"
SAMPLE_DESCRIPTORS = 16_000  # Per view, to learn its codebook from.
_FEATURE_ROWS = 4096


class Pictures:
    """The distinct pictures of some posts."""

    def __init__(self, posts: Posts, features: FeatureSource | None, skip_unreadable: bool) -> None:
        self._posts, self._skip = posts, skip_unreadable
        self._features = None if features is None else _as_features(features)
        self._label = str(features) if isinstance(features, str | os.PathLike) else "the features"

    def __bool__(self) -> bool:
        return self._features is not None or any(self._posts.image_names)

    def learn(
        self,
        rng: np.random.Generator,
        views: str | Sequence[str] | None,
        learn: Callable[[Views, dict[str, Any]], VisualWords],
    ) -> tuple[VisualWords, dict[str, sparse.csr_array]]:
        """Visual words from a random sample of the pictures, and every post's counts of them."""
        named = views.split(",") if isinstance(views, str) else list(views or ())
        named = [name.strip() for name in named]
        if self._features is None:
            named = _image_views(named or [EMBEDDING])
        owners, batches = self._batches(named, None, rng)
        sample, rows = [], 0
        for batch in batches:
            sample.append(batch)
            rows += max(values.size // values.shape[-1] for values in batch[1].values())
            if rows >= SAMPLE_DESCRIPTORS:
                break
        together = {name: np.concatenate([b[1][name] for b in sample]) for name in sample[0][1]}
        if self._features is None:
            provenance = extraction.provenance_of(named)
        else:
            provenance = self._features.select(list(together)).provenance
        visual = learn(together, provenance)
        return visual, _post_counts(visual, owners, chain(sample, batches))

    def count(self, visual: VisualWords) -> dict[str, sparse.csr_array]:
        """Per side, the counts [posts, words]; a post without a picture has none."""
        views = list(visual.codebooks)
        foreign = [view for view in views if view not in visual.provenance and view != EMBEDDING]
        if foreign and self._features is None:
            raise InputError(
                f"the model's view {foreign[0]!r} came from a feature file, so it cannot be "
                "computed from images. Pass --features, or --modality text to leave images out."
            )
        for view, entry in (self._features.provenance if self._features else {}).items():
            if visual.provenance.get(view, entry) != entry:
                raise InputError(
                    f"{self._label}: the view {view!r} was not computed as the model's was; "
                    "compute it again, or fit the model on these features."
                )
        return _post_counts(visual, *self._batches(views, visual.provenance, None))

    def _batches(
        self, views: list[str], provenance: dict | None, rng: np.random.Generator | None
    ) -> tuple[np.ndarray, Iterator[Batch]]:
        """Each post's picture, or −1, and the pictures' views, shuffled if there is an `rng`."""
        owners = self._files() if self._features is None else self._feature_rows(self._features)
        pictures = np.unique(owners[owners >= 0])
        pictures = pictures if rng is None else rng.permutation(pictures)
        if self._features is not None:
            chosen = self._features.select(views or list(self._features.views), self._label).views
            parts = np.array_split(pictures, -(-len(pictures) // _FEATURE_ROWS))
            return owners, ((list(at), {n: v[at] for n, v in chosen.items()}) for at in parts)
        paths: dict[str, Any] = {str(post): self._posts.images[post] for post in pictures}
        stream = extraction.stream(paths, views, skip_unreadable=self._skip, provenance=provenance)
        return owners, ((list(map(int, posts)), batch) for posts, batch in stream)

    def _files(self) -> np.ndarray:
        """For each post, the first post with the same image file."""
        firsts: dict[Any, int] = {None: -1}
        owners = np.array([firsts.setdefault(path, n) for n, path in enumerate(self._posts.images)])
        missing = [post for path, post in firsts.items() if path and not os.path.isfile(path)]  # noqa: PTH113
        if missing:
            where = self._posts.images[missing[0]]
            self._refuse_or_skip(missing, f"is missing: there is no file {where}", len(firsts) - 1)
        return np.where(np.isin(owners, missing), -1, owners)

    def _feature_rows(self, features: FeatureSet) -> np.ndarray:
        posts = self._posts
        pictured = list(dict.fromkeys(filter(None, posts.image_names)))
        by_name = dict(
            zip(pictured, names.join(pictured, features.files, self._label), strict=True)
        )
        by_id = {name: row for row, name in enumerate(features.files)}
        rows = [by_name.get(name or "") for name in posts.image_names]
        rows = [
            by_id.get(id, -1) if r is None else r for id, r in zip(posts.ids, rows, strict=True)
        ]
        owners = np.array(rows)
        if (owners < 0).all():
            raise InputError(
                f"{self._label} has no row for any post of {posts.label}: its 'files' are like "
                f"{features.files[0]!r}, and must be the posts' image names or ids."
            )
        if missing := [post for post in np.flatnonzero(owners < 0) if posts.image_names[post]]:
            self._refuse_or_skip(missing, f"is missing from {self._label}", len(posts))
        elif (owners < 0).any():
            log.info(f"{np.sum(owners < 0):,} posts have no row in {self._label}, so no image.")
        return owners

    def _refuse_or_skip(self, missing: Sequence[Any], fault: str, total: int) -> None:
        posts, post = self._posts, missing[0]
        others = f" ({len(missing) - 1:,} more are too)" if len(missing) > 1 else ""
        message = (
            f"{posts.label}, line {posts.table.index[post]}: the image {posts.image_names[post]!r} "
            f"of post {posts.ids[post]!r} {fault}{others}."
        )
        if len(missing) == total:
            raise InputError(
                f"{message} Give paths relative to the table, or pass --modality text."
            )
        if not self._skip:
            raise InputError(f"{message} Correct or empty the cell, or pass --skip-unreadable.")
        log.warning(f"{message} Going on with the text alone.")


def _as_features(source: FeatureSource) -> FeatureSet:
    if isinstance(source, FeatureSet):
        return source
    return from_arrays(source) if isinstance(source, Mapping) else read_features(source)


def _image_views(named: list[str]) -> list[str]:
    """The views to extract: a descriptor by cell where there is one, as that gives more tokens."""
    groups = {"paper": PAPER_VIEWS, "handcrafted": PAPER_VIEWS, "default": EMBEDDING}
    spelled = [view for name in named for view in groups.get(name, name).split(",")]
    local = {view.name for view in all_views() if view.local and not view.encoder}
    return [f"{view}_local" if f"{view}_local" in local else view for view in spelled]


def _post_counts(
    visual: VisualWords, owners: np.ndarray, batches: Iterator[Batch]
) -> dict[str, sparse.csr_array]:
    pictures, encoded = [], []
    for numbers, views in batches:
        pictures += numbers
        encoded.append(visual.encode(views))
    # Posts without a readable picture get the empty row at the end.
    rows = np.full(owners.max() + 2, len(pictures))
    rows[pictures] = np.arange(len(pictures))
    counts = {}
    for side in SIDES:
        empty = sparse.csr_array((1, visual.size(side)), dtype=np.float32)
        counts[side] = sparse.vstack([*(each[side] for each in encoded), empty], "csr")[
            rows[owners]
        ]
    return counts
