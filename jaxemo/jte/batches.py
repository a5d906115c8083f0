"""Counts kept on disk in batches, for corpora that do not fit in memory."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from jaxemo.io.outputs import replacing_file
from jaxemo.jte.problem import Counts, as_counts

_PARTS = ("data", "indices", "indptr", "shape")


class BatchFolder(Sequence):
    """A folder with a file per batch of posts. `fit` and `update` read one at a time."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._folder = Path(folder)

    def append(self, counts: Mapping[str, Any]) -> None:
        """Add a batch: stream name -> [D, V] counts, with the same words in every batch."""
        streams = as_counts(counts)
        arrays = {f"{s}/{part}": getattr(m, part) for s, m in streams.items() for part in _PARTS}
        with replacing_file(self._folder / f"batch_{len(self):06d}.npz") as draft:
            np.savez(draft, **arrays)

    def __len__(self) -> int:
        return len(self._files())

    def __getitem__(self, number: Any) -> Counts:  # type: ignore[override]
        counts = {}
        with np.load(self._files()[number]) as arrays:
            for name in dict.fromkeys(entry.rpartition("/")[0] for entry in arrays):
                *parts, shape = (arrays[f"{name}/{part}"] for part in _PARTS)
                counts[name] = sparse.csr_array(tuple(parts), shape=tuple(shape))
        return counts

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob("batch_*.npz"))
