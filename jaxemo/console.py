"""Progress bars and notes. Both go to standard error, so results can be piped."""

import logging
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

log = logging.getLogger("jaxemo")


def progress(
    iterable: Iterable[Any] | None = None,
    *,
    total: int | None = None,
    description: str,
    unit: str = "it",
) -> tqdm:
    """A bar that appears only on a terminal, and only once the work has taken half a second."""
    return tqdm(
        iterable, total=total, desc=description, unit=unit, disable=None, delay=0.5, leave=False
    )
