"""Runs sbt with a pinned launcher, so that a JDK and Python are all a machine needs."""

import hashlib
import subprocess
import sys
from pathlib import Path

from jgo.maven import MavenContext

LAUNCHER_VERSION = "1.12.11"
LAUNCHER_SHA256 = "b4c0c55d68f11b1510d884641cb1b1456191dac40ddc958bf86c825adc344e16"


def launcher() -> Path:
    project = MavenContext(timeout=120).project("org.scala-sbt", "sbt-launch")
    jar: Path = project.at_version(LAUNCHER_VERSION).artifact().resolve()
    if hashlib.sha256(jar.read_bytes()).hexdigest() != LAUNCHER_SHA256:
        sys.exit(f"{jar} does not have the pinned checksum. Delete it and try again.")
    return jar


if __name__ == "__main__":
    command = ["java", "-Xmx2g", "-Xss4m", "-jar", str(launcher()), *sys.argv[1:]]
    sys.exit(subprocess.call(command))
