"""The inputs and the clock of the C++ benchmark."""

import time
import timeit
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

import tilewright as tw

Image: TypeAlias = np.ndarray[Any, Any]


@cache
def _example() -> Image:
    return tw.read_picture(Path(__file__).parents[2] / "examples/coffee.png")


def photograph(width: int, height: int, kind: str = "u8", left: int = 0, top: int = 0) -> Image:
    """A part of the example, tiled without end. `kind` is u8, u16 or f32, after `RGB ` for colour."""
    image = _example() if kind.startswith("RGB") else tw.gray(_example())
    for axis, (first, count) in enumerate([(top, height), (left, width)]):
        image = image.take(np.arange(first, first + count) % image.shape[axis], axis)
    if kind.endswith("u16"):
        return image * np.uint16(257)
    return image.astype(np.float32) if kind.endswith("f32") else image


def time_of(job: Callable[[], object]) -> float:
    """Seconds: the best of 7 runs of at least 4 ms."""
    # The other side's workers spin for a while after their last job.
    time.sleep(0.015)
    count = int(0.004 / timeit.timeit(job, number=1)) + 1
    return min(timeit.repeat(job, number=count, repeat=7)) / count
