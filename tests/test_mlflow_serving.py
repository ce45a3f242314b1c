"""sparkcat.local.log_model, served where there is no Spark."""

import json
import os
import socket
import subprocess
import time
import venv
from contextlib import contextmanager, suppress
from urllib.error import HTTPError, URLError
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
import pandas as pd
import pytest
from pyspark.ml import Pipeline
from pyspark.ml.classification import LogisticRegression
from pyspark.ml.feature import VectorAssembler

from helpers import matrix, run_python
from sparkcat import IndicatorEncoder, TableEncoder, local

mlflow = pytest.importorskip("mlflow")
pytestmark = pytest.mark.slow_on_connect

SETTINGS = {"MLFLOW_ALLOW_FILE_STORE": "true", "MLFLOW_DISABLE_TELEMETRY": "true"}
EVENTS = [
    {
        "key": "k1",
        "shop": 3,
        "x": 1.5,
        "fee": 0.1,
        "new": True,
        "time": "1970-01-02T03:00:00+02:00",
    },
    {"key": None, "shop": None, "x": None, "fee": None, "new": None, "time": None},
    {
        "key": "unseen",
        "shop": 99,
        "x": 0.0,
        "fee": 0.25,
        "new": False,
        "time": "1970-01-05T23:00:00Z",
    },
]


@pytest.fixture(scope="module")
def saved(spark, tmp_path_factory):
    training = spark.range(300).selectExpr(
        "if(id % 11 = 0, null, concat('k', id % 5)) as key",
        "id % 7 as shop",
        "id % 9 / 2d as x",
        "cast(id % 4 / 10 as decimal(5, 2)) as fee",
        "if(id % 4 = 0, null, id % 3 = 0) as new",
        "timestamp_seconds(id * 3600) as time",
        "double(id % 5 + id % 7 + id % 4 > 6) as label",
    )
    stages = [
        TableEncoder(outputCol="table"),
        IndicatorEncoder(inputCols=["key", "fee"], outputCol="slots"),
        VectorAssembler(inputCols=["table", "slots"], outputCol="features"),
        LogisticRegression(maxIter=5),
    ]
    fitted, path = Pipeline(stages=stages).fit(training), tmp_path_factory.mktemp("saved") / "model"
    fitted.save(str(path))
    new = spark.createDataFrame(
        EVENTS, "key string, shop long, x double, fee double, new boolean, time string"
    )
    scored = fitted.transform(
        new.withColumns({"time": new.time.cast("timestamp"), "fee": new.fee.cast("decimal(5, 2)")})
    )
    return path, training.limit(9).toPandas(), matrix(scored, "prediction", "probability")


@pytest.fixture
def log(saved, tmp_path, monkeypatch):
    for name, value in (SETTINGS | {"MLFLOW_TRACKING_URI": (tmp_path / "store").as_uri()}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)

    def logged(**options):
        with mlflow.start_run():
            info = local.log_model(*saved[:2], **options)
        return info, mlflow.artifacts.download_artifacts(info.model_uri)

    return logged


def as_matrix(answers):
    return [[answer["prediction"], *answer["probability"]] for answer in answers]


def test_the_signature_has_what_the_model_reads_and_gives(saved, log):
    info, folder = log()
    assert info.signature.inputs.input_names() == list(EVENTS[0])
    assert info.signature.outputs.input_names() == ["prediction", "probability"]
    code = """
        import json, sys
        sys.modules.update(pyspark=None, py4j=None)
        import mlflow, pandas
        events = pandas.DataFrame(json.loads(sys.argv[2]))
        answers = mlflow.pyfunc.load_model(sys.argv[1]).predict(events)
        print(answers.to_json(orient="records", double_precision=15))
        """
    answers = json.loads(run_python(code, folder, json.dumps(EVENTS)))
    np.testing.assert_allclose(as_matrix(answers), saved[2], atol=1e-9)


def test_a_pipeline_with_no_model_answers_with_its_outputs(saved, log):
    _, folder = log(stages=2)
    answers = mlflow.pyfunc.load_model(folder).predict(pd.DataFrame(EVENTS))
    assert list(answers) == ["table", "slots"]
    assert [slots["values"] for slots in answers.slots] == [[1.0, 1.0], [1.0], []]
    with pytest.raises(ValueError, match="input_example must be a pandas DataFrame"):
        local.log_model(saved[0], EVENTS[0])


@contextmanager
def model_server(tools, folder):
    """Gives a function that posts records. The server's PATH has no Java."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    shell = tools.parent / "shell"
    shell.mkdir()
    (shell / "bash").symlink_to("/bin/bash")
    command = [tools / "mlflow", "models", "serve", "--model-uri", folder, "--env-manager=local"]
    server = subprocess.Popen(
        [*command, "--host=127.0.0.1", f"--port={port}"],
        env=SETTINGS | {"PATH": f"{tools}:{shell}", "HOME": str(shell)},
        start_new_session=True,
    )
    url, opener = f"http://127.0.0.1:{port}", build_opener(ProxyHandler({}))

    def post(records):
        body = json.dumps({"dataframe_records": records}).encode()
        request = Request(f"{url}/invocations", body, {"Content-Type": "application/json"})
        return json.load(opener.open(request, timeout=30))["predictions"]

    try:
        deadline = time.monotonic() + 120
        while server.poll() is None and time.monotonic() < deadline:
            with suppress(URLError):
                opener.open(f"{url}/ping", timeout=30)
                break
            time.sleep(0.3)
        yield post
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, 15)
        server.wait()


@pytest.mark.slow
@pytest.mark.classic
def test_mlflow_serves_it_from_its_own_requirements(saved, log, tmp_path):
    _, folder = log()
    venv.create(tmp_path / "env", with_pip=True)
    tools = tmp_path / "env/bin"
    subprocess.run([tools / "pip", "install", "-qr", f"{folder}/requirements.txt"], check=True)
    installed = subprocess.check_output([tools / "pip", "freeze"], text=True)
    assert "pyarrow" in installed and "spark" not in installed
    with model_server(tools, folder) as post:
        np.testing.assert_allclose(as_matrix(post(EVENTS)), saved[2], atol=1e-9)
        alone = [post([event])[0] for event in EVENTS]
        np.testing.assert_allclose(as_matrix(alone), saved[2], atol=1e-9)
        with pytest.raises(HTTPError) as refusal:
            post([EVENTS[0] | {"time": "yesterday"}])
        assert "Column 'time'" in refusal.value.read().decode()
