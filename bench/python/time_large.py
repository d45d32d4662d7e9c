"""A tiled TIFF through the command line, beside the `vips` command."""

import re
import subprocess
from pathlib import Path

import cv2
import numpy as np
import tifffile
from timing import photograph

import _tilewright_command as command

TILE = 512


def _measure(folder: Path, *words: object) -> tuple[float, float]:
    """Seconds, and the peak of resident memory in MB."""
    report = folder / "time.txt"
    timed = ["time", "-f", "%e %M", "-o", report, *words]
    subprocess.run(
        [str(word) for word in timed], check=True, env=command.environment(), stderr=subprocess.DEVNULL
    )
    seconds, kibibytes = map(float, report.read_text().split())
    return seconds, kibibytes * 1024 / 1e6


def compare(folder: Path, side: int, chosen: str) -> None:
    source, result, between = folder / f"{side}.tif", folder / "result.tif", folder / "between.v"
    if not source.exists():
        corners = range(0, side, TILE)
        tiles = (photograph(TILE, TILE, left=x, top=y) for y in corners for x in corners)
        tifffile.imwrite(source, tiles, shape=(side, side), dtype=np.uint8, tile=(TILE, TILE), bigtiff=True)
    corner = photograph(min(side, 3000), min(side, 3000))
    works = {
        "gaussian(sigma=2) | median(size=5)": cv2.medianBlur(cv2.GaussianBlur(corner, (0, 0), 2), 5),
        "canny(low=50, high=150)": cv2.Canny(corner, 50, 150),
    }
    print(f"\n{side}x{side} u8, from a tiled TIFF to a TIFF: the best of 3")
    for text, expected in works.items():
        if re.search(chosen, text):
            runs = []
            for _ in range(3):
                result.unlink(missing_ok=True)
                runs.append(_measure(folder, command.program(), "run", text, source, "-o", result))
            inner = (slice(len(corner) * 2 // 3),) * 2
            if not np.array_equal(tifffile.memmap(result, mode="r")[inner], expected[inner]):
                raise SystemExit(f"{text} differs from cv2")
            print("{:38}{:8.2f} s{:6.0f} MB".format(text, *min(runs)), flush=True)
    if re.search(chosen, "vips"):
        for words in [("gaussblur", source, between, 2), ("rank", between, result, 5, 5, 12)]:
            print(
                "vips {:33}{:8.2f} s{:6.0f} MB".format(words[0], *_measure(folder, "vips", *words)),
                flush=True,
            )
    for file in (result, between):
        file.unlink(missing_ok=True)
