"""Tables as people save them, read as text; and CSV that is safe to open in a spreadsheet."""

import csv
import io
import json
import re
import statistics
import sys
import zipfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import webencodings

from jaxemo.errors import InputError
from jaxemo.io.outputs import PathLike, replacing_file

TableSource: TypeAlias = PathLike | pd.DataFrame
Row = tuple[int, list[str]]  # The line number and the cells.

# In order of preference, where several split the rows equally well.
DELIMITERS = "\t;,| "
SAMPLE_ROWS = 200
# A table takes about twenty times its size in memory.
MAX_BYTES = 2**30
FORMULA = r"'*[=+\-@\t\r]"

csv.field_size_limit(2**31 - 1)


def read_table(source: TableSource) -> pd.DataFrame:
    """Read CSV, TSV, space-separated text, xlsx, JSON Lines, Parquet or a data frame.

    Every cell comes back as the text that was typed, without surrounding spaces, so `007` and `NA`
    survive. The index holds line numbers for messages. Empty rows and a title are dropped.
    """
    label = describe(source)
    if isinstance(source, pd.DataFrame):
        rows = _frame_rows(source)
    else:
        try:
            rows = _file_rows(Path(source))
        except InputError:
            raise
        except FileNotFoundError:
            raise InputError(f"{label} does not exist.") from None
        except MemoryError:
            raise
        except Exception as error:  # openpyxl and Arrow raise many types for a damaged file.
            raise InputError(f"{label} cannot be read as a table: {error}") from None
    # A table pasted from a chat or a wiki keeps its code fence.
    return _tabulate([row for row in rows if any(row[1]) and row[1] != ["```"]], label)


def describe(source: object) -> str:
    """What to call a table in a message."""
    return "the data frame" if isinstance(source, pd.DataFrame) else str(source)


def find_column(table: pd.DataFrame, name: str) -> str | None:
    """The heading that is `name`, exactly or else in another letter case."""
    if name in table.columns:
        return name
    return next((head for head in table.columns if head.casefold() == name.casefold()), None)


def write_csv(frame: pd.DataFrame, path: PathLike | None) -> None:
    """Write `frame` without its index, to standard output if `path` is None.

    Text that a spreadsheet would run as a formula gets an apostrophe, which `read_table` removes.
    """
    safe = frame.rename(columns=_escape)
    texts = list(safe.columns)
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        cells = list(map(_escape, safe[column]))
        # As objects, whole numbers beside blanks do not turn into floats.
        safe[column] = pd.Series(cells, index=safe.index, dtype=object)
        texts += cells
    # Before Python 3.13, a carriage return is left unquoted, and so would start a new row.
    has_return = any(isinstance(text, str) and "\r" in text for text in texts)
    layout = {"lineterminator": "\r\n" if has_return else "\n", "index": False}
    if path is None:
        safe.to_csv(sys.stdout, **layout)
        return
    with replacing_file(path) as draft:
        safe.to_csv(draft, errors="backslashreplace", **layout)


