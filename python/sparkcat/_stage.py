"""What all stages share: the bridge to the JVM class of the same name."""

import json
import uuid
from typing import Any, ClassVar, TypeVar

from pyspark.ml.param import Param, TypeConverters
from pyspark.ml.util import JavaMLReadable, JavaMLWritable
from pyspark.ml.wrapper import JavaEstimator, JavaModel, JavaParams, JavaTransformer
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.utils import is_remote

from sparkcat._attach import attach
from sparkcat._params import CategoryParams, param

S = TypeVar("S", bound="Stage")
M = TypeVar("M", bound="Model")


class Stage(JavaParams, JavaMLReadable[Any], JavaMLWritable):
    """A subclass lists the defaults of its own Params in ``_defaults``."""

    _java_obj: Any
    # Cleared in the JVM only later: while a copy is made, it shares the original's object there.
    _cleared: frozenset[str] = frozenset()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # Spark finds a stage's Python class by importing its JVM class name, and the reverse.
        if cls.__module__.startswith("sparkcat.") and cls.__module__ != __name__:
            cls.__module__ = "sparkcat"

    def _create(self, arguments: dict[str, Any]) -> None:
        """Finishes an ``__init__``, given its ``locals()``."""
        attach()
        self._java_obj = self._new_java_obj(f"sparkcat.{type(self).__name__}", self.uid)
        self._set_defaults()
        given = arguments.keys() - {"self", "__class__"}
        self._set(**{name: arguments[name] for name in given if arguments[name] is not None})

    def _set_defaults(self) -> None:
        for base in reversed(type(self).__mro__):
            self._setDefault(**vars(base).get("_defaults", {}))
        self._setDefault(outputCol=f"{self.uid}__output")

    def _resetUid(self: S, newUid: Any) -> S:
        super()._resetUid(newUid)
        self._set_defaults()
        return self

    def setParams(self: S, **params: Any) -> S:
        """Sets the given Params. None unsets one, as it does in a setter or a param map."""
        return self._set(**params)

    def set(self, param: Param[Any], value: Any) -> None:
        self._shouldOwn(param)
        self._set(**{param.name: value})

    def clear(self, param: Param[Any]) -> None:
        self.set(param, None)

    def _set(self: S, **kwargs: Any) -> S:
        for name, value in kwargs.items():
            if value is None:
                self._paramMap.pop(getattr(self, name), None)
                self._cleared = self._cleared | {name}
            else:
                super()._set(**{name: value})
        return self

    def _transfer_params_to_java(self) -> None:
        # Defaults are equal on both sides, and each Param costs several calls to the JVM.
        for name in self._cleared:
            if not self.isSet(name):
                self._java_obj.clear(self._java_obj.getParam(name))
        for given, value in self._paramMap.items():
            self._java_obj.set(self._make_java_param_pair(given, value))

    def write(self) -> Any:
        attach()
        return super().write()

    @classmethod
    def read(cls) -> Any:
        attach()
        return super().read()


class Transformer(Stage, JavaTransformer):
    def _transform(self, dataset: DataFrame) -> DataFrame:
        attach(dataset.sparkSession)
        return super()._transform(dataset)


class Model(Transformer, JavaModel):
    internalRequest: Param[str] = param(
        "internalRequest",
        TypeConverters.toString,
        "used by sparkcat's Python classes; never set it",
    )

    def __init__(self, java_model: Any = None) -> None:
        super().__init__(java_model)
        self._set_defaults()

    def __repr__(self) -> str:
        return f"{type(self).__name__}: uid={self.uid}"

    def _create_params_from_java(self) -> None:
        """Every Param of the JVM's model is declared here already."""

    def _transform(self, dataset: DataFrame) -> DataFrame:
        return self._request(dataset) if is_remote() else super()._transform(dataset)

    def write(self) -> Any:
        return Stage.write(self._asking()) if is_remote() else super().write()

    def _request(self, dataset: DataFrame, **request: Any) -> DataFrame:
        """Reaches any method of the JVM's model through ``transform``, as Connect demands."""
        return Transformer._transform(self._asking(**request), dataset)

    def _asking(self: M, **request: Any) -> M:
        names = [given.name for given in self._paramMap]
        return self.copy({self.internalRequest: json.dumps({"set": names, **request})})


class CategoryModel(Model, CategoryParams):
    def mapping(self, input: str) -> DataFrame:
        """The ``category``, ``count`` and ``value`` of each category known for this input."""
        return self._eager_request(SparkSession.active().range(0), "mapping", input=input)

    def _eager_request(self, dataset: DataFrame, method: str, **arguments: Any) -> DataFrame:
        # A Connect server runs the request again for each derived frame, unless it knows the token.
        token = uuid.uuid4().hex if is_remote() else None
        frame = self._request(dataset, method=method, token=token, **arguments)
        _ = frame.schema  # On Connect too, the work and its errors happen now.
        return frame


class Estimator(Stage, JavaEstimator[M]):
    _model: ClassVar[Any]

    def _create_model(self, java_model: Any) -> M:
        model: M = self._model(java_model)
        return model

    def _fit(self, dataset: DataFrame) -> M:
        attach(dataset.sparkSession)
        return super()._fit(dataset)
