"""Spark's VectorAssembler."""

import math
from typing import Any, NoReturn

import numpy as np
import pyarrow as pa

from sparkcat.local._columns import Doubles, value_in
from sparkcat.local._numbers import is_vector, number, numbers, vector, vectors
from sparkcat.local._sparse import Entries, Sparse, SparseVector
from sparkcat.local._stages import side_by_side
from sparkcat.local._steps import EntryNames, Output
from sparkcat.local._tables import Batch


class Assembled(Output):
    """A NaN is invalid unless it is inside a vector. The result is sparse if any input is."""

    def __init__(self, name: str, columns: list[str], handle_invalid: str) -> None:
        self.name = name
        self._columns = columns
        self._handle_invalid = handle_invalid

    def of_row(self, row: dict[str, Any]) -> list[float] | SparseVector:
        entries: list[float] = []
        sparse: list[tuple[int, SparseVector]] = []
        for name in self._columns:
            value = value_in(row, name)
            if type(value) is float and value == value:
                entries.append(value)
                continue
            if type(value) is SparseVector:
                sparse.append((len(entries), value))
                continue
            if is_vector(value):
                entries += vector(value, name)
                continue
            entry = number(value, name, takes_flags=True)
            if entry is None or entry != entry:
                if self._handle_invalid != "keep":
                    self._refuse(name)
                entry = math.nan
            entries.append(entry)
        return _spliced(entries, sparse) if sparse else entries

    def of_batch(self, batch: Batch) -> pa.Array:
        matrix = self.matrix(batch)
        return matrix.to_arrow() if isinstance(matrix, Sparse) else side_by_side([matrix])

    def matrix(self, batch: Batch) -> Sparse | Doubles:
        blocks: list[Any] = []
        for name in self._columns:
            column = batch.column(name)
            if sparse := Sparse.of_column(column, name):
                blocks.append(sparse)
                continue
            if found := vectors(column, name):
                block, has_invalid = found
            else:
                block = numbers(column, name, takes_flags=True).to_numpy(zero_copy_only=False)
                has_invalid = bool(np.isnan(block).any())
            if has_invalid and self._handle_invalid != "keep":
                self._refuse(name)
            blocks.append(block)
        if any(isinstance(block, Sparse) for block in blocks):
            return _sparse_side_by_side(batch.length, blocks)
        return np.column_stack(blocks)

    def entry_names(self, earlier: EntryNames) -> list[str]:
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


def _sparse_side_by_side(length: int, blocks: list[Sparse | Doubles]) -> Sparse:
    parts, size = [], 0
    for block in blocks:
        if not isinstance(block, Sparse):
            block = Sparse.of_dense(block[:, None] if block.ndim == 1 else block)
        rows, indices, values = block.entries
        parts.append(Entries(rows, indices + size, values))
        size += block.size
    return Sparse.summed(length, size, parts)


def _spliced(dense: list[float], sparse: list[tuple[int, SparseVector]]) -> SparseVector:
    """Each sparse vector goes before the dense entry of its position."""
    indices: list[int] = []
    values: list[float] = []
    start = shift = 0
    for position, part in [*sparse, (len(dense), SparseVector(0, [], []))]:
        stored = [i for i in range(start, position) if dense[i] != 0]
        indices += [i + shift for i in stored] + [i + position + shift for i in part.indices]
        values += [dense[i] for i in stored] + part.values
        start, shift = position, shift + part.size
    return SparseVector(len(dense) + shift, indices, values)
