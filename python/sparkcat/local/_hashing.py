"""HashingEncoder: each distinct value is written as Spark writes it, and hashed."""

import json
import math
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import mmh3
import numpy as np
import pyarrow as pa

from sparkcat.local._columns import (
    Column,
    Positions,
    distinct,
    elements,
    elements_of,
    members,
    plain,
    shown,
    value_in,
    values_of,
)
from sparkcat.local._keys import matcher
from sparkcat.local._matching import UNMATCHED, FixedPoint, Flag, Floating, Matcher, Number, Text
from sparkcat.local._numbers import number, numbers
from sparkcat.local._sparse import Entries, Sparse, SparseVector, summed
from sparkcat.local._steps import EntryNames, Output
from sparkcat.local._tables import Batch


class Hashed(Output):
    def __init__(self, params: dict[str, Any]) -> None:
        self.name = params["outputCol"]
        self._size: int = params["numFeatures"]
        self._is_alink = params["hashing"] == "alink"
        listed = {name.lower() for name in params.get("categoricalCols", [])}
        self._numbers: list[tuple[str, int]] = []
        self._categories: list[_Category] = []
        # In the order in which Spark adds them up.
        for name, types in json.loads(params["inputTypes"]).items():
            category = _Category(name, types)
            if category.is_number and name.lower() not in listed:
                self._numbers.append((name, self._bucket(name)))
            else:
                self._categories.append(category)

    def entry_names(self, earlier: EntryNames) -> list[str]:
        return [str(i) for i in range(self._size)]

    def of_row(self, row: dict[str, Any]) -> SparseVector:
        entries = []
        for name, bucket in self._numbers:
            amount = number(value_in(row, name), name)
            if amount is not None and amount == amount:
                _require_finite(name, not math.isinf(amount))
                entries.append((bucket, amount))
        for category in self._categories:
            entries += [(self._bucket(text), 1.0) for text in category.of_row(row) if text]
        return summed(self._size, entries)

    def of_batch(self, batch: Batch) -> pa.Array:
        parts = []
        for name, bucket in self._numbers:
            amounts = numbers(batch.column(name), name).to_numpy(zero_copy_only=False)
            _require_finite(name, not np.isinf(amounts).any())
            rows = np.flatnonzero(amounts == amounts)
            parts.append(Entries(rows, np.full(len(rows), bucket), amounts[rows]))
        for category in self._categories:
            texts, positions, owners = category.of_batch(batch)
            buckets = np.array([self._bucket(text) if text else -1 for text in texts], np.int64)[
                positions
            ]
            is_set = buckets >= 0
            parts.append(Entries(owners[is_set], buckets[is_set], np.ones(is_set.sum())))
        return Sparse.summed(batch.length, self._size, parts).to_arrow()

    def _bucket(self, text: str) -> int:
        if not self._is_alink:
            return mmh3.hash(text.encode(), 42) % self._size
        hashed = mmh3.hash(text.encode("utf-16-le"), 0)
        return (abs(hashed) if hashed > -(2**31) else hashed) % self._size


class HashedAsGiven(Hashed):
    """For a stage that was saved before it met a frame. It goes by the values of each call."""

    def __init__(self, params: dict[str, Any]) -> None:
        super().__init__(params | {"inputTypes": "{}"})
        self._params = params

    def of_row(self, row: dict[str, Any]) -> SparseVector:
        return self._typed(lambda name: [value_in(row, name)]).of_row(row)

    def of_batch(self, batch: Batch) -> pa.Array:
        return self._typed(lambda name: values_of(distinct(batch.column(name))[0])).of_batch(batch)

    def _typed(self, values: Callable[[str], list[Any]]) -> Hashed:
        listed = {name.lower() for name in self._params.get("categoricalCols", [])}
        types = {}
        for name in self._params["inputCols"]:
            columns = members(name)
            is_category = bool(columns) or name.lower() in listed
            kinds = [_type_of(own, values(own), is_category) for own in columns or [name]]
            types[f"({', '.join(columns)})" if columns else name] = kinds
        return Hashed(self._params | {"inputTypes": json.dumps(types)})


