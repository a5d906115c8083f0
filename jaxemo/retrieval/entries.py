"""What is to be indexed, whichever way it was given, with a digest of each entry's content."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from jaxemo import datasets
from jaxemo.errors import InputError
from jaxemo.io import feature_files
from jaxemo.io.feature_files import FeatureSet
from jaxemo.io.images import find_images
from jaxemo.io.names import canonical
from jaxemo.io.posts import Posts, read_posts
from jaxemo.retrieval import digests

if TYPE_CHECKING:
    from jaxemo.topics import TopicModel


@dataclass(frozen=True)
class Entries:
    """Images, posts or rows of features, all seen as posts."""

    posts: Posts
    title: str
    noun: str  # "image" or "post".
    folder: Path | None  # Where the images' names start from.
    features: FeatureSet | None = None  # As given.
    visual: FeatureSet | None = None  # The same, with a row for each entry.

    def rows(self, positions: Sequence[int] | np.ndarray) -> "Entries":
        visual = self.visual and self.visual.rows(positions)
        return replace(self, posts=self.posts.rows(positions), visual=visual)

    def stamps(self) -> np.ndarray:
        """[N, STAMP_BYTES], equal for entries with the same image and text under any name."""
        if self.visual is None:
            seen = digests.of_files(self.posts.images)
            # An image that is missing is not the same as none.
            pairs = zip(seen, self.posts.images, strict=True)
            parts = (digest or b"?" * (image is not None) for digest, image in pairs)
        else:
            rows = zip(*self.visual.views.values(), strict=True)
            parts = (b"".join(view.tobytes() for view in row) for row in rows)
        stamps = b"".join(map(digests.stamp, self.posts.texts, parts))
        return np.frombuffer(stamps, np.uint8).reshape(-1, digests.STAMP_BYTES)

    def paths(self) -> list[str]:
        """Each image's path from `folder`, as the disk spells it; empty without an image."""
        start = f"{self.folder}{os.sep}"
        return [
            str(image).removeprefix(start) if image else (name or "")
            for image, name in zip(self.posts.images, self.posts.image_names, strict=True)
        ]


def read(
    data: Any, features: Any, text_columns: Sequence[str] | None, topics: "TopicModel | None"
) -> Entries:
    """The entries of `jaxemo.index`'s first argument."""
    path = Path(data) if isinstance(data, str | os.PathLike) else None
    title = "Collection" if path is None else _title(path)
    suffix = path.suffix.lower() if path and not path.is_dir() else ""
    if isinstance(data, FeatureSet | Mapping | np.ndarray) or suffix in feature_files.SUFFIXES:
        if features is not None:
            raise InputError("--features goes with posts, and DATA is features already.")
        rows = datasets.load(data)
        return Entries(_bare(dict.fromkeys(rows.files), title), title, "image", None, rows, rows)
    if isinstance(data, pd.DataFrame | Posts) or suffix in datasets.TABLE_SUFFIXES:
        if topics is None:
            posts = read_posts(data, text_columns, bare=features is not None)
        else:  # It knows which columns its text came from.
            from jaxemo.topics.inference import read_for

            posts = read_for(topics, data, text_columns, features)
        entries = Entries(posts, title, "post", path.parent if path else Path())
    elif path is None:
        images = {os.fspath(image): Path(image) for image in data}
        entries = Entries(_bare(images, title), title, "image", Path())
    elif path.is_dir() and _has_captions(path):
        entries = Entries(read_posts(path), title, "post", path)
    else:
        folder = path if path.is_dir() else path.parent
        entries = Entries(_bare(find_images(path), str(path)), title, "image", folder)
    if not len(entries.posts):
        raise InputError("there are no images to index.")
    if features is None:
        return entries
    given = datasets.load(features)
    visual = datasets.load(without_text(entries.posts), features=given)
    return replace(entries, features=given, visual=visual)


def without_text(posts: Posts) -> Posts:
    return replace(posts, texts=[""] * len(posts))


def _title(path: Path) -> str:
    whole = path.resolve()
    return (whole.name if whole.is_dir() else whole.stem) or "Collection"


def _bare(images: Mapping[str, Path | None], label: str) -> Posts:
    names = list(images)
    table = pd.DataFrame({"id": names}, dtype=object)
    return Posts(names, [""] * len(names), list(images.values()), list(names), table, label=label)


def _has_captions(folder: Path) -> bool:
    """Whether the .txt files are posts' text, unlike a stray README among photos."""
    stems = {_stem(path.relative_to(folder).as_posix()) for path in folder.rglob("*.[tT][xX][tT]")}
    if not stems:
        return False
    try:
        return not stems.isdisjoint(map(_stem, find_images(folder)))
    except InputError:  # There is only text.
        return True


def _stem(name: str) -> str:
    return canonical(name).rpartition(".")[0]
