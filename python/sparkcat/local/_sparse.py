"""Sparse vectors: one, and a column of them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from sparkcat.local._columns import Column, Doubles, Positions

_FIELDS = ["size", "indices", "values"]


@dataclass(frozen=True, slots=True)
class SparseVector:
    """It reads as a sequence of ``size`` floats, for NumPy too. ``indices`` ascend."""

    size: int
    indices: list[int]
    values: list[float]

    def toArray(self) -> Doubles:
        dense = np.zeros(self.size)
        dense[self.indices] = self.values
        return dense

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return np.asarray(self.toArray(), dtype)

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[float]:
        return map(float, self.toArray())

    def __getitem__(self, index: int) -> float:
        position = range(self.size)[index]
        return self.values[self.indices.index(position)] if position in self.indices else 0.0


def as_sparse(value: Any) -> Any:
    """A SparseVector for one of Spark's, or for a dict of its fields. Any other value as it is."""
    if type(value) is dict and value.keys() == set(_FIELDS):
        return SparseVector(**value)
    return (
        SparseVector(value.size, value.indices, value.values)
        if hasattr(value, "indices")
        else value
    )


def summed(size: int, entries: Iterable[tuple[int, float]]) -> SparseVector:
    sums: dict[int, float] = {}
    for index, amount in entries:
        sums[index] = sums.get(index, 0.0) + amount
    indices = sorted(sums)
    return SparseVector(size, indices, [sums[index] for index in indices])


class Entries(NamedTuple):
    """Some entries of a column of vectors."""

    rows: Positions
    indices: Positions
    values: Doubles


class Sparse(NamedTuple):
    """A column of ``length`` vectors, whose entries are sorted by row and index."""

    length: int
    size: int
    entries: Entries

    @classmethod
    def summed(cls, length: int, size: int, parts: list[Entries]) -> "Sparse":
        """Amounts at one place are added in the order of the parts, as Spark adds them."""
        rows, indices, amounts = (np.concatenate(column) for column in zip(*parts, strict=True))
        # Each part is in order of rows, and a stable sort merges such runs quickly.
        places = rows.astype(np.int64) * size + indices
        order = np.argsort(places, kind="stable")
        is_first = np.diff(places[order], prepend=-1) != 0
        sums = np.bincount(is_first.cumsum() - 1, amounts[order]).astype(np.float64)
        firsts = order[is_first]
        return cls(length, size, Entries(rows[firsts], indices[firsts], sums))

    @classmethod
    def of_dense(cls, matrix: Doubles) -> "Sparse":
        rows, indices = np.nonzero(matrix)
        return cls(len(matrix), matrix.shape[1], Entries(rows, indices, matrix[rows, indices]))

    @classmethod
    def of_vectors(cls, vectors: list[SparseVector], name: str) -> "Sparse":
        size = vectors[0].size
        _require_sound(all(_is_sound(vector, size) for vector in vectors), name)
        rows = np.array([i for i, vector in enumerate(vectors) for _ in vector.indices], np.intp)
        indices = np.array([index for vector in vectors for index in vector.indices], np.intp)
        values = np.array([value for vector in vectors for value in vector.values], np.float64)
        return cls(len(vectors), size, Entries(rows, indices, values))

    @classmethod
    def of_column(cls, column: Column, name: str) -> "Sparse | None":
        """None unless it has only vectors such as ``to_arrow`` or ``to_objects`` gives."""
        if isinstance(column, list):
            is_sparse = {type(value) for value in column} == {SparseVector}
            return cls.of_vectors(column, name) if is_sparse else None
        if not pa.types.is_struct(column.type) or column.null_count:
            return None
        if sorted(member.name for member in column.type) != sorted(_FIELDS):
            return None
        sizes, indices, values = map(column.field, _FIELDS)
        size = sizes[0].as_py() if len(column) else 0
        places, amounts = (
            own.flatten().to_numpy(zero_copy_only=False) for own in (indices, values)
        )
        rows = indices.value_parent_indices().to_numpy()
        _require_sound(
            len(sizes.unique()) <= 1
            and indices.value_lengths().equals(values.value_lengths())
            and bool(np.all((places >= 0) & (places < size))),
            name,
        )
        entries = Entries(rows, places.astype(np.intp), amounts.astype(np.float64, copy=False))
        return cls(len(column), size, entries)

    @property
    def shape(self) -> tuple[int, int]:
        return self.length, self.size

    def of_rows(self, span: slice) -> "Sparse":
        start, stop, _ = span.indices(self.length)
        own = slice(*np.searchsorted(self.entries.rows, [start, stop]))
        rows, indices, values = self.entries
        entries = Entries(rows[own] - start, indices[own], values[own])
        return Sparse(stop - start, self.size, entries)

    def of_columns(self, used: Positions) -> "Sparse":
        """``used`` ascends."""
        rows, indices, values = self.entries
        places = np.searchsorted(used, indices)
        is_used = used.take(places, mode="clip") == indices if len(used) else indices < 0
        entries = Entries(rows[is_used], places[is_used], values[is_used])
        return Sparse(self.length, len(used), entries)

    def offsets(self) -> Positions:
        return np.searchsorted(self.entries.rows, np.arange(self.length + 1))

    def to_dense(self) -> Doubles:
        matrix = np.zeros((self.length, self.size))
        matrix[self.entries.rows, self.entries.indices] = self.entries.values
        return matrix

    def to_arrow(self) -> pa.Array:
        offsets = self.offsets()
        lists = (self.entries.indices.astype(np.int32), self.entries.values)
        return pa.StructArray.from_arrays(
            [np.full(self.length, self.size, np.int32)]
            + [pa.LargeListArray.from_arrays(offsets, flat) for flat in lists],
            _FIELDS,
        )

    def to_objects(self) -> Any:
        offsets = self.offsets().tolist()
        indices, values = self.entries.indices.tolist(), self.entries.values.tolist()
        spans = map(slice, offsets, offsets[1:])
        vectors = (SparseVector(self.size, indices[span], values[span]) for span in spans)
        return np.fromiter(vectors, object, self.length)


def _is_sound(vector: SparseVector, size: int) -> bool:
    indices = vector.indices
    is_within = not len(indices) or min(indices) >= 0 and max(indices) < size
    return vector.size == size and len(indices) == len(vector.values) and is_within


def _require_sound(holds: bool, name: str) -> None:
    if not holds:
        raise ValueError(
            f"Column '{name}' has sparse vectors of several sizes, or with indices that do not fit "
            "their size or values. Give them all one size, and each index a value."
        )
