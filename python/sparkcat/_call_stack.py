"""Finds the calls that led to this one."""

import sys
from collections.abc import Iterator
from types import FrameType


def calls(method: str) -> Iterator[FrameType]:
    """The running calls of this name, nearest first."""
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        if frame.f_code.co_name == method:
            yield frame
        frame = frame.f_back
