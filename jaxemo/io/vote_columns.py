"""Which column of a votes table names the images, and which columns hold votes."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from jaxemo.errors import InputError
from jaxemo.io.cells import MISSING, numbers
from jaxemo.io.names import IMAGE_SUFFIX

_IMAGE = "(image|img|photo|picture|painting|stimulus|file)s?"
# Best first.
NAME_HEADINGS = (
    rf"({_IMAGE} ?)?(file ?)?(name|path)(?<!^name)|{_IMAGE}( file)?",
    rf"({_IMAGE}|post|item) ?(id|url|no|number)|post|item",
    "name",
    "id",
)
ANSWER_HEADING = re.compile(r"(emotion|feeling|label|answer|response|vote|choice|sentiment)s?")
AMOUNT_HEADING = re.compile(
    r"counts?|votes|n|freq(uency)?|share|proportion|percent(age)?|prob(ability)?|value|weight"
    r"|rating|score|intensity"
)
# A heading with one of these words describes the row; it is no emotion.
BOOKKEEPING = re.compile(
    r"^(|n|no|nr|num|number|counts?|votes|all|responses|answers|ratings?|scores?|label|class)$"
    r"|\b(total|sum|id|idx|index|row|unnamed|valence|arousal|dominance|(respondent|rater|annotator"
    r"|worker|participant|subject|viewer|voter|user|comment|remark|note|follower|second)s?|likes|views"
    r"|age|gender|sex|consent|finished|progress|time|timestamp|date|year|duration|width|height"
    r"|split|fold|run|batch|trial|session|entropy|mean|std|max|majority|top|dominant"
    r"|latitude|longitude)\b"
)
# Columns with these names are never doubted. Other names are judged by their numbers.
FAMILIAR = re.compile(
    r"amuse(ment|d)|ang(er|ry)|anticipation|anxi(ety|ous)|awe|bored(om)?|calm(ness)?|contempt"
    r"|content(ment|ed)?|disgust(ed)?|excite(ment|d)|fear(ful)?|guilt|happ(y|iness)|hope|interest"
    r"|joy|love|negative|neutral|nostalgia|other|positive|pride|sad(ness)?|shame|surprised?|trust"
    r"|none|something else"
)
# With fewer rows, a pattern in a column may well be chance.
EVIDENCE_ROWS = 6


def emotion_name(heading: str) -> str:
    """`heading` without the decoration that data sets and survey tools add.

    >>> [emotion_name(h) for h in ("[prob. anger]", "How does it feel? [Awe]", "joy (%)")]
    ['anger', 'Awe', 'joy']
    """
    if bracketed := re.fullmatch(r"[^\[]*\[([^%]+)\]", heading):
        heading = bracketed[1]
    return re.sub(r"^prob\.\s*|\s?[(\[]?%[)\]]?$", "", heading).strip()


def words(heading: str) -> str:
    """`heading` as lower-case words, such as `worker id` for `WorkerID`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", emotion_name(heading))
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold())) or spaced.strip("#")


def headed(pattern: str | re.Pattern[str], columns: Iterable[str]) -> list[str]:
    """The columns whose whole heading matches `pattern`."""
    return [column for column in columns if re.fullmatch(pattern, words(column))]


def name_column(table: pd.DataFrame, label: str) -> str:
    """The column that says which image or post a row is about."""
    for heading in table:
        if IMAGE_SUFFIX.search(heading):
            raise InputError(
                f"{label}: the header holds the image name {heading!r}. It needs a first line that "
                "names the columns, such as 'file,joy,fear', and then a row per image."
            )
    named = [column for pattern in NAME_HEADINGS for column in headed(pattern, table)]
    sample = table.head(200)
    for column in [*named, *table]:
        if any(IMAGE_SUFFIX.search(cell) for cell in sample[column]):
            return column
    if named:
        return named[0]
    first, *rest = table
    if FAMILIAR.fullmatch(words(first)):
        raise InputError(f"{label} has no column of image names; add one headed 'file'.")
    counts_rows = rest and BOOKKEEPING.search(words(first)) and not holds_text(table[first])
    return rest[0] if counts_rows and holds_text(table[rest[0]]) else first


def candidates(table: pd.DataFrame) -> list[str]:
    """The columns that, by heading and kind of content, may hold votes."""
    return [
        column
        for column in table
        if FAMILIAR.fullmatch(words(column))
        or not (BOOKKEEPING.search(words(column)) or holds_text(table[column]))
    ]


