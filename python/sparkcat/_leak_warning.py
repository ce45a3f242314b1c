"""Warns, once, when a MeanEncoderModel scores the very frame that it was fitted on."""

import logging
from collections.abc import Iterator
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from pyspark.sql import DataFrame

from sparkcat._call_stack import calls

_fitted_on: WeakKeyDictionary[Any, WeakSet[DataFrame]] = WeakKeyDictionary()


def note_fit(model: Any) -> None:
    _fitted_on[model] = WeakSet(_frames_given_to("fit"))


def warn_if_training_frame(model: Any) -> None:
    """Stages before the encoder rebuild the frame, so what its pipelines were given counts too."""
    if any(frame in _fitted_on.get(model, ()) for frame in _frames_given_to("transform")):
        _fitted_on.pop(model, None)
        logging.getLogger("sparkcat").warning(
            "%s: transform was given the training frame, so each value has seen its row's label. "
            "To train on them, use transformTraining.",
            model.uid,
        )


def _frames_given_to(method: str) -> Iterator[DataFrame]:
    given = (call.f_locals.get("dataset") for call in calls(method))
    return (frame for frame in given if isinstance(frame, DataFrame))
