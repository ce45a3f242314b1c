"""Reads columns from a pandas, Polars or Arrow table, and gives back one of the same kind."""

import copy
import re
import sys
from contextlib import suppress
from typing import Any

import pyarrow as pa

from sparkcat.local._arrow import one_column
from sparkcat.local._columns import Column, descend, resolve
from sparkcat.local._keys import Coded
from sparkcat.local._sparse import Sparse


class Batch:
    """A table being scored. Only the columns that stages ask for are converted."""

    def __init__(self, table: Any, names: Any) -> None:
        self.table = table
        self.length = len(table)
        self._given: list[str] = list(names)
        self._read_positions: set[int] = set()
        self.names = list(self._given)
        # The parts of composite keys, by the rule that made them.
        self.coded: dict[str, list[Coded]] = {}
        self._written: dict[int, pa.Array] = {}
        self._columns: dict[int, Column] = {}

    def column(self, name: str) -> Column:
        top, steps = resolve(name, self.names)
        position = self.names.index(top)
        if position not in self._columns:
            self._read_positions.add(position)
            try:
                self._columns[position] = self._read(position)
            except pa.ArrowException as cause:
                raise ValueError(
                    f"Column '{top}' cannot be read ({cause}). Convert it to a plain type."
                ) from cause
        return descend(self._columns[position], steps, name)

    def beside(self, columns: dict[str, pa.Array]) -> "Batch":
        """With more columns to read, which the result does not get."""
        wider = copy.copy(self)
        wider.names, wider._written, wider._columns = list(self.names), {}, dict(self._columns)
        wider.coded = {}
        for name, column in columns.items():
            wider.write(name, column, name if name in wider.names else None)
        return wider

    def write(self, name: str, column: pa.Array, replaced: str | None) -> None:
        position = len(self.names) if replaced is None else self.names.index(replaced)
        if replaced is not None:
            self.coded.clear()
        self.names[position : position + 1] = [name]
        self._written[position] = self._columns[position] = column

    def inputs(self) -> list[str]:
        """The table's own columns that were read."""
        return [self._given[at] for at in sorted(self._read_positions)]

    def result(self) -> Any:
        raise NotImplementedError

    def _read(self, position: int) -> Column:
        raise NotImplementedError


def batch_of(table: Any) -> Batch:
    if isinstance(table, pa.Table | pa.RecordBatch):
        return _Arrow(table, table.schema.names)
    # Whoever holds such a frame has imported its library.
    for library, kind in (("pandas", _Pandas), ("polars", _Polars)):
        frame_class: Any = getattr(sys.modules.get(library), "DataFrame", ())
        if isinstance(table, frame_class):
            return kind(table, table.columns)
    raise TypeError(
        "transform takes a pandas or Polars DataFrame, or an Arrow Table or RecordBatch, and got "
        f"a {type(table).__module__}.{type(table).__name__}. For one dict, use transform_row."
    )


class _Arrow(Batch):
    def result(self) -> Any:
        table = self.table
        for position, column in self._written.items():
            if position < table.num_columns:
                table = table.set_column(position, self.names[position], column)
            else:
                table = table.append_column(self.names[position], column)
        return table

    def _read(self, position: int) -> Column:
        return one_column(self.table.column(position))


class _Polars(Batch):
    def result(self) -> Any:
        series = sys.modules["polars"].Series
        renamed = self.table.rename(dict(zip(self.table.columns, self.names, strict=False)))
        return renamed.with_columns(
            series(self.names[position], column) for position, column in self._written.items()
        )

    def _read(self, position: int) -> Column:
        series = self.table.to_series(position)
        # Arrow has no type for these, even inside a struct.
        if re.search("Object|Int128", str(series.dtype)):
            return list(series)
        return one_column(series.to_arrow())


class _Pandas(Batch):
    def result(self) -> Any:
        pandas = sys.modules["pandas"]
        columns = {position: series for position, (_, series) in enumerate(self.table.items())}
        for position, column in self._written.items():
            sparse = Sparse.of_column(column, self.names[position])
            columns[position] = (
                sparse.to_objects()
                if sparse
                else column.to_numpy(zero_copy_only=False, writable=True)
            )
        # concat would copy every column, which takes longer than the lookups.
        frame = pandas.DataFrame(columns, self.table.index, copy=False)
        frame.columns = pandas.Index(self.names, name=self.table.columns.name)
        frame.attrs = self.table.attrs
        return frame

    def _read(self, position: int) -> Column:
        return _from_pandas(self.table.iloc[:, position])


def _from_pandas(series: Any) -> Column:
    if isinstance(series.dtype, sys.modules["pandas"].SparseDtype):
        return _from_pandas(sys.modules["pandas"].Series(series.array.to_dense()))
    if series.dtype == "category":
        categories = _from_pandas(series.cat.categories)
        if isinstance(categories, list):
            return list(series)
        codes = series.cat.codes.to_numpy()
        return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), categories)
    if series.dtype != object:
        return one_column(pa.array(series, from_pandas=True))
    return _text_or_objects(series.to_numpy())


def _text_or_objects(objects: Any) -> Column:
    """Text is the one kind of object that Arrow is sure to convert faithfully."""
    if any(isinstance(value, str) for value in objects):
        with suppress(pa.ArrowException, UnicodeError, OverflowError):
            text = pa.array(objects, from_pandas=True)
            if text.type == pa.string():
                return one_column(text.cast(pa.large_string()))
    return list(objects)
