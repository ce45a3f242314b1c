"""Reads a model's ``data/``, and accepts it only if it is exactly what the metadata describes."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

_SCHEMA = pa.schema(
    {
        "model": pa.int64(),
        "column": pa.string(),
        "level": pa.int32(),
        "long_key": pa.int64(),
        "bytes_key": pa.large_binary(),
        "seen": pa.bool_(),
        "statistics": pa.large_list(pa.float64()),
        "values": pa.large_list(pa.float64()),
    }
)


class Level(NamedTuple):
    """The records of one input at one depth of its hierarchy. ``values`` has a row for each."""

    long_keys: pa.Array
    bytes_keys: pa.Array
    seen: NDArray[np.bool_]
    values: NDArray[np.float64]


def files_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!_.]*"))


def require_intact(holds: bool, cause: str) -> None:
    if not holds:
        raise ValueError(f"{cause}. Save or copy the model again.")


def read_levels(folder: Path, model: dict[str, Any]) -> list[list[Level]]:
    """For each input, its levels from the top."""
    inputs = model["inputs"]
    columns = pa.array([described["column"] for described in inputs])
    files = [_read(file, model["id"], columns) for file in files_in(folder / "data")]
    found = sum(len(file) for file in files)
    expected = sum(level["records"] for described in inputs for level in described["levels"])
    counted = f"data/ has {found} records of {expected}"
    require_intact(bool(files) and found >= expected, f"a data file is missing or cut: {counted}")
    require_intact(found == expected, f"a file or record is duplicated: {counted}")

    records = pa.concat_tables(files).sort_by([("input", "ascending"), ("level", "ascending")])
    start = 0
    levels: list[list[Level]] = []
    for position, described in enumerate(inputs):
        levels.append([])
        for depth, level in enumerate(described["levels"]):
            own = records.slice(start, level["records"])
            levels[-1].append(_level(own, position, depth, described, model["folds"]))
            start += level["records"]
    return levels


def _read(file: Path, model_id: int, columns: pa.Array) -> pa.Table:
    try:
        with pq.ParquetFile(file, page_checksum_verification=True) as parquet:
            records = parquet.read()
        if sorted(records.column_names) != sorted(_SCHEMA.names):
            raise ValueError(f"its columns are not {', '.join(_SCHEMA.names)}")
        records = records.select(_SCHEMA.names).cast(_SCHEMA)
        if not _all_are(records["model"], model_id):
            raise ValueError("it belongs to another model")
        positions = pc.index_in(records["column"], columns)
        if positions.null_count:
            unknown = records["column"].filter(positions.is_null())[0]
            raise ValueError(f"it has the unknown column '{unknown}'")
    except (OSError, ValueError, pa.ArrowException) as cause:
        raise ValueError(
            f"data/{file.name} is damaged or foreign: {cause}. Save or copy the model again."
        ) from cause
    return records.drop_columns(["model", "column"]).append_column("input", positions)


def _level(
    records: pa.Table, position: int, depth: int, described: dict[str, Any], folds: int
) -> Level:
    column = {name: records[name].combine_chunks() for name in records.column_names}
    width = len(described["fallback"])
    require_intact(
        _all_are(column["input"], position)
        and _all_are(column["level"], depth)
        and _all_are(column["statistics"].value_lengths(), described["cellWidth"] * folds)
        and _all_are(column["values"].value_lengths(), width)
        and not column["seen"].null_count,
        f"the records of '{described['column']}' are not those that were saved",
    )
    statistics, values = (
        column[name].flatten().to_numpy(zero_copy_only=False) for name in ("statistics", "values")
    )
    seen = column["seen"].to_numpy(zero_copy_only=False)
    terms = (
        statistics.view(np.int64),
        values.view(np.int64),
        seen,
        column["long_key"].drop_null().to_numpy(),
        _joined(column["bytes_key"].drop_null()),
    )
    checksum = sum(int(term.sum(dtype=np.int64)) for term in terms)
    require_intact(
        (checksum - described["levels"][depth]["checksum"]) % 2**64 == 0,
        f"the records of '{described['column']}' do not have the saved checksum, so they were "
        "changed",
    )
    return Level(column["long_key"], column["bytes_key"], seen, values.reshape(len(seen), width))


def _joined(keys: pa.Array) -> NDArray[np.uint8]:
    whole = pc.binary_join(
        pa.LargeListArray.from_arrays([0, len(keys)], keys), pa.scalar(b"", keys.type)
    )
    return np.frombuffer(whole[0].as_py(), np.uint8)


def _all_are(column: pa.Array, value: int) -> bool:
    return bool(pc.all(pc.equal(column, value), skip_nulls=False, min_count=0).as_py())
