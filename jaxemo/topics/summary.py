"""`topics summarize`: mean mixtures by group or over time, with intervals."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

from jaxemo.console import log
from jaxemo.errors import InputError
from jaxemo.io.outputs import PathLike, check_file
from jaxemo.io.posts import PostSource
from jaxemo.io.tables import write_csv
from jaxemo.text.vocabulary import TOPICS
from jaxemo.topics.inference import ModelSource, as_model, known_tokens, read_for, streams_of
from jaxemo.topics.periods import period_starts
from jaxemo.topics.pictures import FeatureSource


def summarize(
    posts: PostSource,
    model: ModelSource,
    by: str,
    out: PathLike | None = None,
    *,
    period: str | None = None,
    plot: PathLike | None = None,
    modality: str | None = None,
    text_columns: str | Sequence[str] | None = None,
    features: FeatureSource | None = None,
    skip_unreadable: bool = False,
) -> pd.DataFrame:
    """A row per group and topic or emotion: its mean `share`, with a 95% interval `low` to `high`.

    `posts` counts the group's posts that say anything on that side; the others are left out, as
    they would pull every group towards the model's average.

    Args:
        by: The column to group by.
        period: "hour", "day", "week", "month", "quarter" or "year", if that column holds dates.
        plot: An image file to draw the result in.
    """
    if out is not None:
        check_file(out, posts, features)
    if plot is not None:
        from jaxemo.plots import canvas

        canvas.check_output(plot, posts, out)
    model = as_model(model)
    read = read_for(model, posts, text_columns, features)
    column = read.column(by)
    if not (filled := (column != "").to_numpy()).any():
        raise InputError(f"{read.label}: the column {by!r} is empty; group by another.")
    if not filled.all():
        log.warning(f"Leaving out {np.sum(~filled):,} posts whose {by!r} is empty.")
        read, column = read.rows(np.flatnonzero(filled)), column[filled]
    groups = _in_order(column if period is None else period_starts(column, period, read.label))
    streams = streams_of(model, read, features, skip_unreadable, modality)
    known, tables = known_tokens(streams), []
    for side, mixtures in model.mixtures(streams).items():
        telling = known[side] > 0 if model.part_of(side) == side else sum(known.values()) > 0
        table = _means(mixtures[telling], groups[telling])
        names = np.array(model.labels if side == TOPICS else model.emotions, object)
        table.insert(1, "kind", side[:-1])
        table.insert(3, "name", names[table["number"]])
        tables.append(table)
    frame = pd.concat(tables).sort_values("group", kind="stable", ignore_index=True)
    frame["group"] = frame["group"].astype(str)
    if plot is not None:
        from jaxemo.topics.summary_plot import draw_summary

        canvas.save(draw_summary(frame, str(column.name), over_time=period is not None), plot)
    if out is not None:
        write_csv(frame, out)
    return frame


def _in_order(column: pd.Series) -> pd.Categorical:
    """Numbers by value, and anything else alphabetically."""
    names = sorted(set(column), key=lambda name: (name.casefold(), name))
    numbers = pd.to_numeric(pd.Series(names), errors="coerce")
    order = np.argsort(numbers.to_numpy(float), kind="stable")
    return pd.Categorical(column, [names[position] for position in order], ordered=True)


def _means(mixtures: np.ndarray, groups: pd.Categorical) -> pd.DataFrame:
    """Student's intervals on the logit scale, where they cannot pass 0 or 1."""
    grouped = pd.DataFrame(mixtures, dtype=float).groupby(groups, observed=False)
    sizes, means = grouped.size().to_numpy()[:, None], grouped.mean().to_numpy()
    with np.errstate(divide="ignore", invalid="ignore"):
        reach = special.stdtrit(sizes - 1, 0.975) * grouped.sem().to_numpy() / (means * (1 - means))
        low, high = (special.expit(special.logit(means) + sign * reach) for sign in (-1, 1))
    rows, numbers = np.indices(means.shape).reshape(2, -1)
    return pd.DataFrame(
        {
            "group": pd.Categorical.from_codes(rows, dtype=groups.dtype),
            "number": numbers,
            "posts": sizes[rows, 0],
            "share": means.ravel(),
            "low": low.ravel(),
            "high": high.ravel(),
        }
    )
