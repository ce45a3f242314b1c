"""Other versions and builds of Spark than the one that runs."""

import os
import shutil
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pyspark
import pytest
from pyspark.ml import Estimator

import sparkcat
from helpers import ROOT, STAGES, column, patched_jar, run_python, sample, to_arrow
from sessions import spark_home

# Each run leaves its models here, for the runs on other versions.
EXCHANGE = ROOT / "target/exchange"

ON_FILES = """
    import os, sys, sessions, sparkcat
    os.dup2(1, 2)
    with sessions.session(conf=sessions.TESTING | {sys.argv[2]: sys.argv[3]}) as spark:
        spark.sparkContext.setLogLevel("WARN")
        rows = spark.range(0, 9000, 1, 1).selectExpr("id", "string(id % 8) as k")
        rows.write.parquet(sys.argv[1])
        rows = spark.read.parquet(sys.argv[1])
        encoder = sparkcat.FrequencyEncoder(inputCol="k", outputCol="out")
        model = encoder.fit(rows)
        for frame in rows, rows.where("id % 2 = 0"):
            scored = model.transform(frame).union(encoder.fit(frame).transform(frame))
            print("shares", sorted({row.out for row in scored.collect()}))
        scored.explain()
    """


@pytest.mark.parametrize(
    ("spark_version", "scala", "name"),
    [
        ("3.5.2-amzn-1", None, "sparkcat-spark-3.5_2.12"),
        ("3.5", "2.13.8", "sparkcat-spark-3.5_2.13"),
        ("4.0.0", None, "sparkcat_2.13"),
        ("10.1", "2.13", "sparkcat_2.13"),
    ],
)
def test_the_package_has_a_jar_for_each_spark(spark_version, scala, name):
    jar = Path(sparkcat.jar_path(spark_version, scala))
    assert jar.name == f"{name}-{sparkcat.__version__}.jar" and jar.is_file()


def test_and_names_the_versions_that_it_lacks():
    with pytest.raises(RuntimeError, match="Spark 3.5 and later, and this is Spark 3.4.4"):
        sparkcat.jar_path("3.4.4")
    with pytest.raises(RuntimeError, match="Spark 4.1 on Scala 2.13, not 2.12"):
        sparkcat.jar_path("4.1", "2.12")


def test_with_no_session_the_jar_is_that_of_the_installed_pyspark():
    printed = run_python("import sparkcat; print(sparkcat.jar_path())")
    assert printed.strip() == sparkcat.jar_path(pyspark.__version__)


def test_a_model_scores_the_same_on_every_version(spark, mode, tmp_path):
    rows, own = sample(spark), EXCHANGE / f"{spark.version}-{mode}"
    made = {name: make() for name, make in STAGES.items()}
    stages = {name: s.fit(rows) if isinstance(s, Estimator) else s for name, s in made.items()}
    for name, stage in stages.items():
        stage.save(str(tmp_path / name))
    shutil.rmtree(own, ignore_errors=True)
    # Another run may be reading, so the folder appears whole.
    shutil.copytree(tmp_path, own.with_name(f".{own.name}")).rename(own)
    for name, stage in stages.items():

        def numbers(model, name=name):
            return np.array([np.ravel(value) for value in column(model.transform(rows), name)])

        for folder in EXCHANGE.glob(f"[0-9]*/{name}"):
            loaded = type(stage).load(str(folder))
            np.testing.assert_allclose(numbers(loaded), numbers(stage), atol=1e-12, err_msg=folder)
            served = sparkcat.local.load(folder).transform(to_arrow(rows).to_pandas())[name]
            np.testing.assert_allclose(np.vstack(served), numbers(loaded), 0, err_msg=folder)


@pytest.mark.classic
def test_a_method_that_only_tasks_miss_leaves_results_right(tmp_path):
    jar = patched_jar(tmp_path, "DictionaryCodes", "getDictionaryIds", "getDictionaryIdz")
    printed = run_python(ON_FILES, tmp_path / "rows", "spark.jars", jar)
    assert "shares [0.125]" in printed and "shares [0.125, 0.25]" in printed
    for path in "batch scan", "batch operator":
        assert printed.count(f"runs without its {path}") == 1


@pytest.mark.classic
@pytest.mark.skipif(pyspark.__version__ < "4", reason="a newer Spark takes the jar for 4")
@pytest.mark.slow
def test_a_newer_spark_runs_without_fast_paths_and_says_so_once(tmp_path):
    name = "spark-version-info.properties"
    jars = map(ZipFile, Path(spark_home()).glob("jars/spark-co*.jar"))
    real = next(jar.read(name).decode() for jar in jars if name in jar.namelist())
    (tmp_path / name).write_text(f"{real}\nversion=5.2.0\n")
    printed = run_python(ON_FILES, tmp_path / "rows", "spark.driver.extraClassPath", tmp_path)
    assert "shares [0.125, 0.25]" in printed and "SparkcatCodes" not in printed
    assert printed.count("Spark 5.2.0 is newer") == 1


@pytest.mark.classic
def test_the_fast_paths_are_taken(spark, mode, tmp_path, capsys):
    sample(spark).write.parquet(str(tmp_path / "rows"))
    rows = spark.read.parquet(str(tmp_path / "rows"))
    dictionaries = spark._jvm.sparkcat.scan.DictionaryCodes
    encoder = sparkcat.FrequencyEncoder(inputCol="key")
    before = dictionaries.adopted()
    model = encoder.fit(rows)
    assert dictionaries.adopted() > before
    model.transform(rows).explain()
    assert "SparkcatCodes" in capsys.readouterr().out


@pytest.mark.skipif(pyspark.__version__ != "3.5.0", reason="downloads a server, so one 3.5 runs it")
def test_connect_on_3_5_gets_a_plain_message(tmp_path):
    package = f"org.apache.spark:spark-connect_2.12:{pyspark.__version__}"
    printed = run_python(
        """
        import pathlib, sys, sessions, sparkcat
        conf = sessions.TESTING | {"spark.jars.packages": sys.argv[2]}
        with sessions.connect_server(pathlib.Path(sys.argv[1]), conf=conf) as url:
            with sessions.session(url):
                try:
                    sparkcat.FrequencyEncoder()
                except RuntimeError as error:
                    print(error)
        """,
        tmp_path,
        package,
    )
    assert "no ML stage of the JVM before Spark 4.0" in printed


@pytest.mark.skipif("JAVA_8_HOME" not in os.environ, reason="`make test-all` provides Java 8")
def test_java_8_gets_a_plain_message(monkeypatch):
    monkeypatch.setenv("JAVA_HOME", os.environ["JAVA_8_HOME"])
    printed = run_python(
        """
        import sessions, sparkcat
        with sessions.session():
            try:
                sparkcat.FrequencyEncoder()
            except RuntimeError as error:
                print(error)
        """
    )
    assert "Java 11 and later, and this Spark runs on Java 1.8" in printed
