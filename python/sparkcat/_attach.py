"""Puts the jar on whatever session is in use, classic or Connect."""

import re
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from weakref import WeakSet

from sparkcat import __version__, jar_path

try:
    import pyspark
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError(
        "sparkcat's stages need pyspark. Install sparkcat[spark] or sparkcat[connect], "
        "or score without Spark through sparkcat.local."
    ) from missing


def require_supported(spark_version: str) -> None:
    numbers = tuple(int(number) for number in re.findall(r"\d+", spark_version)[:3])
    if not (4, 0, 1) <= numbers < (4, 4):
        raise RuntimeError(
            f"sparkcat {__version__} runs on Spark 4.0.1 to 4.3 with Scala 2.13, "
            f"and this is Spark {spark_version}."
        )


_HANDSHAKE = "sparkcat.Handshake"
_lock = threading.RLock()
_attached: WeakSet[Any] = WeakSet()


def attach(session: Any = None) -> None:
    """Makes sure that the session, by default the active one, has this version's jar."""
    from pyspark.sql import SparkSession, is_remote

    require_supported(pyspark.__version__)
    if is_remote():
        owner = session or SparkSession.active()
    else:
        owner = pyspark.SparkContext._active_spark_context
        if owner is None:
            raise RuntimeError("Start a SparkSession before you create or load a sparkcat stage.")
    with _lock:
        if owner not in _attached:
            require_supported(owner.version)
            found = _attach_remote(owner) if is_remote() else _attach_classic(owner)
            if found != __version__:
                raise RuntimeError(
                    f"Spark has the jar of sparkcat {found}, but the Python package is "
                    f"{__version__}. Remove that jar, or replace it with {jar_path()}."
                )
            _attached.add(owner)


def _attach_classic(context: Any) -> str:
    jvm = context._jvm
    url = jvm.java.io.File(jar_path()).toURI().toURL()
    loader = jvm.java.lang.Thread.currentThread().getContextClassLoader()
    shared = _shared_loader(loader)
    resource = "sparkcat/Handshake.class"
    if shared.getResource(resource) is None:
        # A jar that ADD JAR brought is used, but so far only this thread sees it.
        found = loader.getResource(resource)
        jar = found.openConnection().getJarFileURL() if found else url
        _adding(lambda: shared.addURL(jar), f"spark-submit --jars {jar_path()}")
    # The driver keeps the jar from one context to the next, but executors do not.
    ours = url.toString() in loader.getResource(resource).toString()
    if ours and Path(jar_path()).name not in context._jsc.sc().listJars().mkString(","):
        context._jsc.addJar(url.toString())
    return str(jvm.sparkcat.Handshake().version())


def _shared_loader(loader: Any) -> Any:
    """Spark's outermost, which all of Py4J's threads see. ADD JAR gives one thread another."""
    shared = loader
    while loader is not None:
        if loader.getClass().getName().startswith("org.apache.spark."):
            shared = loader
        loader = loader.getParent()
    return shared


def _attach_remote(session: Any) -> str:
    from pyspark.errors import PySparkException
    from pyspark.ml.wrapper import JavaTransformer

    def version() -> str:
        handshake: Any = JavaTransformer(_HANDSHAKE)
        return str(handshake._transform(session.range(0)).columns[0])

    try:
        return version()
    except PySparkException as error:
        if _HANDSHAKE not in str(error):
            raise
    _adding(
        lambda: session.addArtifacts(jar_path()), f"start-connect-server.sh --jars {jar_path()}"
    )
    return version()


def _adding(add: Callable[[], None], line: str) -> None:
    if not Path(jar_path()).is_file():
        raise RuntimeError(f"{jar_path()} is missing. Reinstall sparkcat, or run make in a clone.")
    try:
        add()
    except Exception as error:
        raise RuntimeError(
            f"sparkcat could not attach its jar to this session. Start Spark with it: {line}"
        ) from error


def _attach_before_jvm_loads() -> None:
    """A saved tuner, and on Spark 4.0 a pipeline, is read by the JVM before any class of ours."""
    from pyspark.ml.util import JavaMLReader

    load = JavaMLReader.load

    def load_with_jar(self: Any, path: str) -> Any:
        # What is loaded may have no stage of ours, and must then load whatever our troubles.
        with suppress(RuntimeError):
            attach()
        return load(self, path)

    JavaMLReader.load = load_with_jar  # type: ignore[method-assign]


_attach_before_jvm_loads()
