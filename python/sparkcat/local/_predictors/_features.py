"""What a model reads, as a matrix with a row for each row of the data."""

from collections.abc import Iterator
from typing import Any, NoReturn, Protocol, TypeAlias

import numpy as np

from sparkcat.local._assembler import Assembled
from sparkcat.local._columns import Doubles, Positions, value_in
from sparkcat.local._numbers import is_vector, vector, vectors
from sparkcat.local._sparse import Sparse, SparseVector, as_sparse
from sparkcat.local._tables import Batch

Matrix: TypeAlias = Doubles | Sparse

_BLOCK_ROWS = 2**14
_BLOCK_CELLS = 2**23


class Features(Protocol):
    def of_row(self, row: dict[str, Any]) -> Matrix: ...

    def of_batch(self, batch: Batch) -> Matrix: ...


class VectorColumn:
    def __init__(self, name: str, size: int) -> None:
        self._name = name
        self._size = size

    def of_row(self, row: dict[str, Any]) -> Matrix:
        value = as_sparse(value_in(row, self._name))
        if type(value) is SparseVector:
            return self._sized(Sparse.of_vectors([value], self._name))
        if not is_vector(value):
            self._refuse("a value that is null or no vector")
        return self._sized(np.array([vector(value, self._name)], np.float64))

    def of_batch(self, batch: Batch) -> Matrix:
        column = batch.column(self._name)
        if not batch.length:
            return np.empty((0, self._size))
        own = list(map(as_sparse, column)) if isinstance(column, list) else column
        if isinstance(own, list) and SparseVector in map(type, own):
            # Spark's assembler mixes both kinds in one column.
            own = [self._sparse(value) for value in own]
        if sparse := Sparse.of_column(own, self._name):
            return self._sized(sparse)
        found = vectors(column, self._name)
        if found is None or found[1]:
            self._refuse("a value that is null or no vector")
        return self._sized(found[0])

    def _sparse(self, value: Any) -> SparseVector:
        if type(value) is SparseVector:
            return value
        entries = np.asarray(self.of_row({self._name: value}))[0].tolist()
        return SparseVector(self._size, list(range(self._size)), entries)

    def _sized(self, matrix: Matrix) -> Matrix:
        if matrix.shape[1] != self._size:
            self._refuse(f"a vector of size {matrix.shape[1]}")
        return matrix

    def _refuse(self, found: str) -> NoReturn:
        raise ValueError(
            f"Column '{self._name}' has {found}, and the model was trained on vectors of size "
            f"{self._size}. Give each row such a vector."
        )


class NumberColumns:
    """A null is NaN."""

    def __init__(self, names: list[str]) -> None:
        self._assembled = Assembled("", names, "keep")

    def of_row(self, row: dict[str, Any]) -> Matrix:
        return np.array([self._assembled.of_row(row)], np.float64)

    def of_batch(self, batch: Batch) -> Matrix:
        return self._assembled.matrix(batch)


def dense_blocks(matrix: Matrix, used: Positions, work: int = 0) -> Iterator[tuple[slice, Doubles]]:
    """The columns ``used``, which ascend, in blocks that leave room for ``work`` doubles a row."""
    step = max(1, min(_BLOCK_ROWS, _BLOCK_CELLS // (len(used) + work)))
    for start in range(0, matrix.shape[0], step):
        rows = slice(start, start + step)
        if isinstance(matrix, Sparse):
            yield rows, matrix.of_rows(rows).of_columns(used).to_dense()
        else:
            yield rows, matrix[rows].take(used, axis=1)
