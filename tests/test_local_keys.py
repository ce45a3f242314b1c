"""sparkcat.local on the values and column layouts that it may meet. None of this needs Spark."""

import datetime as dt
import json
import random
import shutil
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from sparkcat import local
from sparkcat.local._composite import CompositeIndex
from sparkcat.local._index import Index
from sparkcat.local._keys import Coded, matcher
from sparkcat.local._matching import UNMATCHED
from sparkcat.local._parts import part_of

HERE = Path(__file__).parent
LINES = (HERE / "key_cases.tsv").read_text(encoding="utf-8").splitlines()
JSON_NAMES = {"tinyint": "byte", "smallint": "short", "int": "integer", "bigint": "long"}
TYPES = {
    "int": (pa.int32(), int),
    "bigint": (pa.int64(), int),
    "float": (pa.float32(), np.float32),
    "double": (pa.float64(), float),
    "string": (pa.string(), str),
    "binary": (pa.binary(), str.encode),
    "boolean": (pa.bool_(), json.loads),
    "date": (pa.date32(), dt.date.fromisoformat),
    "timestamp": (pa.timestamp("us", "UTC"), lambda text: pd.Timestamp(text, tz="UTC")),
    "timestamp_ntz": (pa.timestamp("us"), dt.datetime.fromisoformat),
    "void": (pa.null(), None),
}


def outcome(find):
    try:
        key = find()
    except ValueError as error:
        assert "Column 'k' was" in str(error)
        return "refused"
    if isinstance(key, bytes):
        return "0x" + key.hex()
    return {None: "null", UNMATCHED: "unseen"}.get(key, str(key))


@pytest.mark.parametrize("line", [line for line in LINES if not line.startswith("#")])
def test_a_value_finds_the_key_that_it_does_in_scala(line):
    was, now, text, *keys = line.split("\t")
    kind, parse = TYPES.get(now) or (pa.decimal128(*map(int, now[8:-1].split(","))), Decimal)
    value = None if text == "null" else parse(text)
    fitted = matcher("k", JSON_NAMES.get(was, was), "UTC")
    assert outcome(lambda: fitted.key(value)) == keys[-1]
    assert outcome(lambda: fitted.keys(pa.array([value], kind))[0]) == keys[-1]


KEYS = ["k1", None, "k4", "k1"]


@pytest.fixture(scope="module")
def ordinal():
    """It reads the text `key` and the int `group`."""
    return local.load(HERE / "saved/format-1/ordinal")


def assert_scores(model, table, keys=KEYS, groups=(0, 1, 1, 0)):
    rows = [{"key": key, "group": group} for key, group in zip(keys, groups, strict=True)]
    scored = model.transform(table)["ordinal"]
    found = scored.to_pylist() if isinstance(scored, pa.ChunkedArray) else scored.to_list()
    assert list(map(list, found)) == [model.transform_row(row)["ordinal"] for row in rows]


def encoded(values):
    return pa.DictionaryArray.from_arrays(pa.array([0, None, 1, 0], pa.uint8()), values)


GROUPS = [0, 1, 1, 0]
LAYOUTS = {
    "views": lambda: {"key": pa.array(KEYS, pa.string_view())},
    "dictionary of views": lambda: {"key": encoded(pa.array(["k1", "k4"], pa.string_view()))},
    "run ends": lambda: {"key": pc.run_end_encode(pa.array(KEYS))},
    "half floats": lambda: {"group": pa.array(np.array(GROUPS, np.float16))},
    "decimal32": lambda: {"group": pa.array(map(Decimal, GROUPS), pa.decimal32(3, 1))},
    "decimal64": lambda: {"group": pa.array(map(Decimal, GROUPS), pa.decimal64(12, 1))},
    "decimal256": lambda: {"group": pa.array(map(Decimal, GROUPS), pa.decimal256(50, 1))},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_arrow_layouts(ordinal, layout):
    if layout.startswith("decimal") and not hasattr(pa, layout):
        pytest.skip("this pyarrow has no such type")
    table = pa.table({"key": KEYS, "group": GROUPS} | LAYOUTS[layout]())
    assert_scores(ordinal, table)
    assert_scores(ordinal, pa.concat_tables([table.slice(0, 1), table.slice(1)]))
    assert_scores(ordinal, table.slice(0, 0), [], [])


def test_files_whose_narrow_dictionaries_differ(ordinal, tmp_path):
    for file in range(2):
        unused = [f"unused {file} {i}" for i in range(100)]
        keys = pd.Categorical(KEYS + unused, ["k1", "k4", *unused])
        frame = pd.DataFrame({"key": keys, "group": GROUPS + [7] * 100})
        frame.to_parquet(tmp_path / f"{file}.parquet")
    table = pq.read_table(tmp_path)
    both = pa.concat_tables([table.slice(0, 4), table.slice(104, 4)])
    assert_scores(ordinal, both, KEYS * 2, GROUPS * 2)


def test_sparse_pandas_and_wide_polars(ordinal):
    assert_scores(
        ordinal, pd.DataFrame({"key": KEYS, "group": GROUPS}).apply(pd.arrays.SparseArray)
    )
    assert_scores(ordinal, pl.DataFrame({"key": KEYS, "group": pl.Series(GROUPS, dtype=pl.Int128)}))


def test_a_long_unseen_key_is_cut_short(ordinal):
    with pytest.raises(ValueError, match=r"'key' has the value 'x{200}\.\.\. \(1000000 char"):
        ordinal.transform_row({"key": "x" * 1_000_000, "group": 0})


def test_a_fault_of_the_disk_is_not_called_damage(tmp_path):
    folder = shutil.copytree(HERE / "saved/format-1/ordinal", tmp_path / "model")
    (folder / "data/loop").symlink_to("loop")
    with pytest.raises(OSError, match="symbolic links.*loop"):
        local.load(folder)


@pytest.mark.parametrize("seed", range(6))
def test_composite_keys_are_found_in_a_batch_as_in_a_dict(seed):
    """With a dozen parts of many values, their ids outgrow a long."""
    rng = random.Random(seed)
    is_long = [rng.random() < 0.5 for _ in range((1, 3, 12)[seed % 3])]
    texts = [bytes(rng.choices(b"\0\1\2\xff", k=rng.randrange(6))) for _ in range(300)]
    longs = [0, -(2**63), 2**63 - 1, *(rng.randrange(2**40) << 16 for _ in range(300))]
    rows = [[rng.choice([None, *(longs if own else texts)]) for own in is_long] for _ in range(900)]
    rows += [[*row[:-1], None] for row in rows] + [[UNMATCHED, *rows[0][1:]]]
    keys = [b"".join(map(part_of, row)) for row in rows]
    index = Index(pa.array([b"", *dict.fromkeys(keys[:600])], pa.large_binary())[1:], first=7)
    parts = [Coded(list(column), np.arange(len(rows))) for column in zip(*rows, strict=True)]
    found = CompositeIndex(index, is_long).find(parts)
    assert found.tolist() == [index.rows.get(key, -1) for key in keys]
