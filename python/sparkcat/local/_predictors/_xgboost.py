"""The models of xgboost.spark, scored by XGBoost itself."""

import json
from typing import Any

import numpy as np

from sparkcat.local._columns import Doubles
from sparkcat.local._predictors._features import (
    Features,
    Matrix,
    NumberColumns,
    VectorColumn,
    dense_blocks,
)
from sparkcat.local._predictors._predictor import (
    Predicted,
    Predictor,
    classified,
    softmax,
    two_classes,
)
from sparkcat.local._predictors._saved import Saved
from sparkcat.local._sparse import Sparse


class _Booster:
    def __init__(self, saved: Saved) -> None:
        try:
            import xgboost
        except ImportError as cause:
            raise ImportError(
                f"{saved.folder} is an XGBoost model. Install xgboost, or xgboost-cpu."
            ) from cause
        # One document, cut into lines.
        text = b"".join(
            line for file in saved.files("model") for line in file.read_bytes().splitlines()
        )
        self._booster = xgboost.Booster({"device": "cpu"}, model_file=bytearray(text))
        learner, params = json.loads(self._booster.save_config())["learner"], saved.params
        self.classes = int(learner["learner_model_param"]["num_class"])
        self._missing = float(params["missing"])
        best = self._booster.attr("best_iteration")
        first, end = params.get("iteration_range") or (0, 0)
        self._rounds = (first, end) if end else (0, 0 if best is None else int(best) + 1)
        self.inputs: list[Features] = [
            NumberColumns(params["features_cols"])
            if params.get("features_cols")
            else VectorColumn(params["featuresCol"], self._booster.num_features())
        ]
        if params.get("base_margin_col"):
            self.inputs.append(NumberColumns([params["base_margin_col"]]))

    def scores(self, inputs: tuple[Matrix, ...], as_margins: bool) -> Doubles:
        """A column for each class, or one."""
        matrix, *base = inputs
        scores = np.empty((matrix.shape[0], max(self.classes, 1)))
        blocks: Any = [(slice(None), matrix)] if len(scores) else []
        if isinstance(matrix, Sparse):
            # XGBoost takes what a sparse matrix does not store for missing, and not for 0.
            if self._missing == 0:
                blocks = [(slice(None), _compressed(matrix))]
            else:
                blocks = dense_blocks(matrix, np.arange(matrix.size))
        for rows, block in blocks:
            scores[rows] = self._booster.inplace_predict(
                block.astype(np.float32),  # As xgboost.spark does, before it looks for `missing`.
                iteration_range=self._rounds,
                predict_type="margin" if as_margins else "value",
                missing=self._missing,
                validate_features=False,
                base_margin=np.asarray(base[0])[rows] if base else None,
            ).reshape(-1, scores.shape[1])
        return scores


class XGBoostRegressor(Predictor):
    """A ranker too."""

    libraries = ("xgboost",)

    def __init__(self, saved: Saved) -> None:
        self._booster = _Booster(saved)
        super().__init__(saved.params, self._booster.inputs)

    def predict(self, *inputs: Matrix) -> Predicted:
        return (self._booster.scores(inputs, as_margins=False)[:, 0],)


class XGBoostClassifier(Predictor):
    libraries = ("xgboost",)

    def __init__(self, saved: Saved) -> None:
        self._booster = _Booster(saved)
        super().__init__(saved.params, self._booster.inputs, max(self._booster.classes, 2))

    def predict(self, *inputs: Matrix) -> Predicted:
        margins = self._booster.scores(inputs, as_margins=True)
        probabilities = softmax(margins) if self._booster.classes else two_classes(margins[:, 0])
        # xgboost.spark has them as floats, which tie sooner.
        rounded = probabilities.astype(np.float32).astype(np.float64)
        return classified(rounded, probabilities, None)


def _compressed(sparse: Sparse) -> Any:
    from scipy.sparse import csr_matrix

    _, indices, values = sparse.entries
    return csr_matrix((values, indices, sparse.offsets()), sparse.shape)
