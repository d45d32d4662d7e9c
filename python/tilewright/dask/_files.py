"""A pipeline over many picture files."""

import pickle
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from dask.delayed import Delayed, delayed

from tilewright._core import Pipeline
from tilewright._types import File

# Tasks take several files each once there would be more than this many, up to a limit.
_ENOUGH_TASKS = 64
_MOST_FILES_IN_A_TASK = 32


@lru_cache(maxsize=64)
def _pipeline(pickled: bytes) -> Pipeline:
    pipeline: Pipeline = pickle.loads(pickled)
    return pipeline


def _run(pipeline: bytes, pairs: list[tuple[Path, list[Path]]], arguments: dict[str, Any]) -> list[str]:
    failures = []
    for source, destinations in pairs:
        try:
            for destination in destinations:
                destination.parent.mkdir(parents=True, exist_ok=True)
            _pipeline(pipeline).run_file(source, destinations, **arguments)
        except (OSError, ValueError, MemoryError) as error:
            failures.append(str(error) if str(source) in str(error) else f"{source}: {error}")
    return failures


def _conclude(results: list[Path], groups: list[list[str]]) -> list[Path]:
    if failures := [failure for group in groups for failure in group]:
        raise OSError("\n  ".join([f"{len(failures)} of {len(results)} inputs failed", *failures]))
    return results


def run_files(
    pipeline: Pipeline | str,
    sources: Iterable[File],
    folder: File,
    /,
    suffix: str = ".png",
    **arguments: object,
) -> Delayed:
    """A lazy job that runs a pipeline on each file, and gives the paths of the results.

    All workers must see the files at the same paths. A bad file does not stop the others: the job then
    ends with an OSError that lists them.

    Args:
        folder: Each result goes there, under its source's name. A named output goes to a folder within.
        suffix: That of the results' format.
        arguments: As for `Pipeline.run_file`.
    """
    pipeline = Pipeline(pipeline) if isinstance(pipeline, str) else pipeline
    if isinstance(sources, str):
        raise TypeError("sources must be a list of files, such as Path.glob gives")
    paths = [Path(source).absolute() for source in sources]
    stems = Counter(path.stem for path in paths)
    names = [f"{path.name if stems[path.stem] > 1 else path.stem}.{suffix.lstrip('.')}" for path in paths]
    folders = [Path(folder, output).absolute() for output in ["", *pipeline.outputs]]
    pairs = [(path, [place / name for place in folders]) for path, name in zip(paths, names, strict=True)]
    further = {name: value.absolute() for name, value in arguments.items() if isinstance(value, Path)}

    taken = {path.resolve() for path in [*paths, *further.values()]}
    for _, destinations in pairs:
        for destination in map(Path.resolve, destinations):
            if destination in taken:
                raise ValueError(
                    f"{destination} would replace an input or another result; use another folder"
                )
            taken.add(destination)

    pickled = pickle.dumps(pipeline.with_threads(pipeline.threads or 1))
    shared = delayed(arguments | further)
    step = min(len(pairs) // _ENOUGH_TASKS + 1, _MOST_FILES_IN_A_TASK)
    groups = [
        delayed(partial(_run, pickled, pairs[first : first + step]))(shared)
        for first in range(0, len(pairs), step)
    ]
    job: Delayed = delayed(partial(_conclude, [destinations[0] for _, destinations in pairs]))(groups)
    return job
