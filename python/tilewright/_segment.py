"""Level-set segmentation."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tilewright import _core

Seeds: TypeAlias = Sequence[int] | Sequence[Sequence[int]] | np.ndarray[Any, Any]


class Segmentation(NamedTuple):
    """How a run ended."""

    stopped: bool
    """Whether the front stopped before the iterations ran out."""
    iterations: int
    time: float
    """The t of the level-set equation."""
    voxels: int
    """Inside the surface."""
    volume: float
    """Of those voxels, in the spacing's units cubed."""


class Segmenter:
    """A loaded volume, on which surfaces grow with one set of parameters after another.

    As in ITK, an array's axes are z, y and x, while seeds and spacing are in the order x, y, z. An array of
    two axes is an image. The volume is copied, to the GPU if that is the target.
    """

    def __init__(
        self,
        volume: Any,
        spacing: Sequence[float] | None = None,
        *,
        target: str = "cpu",
        threads: int = 0,
        stream: object = None,
    ) -> None:
        self._axes = np.ndim(volume)
        if spacing is not None and len(spacing) not in (self._axes, 3):
            raise ValueError(f"spacing is {spacing}; give the step along each of x, y and z")
        steps = [1.0] * 3 if spacing is None else [*map(float, spacing), 1.0][:3]
        self._loaded = _core._Segmenter(_core._Call(volume, stream, target, threads), volume, steps)
        # The stream must outlive what is loaded.
        self._stream = stream
        self._lock, self._is_busy = threading.RLock(), False

    def run(
        self,
        seeds: Seeds = (),
        *,
        lower: float,
        upper: float,
        radius: float | None = None,
        start: Any = None,
        curvature: float = 1,
        propagation: float = 1,
        edge_weight: float = 0,
        iterations: int | None = None,
        progress: Callable[[int, int], object] | None = None,
    ) -> Segmentation:
        """Grows a new surface through the voxels from `lower` to `upper`. DataError says that it vanished.

        The weights are those of ITK's ThresholdSegmentationLevelSetImageFilter.

        Args:
            seeds: The voxel indices (x, y, z) of one seed, or a list of those.
            radius: Of the ball at each seed, in the spacing's units. The default is two of the longest steps.
            start: A mask of the volume's shape to start from, beside any seeds. It is not 0 inside.
            iterations: The most. The default is to run until the front stops.
            progress: Hears the iterations so far, and the voxels still awake. What it raises cancels the run.
        """
        # The library would take 0 for the default.
        for name, value in [("radius", radius), ("iterations", iterations)]:
            if value is not None and not value > 0:
                raise ValueError(f"{name} is {value}; it must be above 0")
        options = _core._SegmentOptions(lower, upper)
        options.curvature, options.propagation, options.edge_weight = curvature, propagation, edge_weight
        options.radius, options.iterations = radius or 0, iterations or 0
        if isinstance(start, np.ndarray) and start.dtype != np.uint8:
            start = (abs(start) > 0).view(np.uint8)
        with self._turn() as loaded:
            return Segmentation(*loaded.run(options, self._coordinates(seeds), start, progress))

    def mask(self, *, out: object = None) -> Any:
        """As uint8: 1 inside the last run's surface, and 0 outside."""
        with self._turn() as loaded:
            return loaded.mask(out)

    def level_set(self, *, out: object = None) -> Any:
        """As float32: the last run's level-set function, which is positive outside."""
        with self._turn() as loaded:
            return loaded.level_set(out)

    @contextmanager
    def _turn(self) -> Iterator[_core._Segmenter]:
        with self._lock:
            if self._is_busy:
                raise RuntimeError("a Segmenter cannot be used while it reports its progress")
            self._is_busy = True
            try:
                yield self._loaded
            finally:
                self._is_busy = False

    def _coordinates(self, seeds: Seeds) -> list[int]:
        points = np.array(seeds, ndmin=2)
        if points.size == 0:
            return []
        if (
            points.ndim != 2
            or points.shape[1] not in (self._axes, 3)
            or not np.all(points == np.round(points))
        ):
            raise ValueError(f"seeds is {seeds}; give the whole voxel indices (x, y, z) of each")
        padded = np.pad(points.astype(float), [(0, 0), (0, 3 - points.shape[1])])
        return [int(index) for index in padded.clip(-(2**31), 2**31 - 1).flat]


def segment(
    volume: object,
    seeds: Seeds = (),
    *,
    lower: float,
    upper: float,
    spacing: Sequence[float] | None = None,
    out: object = None,
    target: str = "cpu",
    threads: int = 0,
    stream: object = None,
    **options: Any,
) -> Any:
    """The mask of one run of a `Segmenter`, whose `run` describes the options."""
    segmenter = Segmenter(volume, spacing, target=target, threads=threads, stream=stream)
    segmenter.run(seeds, lower=lower, upper=upper, **options)
    return segmenter.mask(out=out)
