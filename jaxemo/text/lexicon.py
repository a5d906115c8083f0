"""Which words carry emotion, and how pleasant they are: VADER's lexicon, or a user's."""

import re
from functools import cache
from importlib.resources import files
from pathlib import Path

from jaxemo.errors import InputError
from jaxemo.io.tables import read_text
from jaxemo.text.tokens import tokenize

Lexicon = dict[str, float]  # Word -> valence, from −1 to 1; 0 if it is neutral or not known.

_POLARITIES = {"positive": 1, "pos": 1, "negative": -1, "neg": -1, "weakneg": -1}
_HEADINGS = {"word", "words", "term", "terms", "token", "tokens"}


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
    """Read MPQA's format, or a list with a word per line and perhaps its valence or polarity."""
    entries = {}
    for _, line in read_lines(path):
        for word, valence in _entries(line):
            if len(tokens := tokenize(word)) == 1:
                entries[tokens[0]] = valence
    if entries and (first := next(iter(entries))) in _HEADINGS:
        del entries[first]
    if not entries:
        raise InputError(f"{path} lists no single words; write one on each line.")
    scale = max(1, *map(abs, entries.values()))
    return {word: valence / scale for word, valence in entries.items()}


def _entries(line: str) -> list[tuple[str, float]]:
    fields = dict(re.findall(r"(\w+)=(\S+)", line))
    if "word1" in fields:
        strength = 0.6 if fields.get("type") == "strongsubj" else 0.3
        return [(fields["word1"], strength * _POLARITIES.get(fields.get("priorpolarity", ""), 0))]
    if number := re.match(r'(.+?)[\s,;|]+"?([+-]?\d*[.,]?\d+)(?!\w)', line.replace("−", "-")):
        return [(number[1], float(number[2].replace(",", ".")))]
    cells = split_cells(line)
    words = cells if len(cells) > 1 else line.split()
    if len(words) > 1 and (polarity := words[1].lower()) in (*_POLARITIES, "neutral", "both"):
        return [(words[0], 0.5 * _POLARITIES.get(polarity, 0))]
    return [(cell, 0) for cell in (cells[:1] if cells[0].lower() in _HEADINGS else cells)]


def split_cells(line: str) -> list[str]:
    return [cell.strip(' "') for cell in re.split(r"[,;\t|]", line)]


def read_lines(path: str | Path) -> list[tuple[int, str]]:
    """A file's lines with their numbers, less blank lines and comments."""
    if not Path(path).is_file():
        raise InputError(f"{path} is not a file.")
    lines = enumerate(map(str.strip, read_text(Path(path)).splitlines()), 1)
    return [(n, line) for n, line in lines if line and not re.match(r'[#;]+(\s|$)|"?sep=', line)]
