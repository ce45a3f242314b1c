"""Starts Spark for tests and benchmarks. Neither way is given the jar: sparkcat attaches it."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

MODES = ["classic", "connect"]

LOOPBACK = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
}
TESTING = {
    "spark.master": "local[2]",
    "spark.driver.memory": "2g",
    # Tests are short, so the optimizing compiler would only take a core from them. Without it the
    # code cache would be a fifth of its usual size, which a suite's generated classes can fill.
    "spark.driver.extraJavaOptions": (
        "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m -XX:+UseSerialGC"
    ),
    "spark.sql.shuffle.partitions": "4",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.codegen.fallback": "false",
    "spark.sql.codegen.factoryMode": "CODEGEN_ONLY",
}

os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
os.environ["PYSPARK_PYTHON"] = sys.executable


def lake_conf(warehouse):
    packages = [
        "io.delta:delta-spark_4.1_2.13:4.4.1",
        "org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:1.12.0",
    ]
    extensions = [
        "io.delta.sql.DeltaSparkSessionExtension",
        "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
    ]
    return {
        "spark.jars.packages": ",".join(packages),
        "spark.sql.extensions": ",".join(extensions),
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.sql.catalog.iceberg": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.iceberg.type": "hadoop",
        "spark.sql.catalog.iceberg.warehouse": str(warehouse),
        "spark.databricks.delta.snapshotPartitions": "1",
    }


def spark_home():
    import pyspark

    return str(Path(pyspark.__file__).parent)


@contextmanager
def connect_server(folder, home=None, conf=TESTING):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    binding = {
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
    }
    home = home or spark_home()
    command = [f"{home}/bin/spark-submit"]
    command += [f"--conf={key}={value}" for key, value in (LOOPBACK | conf | binding).items()]
    command += ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer"]
    log = folder / "server.log"
    with log.open("w") as output:
        environment = os.environ | {"SPARK_HOME": home}
        process = subprocess.Popen(
            [*command, "spark-internal"], stdout=output, stderr=output, cwd=folder, env=environment
        )
    try:
        deadline = time.monotonic() + 120
        while not _listens(port):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield f"sc://127.0.0.1:{port}"
    finally:
        process.terminate()
        process.wait()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def session(url=None, conf=TESTING):
    from pyspark.sql import SparkSession

    builder = SparkSession.Builder()
    spark = (builder.remote(url) if url else builder.config(map=LOOPBACK | conf)).getOrCreate()
    if not url:
        spark.sparkContext.setLogLevel("ERROR")
    try:
        yield spark
    finally:
        spark.stop()
        os.environ.pop("SPARK_CONNECT_MODE_ENABLED", None)