def answer_column(table: pd.DataFrame, one_row_each: bool) -> str | None:
    """The column of emotion names if the table has a row per answer; None if it is wide."""
    numeric = candidates(table)
    text = [column for column in table if column not in numeric and holds_text(table[column])]
    answers = headed(ANSWER_HEADING, text) or [c for c in text if _names_emotions(table[c])]
    if not answers and not numeric:
        answers = [column for column in text if not BOOKKEEPING.search(words(column))]
        answers = answers if len(answers) == 1 else []
    if not answers:
        return None
    answer = next((column for column in answers if _names_emotions(table[column])), answers[0])
    # A wide table may also name each image's top emotion.
    given = {words(cell) for cell in table[answer].head(200)}
    is_wide = one_row_each or headed(FAMILIAR, numeric) or given & set(map(words, numeric))
    return None if len(numeric) > 1 and is_wide else answer


def vote_columns(table: pd.DataFrame, label: str) -> list[str]:
    """The emotions of a wide table. A column that may or may not be one is an error."""
    parsed = {column: np.nan_to_num(numbers(table[column]), posinf=0) for column in table}
    values = {column: parsed[column] for column in candidates(table)}
    numeric = {column: parsed[column] for column in table if not holds_text(table[column])}
    # Columns that make up the whole are all emotions, even one called "dominance" or "mean".
    if _make_a_whole(numeric.values()) and not _make_a_whole(values.values()):
        values |= numeric
        return [column for column in table if column in values]
    familiar = headed(FAMILIAR, values)
    strangers = [column for column in values if column not in familiar]
    if any(values[column].max() > 1 for column in values):
        # Beside counts, a column of yes and no is a flag, not an emotion.
        for column in strangers:
            if not any(re.search("[0-9]", cell) for cell in table[column].unique()):
                del values[column]
    for test in (_counts_rows, _is_total, _breaks_sum, _is_out_of_scale):
        for column in [column for column in strangers if column in values]:
            others = [other for other in values if other != column]
            groups = [group for group in (others, familiar) if len(group) > 1]
            if any(test(values[column], np.stack([values[c] for c in g], 1)) for g in groups):
                if test is _is_out_of_scale:
                    raise InputError(
                        f"{label}: the numbers in column {column!r} are unlike the other votes. "
                        "Name the columns that are emotions, such as "
                        f"--emotions {','.join(map(emotion_name, others))}"
                    )
                del values[column]
    return list(values)


def holds_text(column: pd.Series) -> bool:
    filled = column[~column.isin(MISSING) & (column != "NA")].head(1000)
    return bool(filled.empty or np.isnan(numbers(filled)).mean() > 0.5)


def _names_emotions(column: pd.Series) -> bool:
    first_words = [words(cell).partition(" ")[0] for cell in column.head(200) if cell]
    return 2 * sum(bool(FAMILIAR.fullmatch(word)) for word in first_words) > len(first_words)


def _make_a_whole(columns: Iterable[np.ndarray]) -> bool:
    totals = sum(columns, np.zeros(1))
    return any(np.allclose(totals, whole, rtol=0.02) for whole in (1, 100))


def _counts_rows(column: np.ndarray, others: np.ndarray) -> bool:
    return len(column) >= EVIDENCE_ROWS and bool((np.diff(np.sort(column)) == 1).all())


def _is_total(column: np.ndarray, others: np.ndarray) -> bool:
    several_parts = ((others > 0).sum(axis=1) > 1).any()
    enough = len(column) >= EVIDENCE_ROWS or (len(column) > 1 and several_parts)
    return bool(enough and np.allclose(column, others.sum(axis=1), rtol=0.02))


def _breaks_sum(column: np.ndarray, others: np.ndarray) -> bool:
    """Whether every row has the same total without `column`, and not with it."""
    totals = others.sum(axis=1)
    voted = (totals > 0) | (column > 0)
    without, with_it = totals[voted], (totals + column)[voted]
    if len(without) < EVIDENCE_ROWS or np.ptp(without) > 0.03 * without.max():
        return False
    return bool(np.ptp(with_it) > 0.06 * with_it.max())


def _is_out_of_scale(column: np.ndarray, others: np.ndarray) -> bool:
    totals = others.sum(axis=1) + column
    if len(column) < EVIDENCE_ROWS or np.ptp(totals) <= 0.03 * totals.max():
        return False
    fractions_among_counts = (column % 1 > 0).any() and not (others % 1 > 0).any()
    return bool(fractions_among_counts or np.median(column) > others.max())
