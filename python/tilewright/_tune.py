"""The autotuner forks for each candidate, which a process with threads cannot, so the command runs it."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import _tilewright_command as command
from tilewright._core import Pipeline, get_threads, write_picture
from tilewright._types import File

_WRONG_CALL = 2


def tune(
    pipeline: Pipeline | File,
    image: object,
    *,
    budget: float = 60,
    schedule: File | None = None,
    seed: int = 1,
    **arguments: object,
) -> Pipeline:
    """Searches for a quicker schedule on this machine, and returns the pipeline with it.

    Progress goes to standard error. Ctrl-C writes the best so far, and the same call goes on from there.

    Args:
        pipeline: Its target, threads and outputs are those tuned for. Its schedule is a starting point.
        image: An array or a picture file like those that the pipeline will get.
        budget: Seconds, in all.
        schedule: The schedule file to write. One that is there already is the starting point.
        seed: Another seed takes another path.
        arguments: As for a call of the pipeline.
    """
    if not isinstance(pipeline, Pipeline):
        pipeline = Pipeline(pipeline)
    with tempfile.TemporaryDirectory(prefix="tilewright-") as name:
        folder = Path(name)

        def picture(value: object, stem: str) -> Path:
            if isinstance(value, str | os.PathLike):
                return Path(value).absolute()
            is_list = isinstance(value, list | tuple)
            write_picture(folder / f"{stem}.tif", np.array(value, "f4", ndmin=2) if is_list else value)
            return folder / f"{stem}.tif"

        (folder / "pipeline.tw").write_text(pipeline.text, encoding="utf-8")
        result = Path(schedule or folder / "schedule.json").absolute()
        if pipeline.schedule and not result.exists():
            result.write_text(pipeline.schedule, encoding="utf-8")
        words = [
            str(folder / "pipeline.tw"),
            f"--input={picture(image, 'input')}",
            f"--output={result}",
            f"--budget={budget}",
            f"--seed={seed}",
            f"--target={pipeline.target}",
            f"--threads={pipeline.threads or get_threads()}",
            *(f"--out={output}" for output in pipeline.outputs),
        ]
        for number, (key, value) in enumerate(arguments.items()):
            if np.isscalar(value):
                words.append(f"--set={key}={value!s}")
            else:
                words.append(f"--in={key}={picture(value, str(number))}")
        _run(words)
        return Pipeline(
            folder / "pipeline.tw",
            schedule=result,
            outputs=pipeline.outputs,
            target=pipeline.target,
            threads=pipeline.threads,
        )


def _run(words: list[str]) -> None:
    """Passes on what the command says, and raises its error."""
    said: list[str] = []
    with subprocess.Popen(
        [command.program(), "tune", *words], env=command.environment(), stderr=subprocess.PIPE
    ) as process:
        assert process.stderr is not None

        def listen(pipe: int) -> None:
            while chunk := os.read(pipe, 4096):
                said.append(chunk.decode(errors="replace"))
                print(said[-1], end="", file=sys.stderr, flush=True)

        try:
            listen(process.stderr.fileno())
        except KeyboardInterrupt:
            # The command has had the signal too, and now writes its best.
            listen(process.stderr.fileno())
            raise
    if process.returncode != 0:
        message = "".join(said).rpartition("tilewright: ")[2].strip()
        raise (ValueError if process.returncode == _WRONG_CALL else RuntimeError)(message)
