"""Two worker processes of one thread each, beside one."""

import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import dask.array as da
import numpy as np
from distributed import Client, wait
from timing import Image, photograph

import tilewright as tw
import tilewright.dask as twd

# Just under the size that Dask chooses by itself.
CHUNK = 10000


def _scene(client: Client, rows: int, columns: int, chunk: int, left: int = 0) -> Any:
    """In the workers' memory."""

    def part(block_id: tuple[int, int]) -> object:
        return photograph(chunk, chunk, left=left + block_id[1] * chunk, top=block_id[0] * chunk)

    scene = da.map_blocks(part, chunks=((chunk,) * rows, (chunk,) * columns), meta=np.empty((0, 0), np.uint8))
    wait(scene := client.persist(scene))
    return scene


def _smooth(chunk: Image) -> object:
    cv2.setNumThreads(1)
    return cv2.medianBlur(cv2.GaussianBlur(chunk, (0, 0), 2), 5) if chunk.size else chunk


def _files(folder: Path) -> Any:
    sources = [folder / f"{number}.png" for number in range(100)]
    for number, source in enumerate(sources):
        if not source.exists():
            tw.write_picture(source, photograph(1920, 1080, "RGB u8", left=number))
    return twd.run_files("gray | gaussian(size=5) | canny(50, 150)", sources, folder / "edges")


def compare(folder: Path, chosen: str) -> None:
    def on_scene(text: str) -> Callable[[Client], Any]:
        return lambda client: twd.apply(text, _scene(client, 4, 4, CHUNK))

    works: dict[str, Callable[[Client], Any]] = {
        "gaussian(sigma=2) | median(size=5)": on_scene("gaussian(sigma=2) | median(size=5)"),
        "the same by map_overlap and cv2": lambda client: _scene(client, 4, 4, CHUNK).map_overlap(
            _smooth, 8, "none", dtype=np.uint8
        ),
        "gaussian(size=5) | canny(50, 150)": on_scene("gaussian(size=5) | canny(50, 150)"),
        "median(size=9)": on_scene("median(size=9)"),
        "100 files": lambda _: _files(folder),
        "stereo": lambda client: twd.stereo(
            _scene(client, 4, 4, 1500), _scene(client, 4, 4, 1500, 20), (0, 63)
        ),
    }
    print("\nseconds on 1 and on 2 workers, the best of 7")
    for name, make in works.items():
        if not re.search(chosen, name):
            continue
        best = []
        for workers in (1, 2):
            with Client(n_workers=workers, threads_per_worker=1, dashboard_address=None) as client:
                job, runs = make(client), []
                for _ in range(7):
                    start = time.perf_counter()
                    wait(result := client.persist(job))
                    runs.append(time.perf_counter() - start)
                    # This raises any task's error.
                    (result[-1, -1] if isinstance(result, da.Array) else result).compute()
                    del result
                    time.sleep(0.1)
                best.append(min(runs))
        print(f"{name:38}{best[0]:8.2f}{best[1]:8.2f}{best[0] / best[1]:7.2f}x", flush=True)
