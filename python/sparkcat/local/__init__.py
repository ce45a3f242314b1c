"""Scores saved models with no JVM and no pyspark, by looking up the values that Spark saved."""

from sparkcat.local._loading import load
from sparkcat.local._model import LocalModel

__all__ = ["LocalModel", "load"]
