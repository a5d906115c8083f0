"""The vector of an image file that is given as an example."""

from pathlib import Path

import numpy as np

from jaxemo.errors import InputError
from jaxemo.retrieval import digests, vectors
from jaxemo.retrieval.store import Index


def vector_of(index: Index, path: Path) -> np.ndarray:
    """What the index holds, or would hold, for this image."""
    row = _row_of_file(index, path)
    return _computed(index, path) if row is None else index.arrays["vectors"][row]


def _row_of_file(index: Index, path: Path) -> int | None:
    """The entry whose image this is, if it has not changed since. That saves loading an encoder."""
    if index.image_folder is None or not path.resolve().is_relative_to(index.image_folder):
        return None
    row = index.strings["paths"].position(str(path.resolve().relative_to(index.image_folder)))
    if row is None:
        return None
    stamp = digests.stamp(index.strings["texts"][row], *digests.of_files([path]))
    return row if stamp == index.arrays["stamps"][row].tobytes() else None


def _computed(index: Index, path: Path) -> np.ndarray:
    from jaxemo.vision.extraction import extract

    recorded = index.about.vector_views
    if not index.embedded and not all(recorded.values()):
        raise InputError(
            f"this index came from features that jaxemo did not compute, so {path} cannot be "
            "compared with them; give the name of an entry in the index."
        )
    return vectors.from_views(extract(path, list(recorded), provenance=recorded).views)[0]