def _type_of(name: str, values: list[Any], is_category: bool) -> str:
    value = next((known for known in map(plain, values) if known is not None), "")
    if isinstance(value, list | tuple | np.ndarray):
        each = [element for array in values for element in elements_of(array)]
        return f"array<{_type_of(name, each, True)}>"
    for kind, spark_name in (str, "string"), (bool, "boolean"), (int, "long"):
        if isinstance(value, kind):
            return spark_name
    if is_category:
        raise ValueError(
            f"Column '{name}' has the category {value}, whose hash depends on its type in Spark. "
            "Call transform on the training frame, which records the types, and save again."
        )
    return "double"


class _Category:
    """Gives the texts that are hashed for an input. Null has the empty one."""

    def __init__(self, name: str, types: list[str]) -> None:
        self._prefix = f"{name}="
        self._is_array = types[0].startswith("array<")
        columns = members(name) if len(members(name)) == len(types) else [name]
        self._parts = [
            matcher(column, kind.removeprefix("array<").removesuffix(">"), "UTC")
            for column, kind in zip(columns, types, strict=True)
        ]
        self._text_column = name if types == ["string"] else None
        self.is_number = (
            columns == [name] and not self._is_array and isinstance(self._parts[0], Number)
        )

    def of_row(self, row: dict[str, Any]) -> list[str]:
        if self._text_column and type(text := row.get(self._text_column)) is str:
            return [self._prefix + text]
        values = [value_in(row, part.column) for part in self._parts]
        keys = [[element] for element in elements_of(values[0])] if self._is_array else [values]
        return [self._joined(list(map(_text, self._parts, key))) for key in keys]

    def of_batch(self, batch: Batch) -> tuple[list[str], Positions, Positions]:
        """The distinct texts; and for each value its position among them, and its row."""
        columns: list[Column] = [batch.column(part.column) for part in self._parts]
        rows: Positions = np.arange(batch.length)
        if self._is_array:
            columns[0], rows = elements(columns[0])
        texts, codes, combined = [], [], np.zeros(len(rows), np.int64)
        for part, column in zip(self._parts, columns, strict=True):
            used, positions = distinct(column)
            texts.append([_text(part, value) for value in values_of(used)])
            if len(columns) == 1:
                return [self._joined([text]) for text in texts[0]], positions, rows
            codes.append(positions)
            _, firsts, combined = np.unique(
                combined * len(used) + positions, return_index=True, return_inverse=True
            )
        keys = zip(
            *([own[i] for i in at[firsts].tolist()] for own, at in zip(texts, codes, strict=True)),
            strict=True,
        )
        return [self._joined(list(key)) for key in keys], combined, rows

    def _joined(self, texts: list[str | None]) -> str:
        if len(texts) == 1:
            return "" if texts[0] is None else self._prefix + texts[0]
        return self._prefix + "\x1f".join("\0" if text is None else text for text in texts)


def _text(part: Matcher, value: Any) -> str | None:
    if type(value) is str and type(part) is Text:
        return value
    if isinstance(part, Floating) and isinstance(value, float | np.floating) and value != value:
        return "NaN"
    key = part.key(value)
    if key is None:
        return None
    if key is UNMATCHED:
        raise ValueError(
            f"Column '{part.column}' was {part.fitted} in Spark, and has the value "
            f"'{shown(value)}' now. Convert it, or replace it with None."
        )
    if isinstance(part, Text):
        return str(plain(value))
    if isinstance(part, Flag):
        return "true" if key else "false"
    if isinstance(part, FixedPoint):
        unscaled = int.from_bytes(key, "big") - 2**127 if isinstance(key, bytes) else key
        return str(Decimal(f"{unscaled}E{-part.scale}"))
    return _floating(part, value) if isinstance(part, Floating) else str(key)


def _floating(part: Floating, value: Any) -> str:
    """As Java prints it, where all of its versions agree."""
    real: Any = np.float32(value) if part.is_single else np.float64(value)
    if real == 0 or 1e-3 <= abs(real) < 1e7:
        return np.format_float_positional(real, trim="0")
    if not part.is_single and float(real).is_integer() and abs(real) < 2**53:
        return np.format_float_scientific(real, trim="0", exp_digits=1).replace("e+", "E")
    raise ValueError(
        f"Column '{part.column}' has the category {real}, which versions of Java print "
        "differently, so its hash is not certain. Cast the column to text before the encoder."
    )


def _require_finite(name: str, is_finite: bool) -> None:
    if not is_finite:
        raise ValueError(f"Column '{name}' has an infinite value, which no model takes. Clip it.")
