"""Which words carry emotion, and how pleasant they are: VADER's lexicon, or a user's."""

import math
import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path

import pandas as pd

from jaxemo.errors import InputError
from jaxemo.io.tables import read_table, read_text
from jaxemo.text.tokens import tokenize

Lexicon = dict[str, float]  # Word -> valence, from −1 to 1; 0 if it is neutral or not known.

_POLARITIES = {"positive": 0.5, "negative": -0.5, "neutral": 0, "both": 0, "": 0}
_VALUE_HEADINGS = ("valence", "polarity", "score", "sentiment", "value", "weight")
_VALUED = re.compile(
    r'(.+?)[\s,;|]+"?([(+−.-]*\d[\d.e)+-]*(?:,\d+(?="?$))?|positive|negative|neutral)"?(?:[\t;|,]|$)',
    re.IGNORECASE,
)
_NO_ENTRY = re.compile(r'[\s,;|"]*$|[#;]+\s|#+$|```|"?sep=|"?words?"?$', re.IGNORECASE)


@cache
def vader() -> Lexicon:
    """The words of VADER (Hutto and Gilbert, 2014), and emoji whose names hold such words."""
    words = {}
    for entry, valence, *_ in _vader_rows("vader_lexicon.txt"):
        if tokenize(entry) == [entry]:
            words[entry] = float(valence) / 4
    for emoji, name in emoji_names().items():
        if valence_sum := sum(words.get(word, 0) for word in name.split()):
            words[emoji] = max(-1, min(1, valence_sum))
    return words


def emoji_names() -> dict[str, str]:
    rows = _vader_rows("emoji_utf8_lexicon.txt")
    return {emoji: name for emoji, name in rows if len(emoji) == 1}


def _vader_rows(name: str) -> list[list[str]]:
    text = (files("vaderSentiment") / name).read_text(encoding="utf-8")
    return [line.split("\t") for line in text.splitlines() if line]


def read_lexicon(path: str | Path) -> Lexicon:
    """Read MPQA's format, or a list or table of words with perhaps a valence or polarity each."""
    entries = {}
    for line, word, value in _entries(path):
        valence = _valence(value)
        if valence is None:
            raise InputError(
                f"{path}, line {line}: {value!r} is no valence; "
                "write a number such as -0.5, or positive, negative or neutral."
            )
        if len(tokens := tokenize(word)) == 1:
            entries[tokens[0]] = valence
    if not entries:
        raise InputError(f"{path} lists no single words; write one on each line.")
    scale = max(1, *map(abs, entries.values()))
    return {word: valence / scale for word, valence in entries.items()}


def _entries(path: str | Path) -> Iterator[tuple[int, str, str]]:
    """Line numbers, words, and their values as typed."""
    if (table := headed_table(path)) is not None:
        values = table[[column for column in table if column in _VALUE_HEADINGS]]
        for line, word in table["word"].items():
            yield line, word, next(iter(values.loc[line]), "")
        return
    for line, text in read_lines(path):
        fields, cells = dict(re.findall(r"(\w+)=(\S+)", text)), split_cells(text)
        if "word1" in fields:
            strength = 1.2 if fields.get("type") == "strongsubj" else 0.6
            yield (
                line,
                fields["word1"],
                str(strength * _POLARITIES.get(fields.get("priorpolarity", ""), 0)),
            )
        elif valued := _VALUED.match(text):
            yield line, valued[1], valued[2]
        else:
            yield from ((line, cell, "") for cell in cells)


def _valence(value: str) -> float | None:
    if value.lower() in _POLARITIES:
        return _POLARITIES[value.lower()]
    try:
        number = float(value.replace("−", "-").replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def headed_table(path: str | Path) -> pd.DataFrame | None:
    """The file as a table with lower-case headings, if one of them is `word` or `words`."""
    if Path(path).suffix.lower() not in (".xlsx", ".parquet", ".jsonl"):
        rows = [split_cells(text.lower()) for _, text in read_lines(path)[:4]]
        if not any(len(cells) > 1 and {"word", "words"} & set(cells) for cells in rows):
            return None
    table = read_table(path).rename(columns=str.lower).rename(columns={"words": "word"})
    if "word" not in table:
        raise InputError(f"{path} has no column headed 'word'; add that heading.")
    return table


def split_cells(line: str) -> list[str]:
    return list(filter(None, (cell.strip(' "') for cell in re.split(r"[,;\t|]", line))))


def read_lines(path: str | Path) -> list[tuple[int, str]]:
    """A file's lines with their numbers, less empty ones, comments and a one-word heading."""
    if not Path(path).is_file():
        raise InputError(f"{path} is not a file.")
    lines = enumerate(map(str.strip, read_text(Path(path)).splitlines()), 1)
    return [(n, line) for n, line in lines if not _NO_ENTRY.match(line)]
