import os
import subprocess
import sys
import textwrap
from pathlib import Path

from pyspark.ml import Estimator, PipelineModel, Transformer

from sparkcat import ColumnScaler, FrequencyEncoder, HashingEncoder, MeanEncoder, OrdinalEncoder

ROOT = Path(__file__).resolve().parent.parent


def column(frame, name="out"):
    return [row[0] for row in frame.select(name).collect()]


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
    "scaler": lambda: ColumnScaler(inputCols=["x"], outputCols=["scaler"]),
    "hashing": lambda: HashingEncoder(inputCols=["key", "x"], outputCol="hashing", numFeatures=8),
}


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
