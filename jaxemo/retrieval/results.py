"""What a search returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from jaxemo.errors import InputError
from jaxemo.retrieval.query import Query
from jaxemo.retrieval.store import Index

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False, eq=False)
class Results(Sequence[dict[str, Any]]):
    """The best entries first, each a dict of `id`, `file` (None without an image) and `score`."""

    source: Index
    query: Query
    rows: np.ndarray  # Positions in the index.
    scores: np.ndarray

    def frame(self) -> "pd.DataFrame":
        """`id`, `file`, `score`, and all that the index knows of each result."""
        frame = self.source.frame(self.rows)
        frame.insert(2, "score", self.scores, allow_duplicates=True)
        return frame

    def images(self) -> list[Path | None]:
        """Each result's image, or None where there is none on this machine."""
        paths = map(self.source.image, self.rows)
        return [path if path and path.is_file() else None for path in paths]

    def plot(self) -> "Figure":
        """A contact sheet."""
        from jaxemo.plots import contact_sheet

        if not self:
            raise InputError("nothing matches, so there is no contact sheet to draw.")
        emotions, shares = self.source.leading_emotions()
        captions = [f"{hit['score']:.2f}  {hit['id']}" for hit in self]
        return contact_sheet(self.images(), shares[self.rows], emotions, captions, str(self.query))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return Results(self.source, self.query, self.rows[place], self.scores[place])
        row = self.rows[place]
        return {
            "id": self.source.ids[row],
            "file": self.source.strings["files"][row] or None,
            "score": float(self.scores[place]),
        }

    def __repr__(self) -> str:
        """A line for each result: its score, its strongest emotion, its name and its text."""
        emotions, shares = self.source.leading_emotions()
        table = [("score", "strongest", "id", "")]
        for row, score in zip(self.rows, self.scores, strict=True):
            own = shares[row]
            strongest = f"{own.max():4.0%} {emotions[own.argmax()]}" if own.any() else ""
            text = self.source.strings["texts"][row]
            text = text if len(text) <= 60 else f"{text[:59]}…"
            table.append((f"{score:.3f}", strongest, self.source.ids[row], text))
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = ("  ".join(map(str.ljust, cells, widths)).rstrip() for cells in table)
        # A terminal would obey the control codes in a post.
        return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)

    def _repr_html_(self) -> str:
        from jaxemo.plots.display import results_html

        return results_html(self)
