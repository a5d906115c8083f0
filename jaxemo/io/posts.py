"""Posts: a table of ids, texts and image paths, or a folder of images with text files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from jaxemo.errors import InputError, unknown
from jaxemo.io.images import find_images
from jaxemo.io.names import canonical
from jaxemo.io.tables import TableSource, describe, find_column, read_table, read_text

TEXT_COLUMNS = ("text", "title", "description", "tags")


@dataclass(frozen=True)
class Posts:
    """D posts, in input order. Whether their images exist is checked only when they are used."""

    ids: list[str]
    texts: list[str]  # The text columns, a line each.
    images: list[Path | None]
    image_names: list[str | None]  # As typed.
    table: pd.DataFrame  # Every column as text; the index holds line numbers.
    text_columns: tuple[str, ...] = ()
    label: str = "the posts"  # What to call them in a message.

    def __len__(self) -> int:
        return len(self.ids)

    def rows(self, positions: Sequence[int] | np.ndarray) -> "Posts":
        """The posts at `positions`, in that order."""
        return replace(
            self,
            ids=[self.ids[row] for row in positions],
            texts=[self.texts[row] for row in positions],
            images=[self.images[row] for row in positions],
            image_names=[self.image_names[row] for row in positions],
            table=self.table.iloc[np.asarray(positions, dtype=int)],
        )

    def with_text(self, columns: Sequence[str]) -> "Posts":
        """The same posts, with their text taken from the columns of these headings."""
        if tuple(columns) == self.text_columns:
            return self
        rows = zip(*(self.table[column].tolist() for column in columns), strict=True)
        texts = ["\n".join(filter(None, row)) for row in rows]
        return replace(self, texts=texts, text_columns=tuple(columns))

    def column(self, name: str) -> pd.Series:
        """The column of that name, in any letter case."""
        return self.table[_require_column(self.table, name, self.label)]

    def no_text_error(self) -> InputError:
        return InputError(
            f"{self.label} has no text column: it has {', '.join(self.table.columns)}. Head one "
            f"{', '.join(TEXT_COLUMNS[:-1])} or {TEXT_COLUMNS[-1]}, or name it in --text-columns."
        )


PostSource = TableSource | Posts | list[str]


def read_posts(
    source: PostSource, text_columns: str | Sequence[str] | None = None, *, bare: bool = False
) -> Posts:
    """Read a table, a data frame, a folder of images with `.txt` files, or a list of texts.

    Args:
        text_columns: The columns to read as text, in place of `TEXT_COLUMNS`.
        bare: Accept a table with neither text nor images, as when a feature file describes it.
    """
    if isinstance(source, Posts):
        return source
    if isinstance(source, list):
        source = pd.DataFrame({"id": range(len(source)), "text": source})
    if not isinstance(source, pd.DataFrame) and Path(source).is_dir():
        table, folder = _folder_table(Path(source)), Path(source)
    else:
        table = read_table(source)
        folder = Path() if isinstance(source, pd.DataFrame) else Path(source).parent
    label = describe(source)
    ids = _ids(table, label)
    columns = _text_columns(table, text_columns, label)
    image_column = find_column(table, "image")
    names = [name or None for name in (table[image_column] if image_column else [""] * len(ids))]
    images = [None if name is None else _image_path(folder, name) for name in names]
    posts = Posts(ids, [""] * len(ids), images, names, table, (), label).with_text(columns)
    if not (columns or image_column or bare):
        raise posts.no_text_error()
    return posts


def _require_column(table: pd.DataFrame, name: str, label: str) -> str:
    if (heading := find_column(table, name)) is None:
        raise InputError(f"{label}: {unknown('column', name, table.columns)}")
    return heading


def _ids(table: pd.DataFrame, label: str) -> list[str]:
    if (heading := find_column(table, "id")) is None:
        raise InputError(
            f"{label} has no 'id' column: it has {', '.join(table.columns)}. "
            "Add one with a unique name for each post."
        )
    ids = table[heading]
    if ids.empty:
        raise InputError(f"{label} has a header but no posts.")
    if (blank := ids.index[ids == ""]).size:
        raise InputError(f"{label}, line {blank[0]}: the id is empty; give each post one.")
    if (repeats := ids[ids.duplicated()]).size:
        first, second = ids.index[ids == repeats.iloc[0]][:2]
        raise InputError(
            f"{label}, lines {first} and {second}: duplicate id {repeats.iloc[0]!r}; "
            "drop one of the rows, or give each post its own id."
        )
    return ids.tolist()


def _text_columns(
    table: pd.DataFrame, named: str | Sequence[str] | None, label: str
) -> tuple[str, ...]:
    if not named:
        return tuple(filter(None, (find_column(table, name) for name in TEXT_COLUMNS)))
    names = named.split(",") if isinstance(named, str) else named
    return tuple(dict.fromkeys(_require_column(table, name.strip(), label) for name in names))


def _image_path(folder: Path, name: str) -> Path:
    return folder / name.replace("\\", "/")


def _folder_table(folder: Path) -> pd.DataFrame:
    """A post per image, named as the image is, and one per text file that has no image."""
    texts = {
        path.relative_to(folder).as_posix(): path
        for path in sorted(folder.rglob("*.[tT][xX][tT]"))
        if path.is_file() and not any(part[0] == "." for part in path.relative_to(folder).parts)
    }
    try:
        images = list(find_images(folder))
    except InputError:
        if not texts:
            raise
        images = []
    by_stem = {_stem(name): read_text(path).strip() for name, path in texts.items()}
    pictured = set(map(_stem, images))
    rows = [(name, name, by_stem.get(_stem(name), "")) for name in images]
    rows += [(name, "", by_stem[_stem(name)]) for name in texts if _stem(name) not in pictured]
    table = pd.DataFrame(sorted(rows), columns=["id", "image", "text"], dtype=object)
    return table.set_axis(table.index + 1)


def _stem(name: str) -> str:
    return canonical(name).rpartition(".")[0] or name
