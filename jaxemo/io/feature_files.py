"""Feature files: `.npz` with named views, and the `.mat` files of label-distribution benchmarks."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from jaxemo.errors import InputError
from jaxemo.io.outputs import PathLike, replacing_file

SUFFIXES = (".npz", ".mat")
RESERVED = ("files", "labels", "emotions", "provenance")


@dataclass(frozen=True)
class FeatureSet:
    """N named images, their views, and optionally their votes."""

    files: list[str]
    views: dict[str, np.ndarray]  # Each [N, d].
    labels: np.ndarray | None = None  # [N, L], shares or vote counts.
    emotions: list[str] | None = None
    provenance: dict[str, Any] = field(default_factory=dict)  # Per view: how it was computed.

    def rows(self, positions: Sequence[int] | np.ndarray) -> "FeatureSet":
        """The images at `positions`, in that order."""
        positions = np.asarray(positions, dtype=int)
        return replace(
            self,
            files=[self.files[position] for position in positions],
            views={name: view[positions] for name, view in self.views.items()},
            labels=None if self.labels is None else self.labels[positions],
        )

    def select(self, views: Sequence[str], label: str = "the features") -> "FeatureSet":
        """Only the named views, in that order."""
        if missing := [name for name in views if name not in self.views]:
            raise InputError(
                f"{label}: the view {missing[0]!r} is missing; it has {', '.join(self.views)}."
            )
        return replace(
            self,
            views={name: self.views[name] for name in views},
            provenance={name: self.provenance[name] for name in views if name in self.provenance},
        )


def read_features(path: PathLike) -> FeatureSet:
    """Read and check an `.npz` or `.mat` file."""
    path = Path(path)
    if not path.is_file():
        raise InputError(f"{path} {'is not a file' if path.exists() else 'does not exist'}.")
    arrays = _mat_arrays(path) if path.suffix.lower() == ".mat" else _npz_arrays(path)
    if "files" not in arrays:
        raise InputError(f"{path} has no 'files' array; add one with a name for each row.")
    return from_arrays(arrays, str(path))


def write_features(features: FeatureSet, path: PathLike) -> None:
    """Write an `.npz` file that `read_features` and plain `numpy.load` can open."""
    arrays: dict[str, Any] = {"files": np.array(features.files, dtype=str), **features.views}
    if features.labels is not None:
        arrays |= {"labels": features.labels, "emotions": np.array(features.emotions, dtype=str)}
    if features.provenance:
        arrays["provenance"] = np.array(json.dumps(features.provenance))
    with replacing_file(path) as draft, draft.open("wb") as stream:
        np.savez(stream, **arrays)


def from_arrays(arrays: Mapping[str, Any], label: str = "the features") -> FeatureSet:
    """Check a mapping laid out like a feature file. Without `files`, rows are named 0, 1, …"""
    views = {name: np.asarray(view) for name, view in arrays.items() if name not in RESERVED}
    if not views:
        raise InputError(f"{label} has no view; add a 2-D array with a row for each image.")
    first = next(iter(views.values()))
    files = _names(arrays.get("files", range(len(first) if first.ndim else 0)))
    if not files:
        raise InputError(f"{label} has no rows.")
    _check_distinct(files, label, "files")
    views = {name: _matrix(view, files, label, f"view {name!r}") for name, view in views.items()}
    try:
        provenance = dict(json.loads(str(arrays.get("provenance", "{}"))).items())
    except (ValueError, AttributeError):
        raise InputError(f"{label}: 'provenance' is not jaxemo's record; rename it.") from None
    if arrays.get("labels") is None:
        return FeatureSet(files, views, provenance=provenance)

    labels = _matrix(np.asarray(arrays["labels"]), files, label, "labels", np.float64)
    if (labels < 0).any():
        name = files[np.argwhere(labels < 0)[0, 0]]
        raise InputError(f"{label}: the labels of {name!r} are negative; give counts or shares.")
    emotions = _names(arrays.get("emotions", [f"label_{i}" for i in range(labels.shape[1])]))
    if len(emotions) != labels.shape[1]:
        raise InputError(f"{label} names {len(emotions)} emotions for {labels.shape[1]} columns.")
    _check_distinct([emotion.casefold() for emotion in emotions], label, "emotions")
    return FeatureSet(files, views, labels, emotions, provenance)


def _npz_arrays(path: Path) -> dict[str, np.ndarray]:
    try:
        with path.open("rb") as stream:
            return dict(np.lib.npyio.NpzFile(stream, allow_pickle=False))
    except MemoryError as error:
        raise InputError(f"{path} does not fit in memory ({error}); use fewer rows.") from None
    except Exception as error:  # The zip and NumPy parsers raise many types.
        if "allow_pickle" in str(error):
            raise InputError(
                f"{path} holds pickled objects, which are unsafe to open; "
                "save names as np.array(names, dtype=str) and views as numbers."
            ) from None
        raise InputError(f"{path} is not a whole .npz file ({error}); write it again.") from None


def _mat_arrays(path: Path) -> dict[str, Any]:
    import scipy.io
    import scipy.sparse

    try:
        contents = scipy.io.loadmat(path, spmatrix=False)
    except Exception as error:  # SciPy's parser raises many types.
        raise InputError(f"{path} cannot be read ({error}); save it with MATLAB's -v7.") from None
    for key in ("features", "labels"):
        if key not in contents:
            found = ", ".join(name for name in contents if not name.startswith("__"))
            raise InputError(f"{path} has no {key!r} array, only: {found}. Rename or add it.")
        if scipy.sparse.issparse(contents[key]):
            contents[key] = contents[key].toarray()
    features = contents["features"]
    return {"files": range(len(features)), "features": features, "labels": contents["labels"]}


def _names(values: Any) -> list[str]:
    names = np.asarray(values).ravel().tolist()
    return [
        name.decode(errors="replace") if isinstance(name, bytes) else str(name) for name in names
    ]


def _check_distinct(names: list[str], label: str, key: str) -> None:
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise InputError(
            f"{label}: {name!r} is a duplicate name in {key!r} ({count} times); make each unique."
        )


def _matrix(
    array: np.ndarray, files: list[str], label: str, what: str, dtype: type = np.float32
) -> np.ndarray:
    if array.dtype.kind not in "biuf":
        raise InputError(f"{label}: {what} holds {array.dtype} values; it needs numbers.")
    if array.ndim != 2 or len(array) != len(files) or not array.size:
        raise InputError(
            f"{label}: {what} has shape {array.shape}; it needs {len(files)} rows, one per image, "
            "and at least one column."
        )
    with np.errstate(over="ignore"):
        array = array.astype(dtype, copy=False)
    if not np.isfinite(array).all():
        row, column = np.argwhere(~np.isfinite(array))[0]
        raise InputError(
            f"{label}: {what} is NaN or infinite for {files[row]!r} (column {column}); "
            "fill in the value or drop the row."
        )
    return array
