"""A stereo pair in tiles."""

import itertools
from collections.abc import Sequence
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np
from dask.task_spec import Task, TaskRef
from dask.tokenize import tokenize

from tilewright import _stereo
from tilewright._core import DataError
from tilewright._types import Array
from tilewright.dask._arrays import arrays_of, chunked
from tilewright.dask._windows import Box, Graph, Piece, Windows, boundaries, cut, joined


def _match(part: Box, options: dict[str, Any], left: list[Piece], right: list[Piece]) -> list[Array]:
    try:
        results = _stereo.stereo(joined(left), joined(right), **options)
    except DataError:
        # A tile of sea or cloud is unknown, and no failure of the scene.
        shape = (part[1] - part[0], part[3] - part[2])
        further = (np.zeros(shape, _stereo.FURTHER_OUTPUTS[name]) for name in options["outputs"])
        return [np.full(shape, np.nan, np.float32), *further]
    return [
        cut(result, part).reshape(part[1] - part[0], -1).copy()
        for result in (results if options["outputs"] else [results])
    ]


def stereo(
    left: object, right: object, range: tuple[int, int], *, outputs: Sequence[str] = (), **options: Any
) -> Any:
    """The lazy result of `tilewright.stereo`, with a tile for each chunk of `left`.

    A tile reaches as far beyond its chunk as the range calls for. One with nothing to match is NaN.
    """
    _stereo.check_outputs(outputs)
    pair = [chunked(left, "left"), chunked(right, "right")]
    height, width = pair[0].shape[:2]
    if pair[1].shape[:2] != (height, width):
        raise ValueError(
            f"left has the shape {pair[0].shape} and right {pair[1].shape}; they must be of one size"
        )
    above, beside = _stereo.stereo_options(range, options.get("vertical", 0)).margins()
    options = {"threads": 1, **options, "range": range, "outputs": tuple(outputs)}
    token = tokenize(pair, options)
    sources = [Windows(a.name, a.chunks, f"tilewright-margins-{i}-{token}") for i, a in enumerate(pair)]
    chunks = tuple(tuple(size for size in sizes if size > 0) for sizes in pair[0].chunks[:2])
    dtypes = ["float32", *(_stereo.FURTHER_OUTPUTS[name] for name in outputs)]
    described = [(f"tilewright-stereo-{i}-{token}", chunks, dtype) for i, dtype in enumerate(dtypes)]
    graph: Graph = {}
    rows, columns = (list(enumerate(itertools.pairwise(boundaries(sizes)))) for sizes in chunks)
    for (i, (top, bottom)), (j, (first, last)) in itertools.product(rows, columns):
        y, x = max(top - above, 0), max(first - beside, 0)
        window = (y, min(bottom + above, height), x, min(last + beside, width))
        match = partial(_match, (top - y, bottom - y, first - x, last - x), options)
        key = (f"tilewright-match-{token}", i, j)
        graph[key] = Task(key, match, *(source.gather(window) for source in sources))
        for index, (name, _, _) in enumerate(described):
            graph[name, i, j] = Task((name, i, j), itemgetter(index), TaskRef(key))
    for source in sources:
        graph.update(source.tasks())
    results = arrays_of(graph, described, pair, token)
    return tuple(results) if outputs else results[0]
