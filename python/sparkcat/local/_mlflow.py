"""A saved pipeline as an MLflow pyfunc model that needs no Spark."""

import os
from decimal import Decimal, InvalidOperation
from functools import partial
from importlib.metadata import packages_distributions, version
from pathlib import Path
from typing import Any

import pyarrow as pa

from sparkcat.local._columns import plain, shown
from sparkcat.local._loading import load
from sparkcat.local._model import LocalModel
from sparkcat.local._predictors import Predictor
from sparkcat.local._tables import batch_of

_PACKAGE = Path(__file__).parents[1]
# Not pinned: no value depends on their versions, and MLflow bounds some of them itself.
_REQUIREMENTS = ["mmh3", "numpy", "pandas", "pyarrow", "tzdata"]


def log_model(
    path: str | os.PathLike[str],
    input_example: Any,
    name: str = "model",
    stages: int | None = None,
    **options: Any,
) -> Any:
    """Logs what :func:`load` would load, with sparkcat's own code, and gives MLflow's ModelInfo.

    ``input_example`` is a few rows in a pandas DataFrame. The signature has those of its columns
    that the model reads. ``options`` go to ``mlflow.pyfunc.log_model``.
    """
    import mlflow.pyfunc
    import pandas

    if not isinstance(input_example, pandas.DataFrame) or input_example.empty:
        raise ValueError(
            "input_example must be a pandas DataFrame with some rows of the model's inputs. "
            "From Spark, give frame.limit(5).toPandas()."
        )
    model, batch = load(path, stages), batch_of(input_example)
    model._write(batch)
    read = input_example[batch.inputs()]
    decimals = [own for own in read if Decimal in map(type, read[own])]
    example = pandas.DataFrame({own: _as_in_json(read[own]) for own in read})
    options.setdefault("signature", _signature(read, _Served(model, decimals).answers(example)))
    if not options.keys() & {"pip_requirements", "conda_env"}:
        installed = packages_distributions()
        needed = {
            own for step in model._steps for each in step.libraries for own in installed[each]
        }
        options["pip_requirements"] = [
            *_REQUIREMENTS,
            *(f"{own}>={version(own)}" for own in needed),
        ]
        extra = options.pop("extra_pip_requirements", None) or []
        options["pip_requirements"] += [f"-r {extra}"] if isinstance(extra, str) else extra
    options["code_paths"] = [os.fspath(_PACKAGE), *(options.get("code_paths") or [])]
    return mlflow.pyfunc.log_model(
        name=name,
        loader_module=__name__,
        data_path=os.fspath(Path(path).resolve()),
        model_config={"stages": stages, "decimals": decimals},
        input_example=example,
        **options,
    )


def _as_in_json(column: Any) -> Any:
    def written(value: Any) -> Any:
        if isinstance(value, Decimal):
            return str(value)
        return value.toArray().tolist() if hasattr(value, "toArray") else value

    return column.map(written).astype(object) if column.dtype == object else column


def _load_pyfunc(path: str, model_config: dict[str, Any]) -> "_Served":
    """MLflow calls this."""
    return _Served(load(path, model_config["stages"]), model_config["decimals"])


class _Served:
    """Answers with the predictions, or where there are none with all outputs."""

    def __init__(self, model: LocalModel, decimals: list[str]) -> None:
        self._model = model
        self._decimals = decimals
        predictors = [step for step in model._steps if isinstance(step, Predictor)]
        self._names = [name for step in predictors for name in step.names] or model.output_names

    def answers(self, frame: Any) -> pa.Table:
        exact = {own: frame[own].map(partial(_decimal, own)) for own in self._decimals}
        batch = batch_of(frame.assign(**exact))
        self._model._write(batch)
        return pa.table({name: batch.column(name) for name in self._names if name in batch.names})

    def predict(self, model_input: Any) -> Any:
        from mlflow.exceptions import MlflowException

        try:
            answers = self.answers(model_input)
        except ValueError as cause:
            # The server keeps the message of any other error from its client.
            raise MlflowException.invalid_parameter_value(str(cause)) from cause
        # Lists and dicts, which the server can write as JSON.
        return type(model_input)(answers.to_pydict(), model_input.index)


def _decimal(column: str, value: Any) -> Decimal | None:
    """JSON has no decimals: they come as text, or as the float that prints like them."""
    try:
        return None if plain(value) is None else Decimal(str(value))
    except InvalidOperation:
        raise ValueError(
            f"Column '{column}' has '{shown(value)}', and takes a decimal. Give a number or null."
        ) from None


def _signature(example: Any, answers: pa.Table) -> Any:
    from mlflow.models import ModelSignature
    from mlflow.types.schema import AnyType, Array, ColSpec, DataType, Schema
    from pandas.api.types import infer_dtype

    def of_input(column: Any) -> Any:
        """MLflow would cast other types, and so lose a null, a fraction or a time zone."""
        if column.dtype == "float32":
            return DataType.float
        # pandas also holds whole numbers as floats, if one is null.
        if column.dtype == "float64" and (column % 1).any():
            return DataType.double
        is_text = column.dtype == object and infer_dtype(column) == "string"
        return DataType.string if is_text else AnyType()

    def of_output(kind: pa.DataType) -> Any:
        if pa.types.is_struct(kind):
            return AnyType()
        return DataType.double if kind == pa.float64() else Array(DataType.double)

    return ModelSignature(
        Schema([ColSpec(of_input(column), name) for name, column in example.items()]),
        Schema([ColSpec(of_output(field.type), field.name) for field in answers.schema]),
    )
