"""Brings any Arrow column to the few layouts that Arrow's own functions all take."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

_FOR_VIEWS = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}


def one_column(column: Any) -> pa.Array:
    """Takes an array or a chunked array."""
    if not isinstance(column, pa.ChunkedArray):
        return _common(column)
    chunks = [_common(chunk) for chunk in column.chunks or [pa.array([], pa.null())]]
    return chunks[0] if len(chunks) == 1 else pa.concat_arrays(chunks)


def _common(array: pa.Array) -> pa.Array:
    kind = array.type
    if isinstance(kind, pa.BaseExtensionType):
        return _common(array.storage)
    if pa.types.is_dictionary(kind):
        # The dictionaries of several chunks may outgrow narrow indices between them.
        indices = array.indices.cast(pa.int64() if kind.index_type.bit_width > 32 else pa.int32())
        return pa.DictionaryArray.from_arrays(indices, _common(array.dictionary), safe=False)
    if pa.types.is_struct(kind) and kind.num_fields:
        fields = [_common(array.field(i)) for i in range(kind.num_fields)]
        return pa.StructArray.from_arrays(fields, [f.name for f in kind], mask=array.is_null())
    if pa.types.is_run_end_encoded(kind):
        return _common(pc.run_end_decode(array))
    if pa.types.is_decimal(kind) and kind.bit_width < 128:
        return array.cast(pa.decimal128(kind.precision, kind.scale))
    if kind == pa.float16():
        return array.cast(pa.float32())
    if kind in _FOR_VIEWS:
        try:
            return array.cast(_FOR_VIEWS[kind])
        except pa.ArrowNotImplementedError:  # Before pyarrow 18
            return pa.array(array.to_pylist(), _FOR_VIEWS[kind])
    return array
