"""A sweep's folder: what was asked for, each finished chunk, and at the end the results."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import filelock
import pandas as pd

from jaxemo.console import log
from jaxemo.errors import InputError
from jaxemo.io.outputs import MARKER, PathLike, check_folder, replacing_file, start_folder
from jaxemo.io.tables import write_csv

KIND = "sweep"
FORMAT_VERSION = 1
RECORD = "sweep.json"

Record = dict[str, Any]


class SweepFolder:
    def __init__(
        self, path: PathLike, grids: list[Record], digests: Record, software: Record
    ) -> None:
        self.path = Path(path)
        self.grids, self.digests, self.software = grids, digests, software

    def is_begun(self) -> bool:
        """Whether the folder holds this sweep. If it holds anything else, that is an error."""
        check_folder(self.path, KIND)
        if not (self.path / MARKER).exists():
            return False
        try:
            earlier = json.loads((self.path / RECORD).read_text("utf-8"))
            fault = self._mismatch(earlier)
        except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
            fault = f"has a damaged {RECORD}"
        if fault:
            raise InputError(f"{self.path} {fault}; use another --out.")
        return True

    def start(self) -> None:
        """Tie the folder to this sweep, unless this run or another has done so."""
        record = {"format_version": FORMAT_VERSION, "grids": self.grids, "data": self.digests}
        start_folder(self.path, KIND, {RECORD: json.dumps(record | self.software, indent=2) + "\n"})
        self.is_begun()  # Another sweep may have won the race for the folder.
        earlier = json.loads((self.path / RECORD).read_text("utf-8"))
        if changed := [key for key, value in self.software.items() if earlier.get(key) != value]:
            log.warning(f"{self.path} was begun with other {' and '.join(changed)}: see {RECORD}.")
        (self.path / "chunks").mkdir(exist_ok=True)

    def read(self, chunk: int) -> Record | None:
        """The chunk's `rows` and `timing`, or None if it has yet to be run."""
        try:
            stored = json.loads(self._file(chunk).read_text())
            return {"rows": stored["rows"], "timing": stored["timing"]}
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None

    def write(self, chunk: int, rows: list[Record], timing: Record) -> None:
        with replacing_file(self._file(chunk)) as draft:
            draft.write_text(json.dumps({"rows": rows, "timing": timing}) + "\n")

    @contextmanager
    def claim(self, chunk: int, wait: bool) -> Iterator[bool]:
        """Yield whether the chunk is ours. A claim ends with its process, however that ends.

        Claims only save work: two that ran the same chunk would write the same rows.
        """
        lock = filelock.FileLock(self._file(chunk).with_suffix(".lock"))
        with suppress(filelock.Timeout):
            lock.acquire(timeout=1 if wait else 0)
        try:
            yield lock.is_locked
        finally:
            lock.release()

    def finish(self, chunk_count: int, leading: Sequence[str]) -> pd.DataFrame:
        """Write `results.csv` and `timings.csv` from the chunks."""
        chunks = [self.read(chunk) for chunk in range(chunk_count)]
        if None in chunks:
            raise InputError(f"{self.path} lost a chunk while the sweep ran; run it again.")
        rows = [row for chunk in chunks if chunk for row in chunk["rows"]]
        found = dict.fromkeys(key for row in rows for key in row)
        columns = dict.fromkeys([*(key for key in leading if key in found), *found])
        # As objects, whole numbers stay whole in a column that other runs leave blank.
        cells = {key: pd.Series([row.get(key) for row in rows], dtype=object) for key in columns}
        results = pd.DataFrame({"run": range(len(rows)), **cells})
        write_csv(pd.DataFrame([c["timing"] for c in chunks if c]), self.path / "timings.csv")
        write_csv(results, self.path / "results.csv")
        for lock in (self.path / "chunks").glob("*.lock"):
            with suppress(OSError):
                lock.unlink()
        return results.infer_objects()

    def _mismatch(self, earlier: Record) -> str | None:
        if earlier["format_version"] > FORMAT_VERSION:
            return "was written by a newer jaxemo, which is needed to continue it"
        if difference := _difference(earlier["grids"], self.grids):
            return f"holds a sweep with another configuration ({difference})"
        for name, digest in self.digests.items():
            if earlier["data"][name] != digest:
                return f"holds a sweep of other data: {name} has changed"
        return None

    def _file(self, chunk: int) -> Path:
        return self.path / "chunks" / f"{chunk:06}.json"


def _difference(then: list[Record], now: list[Record]) -> str | None:
    if len(then) != len(now):
        return f"it has {len(then)} grids, not {len(now)}"
    for old, new in zip(then, now, strict=True):
        for key in new:
            # As text, because the order of the settings is the order of the runs.
            if json.dumps(old[key]) != json.dumps(new[key]):
                return f"its {key!r} is {json.dumps(old[key])[:200]}"
    return None
