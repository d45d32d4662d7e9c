"""A pipeline over chunked arrays."""

import itertools
import math
import operator
import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import dask.array as da
import numpy as np
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import List, Task, TaskRef
from dask.tokenize import tokenize

from tilewright._core import Pipeline, _Tiling
from tilewright._types import Array
from tilewright.dask._windows import Box, Graph, Piece, Windows, boundaries, sizes_between


@dataclass(frozen=True)
class _Call:
    """What a worker needs to have the same compiled passes."""

    pipeline: bytes
    inputs: tuple[tuple[str, tuple[str, int, int, int]], ...]
    settings: tuple[tuple[str, object], ...]


@lru_cache(maxsize=64)
def _tiling(call: _Call) -> _Tiling:
    return _Tiling(pickle.loads(call.pipeline), call.inputs, dict(call.settings))


def _run(call: _Call, number: int, box: Box, *windows: list[Piece]) -> list[Any]:
    return _tiling(call).run(number, box, windows)


def _finish(call: _Call, number: int, box: Box, place: int, planes: list[Any], seeds: list[bytes]) -> object:
    return _tiling(call).finish(number, box, planes[0], planes[1], seeds[place])


def _join(rims: list[bytes]) -> list[bytes]:
    return _Tiling.join(rims)


def _pick(index: int, shape: tuple[int, ...], dtype: str, results: list[Array | None]) -> Array:
    result = results[index]
    return np.empty(shape, dtype) if result is None else result.reshape(shape)


