"""A segmentation whose volume stays on a worker."""

import threading
from collections.abc import Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from dask.base import is_dask_collection
from distributed import Client, Future, default_client, get_worker

from tilewright import _segment
from tilewright._types import Array


class _Volume:
    """Dask may move it or spill it to disk like any data. It is loaded wherever it is used."""

    def __init__(self, voxels: object, spacing: Sequence[float] | None, options: dict[str, Any]) -> None:
        self.arguments = np.asarray(voxels), spacing, options
        self.lock = threading.Lock()
        self.segmenter: _segment.Segmenter | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Volume, self.arguments

    def __sizeof__(self) -> int:
        return 2 * self.arguments[0].nbytes

    def run(
        self, options: dict[str, Any], level_set: bool
    ) -> tuple[_segment.Segmentation, Array, Array | None]:
        with self.lock:
            if self.segmenter is None:
                voxels, spacing, chosen = self.arguments
                chosen = {"threads": get_worker().state.nthreads, **chosen}
                self.segmenter = _segment.Segmenter(voxels, spacing, **chosen)
            summary = self.segmenter.run(**options)
            return summary, self.segmenter.mask(), self.segmenter.level_set() if level_set else None


class Run(NamedTuple):
    """Futures. Only what is asked for leaves the worker."""

    summary: Future[_segment.Segmentation]
    mask: Future[Array]
    level_set: Future[Array] | None


class Segmenter:
    """A `tilewright.Segmenter` on a worker, with that worker's threads. Runs send only their parameters.

    If the worker dies, Dask makes the volume again on another, and repeats the runs that were lost.

    Args:
        volume: An array, a Dask array, a future, or a delayed call that reads it on the worker.
        client: The default is the current one.
        options: `target` and `threads`.
    """

    def __init__(
        self,
        volume: object,
        spacing: Sequence[float] | None = None,
        *,
        client: Client | None = None,
        **options: Any,
    ) -> None:
        self._client = client or default_client()
        voxels = self._client.compute(volume) if is_dask_collection(volume) else volume
        self.volume: Future[Any] = self._client.submit(_Volume, voxels, spacing, options, pure=False)

    def run(self, seeds: _segment.Seeds = (), *, level_set: bool = False, **options: Any) -> Run:
        """Starts a run with the options of `tilewright.Segmenter.run`, and does not wait for it."""
        submit = self._client.submit
        whole = submit(_Volume.run, self.volume, {"seeds": seeds, **options}, level_set, pure=False)
        summary, mask = submit(itemgetter(0), whole), submit(itemgetter(1), whole)
        return Run(summary, mask, submit(itemgetter(2), whole) if level_set else None)
