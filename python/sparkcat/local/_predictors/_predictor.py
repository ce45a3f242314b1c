"""The step that writes a prediction, and for a classifier the probabilities."""

from typing import Any

import numpy as np
import pyarrow as pa

from sparkcat.local._columns import Doubles
from sparkcat.local._predictors._features import Features, Matrix
from sparkcat.local._stages import side_by_side
from sparkcat.local._steps import EntryNames, Step, require_new
from sparkcat.local._tables import Batch

# The predictions, and from a classifier the probabilities of the classes.
Predicted = tuple[Doubles] | tuple[Doubles, Doubles]


class Predictor(Step):
    """As in Spark, an output whose name is empty is left out."""

    def __init__(self, params: dict[str, Any], inputs: list[Features], classes: int = 0) -> None:
        self._inputs = inputs
        self._classes = classes
        names = [params["predictionCol"], params["probabilityCol"] if classes else ""]
        self._outputs = [(position, name) for position, name in enumerate(names) if name]

    def predict(self, *inputs: Matrix) -> Predicted:
        raise NotImplementedError

    @property
    def names(self) -> list[str]:
        return [name for _, name in self._outputs]

    def write_row(self, row: dict[str, Any]) -> None:
        predicted = self.predict(*[features.of_row(row) for features in self._inputs])
        for position, name in self._outputs:
            require_new(name, row)
            row[name] = predicted[position].tolist()[0]

    def write_batch(self, batch: Batch) -> None:
        predicted = self.predict(*[features.of_batch(batch) for features in self._inputs])
        for position, name in self._outputs:
            require_new(name, batch.names)
            values = predicted[position]
            batch.write(name, side_by_side([values]) if position else pa.array(values), None)

    def entry_names(self, earlier: EntryNames) -> list[str] | None:
        return [str(i) for i in range(self._classes)] if self._outputs[-1][0] else None


def two_classes(margins: Doubles) -> Doubles:
    """Probabilities from the log odds of the second class."""
    both = np.empty((len(margins), 2))
    both[:, 0] = first = 1 / (1 + np.exp(np.minimum(margins, 700.0)))  # Or exp would overflow.
    both[:, 1] = 1 - first
    return both


def softmax(margins: Doubles) -> Doubles:
    # An infinite margin takes all.
    bounded = np.minimum(margins, 1e300)
    powers = np.exp(bounded - bounded.max(axis=1, keepdims=True))
    probabilities: Doubles = powers / powers.sum(axis=1, keepdims=True)
    return probabilities


def classified(
    scores: Doubles, probabilities: Doubles, thresholds: list[float] | None
) -> Predicted:
    """The class of the highest score, or of the highest probability for its threshold."""
    if thresholds is not None:
        with np.errstate(divide="ignore", invalid="ignore"):
            scores = np.fmax(probabilities / thresholds, -1.0)  # 0 / 0 never wins.
    # In Spark a NaN wins only as the first.
    scores = np.concatenate([scores[:, :1], np.fmax(scores[:, 1:], -np.inf)], axis=1)
    return scores.argmax(axis=1).astype(np.float64), probabilities
