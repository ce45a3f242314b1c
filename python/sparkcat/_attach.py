"""Puts the jar on whatever session is in use, classic or Connect."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from weakref import WeakSet

from sparkcat._jars import NEWEST_TESTED, first_two, jar_path, scala_of
from sparkcat._version import __version__

try:
    import pyspark
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError(
        "sparkcat's stages need pyspark. Install sparkcat[spark] or sparkcat[connect], "
        "or score without Spark through sparkcat.local."
    ) from missing


_HANDSHAKE = "sparkcat.Handshake"
_lock = threading.RLock()
_attached: WeakSet[Any] = WeakSet()


def attach(session: Any = None) -> None:
    """Makes sure that the session, by default the active one, has this version's jar."""
    jar_path(pyspark.__version__)  # Refuses a pyspark that lacks what follows.
    from pyspark.sql import SparkSession
    from pyspark.sql.utils import is_remote

    if is_remote():
        owner = session or SparkSession.active()
    else:
        owner = pyspark.SparkContext._active_spark_context
        if owner is None:
            raise RuntimeError("Start a SparkSession before you create or load a sparkcat stage.")
    with _lock:
        if owner not in _attached:
            jar = _remote_jar(owner) if is_remote() else _classic_jar(owner)
            found = (_attach_remote if is_remote() else _attach_classic)(owner, jar)
            if found != __version__:
                raise RuntimeError(
                    f"Spark has the jar of sparkcat {found}, but the Python package is "
                    f"{__version__}. Remove that jar, or replace it with {jar}."
                )
            _attached.add(owner)


def _classic_jar(context: Any) -> str:
    java = context._jvm.java.lang.System.getProperty("java.specification.version")
    if first_two(java) < (11, 0):
        raise RuntimeError(
            f"sparkcat runs on Java 11 and later, and this Spark runs on Java {java}."
        )
    return jar_path(context.version, scala_of(context))


def _remote_jar(session: Any) -> str:
    server = session.version
    if min(first_two(server), first_two(pyspark.__version__)) < (4, 0):
        raise RuntimeError(
            "Spark Connect runs no ML stage of the JVM before Spark 4.0, and this is a client of "
            f"{pyspark.__version__} with a server of {server}. Use a classic session, or upgrade."
        )
    # The server says so too, in a log that its clients never see.
    if first_two(server) > NEWEST_TESTED:
        logging.getLogger("sparkcat").warning(
            f"Spark {server} is newer than sparkcat was tested on, so its fast paths are off."
        )
    return jar_path(server)


def _attach_classic(context: Any, jar: str) -> str:
    jvm = context._jvm
    url = jvm.java.io.File(jar).toURI().toURL()
    loader = jvm.java.lang.Thread.currentThread().getContextClassLoader()
    shared = _shared_loader(loader)
    resource = "sparkcat/Handshake.class"
    if shared.getResource(resource) is None:
        # A jar that ADD JAR brought is used, but so far only this thread sees it.
        found = loader.getResource(resource)
        chosen = found.openConnection().getJarFileURL() if found else url
        _adding(lambda: shared.addURL(chosen), jar, "spark-submit")
    # The driver keeps the jar from one context to the next, but executors do not.
    ours = url.toString() in loader.getResource(resource).toString()
    if ours and Path(jar).name not in context._jsc.sc().listJars().mkString(","):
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


def _attach_remote(session: Any, jar: str) -> str:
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
    _adding(lambda: session.addArtifacts(jar), jar, "start-connect-server.sh")
    return version()


def _adding(add: Callable[[], None], jar: str, command: str) -> None:
    if not Path(jar).is_file():
        raise RuntimeError(f"{jar} is missing. Reinstall sparkcat, or run make in a clone.")
    try:
        add()
    except Exception as error:
        raise RuntimeError(
            "sparkcat could not attach its jar to this session. "
            f"Start Spark with it: {command} --jars {jar}"
        ) from error


def _attach_before_jvm_loads() -> None:
    """A saved tuner, and before Spark 4.1 a pipeline, is read before any class of ours."""
    from pyspark.ml.util import JavaMLReader

    load = JavaMLReader.load

    def load_with_jar(self: Any, path: str) -> Any:
        # What is loaded may have no stage of ours, and must then load whatever our troubles.
        with suppress(RuntimeError):
            attach()
        return load(self, path)

    JavaMLReader.load = load_with_jar  # type: ignore[method-assign]


_attach_before_jvm_loads()
