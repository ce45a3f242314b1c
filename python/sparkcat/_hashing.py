from collections.abc import Sequence
from typing import Any

from pyspark.ml.param import Param, TypeConverters
from pyspark.ml.param.shared import HasNumFeatures
from pyspark.sql import DataFrame

from sparkcat._params import Name, P, VectorParams, from_json, param, to_json
from sparkcat._pipeline_fit import is_scoring
from sparkcat._stage import Transformer


class HashingEncoder(Transformer, VectorParams, HasNumFeatures):
    """Hashes columns into one sparse vector.

    A string, boolean or listed column, a combination and each element of an array add 1 at the hash
    of ``name=value``. A number adds itself at the hash of ``name``, and null or NaN adds nothing.

    >>> df = spark.createDataFrame([(2.5, True)], "double double, bool boolean")
    >>> HashingEncoder(inputCols=["double", "bool"], outputCol="v").transform(df).first().v
    SparseVector(262144, {24692: 2.5, 247670: 1.0})
    """

    _defaults: dict[str, Any] = {"hashing": "spark"}

    def __init__(
        self,
        *,
        inputCols: Sequence[Name] | None = None,
        outputCol: str | None = None,
        numFeatures: int | None = None,
        categoricalCols: list[str] | None = None,
        hashing: str | None = None,
        inputTypes: dict[str, Any] | None = None,
    ) -> None:
        super().__init__()
        self._create(locals())

    categoricalCols: Param[list[str]] = param(
        "categoricalCols", TypeConverters.toListString, "numeric inputs to treat as categories"
    )

    def getCategoricalCols(self) -> list[str] | None:
        return self._paramMap.get(self.categoricalCols)

    def setCategoricalCols(self: P, value: list[str] | None) -> P:
        return self._set(categoricalCols=value)

    hashing: Param[str] = param(
        "hashing", TypeConverters.toString, "whose indices to reproduce: 'spark', 'alink'"
    )

    def getHashing(self) -> str:
        return self.getOrDefault(self.hashing)

    def setHashing(self: P, value: str | None) -> P:
        return self._set(hashing=value)

    def setNumFeatures(self: P, value: int | None) -> P:
        return self._set(numFeatures=value)

    inputTypes: Param[str] = param(
        "inputTypes",
        to_json,
        "the types in training, which transform sets for sparkcat.local",
    )

    def getInputTypes(self) -> dict[str, Any] | None:
        return from_json(self._paramMap.get(self.inputTypes))

    def setInputTypes(self: P, value: dict[str, Any] | None) -> P:
        return self._set(inputTypes=value)

    def _transform(self, dataset: DataFrame) -> DataFrame:
        hashed = super()._transform(dataset)
        if not (self.isSet(self.inputTypes) and is_scoring()):
            self._set(inputTypes=hashed.schema[-1].metadata["sparkcat_input_types"])
        return hashed
