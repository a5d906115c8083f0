"""An index, and its folder: index.json, and a NumPy file per column that opens by mapping."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from jaxemo.errors import InputError
from jaxemo.io.outputs import PathLike, reading_folder, replacing_folder
from jaxemo.retrieval import vectors, words
from jaxemo.retrieval.strings import Strings

if TYPE_CHECKING:
    import pandas as pd

KIND = "index"
FORMAT_VERSION = 1
_HEADER = "index.json"


@dataclass(frozen=True)
class Description:
    """What an index's columns mean, and what made them."""

    title: str = ""
    noun: str = "image"  # Or "post".
    emotions: list[str] = field(default_factory=list)
    method: str = ""
    views: list[str] = field(default_factory=list)  # The model's.
    vector_views: dict[str, Any] = field(default_factory=dict)  # Name -> provenance, or None.
    topics: list[str] = field(default_factory=list)
    topic_words: list[list[str]] = field(default_factory=list)
    topic_emotions: list[str] = field(default_factory=list)
    emotion_words: list[list[str]] = field(default_factory=list)
    recipe: str = ""  # Equal for two indexes whose rows can be mixed.


@dataclass(frozen=True, repr=False, eq=False)
class Index:
    """N images or posts, ready to search. A row of zeros means that nothing is known.

    `arrays` holds, as far as they apply:
        distribution [N, L], disagreement [N], novelty [N]: the emotion model's.
        weights [N, M], examples [N, k], shares [N, k], training_votes [training images, L].
        topics [N, K], topic_emotions [N, E]: the topic model's mixtures.
        vectors [N, d]: see `vectors.from_views`.
        stamps [N, 16]: a digest of each entry's content.
    `strings` holds ids, files, texts, paths (below `image_folder`) and training_files.
    """

    about: Description
    strings: dict[str, Strings]
    arrays: dict[str, np.ndarray]
    image_folder: Path | None = None
    training_folder: Path | None = None

    @property
    def ids(self) -> Strings:
        return self.strings["ids"]

    @property
    def embedded(self) -> bool:
        """Whether words can be matched with what the images show."""
        return vectors.EMBEDDING in self.about.vector_views

    @property
    def words(self) -> words.WordIndex:
        arrays = (self.arrays[f"word_{name}"] for name in words.WordIndex._fields[1:])
        return words.WordIndex(self.strings["terms"], *arrays)

    def image(self, row: int) -> Path | None:
        """Where an entry's image is, if it has one."""
        path = self.strings["paths"][row]
        return self.image_folder / path if path and self.image_folder else None

    def leading_emotions(self) -> tuple[list[str], np.ndarray]:
        """Names and shares [N, L]: the emotion model's, or else the topic model's, or none."""
        if self.about.emotions:
            return self.about.emotions, self.arrays["distribution"]
        nothing = np.zeros((len(self), 0), np.float32)
        return self.about.topic_emotions, self.arrays.get("topic_emotions", nothing)

    def frame(self, rows: Sequence[int] | np.ndarray | None = None) -> "pd.DataFrame":
        """`id`, `file`, a column per emotion, then what else is known of each entry."""
        import pandas as pd

        rows, about = np.arange(len(self)) if rows is None else np.asarray(rows, int), self.about
        headings = {
            "distribution": about.emotions,
            "disagreement": ["disagreement"],
            "novelty": ["novelty"],
            "topics": [f"topic_{number}" for number in range(len(about.topics))],
            "topic_emotions": [f"emotion_{name}" for name in about.topic_emotions],
        }
        names = {name: [self.strings[f"{name}s"][row] for row in rows] for name in ("id", "file")}
        parts = [pd.DataFrame(names)]
        for name, columns in headings.items():
            if name in self.arrays:
                values = self.arrays[name][rows].reshape(len(rows), len(columns))
                known = values.any(axis=1, keepdims=True) | (name in ("disagreement", "novelty"))
                parts.append(pd.DataFrame(np.where(known, values, np.nan), columns=columns))
        return pd.concat(parts, axis=1)

    def save(self, path: PathLike) -> None:
        """Write the folder, whole or not at all."""
        arrays = dict(self.arrays)
        for name, strings in self.strings.items():
            arrays |= {f"{name}.utf8": strings.utf8, f"{name}.bounds": strings.bounds}
        header = {
            "format_version": FORMAT_VERSION,
            "about": asdict(self.about),
            "strings": list(self.strings),
            "shapes": {name: array.shape for name, array in arrays.items()},
            "image_folder": _ways_to(self.image_folder, path),
            "training_folder": _ways_to(self.training_folder, path),
        }
        with replacing_folder(path, KIND) as draft:
            for name, array in arrays.items():
                np.save(draft / f"{name}.npy", array, allow_pickle=False)
            (draft / _HEADER).write_text(json.dumps(header))

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        about = self.about
        parts = [
            f"{len(self):,} {about.noun}{'s' * (len(self) != 1)}",
            about.emotions and f"{len(about.emotions)} emotions by {about.method}",
            about.topics and f"{len(about.topics)} topics",
            self.embedded and "embeddings",
        ]
        return f"Index({', '.join(str(part) for part in parts if part)})"

    def _repr_html_(self) -> str:
        from jaxemo.plots.display import index_html

        return index_html(self)


