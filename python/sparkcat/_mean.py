import json
import logging
from typing import Any

from pyspark.ml import PipelineModel, Transformer
from pyspark.ml.tuning import CrossValidatorModel, TrainValidationSplitModel
from pyspark.sql import DataFrame, SparkSession, is_remote

from sparkcat import _pipeline_fit
from sparkcat._mean_params import MeanParams
from sparkcat._stage import CategoryModel, Estimator


class MeanEncoderModel(CategoryModel, MeanParams):
    """A fitted :class:`MeanEncoder`. Under ``keep`` an unseen category gets its nearest prior."""

    _may_warn = False

    def transformTraining(self, dataset: DataFrame) -> DataFrame:
        """Encodes each row of the frame that was fitted from the other folds only."""
        return self._eager_request(dataset, "training")

    def fittedSmoothing(self, input: str) -> list[float]:
        """The smoothing in use for this input, estimated or set: one for each level, top first."""
        return self._ask("smoothing", input=input)

    @property
    def classes(self) -> list[str]:
        """A multiclass label's classes as text, in the order of the output; else empty."""
        return self._ask("classes")

    def _ask(self, method: str, **arguments: Any) -> list[Any]:
        frame = self._request(SparkSession.active().range(0), method=method, **arguments)
        return list(json.loads(frame.collect()[0][0]))

    def _transform(self, dataset: DataFrame) -> DataFrame:
        if self.getNumFolds() > 1:
            if _pipeline_fit.is_training(self):
                return self.transformTraining(dataset)
            self._relay_warning(dataset)
        return super()._transform(dataset)

    def _relay_warning(self, dataset: DataFrame) -> None:
        """A Connect client never sees the JVM's log."""
        if not self._may_warn:
            return
        if is_remote():
            warning = self._request(dataset, method="warning").columns[0]
        else:
            warning = self._java_obj.takeWarning(dataset._jdf)
        if warning:
            self._may_warn = False
            logging.getLogger("sparkcat").warning(warning)


class MeanEncoder(Estimator[MeanEncoderModel], MeanParams):
    """Replaces each category with its mean label, blended with a prior.

    Inside the ``Pipeline.fit`` that fits it, later stages get out-of-fold values, so no row is
    trained on its own label.

    >>> df = spark.createDataFrame([("a", 1), ("a", 1), ("b", 0), ("b", 0)], ["key", "label"])
    >>> model = MeanEncoder(inputCol="key", outputCol="mean", smoothing=2).fit(df)
    >>> new = spark.createDataFrame([("a",), ("unseen",)], ["key"])
    >>> [row["mean"] for row in model.transform(new).collect()]
    [0.75, 0.5]
    """

    _model = MeanEncoderModel

    def __init__(
        self,
        *,
        inputCol: str | None = None,
        outputCol: str | None = None,
        inputCols: list[str] | None = None,
        outputCols: list[str] | None = None,
        labelCol: str | None = None,
        targetType: str | None = None,
        dropLast: bool | None = None,
        blending: str | None = None,
        smoothing: float | None = None,
        minSamplesLeaf: float | None = None,
        hierarchy: dict[str, Any] | None = None,
        numFolds: int | None = None,
        foldCol: str | None = None,
        averageFolds: bool | None = None,
        seed: int | None = None,
        handleInvalid: str | None = None,
        minCount: int | None = None,
        maxCategories: int | None = None,
        maxModelBytes: int | None = None,
        weightCol: str | None = None,
    ) -> None:
        super().__init__()
        self._create(locals())

    def _fit(self, dataset: DataFrame) -> MeanEncoderModel:
        model = super()._fit(dataset)
        _pipeline_fit.note_fit(model)
        model._may_warn = True
        return model


def transformTraining(model: Transformer, dataset: DataFrame) -> DataFrame:
    """Runs a fitted pipeline on its training frame, out of fold in each MeanEncoder."""
    if isinstance(model, MeanEncoderModel):
        return model.transformTraining(dataset)
    if isinstance(model, CrossValidatorModel | TrainValidationSplitModel):
        return transformTraining(model.bestModel, dataset)
    if not isinstance(model, PipelineModel):
        return model.transform(dataset)
    for stage in model.stages:
        dataset = transformTraining(stage, dataset)
    return dataset
