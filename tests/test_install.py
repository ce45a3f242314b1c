"""Installs and builds as a stranger would, outside the checkout."""

import re
import subprocess
import sys
import venv
from pathlib import Path

import pytest

import sparkcat
from helpers import ROOT, run_python
from sessions import spark_home

pytestmark = [pytest.mark.slow, pytest.mark.classic]


def installed(folder, requirement):
    venv.create(folder / "env", with_pip=True)
    subprocess.run([folder / "env/bin/pip", "install", "-q", requirement], check=True)
    return folder / "env/bin/python"


def test_pip_installs_from_git(tmp_path):
    python = installed(tmp_path, f"sparkcat[spark] @ git+file://localhost{ROOT}")
    code = """
        from pyspark.sql import SparkSession
        from sparkcat import FrequencyEncoder
        rows = SparkSession.builder.getOrCreate().range(4)
        print(FrequencyEncoder(inputCol="id").fit(rows).transform(rows).first()[1])
        """
    assert run_python(code, python=python, cwd=tmp_path).strip() == "0.25"


def test_the_wheel_serves_with_no_pyspark_and_no_java(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, ROOT], check=True
    )
    python = installed(tmp_path, f"{next(tmp_path.glob('*.whl'))}[local]")
    code = """
        import importlib.util, os, pathlib, sys
        os.environ["PATH"] = ""
        import sparkcat
        jar = pathlib.Path(sparkcat.jar_path())
        assert jar.is_file() and (jar.parent.parent / "py.typed").is_file()
        assert not importlib.util.find_spec("pyspark")
        model = sparkcat.local.load(sys.argv[1])
        print(model.transform_row({"key": "k1", "x": 1.5})["frequency"][0])
        """
    saved = ROOT / "tests/saved/format-1/frequency"
    assert float(run_python(code, saved, python=python, cwd=tmp_path)) == 42 / 300


def test_a_scala_app_depends_on_the_published_jar():
    def sbt(task, folder):
        subprocess.run(
            [sys.executable, ROOT / "tools/sbt.py", task],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            check=True,
        )

    app = ROOT / "examples/app"
    sbt("publishLocal", ROOT)
    sbt("package", app)
    submit = [
        Path(spark_home(), "bin/spark-submit"),
        "--jars",
        sparkcat.jar_path(),
        "--class",
        "Main",
    ]
    jar = next(app.glob("target/scala-2.13/*.jar"))
    assert "|Lima| 0.25|" in subprocess.check_output([*submit, jar], text=True)


def test_the_demo_beats_sparks_own_stages():
    printed = run_python("import runpy; runpy.run_path('../examples/flights.py')")
    table, means, theirs = (float(auc) for auc in re.findall(r"AUC (\S+)", printed))
    assert "336,776" in printed and min(table, means) > theirs > 0.55
