import os
import subprocess
import sys
import textwrap
import uuid
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pyarrow as pa
from pyspark.ml import Estimator, PipelineModel, Transformer
from pyspark.sql.pandas.types import from_arrow_schema

from sparkcat import (
    ColumnScaler,
    FrequencyEncoder,
    HashingEncoder,
    IndicatorEncoder,
    MeanEncoder,
    OrdinalEncoder,
    TableEncoder,
    jar_path,
    local,
)

ROOT = Path(__file__).resolve().parent.parent


def column(frame, name="out"):
    return [row[0] for row in frame.select(name).collect()]


def to_arrow(frame):
    if hasattr(type(frame), "toArrow"):
        return frame.toArrow()
    return pa.Table.from_batches(frame._collect_as_arrow())  # Spark 3.5


def from_arrow(spark, table):
    """A time with no zone stays so, where Spark alone would make an instant of it."""
    schema = from_arrow_schema(table.schema, prefer_timestamp_ntz=True)
    return spark.createDataFrame(table if spark.version >= "4" else table.to_pylist(), schema)


def from_pandas(spark, table, folder):
    """Through Parquet, which is quick and keeps the order."""
    path = str(folder / f"{uuid.uuid4().hex}.parquet")
    table.to_parquet(path, index=False)
    return spark.read.parquet(path)


def matrix(frame, *names):
    """The columns side by side, with each vector spread out."""
    rows = frame.select(*names or ["out"]).collect()
    return np.array(
        [np.hstack([getattr(v, "toArray", lambda v=v: v)() for v in row]) for row in rows], float
    )


def served(model, folder):
    model.write().overwrite().save(str(folder / "served"))
    return local.load(folder / "served")


def assert_served_alike(model, frame, folder, *names, tolerance=0):
    """In a batch and row by row."""
    names = names or ["out"]
    expected, table = matrix(model.transform(frame), *names), to_arrow(frame)
    loaded = served(model, folder)
    scored = loaded.transform(table.to_pandas())
    by_row = [loaded.transform_row(row) for row in table.to_pylist()]
    for rows in scored.to_dict("records"), by_row:
        found = [np.hstack([np.asarray(row[name], float) for name in names]) for row in rows]
        np.testing.assert_allclose(found, expected, rtol=tolerance, atol=tolerance)
    return loaded


def sample(spark):
    return spark.range(0, 300, 1, 2).selectExpr(
        "id",
        "if(id % 11 = 0, null, concat('k', id * id % 13)) as key",
        "int(id % 2) as group",
        "id % 7 * 1.5d as x",
        "double(id * id % 13 > 3) as label",
    )


STAGES = {
    "frequency": lambda: FrequencyEncoder(inputCols=["key", "(key, x)"], outputCol="frequency"),
    "mean": lambda: MeanEncoder(inputCol="key", outputCol="mean", hierarchy={"key": ["group"]}),
    "ordinal": lambda: OrdinalEncoder(
        inputCols=["key", "group"], outputCol="ordinal", categories={"group": [1, 0]}
    ),
    "indicator": lambda: IndicatorEncoder(inputCols=["key", "group"], outputCol="indicator"),
    "table": lambda: TableEncoder(inputCols=["key", "group", "x"], outputCol="table"),
    "scaler": lambda: ColumnScaler(inputCols=["x"], outputCols=["scaler"]),
    "hashing": lambda: HashingEncoder(inputCols=["key", "x"], outputCol="hashing", numFeatures=8),
}


def patched_jar(folder, classes, old, new):
    """A copy of the jar with a name or text, in these classes, replaced by one as long."""
    with ZipFile(jar_path()) as ours, ZipFile(folder / "patched.jar", "w") as patched:
        for name in ours.namelist():
            content = ours.read(name)
            if classes in name:
                content = content.replace(old.encode(), new.encode())
            patched.writestr(name, content)
    return folder / "patched.jar"


def environment():
    """For a child process, which must not inherit that this one has a Connect session."""
    return {k: v for k, v in os.environ.items() if k != "SPARK_CONNECT_MODE_ENABLED"}


def run_python(code, *arguments, python=sys.executable, cwd=ROOT / "tests"):
    """Runs code in a fresh process that can import this folder's modules, and gives its output."""
    command = [python, "-c", textwrap.dedent(code), *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, env=environment(), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-6000:]
    return done.stdout


class Probe(Estimator):
    """Only looks at the frame that a Pipeline would train it on."""

    def __init__(self, look):
        super().__init__()
        self.look = look

    def _fit(self, dataset):
        self.look(dataset)
        return PipelineModel([])


class Meddler(Transformer):
    """Does something else in the middle of a Pipeline.fit."""

    def __init__(self, act):
        super().__init__()
        self.act = act

    def _transform(self, dataset):
        self.act()
        return dataset
