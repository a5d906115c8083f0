"""Dates as people type them, grouped into days, weeks and longer periods."""

import warnings

import pandas as pd

from jaxemo.errors import InputError, unknown

PERIODS = {"hour": "h", "day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}
_ZONE = r"(?<=\d:\d\d)((?:\.\d+)?)\s?(?:Z|UTC|GMT|[+-]\d\d:?\d\d)\b"


def period_starts(dates: pd.Series, period: str, label: str) -> pd.Series:
    """The first day (or hour) of each date's period, in ISO form. Weeks start on Monday.

    Times count as written, in the writer's own time zone; Unix times count in UTC.
    """
    if period not in PERIODS:
        raise unknown("period", period, PERIODS)
    starts = _parsed(dates, label).dt.to_period(PERIODS[period]).dt.start_time
    return starts.dt.strftime("%Y-%m-%d %H:00" if period == "hour" else "%Y-%m-%d")


def _parsed(dates: pd.Series, label: str) -> pd.Series:
    for digits, unit in (("9,10", "s"), ("12,13", "ms")):
        if dates.str.fullmatch(rf"\d{{{digits}}}(\.\d+)?").all():
            return pd.to_datetime(dates.astype(float), unit=unit)
    local = dates.str.replace(_ZONE, r"\1", regex=True)
    readings = [pd.to_datetime(local, format="ISO8601", errors="coerce")]
    if readings[0].isna().any():
        with warnings.catch_warnings(action="ignore"):  # That a date overrules the hint.
            readings += [
                pd.to_datetime(local, dayfirst=first, errors="coerce") for first in (False, True)
            ]
    whole = [reading for reading in readings if reading.notna().all()]
    if not whole:
        line = max(readings, key=pd.Series.count).isna().idxmax()
        raise InputError(
            f"{label}, line {line}: {dates[line]!r} in the column {dates.name!r} is not a date "
            "like the others; write dates as 2024-03-31."
        )
    if (differ := whole[0] != whole[-1]).any():
        raise InputError(
            f"{label}, line {differ.idxmax()}: {dates[differ.idxmax()]!r} could have its day or "
            "its month first; write dates as 2024-03-31."
        )
    return whole[0]
