"""The columns that stages add. Each is computed for one row, or for a batch."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple, NoReturn

import numpy as np
import pyarrow as pa

from sparkcat.local._columns import Doubles, value_in
from sparkcat.local._lookup import Lookup
from sparkcat.local._numbers import is_vector, number, numbers, vector, vectors
from sparkcat.local._tables import Batch


class Output:
    """``features`` names a vector's entries. An output with no such names is a double."""

    name: str
    features: list[str] | None = None
    replaces_input = False

    def of_row(self, row: dict[str, Any]) -> float | list[float] | None:
        raise NotImplementedError

    def of_batch(self, batch: Batch) -> pa.Array:
        raise NotImplementedError

    def entry_names(self, earlier: Mapping[str, list[str] | None]) -> list[str] | None:
        """``earlier`` has the entries of known vectors, by their names in lower case."""
        return self.features


class Encoded(Output):
    def __init__(self, name: str, lookups: list[Lookup], features: list[str] | None) -> None:
        self.name = name
        self.features = features
        self._lookups = lookups

    def of_row(self, row: dict[str, Any]) -> float | list[float]:
        if self.features is None:
            lookup = self._lookups[0]
            return lookup.values.item(lookup.position_of_row(row))
        entries: list[float] = []
        for lookup in self._lookups:
            entries += lookup.values[lookup.position_of_row(row)].tolist()
        return entries

    def of_batch(self, batch: Batch) -> pa.Array:
        blocks = [lookup.of_batch(batch) for lookup in self._lookups]
        return pa.array(blocks[0].ravel()) if self.features is None else _side_by_side(blocks)


class Scale(NamedTuple):
    column: str
    center: float
    spread: float

    def of(self, values: Any) -> Any:
        """Takes a float or an array of them."""
        if self.spread:
            return (values - self.center) / self.spread
        return np.where(np.isnan(values), np.nan, 0.0)


class Scaled(Output):
    def __init__(self, name: str, scales: list[Scale], features: list[str] | None) -> None:
        self.name = name
        self.features = features
        self.replaces_input = features is None and name.lower() in (
            scales[0].column.lower(),
            scales[0].column.strip("`").lower(),
        )
        self._scales = scales

    def of_row(self, row: dict[str, Any]) -> float | list[float] | None:
        entries = []
        for scale in self._scales:
            value = number(value_in(row, scale.column), scale.column)
            if self.features is None:
                return None if value is None else float(scale.of(value))
            entries.append(math.nan if value is None else float(scale.of(value)))
        return entries

    def of_batch(self, batch: Batch) -> pa.Array:
        blocks = []
        for scale in self._scales:
            column = numbers(batch.column(scale.column), scale.column)
            with np.errstate(over="ignore"):
                blocks.append(scale.of(column.to_numpy(zero_copy_only=False)))
            if self.features is None:
                return pa.array(blocks[0], mask=column.is_null().to_numpy(zero_copy_only=False))
        return _side_by_side(blocks)


class Assembled(Output):
    """Spark's VectorAssembler, to which a NaN is invalid unless it is inside a vector."""

    def __init__(self, name: str, columns: list[str], handle_invalid: str) -> None:
        self.name = name
        self._columns = columns
        self._handle_invalid = handle_invalid

    def of_row(self, row: dict[str, Any]) -> list[float]:
        entries: list[float] = []
        for name in self._columns:
            value = value_in(row, name)
            if type(value) is not float and is_vector(value):
                entries += vector(value, name)
                continue
            entry = number(value, name, takes_flags=True)
            if entry is None or entry != entry:
                if self._handle_invalid != "keep":
                    self._refuse(name)
                entry = math.nan
            entries.append(entry)
        return entries

    def of_batch(self, batch: Batch) -> pa.Array:
        blocks = []
        for name in self._columns:
            column = batch.column(name)
            if found := vectors(column, name):
                block, has_invalid = found
            else:
                block = numbers(column, name, takes_flags=True).to_numpy(zero_copy_only=False)
                has_invalid = bool(np.isnan(block).any())
            if has_invalid and self._handle_invalid != "keep":
                self._refuse(name)
            blocks.append(block)
        return _side_by_side(blocks)

    def entry_names(self, earlier: Mapping[str, list[str] | None]) -> list[str]:
        names: list[str] = []
        for name in self._columns:
            entries = earlier.get(name.lower())
            names += [name] if entries is None else [f"{name}_{entry}" for entry in entries]
        return names

    def _refuse(self, name: str) -> NoReturn:
        raise ValueError(
            f"Column '{name}' has a null or NaN, and the VectorAssembler of '{self.name}' has "
            f"handleInvalid '{self._handle_invalid}'. Fill or drop such rows first, or set it to "
            "'keep' in Spark and save the model again."
        )


def _side_by_side(blocks: list[Doubles]) -> pa.Array:
    matrix = np.column_stack(blocks)
    return pa.FixedSizeListArray.from_arrays(pa.array(matrix.ravel()), matrix.shape[1])
