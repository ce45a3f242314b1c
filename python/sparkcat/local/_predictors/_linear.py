"""Spark's linear and logistic regression."""

import math
from typing import Any

import numpy as np

from sparkcat.local._columns import Doubles, Positions
from sparkcat.local._predictors._features import Matrix, VectorColumn
from sparkcat.local._predictors._predictor import (
    Predicted,
    Predictor,
    classified,
    softmax,
    two_classes,
)
from sparkcat.local._predictors._saved import Saved
from sparkcat.local._sparse import Sparse

_DENSE = 1


class LinearRegression(Predictor):
    def __init__(self, saved: Saved) -> None:
        record = saved.only_record()
        weights, stored = _vector(record["coefficients"])
        self._margins = _Margins(weights[:, None], stored, np.array([record["intercept"]]))
        super().__init__(saved.params, [VectorColumn(saved.params["featuresCol"], len(weights))])

    def predict(self, *inputs: Matrix) -> Predicted:
        return (self._margins.of(inputs[0])[:, 0],)


class LogisticRegression(Predictor):
    def __init__(self, saved: Saved) -> None:
        record, params = saved.only_record(), saved.params
        intercepts, _ = _vector(record["interceptVector"])
        self._margins = _Margins(*_transposed(record["coefficientMatrix"]), intercepts)
        self._is_multinomial = record["isMultinomial"]
        self._thresholds = params.get("thresholds")
        self._cut = 0.0 if self._is_multinomial else _log_odds(params)
        features = VectorColumn(params["featuresCol"], record["numFeatures"])
        classes = len(intercepts) if self._is_multinomial else 2
        super().__init__(params, [features], classes)

    def predict(self, *inputs: Matrix) -> Predicted:
        margins = self._margins.of(inputs[0])
        if self._is_multinomial:
            return classified(margins, softmax(margins), self._thresholds)
        second = margins[:, 0]
        return (second > self._cut).astype(np.float64), two_classes(second)


class _Margins:
    """``weights`` has a row for each feature. Spark never reads one that it has not ``stored``."""

    def __init__(self, weights: Doubles, stored: Positions | None, intercepts: Doubles) -> None:
        self._weights = np.ascontiguousarray(weights if stored is None else weights[stored])
        self._stored = stored
        self._intercepts = intercepts

    def of(self, matrix: Matrix) -> Doubles:
        if isinstance(matrix, Sparse):
            return self._of_entries(
                matrix if self._stored is None else matrix.of_columns(self._stored)
            )
        if self._stored is not None:
            matrix = matrix.take(self._stored, axis=1)
            if not np.isfinite(matrix).all():
                return self._of_entries(Sparse.of_dense(matrix))
        margins: Doubles = np.dot(matrix, self._weights) + self._intercepts
        return margins

    def _of_entries(self, sparse: Sparse) -> Doubles:
        rows, indices, values = sparse.entries
        weights = self._weights.take(indices, axis=0).T
        terms = weights * (values if self._stored is None else np.where(weights, values, 0.0))
        sums = [np.bincount(rows, own, sparse.length) for own in terms]
        margins: Doubles = np.array(sums).T + self._intercepts
        return margins


def _log_odds(params: dict[str, Any]) -> float:
    """The margin above which a row is of the second class."""
    threshold = params["threshold"]
    if "thresholds" in params:
        first, second = params["thresholds"]
        threshold = 1 / (1 + first / second) if second else 0.0
    if threshold in (0, 1):
        return math.inf if threshold else -math.inf
    return math.log(threshold / (1 - threshold))


def _vector(saved: dict[str, Any]) -> tuple[Doubles, Positions | None]:
    if saved["type"] == _DENSE:
        return np.array(saved["values"], np.float64), None
    dense, stored = np.zeros(saved["size"]), np.array(saved["indices"], np.intp)
    dense[stored] = saved["values"]
    return dense, stored


def _transposed(saved: dict[str, Any]) -> tuple[Doubles, Positions | None]:
    """Spark stores a matrix column by column, or if ``isTransposed`` row by row."""
    by_class, shape = saved["isTransposed"], (saved["numCols"], saved["numRows"])
    if saved["type"] == _DENSE:
        values = np.array(saved["values"], np.float64)
        return values.reshape(shape, order="F" if by_class else "C"), None
    inner = np.array(saved["rowIndices"], np.intp)
    outer = np.repeat(np.arange(len(saved["colPtrs"]) - 1), np.diff(saved["colPtrs"]))
    features, classes = (inner, outer) if by_class else (outer, inner)
    dense = np.zeros(shape)
    dense[features, classes] = saved["values"]
    return dense, np.unique(features)
