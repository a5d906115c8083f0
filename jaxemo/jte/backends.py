"""The few operations in which the variational update differs between NumPy and JAX.

A small corpus is fitted in NumPy sooner than XLA can compile the update.
"""

from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from scipy import sparse

from jaxemo.devices import AXIS


@dataclass(frozen=True)
class Eager:
    """NumPy, adding to its tables in place."""

    xp = np

    def take(self, table: Any, rows: Any) -> Any:
        return table.take(rows, axis=0, mode="clip")

    def add(self, table: Any, rows: Any, scales: Any, values: Any) -> Any:
        columns = np.arange(len(rows) + 1, dtype=np.int32)
        table += sparse.csc_array((scales, rows, columns), (len(table), len(rows))) @ values
        return table

    add_everywhere = add

    def over_devices(self, value: Any) -> Any:
        return value


@dataclass(frozen=True)
class Compiled:
    """JAX, inside `shard_map` if `sharded`."""

    sharded: bool
    xp = jnp

    def take(self, table: Any, rows: Any) -> Any:
        return table.at[rows].get(mode="promise_in_bounds", wrap_negative_indices=False)

    def add(self, table: Any, rows: Any, scales: Any, values: Any) -> Any:
        scaled = scales[:, None] * values
        return table.at[rows].add(scaled, mode="promise_in_bounds", wrap_negative_indices=False)

    def add_everywhere(self, table: Any, rows: Any, scales: Any, values: Any) -> Any:
        """`add`, for a table of which every device holds a copy."""
        if not self.sharded:
            return self.add(table, rows, scales, values)
        return table + self.over_devices(self.add(jnp.zeros_like(table), rows, scales, values))

    def over_devices(self, value: Any) -> Any:
        return jax.lax.psum(value, AXIS) if self.sharded else value


Backend = Eager | Compiled
