"""Runs sbt with a pinned launcher, so that a JDK and Python are all a machine needs."""

import hashlib
import subprocess
import sys
from pathlib import Path

from jgo.maven import MavenContext

LAUNCHER_VERSION = "1.12.14"
LAUNCHER_SHA256 = "1750c8fb61c2d2f82da40b2cd9014f4d8a1bd49a361402ea5b1cec061ed66578"
# Java 25 warns of sbt's own libraries without these, and the older JDK of an older Spark lacks one.
QUIET = [
    "-XX:+IgnoreUnrecognizedVMOptions",
    "--enable-native-access=ALL-UNNAMED",
    "--sun-misc-unsafe-memory-access=allow",
]


def launcher() -> Path:
    project = MavenContext(timeout=120).project("org.scala-sbt", "sbt-launch")
    jar: Path = project.at_version(LAUNCHER_VERSION).artifact().resolve()
    if hashlib.sha256(jar.read_bytes()).hexdigest() != LAUNCHER_SHA256:
        sys.exit(f"{jar} does not have the pinned checksum. Delete it and try again.")
    return jar


if __name__ == "__main__":
    command = ["java", "-Xmx2g", "-Xss4m", *QUIET, "-jar", str(launcher()), *sys.argv[1:]]
    sys.exit(subprocess.call(command))
