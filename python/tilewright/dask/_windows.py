"""Tasks that gather a window of a chunked array, and move no more between workers than it needs."""

import bisect
import itertools
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from dask.task_spec import Task, TaskRef

from tilewright._types import Array

Box: TypeAlias = tuple[int, int, int, int]
"""Top, bottom, left and right."""

Piece: TypeAlias = tuple[int, int, Array]
"""Top, left, and samples whose pixels are packed."""

Graph: TypeAlias = dict[Any, Task]


def boundaries(sizes: Sequence[int]) -> list[int]:
    return [0, *itertools.accumulate(sizes)]


def sizes_between(bounds: Sequence[int]) -> tuple[int, ...]:
    return tuple(last - first for first, last in itertools.pairwise(bounds))


def cut(array: Array, box: Box) -> Array:
    return array[box[0] : box[1], box[2] : box[3]]


def _area(box: Box) -> int:
    return (box[1] - box[0]) * (box[3] - box[2])


def _overlaps(bounds: list[int], first: int, last: int) -> Iterator[tuple[int, int, int]]:
    """Each chunk that the range meets, and the part of it, counted from its start."""
    for i in range(bisect.bisect_right(bounds, first) - 1, bisect.bisect_left(bounds, last)):
        if bounds[i] < bounds[i + 1]:
            yield i, max(first, bounds[i]) - bounds[i], min(last, bounds[i + 1]) - bounds[i]


def _margins(boxes: list[Box], chunk: Array) -> dict[Box, Array]:
    return {box: np.array(cut(chunk, box)) for box in boxes}


def _pieces(places: list[tuple[int, int, Box]], *sources: Array | dict[Box, Array]) -> list[Piece]:
    pieces = []
    for (top, left, box), source in zip(places, sources, strict=True):
        piece = source[box] if isinstance(source, dict) else np.asarray(cut(source, box))
        if piece.shape[:2] != (box[1] - box[0], box[3] - box[2]):
            raise ValueError("a chunk does not have the shape that its array declares")
        pieces.append((top, left, piece if piece[0].flags.c_contiguous else np.ascontiguousarray(piece)))
    return pieces


def joined(pieces: list[Piece]) -> Array:
    (top, left, first), (last_top, last_left, last) = pieces[0], pieces[-1]
    sides = (last_top + last.shape[0] - top, last_left + last.shape[1] - left)
    window = np.empty((*sides, *first.shape[2:]), first.dtype)
    for y, x, piece in pieces:
        window[y - top :, x - left :][: piece.shape[0], : piece.shape[1]] = piece
    return window


class Windows:
    """Of the chunks with the keys (name, row, column, 0...). What neighbours need of one is a single task."""

    def __init__(self, name: str, chunks: Sequence[Sequence[int]], margins_name: str) -> None:
        self._name, self._margins_name = name, margins_name
        self._rows, self._columns = boundaries(chunks[0]), boundaries(chunks[1])
        self._further_axes = (0,) * (len(chunks) - 2)
        self._wanted: dict[tuple[int, int], dict[Box, None]] = {}

    def _chunk(self, i: int, j: int) -> TaskRef:
        return TaskRef((self._name, i, j, *self._further_axes))

    def gather(self, window: Box) -> Task:
        """A task to nest in another, which gives the window's pieces."""
        across = list(_overlaps(self._columns, window[2], window[3])) if _area(window) > 0 else []
        places, sources = [], []
        for i, top, bottom in _overlaps(self._rows, window[0], window[1]):
            for j, left, right in across:
                box = (top, bottom, left, right)
                places.append((self._rows[i] + top, self._columns[j] + left, box))
                chunk = (self._rows[i], self._rows[i + 1], self._columns[j], self._columns[j + 1])
                if 2 * _area(box) > _area(chunk):
                    sources.append(self._chunk(i, j))
                else:
                    self._wanted.setdefault((i, j), {})[box] = None
                    sources.append(TaskRef((self._margins_name, i, j)))
        return Task(None, partial(_pieces, places), *sources)

    def tasks(self) -> Graph:
        """Those that the windows so far depend on."""
        return {
            (key := (self._margins_name, i, j)): Task(key, partial(_margins, list(boxes)), self._chunk(i, j))
            for (i, j), boxes in self._wanted.items()
        }