def assemble(
    about: Description,
    strings: Mapping[str, Sequence[str]],
    arrays: Mapping[str, np.ndarray],
    image_folder: Path | None = None,
    training_folder: Path | None = None,
) -> Index:
    """An index of these columns, with all that queries need worked out in advance."""
    blank = [""] * len(strings["ids"])
    columns = {"files": blank, "texts": blank, "paths": blank, "training_files": [], **strings}
    inverted = words.build(columns["ids"], columns["texts"])._asdict()
    packed = {name: Strings.of(column) for name, column in columns.items()}
    packed["terms"] = inverted.pop("terms")
    derived = {f"word_{name}": array for name, array in inverted.items()}
    if "vectors" in arrays:
        derived["centre"], derived["distances"] = vectors.centring(arrays["vectors"])
    if "disagreement" in arrays:
        derived["disagreement_ranks"] = _ranks(arrays["disagreement"])
    return Index(about, packed, {**arrays, **derived}, image_folder, training_folder)


def load(path: PathLike) -> Index:
    """Open an index. Its columns are read from disk only as queries touch them."""
    with reading_folder(path) as folder:
        if not (folder / _HEADER).is_file() and not (folder / "ids.utf8.npy").is_file():
            raise InputError(f"{path} is not an index; make one with 'jaxemo index DATA --out X'.")
        try:
            header = json.loads((folder / _HEADER).read_bytes())
            if header["format_version"] <= FORMAT_VERSION:
                return _open(folder, header)
        except (OSError, ValueError, KeyError, TypeError, EOFError) as error:
            raise DamagedIndexError(
                f"{path} is damaged ({error}); run 'jaxemo index' again."
            ) from error
    raise InputError(
        f"{path} has format version {header['format_version']} and this jaxemo reads up to "
        f"{FORMAT_VERSION}; a newer jaxemo wrote it, so upgrade."
    )


class DamagedIndexError(InputError):
    """An index's files are missing or cut short."""


def _open(folder: Path, header: Mapping[str, Any]) -> Index:
    arrays = {}
    for name, shape in header["shapes"].items():
        arrays[name] = np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))
        if list(arrays[name].shape) != shape:
            raise ValueError(f"{name}.npy belongs to another index")
    strings = {
        name: Strings(arrays.pop(f"{name}.utf8"), arrays.pop(f"{name}.bounds"))
        for name in header["strings"]
    }
    pictured = np.flatnonzero(np.diff(strings["paths"].bounds))[:5]
    images = _locate(header["image_folder"], folder, [strings["paths"][row] for row in pictured])
    first_files = [strings["training_files"][0]] if strings["training_files"] else []
    training = _locate(header["training_folder"], folder, first_files)
    return Index(Description(**header["about"]), strings, arrays, images, training)


def _ways_to(folder: Path | None, index: PathLike) -> list[str]:
    """The folder from the index and from the root, so that the index may move with it or alone."""
    if folder is None:
        return []
    folder, start = folder.resolve(), Path(index).resolve()
    return [os.path.relpath(folder, start)] * (folder.drive == start.drive) + [str(folder)]


def _locate(ways: Sequence[str], index: Path, samples: Sequence[str]) -> Path | None:
    folders = [(index / way).resolve() for way in ways]
    holding = (folder for folder in folders if any((folder / name).exists() for name in samples))
    return next(holding, folders[-1] if folders else None)


def _ranks(values: np.ndarray) -> np.ndarray:
    """Each value's place among the known ones, strictly between 0 and 1; NaN stays NaN."""
    known = np.sort(values[~np.isnan(values)])
    places = np.searchsorted(known, values, "left") + np.searchsorted(known, values, "right")
    return np.where(np.isnan(values), np.nan, places / max(2 * len(known), 1)).astype(np.float32)
