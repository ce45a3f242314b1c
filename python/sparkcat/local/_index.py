"""Finds the row of values that belongs to a key."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparkcat.local._columns import Positions, distinct
from sparkcat.local._matching import Key

ABSENT = -1
_MAX_SLACK = 4


class Index:
    """The keys of one level, whose rows are numbered from ``first``. It never changes."""

    def __init__(self, keys: pa.Array, first: int) -> None:
        self._keys = keys
        self._first = first
        rows = range(first, first + len(keys))
        self.rows: dict[Key, int] = dict(zip(_listed(keys), rows, strict=True))
        self._dense = self._dense_rows()

    def find(self, keys: pa.Array) -> Positions:
        if self._dense is not None:
            return self._find_dense(keys, *self._dense)
        # Arrow hashes all of the model's keys on each call, which only a large batch repays.
        if 2 * len(keys) >= len(self._keys):
            found: Positions = (
                pc.index_in(keys, self._keys).fill_null(ABSENT - self._first).to_numpy()
            )
            return found + self._first if self._first else found
        used, positions = distinct(keys)
        return self.find_each(_listed(used)).take(positions)

    def find_each(self, keys: list[Key]) -> Positions:
        return np.fromiter(map(self.rows.get, keys, [ABSENT] * len(keys)), np.intp, len(keys))

    def _dense_rows(self) -> tuple[int, Positions] | None:
        """Keys that lie close together, as ids and codes do, are found by subtraction alone."""
        if self._keys.type != pa.int64() or self._keys.null_count == len(self._keys):
            return None
        longs = self._keys.drop_null().to_numpy()
        low, high = int(longs.min()), int(longs.max())
        if high - low >= _MAX_SLACK * len(longs) + 1024:
            return None
        rows = np.full(high - low + 2, ABSENT, np.intp)
        rows[longs - low] = self._first + pc.indices_nonzero(self._keys.is_valid()).to_numpy()
        return low, rows

    def _find_dense(self, keys: pa.Array, low: int, rows: Positions) -> Positions:
        # Unsigned, a key below the range lies beyond it too, and so lands on the spare last row.
        distances = (keys.fill_null(low).to_numpy() - low).view(np.uint64)
        found: Positions = rows.take(np.minimum(distances, np.uint64(len(rows) - 1)).view(np.int64))
        if keys.null_count:
            found[keys.is_null().to_numpy(zero_copy_only=False)] = self.rows.get(None, ABSENT)
        return found


def _listed(keys: pa.Array) -> list[Key]:
    """Goes through NumPy, which makes no Arrow scalar for each key."""
    if keys.type != pa.int64():
        return list(keys.to_numpy(zero_copy_only=False).tolist())
    longs: list[Key] = keys.fill_null(0).to_numpy().tolist()
    for position in pc.indices_nonzero(keys.is_null()).to_pylist():
        longs[position] = None
    return longs
