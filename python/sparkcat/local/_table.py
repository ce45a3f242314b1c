"""TableEncoder's vector: the values of its categories, then its numbers, then its vectors."""

import math
from typing import Any, NoReturn

import numpy as np
import pyarrow as pa

from sparkcat.local._calendar import Calendar
from sparkcat.local._checksum import Level
from sparkcat.local._columns import Doubles, plain, value_in
from sparkcat.local._lookup import Lookup
from sparkcat.local._numbers import is_vector, number, numbers, vector, vectors
from sparkcat.local._sparse import Sparse
from sparkcat.local._stages import Scale, side_by_side
from sparkcat.local._steps import Output
from sparkcat.local._tables import Batch


class Tabled(Output):
    def __init__(self, name: str, model: dict[str, Any], levels: list[list[Level]]) -> None:
        self.name = name
        self.features = model["features"]
        layout, zone = model["layout"], model["timeZone"]
        sources, count = layout["sources"], len(layout["categories"])
        self._lookups = [
            Lookup(described, {"name": described["column"], "ancestors": []}, own, zone, False)
            for described, own in zip(model["inputs"][:count], levels, strict=False)
        ]
        self._numbers = [
            (Scale(sources[entry["source"]]["name"], *only.values[0].tolist()), entry["flagged"])
            for entry, (only,) in zip(layout["numbers"], levels[count:], strict=True)
        ]
        self._vectors = [(entry["column"], entry["size"]) for entry in layout["vectors"]]
        # Each part of a time that is used is a number too.
        used = (sources[entry["source"]] for entry in layout["numbers"])
        self._calendars = {own["name"]: Calendar(own, zone) for own in used if own["unit"]}

    def of_row(self, row: dict[str, Any]) -> list[float]:
        row = row | {name: calendar.of_row(row) for name, calendar in self._calendars.items()}
        entries: list[float] = []
        parts: dict[str, bytes] = {}
        for lookup in self._lookups:
            entries += lookup.values[lookup.position_of_row(row, parts)].tolist()
        for scale, flagged in self._numbers:
            value = number(value_in(row, scale.column), scale.column)
            is_missing = value is None or value != value
            if value is not None and math.isinf(value):
                _refuse_infinite(scale.column)
            entries += [0.0 if is_missing else float(scale.of(value)), float(is_missing)][
                : 1 + flagged
            ]
        for column, size in self._vectors:
            given = value_in(row, column)
            own = (
                vector(given, column) if is_vector(given) else [0.0] * size * (plain(given) is None)
            )
            _require_size(column, len(own), size)
            entries += [entry if entry == entry else 0.0 for entry in own]
        return entries

    def of_batch(self, batch: Batch) -> pa.Array:
        batch = batch.beside(
            {name: calendar.of_batch(batch) for name, calendar in self._calendars.items()}
        )
        blocks = [lookup.of_batch(batch) for lookup in self._lookups]
        for scale, flagged in self._numbers:
            values = numbers(batch.column(scale.column), scale.column).to_numpy(
                zero_copy_only=False
            )
            if np.isinf(values).any():
                _refuse_infinite(scale.column)
            blocks += [_without_nan(scale.of(values)), np.isnan(values) * 1.0][: 1 + flagged]
        blocks += [_matrix(batch, column, size) for column, size in self._vectors]
        return side_by_side(blocks)


def _matrix(batch: Batch, name: str, size: int) -> Doubles:
    column = batch.column(name)
    if sparse := Sparse.of_column(column, name):
        matrix = sparse.to_dense()
    elif found := vectors(column, name):
        matrix = found[0]
    else:
        matrix = np.zeros((batch.length, size * (numbers(column, name).null_count == batch.length)))
    _require_size(name, matrix.shape[1], size)
    return _without_nan(matrix)


def _without_nan(values: Doubles) -> Doubles:
    return np.where(np.isnan(values), 0.0, values)


def _require_size(column: str, found: int, size: int) -> None:
    if found != size:
        raise ValueError(
            f"Column '{column}' had vectors of size {size} in fit. Give it such vectors."
        )


def _refuse_infinite(column: str) -> NoReturn:
    raise ValueError(f"Column '{column}' has an infinite value. Replace it with None, or clip it.")