class _Builder:
    def __init__(self, pipeline: Pipeline, images: dict[str, da.Array], settings: dict[str, object]) -> None:
        self.images = list(images.values())
        shapes = tuple(
            (name, (a.dtype.name, a.shape[0], a.shape[1], math.prod(a.shape[2:])))
            for name, a in images.items()
        )
        self.call = _Call(pickle.dumps(pipeline), shapes, tuple(settings.items()))
        self.tiling = _tiling(self.call)
        self.token = tokenize(self.call.pipeline, images, settings)
        self.graph: Graph = {}
        self.sources = [self.windows(a.name, a.chunks, i) for i, a in enumerate(self.images)]

    def windows(self, name: str, chunks: Sequence[Sequence[int]], number: int) -> Windows:
        return Windows(name, chunks, f"tilewright-margins-{number}-{self.token}")

    def grid(self, number: int) -> tuple[list[int], list[int]]:
        """The first input's boundaries, scaled to the pass's first output."""
        image = self.images[0]
        _, *sides, _ = self.tiling.outputs(number)[0]
        rows, columns = (
            sorted({bound * sides[axis] // image.shape[axis] for bound in boundaries(image.chunks[axis])})
            for axis in (0, 1)
        )
        return rows, columns

    def tiles(self, number: int) -> dict[tuple[int, int], tuple[Box, Task]]:
        """For each tile of a pass, its box and a task to nest in another."""
        rows, columns = (list(itertools.pairwise(bounds)) for bounds in self.grid(number))
        tiles = {}
        for i, j in np.ndindex(len(rows), len(columns)):
            box = (*rows[i], *columns[j])
            needed = self.tiling.boxes(number, box)
            windows = [source.gather(b) for source, b in zip(self.sources, needed, strict=False)]
            tiles[i, j] = box, Task(None, partial(_run, self.call, number, box), *windows)
        return tiles

    def add(self, key: Any, function: Any, *arguments: object) -> TaskRef:
        self.graph[key] = Task(key, function, *arguments)
        return TaskRef(key)

    def keep(self, name: str, place: tuple[int, int], task: Task) -> TaskRef:
        return self.add((f"tilewright-{name}-{self.token}", *place), task.func, *task.args)

    def find_edges(self, number: int) -> None:
        """Only the rims of the tiles meet in one task."""
        tiles = self.tiles(number)
        planes = {place: self.keep(f"planes-{number}", place, task) for place, (_, task) in tiles.items()}
        rims = [
            self.add((f"tilewright-rim-{number}-{self.token}", *place), operator.itemgetter(2), tile)
            for place, tile in planes.items()
        ]
        seeds = self.add(f"tilewright-seeds-{number}-{self.token}", _join, List(*rims))
        name = f"tilewright-edges-{number}-{self.token}"
        for index, (place, (box, _)) in enumerate(tiles.items()):
            self.add((name, *place, 0), partial(_finish, self.call, number, box, index), planes[place], seeds)
        rows, words = map(sizes_between, self.grid(number))
        self.sources.append(self.windows(name, (rows, [8 * n for n in words], [1]), len(self.sources)))

    def results(self) -> list[da.Array]:
        last = self.tiling.passes - 1
        for number in range(last):
            self.find_edges(number)
        outputs = self.tiling.outputs(last)
        tiles = self.tiles(last)
        computed = {
            place: task if len(outputs) == 1 else self.keep("outputs", place, task)
            for place, (_, task) in tiles.items()
        }
        described = []
        for index, (dtype, _, _, channels) in enumerate(outputs):
            name = f"tilewright-result-{index}-{self.token}"
            axes = (channels,) if channels > 1 or self.images[0].shape[2:] == (1,) else ()
            rows, columns = (
                sizes_between([bound * side // bounds[-1] for bound in bounds])
                for bounds, side in zip(self.grid(last), outputs[index][1:3], strict=True)
            )
            for (i, j), tile in computed.items():
                pick = partial(_pick, index, (rows[i], columns[j], *axes), dtype)
                self.add((name, i, j, *(0 for _ in axes)), pick, tile)
            described.append((name, (rows, columns, *((n,) for n in axes)), dtype))
        for source in self.sources:
            self.graph.update(source.tasks())
        return arrays_of(self.graph, described, self.images, self.token)


def arrays_of(
    graph: Graph, described: Sequence[tuple[str, Any, str]], images: Sequence[Any], token: str
) -> list[da.Array]:
    """An array for each name, chunks and dtype. They share the graph's other tasks, which read `images`."""
    work = f"tilewright-work-{token}"
    layers: dict[str, Any] = {name: {} for name, _, _ in described} | {work: {}}
    for key, task in graph.items():
        layers.get(key[0], layers[work])[key] = task
    shared = HighLevelGraph.from_collections(work, layers[work], dependencies=images)
    return [
        da.Array(
            HighLevelGraph(
                {**shared.layers, name: layers[name]},
                {**shared.dependencies, name: {work, *(image.name for image in images)}},
            ),
            name,
            chunks,
            dtype,
        )
        for name, chunks, dtype in described
    ]


def chunked(value: object, name: str) -> da.Array:
    """As a Dask array with all the channels of a pixel in one chunk."""
    array: da.Array = da.asarray(np.array(value, "f4", ndmin=2) if isinstance(value, list | tuple) else value)
    if array.ndim not in (2, 3) or not all(side >= 1 for side in array.shape):
        raise ValueError(
            f"{name} has the shape {array.shape}; it must be known, "
            "and be (height, width) or (height, width, channels)"
        )
    if array.ndim == 3:
        array = array.rechunk({2: -1})
    return array


def apply(pipeline: Pipeline | str, image: Any, /, **arguments: object) -> Any:
    """The lazy result of a pipeline on a chunked array, which equals that on the whole image.

    Each chunk gets the halo that the compiler infers. The result has the image's chunks, scaled if its
    size is another. With named outputs, it is a tuple.

    Args:
        image: Of (height, width), (height, width, channels) or (count, height, width, channels).
        arguments: As for a call of the pipeline. Further inputs may be chunked too, in any way.
    """
    pipeline = Pipeline(pipeline) if isinstance(pipeline, str) else pipeline
    if np.ndim(image) == 4:
        return _apply_to_batch(pipeline, da.asarray(image), arguments)
    settings: dict[str, object] = {name: value for name, value in arguments.items() if np.isscalar(value)}
    further = {name: arguments[name] for name in sorted(arguments.keys() - settings.keys())}
    if "input" in further:
        raise ValueError("the name input is taken; give the input another")
    images = {name: chunked(value, name) for name, value in {"input": image, **further}.items()}
    results = _Builder(pipeline, images, settings).results()
    return tuple(results) if pipeline.outputs else results[0]


def _apply_to_batch(pipeline: Pipeline, batch: da.Array, arguments: dict[str, Any]) -> Any:
    each = [
        apply(pipeline, image, **{name: a[i] if np.ndim(a) == 4 else a for name, a in arguments.items()})
        for i, image in enumerate(batch)
    ]
    outputs = zip(*each, strict=True) if pipeline.outputs else [each]
    stacks = [da.stack([da.atleast_3d(image) for image in images]) for images in outputs]
    return tuple(stacks) if pipeline.outputs else stacks[0]
