"""MLflow's Spark flavor. Autolog patches pyspark, so each step has a process of its own."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import environment

PRELUDE = """
import json, sys
from pathlib import Path
import mlflow
KEYS = [0, 1, 2, 3, -1]
def report(**facts):
    Path("report.json").write_text(json.dumps(facts))
"""

TRAIN = """
from pyspark.ml import Pipeline
from pyspark.ml.feature import VectorAssembler
from pyspark.ml.regression import LinearRegression
from sessions import session
from sparkcat import MeanEncoder

with session() as spark:
    # Each key has one row, so a value that saw its own label predicts it perfectly.
    train = spark.range(200).selectExpr("id AS key", "double(id % 2) AS label")
    pipeline = Pipeline(stages=[
        MeanEncoder(inputCol="key", outputCol="mean", smoothing=1),
        VectorAssembler(inputCols=["mean"], outputCol="features"),
        LinearRegression(),
    ])
    plain = pipeline.fit(train)
    leaky = Pipeline(stages=[plain.stages[0], *pipeline.getStages()[1:]]).fit(train)
    with mlflow.start_run():
        logged = mlflow.spark.log_model(plain, "spark", pip_requirements=[], dfs_tmpdir="dfs")

    mlflow.pyspark.ml.autolog(log_model_allowlist={"pyspark.ml.*", "sparkcat.*"})
    with mlflow.start_run() as run:
        tracked = pipeline.fit(train)
    scored = tracked.transform(spark.createDataFrame([(key,) for key in KEYS], ["key"])).collect()
    fits = {"plain": plain, "leaky": leaky, "tracked": tracked}
    report(
        r2={name: model.stages[-1].summary.r2 for name, model in fits.items()},
        means=[row["mean"] for row in scored],
        predictions=[row["prediction"] for row in scored],
        params=mlflow.get_run(run.info.run_id).data.params,
        spark_models=[logged.model_uri, f"runs:/{run.info.run_id}/model"],
    )
"""

RELOAD = """
from sessions import session

with session() as spark:
    new = spark.createDataFrame([(key,) for key in KEYS], ["key"])
    models = [mlflow.spark.load_model(uri, dfs_tmpdir="dfs") for uri in sys.argv[1:]]
    report(predictions=[[row.prediction for row in m.transform(new).collect()] for m in models])
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mlflow")
    settings = {
        "PYTHONPATH": str(Path(__file__).parent),
        "MLFLOW_TRACKING_URI": (folder / "store").as_uri(),
        "MLFLOW_ALLOW_FILE_STORE": "true",
        "MLFLOW_DFS_TMP": str(folder / "dfs"),
        "MLFLOW_DISABLE_TELEMETRY": "true",
        # Else autolog starts one more Spark to see which packages the model imports.
        "MLFLOW_REQUIREMENTS_INFERENCE_TIMEOUT": "1",
    }

    def run_script(script, *arguments, **extra):
        (folder / "report.json").unlink(missing_ok=True)
        command = [sys.executable, "-c", PRELUDE + script, *arguments]
        subprocess.run(command, cwd=folder, env=environment() | settings | extra, check=True)
        return json.loads((folder / "report.json").read_text())

    return run_script


@pytest.fixture(scope="module")
def trained(run):
    return run(TRAIN)


def test_autolog_keeps_training_out_of_fold(trained):
    assert trained["params"]["MeanEncoder.smoothing"] == "1.0"
    assert trained["r2"]["leaky"] > 0.99
    assert trained["r2"]["tracked"] == pytest.approx(trained["r2"]["plain"], abs=1e-9)
    assert trained["r2"]["tracked"] < 0.05
    assert trained["means"] == [0.25, 0.75, 0.25, 0.75, 0.5]


@pytest.mark.slow
@pytest.mark.slow
def test_logged_and_autologged_pipelines_reload_in_a_fresh_process(run, trained):
    reloaded = run(RELOAD, *trained["spark_models"])
    assert reloaded["predictions"] == [pytest.approx(trained["predictions"])] * 2
