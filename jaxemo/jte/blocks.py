"""A stream's non-zero (post, word) pairs, dealt into blocks and over devices.

A post's pairs go to different blocks, so that each sees the others' latest values. Which block a
pair is in does not depend on the number of devices, and so neither does the result.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse


class Pairs(NamedTuple):
    """One block; each field is [devices × slots]. Spare slots have count 0."""

    rows: Any  # Of the post, in its device's table.
    words: Any
    counts: Any


class Layout(NamedTuple):
    """Post d lives on device d mod `devices`, with a row in each of `tables` tables."""

    posts: int
    tables: int
    devices: int

    @property
    def rows(self) -> int:
        """Per table and device."""
        return _rounded_up(-(-self.posts // self.devices))

    def zeros(self, components: int) -> np.ndarray:
        return np.zeros((self.devices * self.tables * self.rows, components), np.float32)

    def in_order(self, values: np.ndarray) -> np.ndarray:
        """[tables, D, K] from the devices' rows."""
        by_device = values.reshape(self.devices, self.tables, self.rows, -1)
        by_post = by_device.transpose(1, 2, 0, 3).reshape(self.tables, -1, values.shape[1])
        return by_post[:, : self.posts]

    def deal(self, matrix: sparse.csr_array, table: int, blocks: int, by_post: bool) -> list[Pairs]:
        """Deal evenly, or `by_post`: such that no post's blocks depend on any other post."""
        lengths = np.diff(matrix.indptr)
        posts = np.repeat(np.arange(self.posts, dtype=np.int32), lengths)
        turns = np.arange(matrix.nnz, dtype=np.int32)
        if by_post:
            firsts = matrix.indptr[posts]
            turns = turns - firsts + matrix.indices[firsts]
        cells = (turns % blocks * self.devices + posts % self.devices).astype(np.uint16)
        sizes = np.bincount(cells, minlength=blocks * self.devices)
        filled = np.arange(_rounded_up(int(sizes.max())))[None] < sizes[:, None]
        order = np.argsort(cells, kind="stable")

        def spread(values: np.ndarray, dtype: type) -> np.ndarray:
            padded: np.ndarray = np.zeros(filled.shape, dtype)
            padded[filled] = values[order]
            return padded.reshape(blocks, -1)

        rows = spread(posts // self.devices + table * self.rows, np.int32)
        words, counts = spread(matrix.indices, np.int32), spread(matrix.data, np.float32)
        return list(map(Pairs, rows, words, counts))


def _rounded_up(size: int) -> int:
    """At most 1/16 more than `size`, so that batches of like size share a compiled program."""
    step = 2 ** max(size.bit_length() - 5, 0)
    return max(-(-size // step) * step, 1)
