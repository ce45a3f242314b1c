"""Tells a model when the ``Pipeline.fit`` that fitted it asks for values to train later stages on.

Spark has no hook for that, so this reads the stack. While a pipeline fits an estimator and then
applies the result, its loop variable ``stage`` is that estimator; for a model that is reused as a
stage it is the model.
"""

import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from pyspark.ml import Pipeline

# Kept outside the model, so that no copy inherits it.
_fitted_within: WeakKeyDictionary[Any, WeakSet[Any]] = WeakKeyDictionary()
_PIPELINE_FIT = Pipeline._fit.__code__


def note_fit(model: Any) -> None:
    stages = (frame.f_locals["stage"] for frame in _calls("_fit") if frame.f_code is _PIPELINE_FIT)
    _fitted_within[model] = WeakSet(stages)


def is_training(model: Any) -> bool:
    """Only the nearest fit counts: under a tuner's, the frame is one for validation."""
    nearest = next(_calls("_fit"), None)
    return (
        nearest is not None
        and nearest.f_code is _PIPELINE_FIT
        and nearest.f_locals["stage"] in _fitted_within.get(model, ())
    )


def _calls(method: str) -> Iterator[FrameType]:
    """The running calls of this name, nearest first."""
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        if frame.f_code.co_name == method:
            yield frame
        frame = frame.f_back
