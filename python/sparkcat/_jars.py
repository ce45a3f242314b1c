"""The jars in this package, and which Spark takes which."""

import re
import sys
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from sparkcat._version import __version__

NEWEST_TESTED = (4, 3)


def first_two(text: str) -> tuple[int, int]:
    major, minor, *_ = (*map(int, re.findall(r"\d+", text)), 0, 0)
    return major, minor


def jar_path(spark: str | None = None, scala: str | None = None) -> str:
    """The jar for these versions of Spark and Scala, such as "3.5" and "2.12", for ``--jars``.

    With no ``spark`` it is the jar for the running Spark, or else for the installed pyspark.
    ``scala`` defaults to the running one, or else to that of Spark's own downloads.
    """
    if spark is None:
        context = getattr(sys.modules.get("pyspark"), "SparkContext", None)
        running = context and context._active_spark_context
        spark = running.version if running else _installed_spark()
        scala = scala or (scala_of(running) if running else None)
    if first_two(spark) < (3, 5):
        raise RuntimeError(f"sparkcat runs on Spark 3.5 and later, and this is Spark {spark}.")
    line_4 = first_two(spark) >= (4, 0)
    scalas = ["2.13"] if line_4 else ["2.12", "2.13"]
    binary = "{}.{}".format(*first_two(scala or scalas[0]))
    if binary not in scalas:
        raise RuntimeError(
            f"sparkcat runs Spark {spark} on Scala {' or '.join(scalas)}, not {scala}."
        )
    name = f"{'sparkcat' if line_4 else 'sparkcat-spark-3.5'}_{binary}-{__version__}.jar"
    return str(Path(__file__).resolve().parent / "jars" / name)


def scala_of(context: Any) -> str:
    return str(context._jvm.scala.util.Properties.versionNumberString())


def _installed_spark() -> str:
    if imported := getattr(sys.modules.get("pyspark"), "__version__", None):
        return str(imported)
    try:
        return version("pyspark")
    except PackageNotFoundError:
        return "4"
