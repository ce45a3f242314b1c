"""Tells a model when the ``Pipeline.fit`` that fitted it asks for values to train later stages on.

Spark has no hook for that, so this reads the stack. While a pipeline fits an estimator and then
applies the result, its loop variable ``stage`` is that estimator; for a model that is reused as a
stage it is the model.
"""

import sys
from collections.abc import Iterator
from itertools import takewhile
from types import FrameType
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.tuning import CrossValidator, TrainValidationSplit

# Kept outside the model, so that no copy inherits it.
_fitted_within: WeakKeyDictionary[Any, WeakSet[Any]] = WeakKeyDictionary()
_PIPELINE_FIT = Pipeline._fit.__code__
_PASSING_THEIR_FRAME = (Pipeline, CrossValidator, TrainValidationSplit)


def note_fit(model: Any) -> None:
    _fitted_within[model] = WeakSet(call.f_locals["stage"] for call in _pipeline_fits())


def is_training(model: Any) -> bool:
    """Only the nearest fit counts: under a tuner's, the frame is one for validation."""
    nearest = next(_calls("_fit"), None)
    return (
        nearest is not None
        and nearest.f_code is _PIPELINE_FIT
        and nearest.f_locals["stage"] in _fitted_within.get(model, ())
    )


def will_ask(estimator: Any) -> bool:
    """Whether a pipeline will train a later stage on the very frame that is being fitted."""
    pipelines = _pipeline_fits()
    if not any(call.f_locals["i"] < call.f_locals["indexOfLastEstimator"] for call in pipelines):
        return False
    between = [call.f_locals["stage"] for call in pipelines]
    within = takewhile(lambda call: call is not pipelines[-1], _calls("_fit"))
    between += [call.f_locals.get("self") for call in within]
    # A stage of the user's own may fit on one frame and transform another.
    return all(isinstance(stage, (type(estimator), *_PASSING_THEIR_FRAME)) for stage in between)


def is_scoring() -> bool:
    """Whether a fitted pipeline is being applied, and not to train a later stage."""
    callers = (call.f_locals.get("self") for call in _calls("_transform"))
    return not _pipeline_fits() and any(isinstance(own, PipelineModel) for own in callers)


def keep_until_the_end(thing: Any) -> None:
    """Makes it a local variable of the outermost ``Pipeline.fit``."""
    _pipeline_fits()[-1].f_locals[f"sparkcat {id(thing)}"] = thing


def _pipeline_fits() -> list[FrameType]:
    return [call for call in _calls("_fit") if call.f_code is _PIPELINE_FIT]


def _calls(name: str) -> Iterator[FrameType]:
    """The running calls of that function, nearest first."""
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        if frame.f_code.co_name == name:
            yield frame
        frame = frame.f_back
