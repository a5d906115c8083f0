"""`jaxemo.features`: the views of a folder of images, or of the images in posts."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from jaxemo.errors import InputError
from jaxemo.io import feature_files, outputs
from jaxemo.io.feature_files import FeatureSet
from jaxemo.io.images import find_images, is_image
from jaxemo.runtime import enable_compile_cache
from jaxemo.vision.extraction import extract
from jaxemo.vision.registry import ViewNames

if TYPE_CHECKING:
    from jaxemo.io.tables import TableSource
    from jaxemo.io.votes import VoteSource


def features(
    data: "TableSource | Mapping[str, Path]",
    out: outputs.PathLike | None = None,
    *,
    views: ViewNames = None,
    labels: "VoteSource | None" = None,
    emotions: Sequence[str] | None = None,
    rename: Mapping[str, str] | None = None,
    min_votes: int = 1,
    skip_unreadable: bool = False,
) -> FeatureSet:
    """Compute views of images, and write them to the feature file `out` if one is named.

    Args:
        data: A folder, one image, paths by name, or a table of posts. For posts, each distinct
            entry of the `image` column gets a row under that name.
        views: Names from `jaxemo features --help`, or "handcrafted" for all without a download.
        labels: Votes to store with the views, read as `emotions`, `rename` and `min_votes` say.
            Images without votes are then left out.
        skip_unreadable: Name and leave out a file that cannot be read, instead of stopping.
    """
    if out is not None:
        outputs.check_file(out, data, labels)
        if Path(out).suffix.lower() != ".npz":
            raise InputError(f"{out}: a feature file's name must end in .npz.")
    if labels is not None:
        # These load pandas, which a folder alone does not need.
        from jaxemo.io import vote_joining, votes

        rated = votes.read_votes(labels, emotions=emotions, rename=rename, min_votes=min_votes)
    elif emotions or rename:
        raise InputError("--emotions and --rename apply to votes; give those with --labels.")
    enable_compile_cache()
    extracted = extract(_images(data), views, skip_unreadable=skip_unreadable)
    if labels is not None:
        extracted = vote_joining.attach(extracted, rated)
    if out is not None:
        feature_files.write_features(extracted, out)
    return extracted


def _images(data: "TableSource | Mapping[str, Path]") -> Mapping[str, Path]:
    if isinstance(data, Mapping):
        return data
    if isinstance(data, str | os.PathLike) and (not Path(data).is_file() or is_image(Path(data))):
        return find_images(Path(data))
    if isinstance(data, str | os.PathLike) and Path(data).suffix.lower() in feature_files.SUFFIXES:
        raise InputError(f"{data} is a feature file already; give images or a table of posts.")
    from jaxemo.io.posts import read_posts

    posts = read_posts(data, bare=True)
    pairs = zip(posts.image_names, posts.images, strict=True)
    if not (images := {name: path for name, path in pairs if name and path}):
        raise InputError(
            f"{posts.label} names no images; add an 'image' column of paths relative to the table."
        )
    return images