def _escape(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and re.match(FORMULA, cell) else cell


def _unescape(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and re.match(FORMULA, cell[1:]) else cell


def _check_size(size: int, path: Path) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{path} holds {size / 2**30:.1f} GiB, and a table may hold {MAX_BYTES / 2**30:g} GiB; "
            "split it, or drop the columns that are not needed."
        )


def _file_rows(path: Path) -> list[Row]:
    _check_size(path.stat().st_size, path)
    match path.suffix.lower():
        case ".xlsx" | ".xlsm":
            return _sheet_rows(path)
        case ".parquet":
            return _frame_rows(pd.read_parquet(path, dtype_backend="numpy_nullable"))
        case ".jsonl" | ".ndjson":
            return _json_rows(path)
        case ".xls" | ".ods" | ".numbers" | ".json":
            raise InputError(
                f"{path}: this format is not read; save it as CSV, xlsx or JSON Lines."
            )
    text = read_text(path)
    if declared := re.match(r'"?sep=(.)"?(?=[\r\n])', text):  # Excel's hint.
        return list(_split(text[declared.end() :], declared[1], path))
    return list(_split(text, max(DELIMITERS, key=lambda d: _regularity(text, d, path)), path))


def read_text(path: Path) -> str:
    """A UTF-8 file's text, or a UTF-16 one's if it starts with a byte-order mark."""
    try:
        return webencodings.decode(path.read_bytes(), "utf-8", errors="strict")[0]
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        raise InputError(
            f"{path}, line {line}: the text is not UTF-8, so its accents are ambiguous; "
            "save it as UTF-8 (in Excel, 'CSV UTF-8')."
        ) from None


def _split(text: str, delimiter: str, path: Path, strict: bool = True) -> Iterator[Row]:
    lines = io.StringIO(text, newline="")
    trimmed = (line.strip(" \t\r\n") + "\n" for line in lines) if delimiter == " " else lines
    reader = csv.reader(trimmed, delimiter=delimiter, skipinitialspace=True)
    line = 1
    for cells in reader:
        # A quote that never closes would swallow every later row in silence.
        if strict and reader.line_num > line and lines.tell() == len(text):
            rest = "".join(islice(io.StringIO(text, newline=""), line - 1, None))
            if rest.count('"') % 2:
                raise InputError(f"{path}, line {line}: a quotation mark is never closed.")
        yield line, [cell.strip() for cell in cells]
        line = reader.line_num + 1


def _regularity(text: str, delimiter: str, path: Path) -> float:
    """The share of the first rows that `delimiter` splits into the same number of cells."""
    sample = islice(_split(text[: 2**20], delimiter, path, strict=False), SAMPLE_ROWS)
    widths = [len(cells) for _, cells in sample if any(cells)]
    counts = Counter(width for width in widths if width > 1)
    share = max(counts.values(), default=0) / max(len(widths), 1)
    # Spaces occur in any text, so they need a clear lead.
    return share - 0.5 if delimiter == " " else share


def _sheet_rows(path: Path) -> list[Row]:
    with zipfile.ZipFile(path) as archive:
        _check_size(sum(entry.file_size for entry in archive.infolist()), path)
    sheets = pd.read_excel(path, sheet_name=None, header=None, dtype=object, na_filter=False)
    filled = {name: sheet for name, sheet in sheets.items() if sheet.shape[1] > 1}
    if len(filled) > 1:
        raise InputError(
            f"{path} has a table on several sheets ({', '.join(filled)}); save one of them alone."
        )
    sheet = next(iter((filled or sheets).values()))
    return [(line, list(map(_as_text, cells))) for line, cells in enumerate(sheet.values, 1)]


def _json_rows(path: Path) -> list[Row]:
    records = {}
    for line, text in enumerate(io.StringIO(read_text(path), newline=None), 1):
        if text.strip():
            try:
                records[line] = dict(json.loads(text, parse_int=str, parse_float=str).items())
            except (ValueError, AttributeError):
                raise InputError(f"{path}, line {line}: expected one JSON object.") from None
    header = list(dict.fromkeys(key for record in records.values() for key in record))
    body = [(line, [_as_text(r.get(key)) for key in header]) for line, r in records.items()]
    return [(0, header), *body]


def _frame_rows(frame: pd.DataFrame) -> list[Row]:
    if frame.index.name is not None or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(allow_duplicates=True, names=[n or "" for n in frame.index.names])
    rows = [frame.columns, *frame.itertuples(index=False)]
    return [(line, list(map(_as_text, cells))) for line, cells in enumerate(rows, 1)]


def _as_text(cell: Any) -> str:
    if isinstance(cell, list | tuple | np.ndarray):
        return ", ".join(map(_as_text, cell))
    if pd.isna(cell):
        return ""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()


def _tabulate(rows: list[Row], label: str) -> pd.DataFrame:
    if not rows:
        raise InputError(f"{label} is empty.")
    start = _header_position(rows)
    header, body = rows[start][1], rows[start + 1 :]
    if body and all(len(cells) == len(header) + 1 and cells[-1] for _, cells in body):
        header = ["", *header]  # R writes no heading over its row names.
    width = len(header)
    named = max(position for position, name in enumerate(header) if name) + 1
    for line, cells in body:
        if any(cells[width:]) or 1 < len(cells) < named:
            raise InputError(
                f"{label}, line {line}: {len(cells)} cells under a header of {width}; "
                "fill the row, or quote cells that contain the separator."
            )
    # Files joined end to end repeat their header.
    body = [row for row in body if row[1] != header]
    table = pd.DataFrame(
        [[*map(_unescape, cells[:width]), *[""] * (width - len(cells))] for _, cells in body],
        index=[line for line, _ in body],
        columns=list(map(_unescape, header)),
        dtype=object,
    )
    table = table.loc[:, (table.columns != "") | (table != "").any().to_numpy()]
    if (repeated := table.columns[table.columns.duplicated()]).size:
        raise InputError(f"{label} has two columns headed {repeated[0]!r}; rename one.")
    return table


def _header_position(rows: list[Row]) -> int:
    """The first row that is as full as a typical one; any before it are a title."""
    sample = [cells for _, cells in rows[:SAMPLE_ROWS]]
    filled = [sum(map(bool, cells)) for cells in sample]
    typical = max(statistics.median_high(filled), min(2, max(filled)))
    for position, (cells, count) in enumerate(zip(sample, filled, strict=True)):
        following = sample[position + 1 : position + 2]
        corner_is_blank = not cells[0] or any(len(c) == len(cells) + 1 for c in following)
        if count >= typical or (count > 1 and count + corner_is_blank >= typical):
            return position
    return 0
