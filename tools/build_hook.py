"""Builds the jar into the package before a wheel is made."""

import subprocess
import sys
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class JarHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install uses the jar that `make` keeps up to date.
        if version != "editable":
            command = [sys.executable, "tools/sbt.py", "wheelJar"]
            subprocess.run(command, cwd=self.root, stdin=subprocess.DEVNULL, check=True)
