"""The rows of the C++ benchmark, from Python and beside cv2."""

import re
import timeit
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from statistics import geometric_mean
from typing import Any, NamedTuple

import cv2
import numpy as np
from timing import Image, photograph, time_of

import tilewright as tw

ALL = ("u8", "RGB u8", "u16", "f32")
SIZES = [(640, 480), (1920, 1080), (3840, 2160)]


class Row(NamedTuple):
    operator: str
    detail: str
    kind: str
    ours: Callable[..., Any]
    peer: Callable[[Image, Any], Any]
    tolerance: float = 0
    view: Callable[[Image], Image] = np.asarray


def operator_rows() -> Iterator[Row]:
    def rows(
        name: str, kinds: tuple[str, ...], peer: Callable[[Image, Any], Any], **options: Any
    ) -> Iterator[Row]:
        detail = " ".join(
            f"{key}={value if np.isscalar(value) else len(value)!s}" for key, value in options.items()
        )
        ours = partial(getattr(tw, name), **options)
        return (Row(name, detail, kind, ours, peer, name == "convolve") for kind in kinds)

    yield from rows(
        "gray", ("RGB u8", "RGB u16", "RGB f32"), lambda a, b: cv2.cvtColor(a, cv2.COLOR_RGB2GRAY, b)
    )
    yield from rows(
        "threshold", ALL, lambda a, b: cv2.threshold(a, 127, 255, cv2.THRESH_BINARY, b)[1], value=127
    )
    yield from rows("gaussian", ("u8",), lambda a, b: cv2.GaussianBlur(a, (3, 3), 0, b), size=3)
    yield from rows("gaussian", ALL, _gaussian, size=5)
    yield from rows("gaussian", ("u8",), lambda a, b: cv2.GaussianBlur(a, (0, 0), 2, b), sigma=2)
    yield from rows("box", ALL, lambda a, b: cv2.blur(a, (5, 5), b), size=5)
    yield from rows("box", ("u8",), lambda a, b: cv2.blur(a, (31, 31), b), size=31)
    kernel = np.random.default_rng(1).uniform(-0.04, 0.12, (5, 5)).astype(np.float32)
    yield from rows("convolve", ALL, lambda a, b: cv2.filter2D(a, -1, kernel, b), kernel=kernel)
    yield from rows("sobel", ALL[:2], lambda a, b: cv2.Sobel(a, cv2.CV_16S, 1, 0, b), dx=1)
    yield from rows("sobel", ALL[2:], lambda a, b: cv2.Sobel(a, cv2.CV_32F, 1, 0, b), dx=1)
    yield from rows("canny", ALL[:2], lambda a, b: cv2.Canny(a, 50, 150, b), low=50, high=150)
    for size in (3, 5, 7, 15):
        yield from rows("median", ALL if size == 5 else ("u8",), partial(_median, size), size=size)
    for name, size in [("erode", 3), ("erode", 15), ("dilate", 3), ("open", 3), ("close", 3)]:
        peer = partial(_morphology, getattr(cv2, f"MORPH_{name.upper()}"), np.ones((size, size), np.uint8))
        yield from rows(name, ALL if size == 3 else ("u8",), peer, size=size)
    yield from rows("harris", ("u8", "f32"), lambda a, b: cv2.cornerHarris(a, 2, 3, 0.04, b))
    for side, kind in [(16, "u8"), (16, "RGB u8"), (16, "f32"), (64, "u8")]:
        patch = photograph(side, side, kind, 200, 150)
        yield from rows("match_template", (kind,), partial(_match, patch), template=patch)
    yield from rows("pyr_down", ALL, cv2.pyrDown)
    yield from rows("pyr_up", ALL, cv2.pyrUp)


def _median(size: int, image: Image, out: Any) -> Any:
    return cv2.medianBlur(image, size, out)


def _morphology(code: int, element: Image, image: Image, out: Any) -> Any:
    return cv2.morphologyEx(image, code, element, out)


def _match(patch: Image, image: Image, out: Any) -> Any:
    return cv2.matchTemplate(image, patch, cv2.TM_CCOEFF_NORMED, out)


def pipeline_rows() -> Iterator[Row]:
    blurred: dict[tuple[int, ...], Any] = {}

    def both(image: Image, out: Any) -> Any:
        blurred[image.shape] = cv2.GaussianBlur(image, (5, 5), 0, blurred.get(image.shape))
        return cv2.Canny(blurred[image.shape], 50, 150, out)

    yield Row("canny", "", "u8", tw.Pipeline("canny(50, 150)"), lambda a, b: cv2.Canny(a, 50, 150, b))
    yield Row("gaussian | canny", "", "u8", tw.Pipeline("gaussian(size=5) | canny(50, 150)"), both)


def view_rows() -> Iterator[Row]:
    """Both sides copy these first."""
    views: list[tuple[str, str, Callable[[Image], Image]]] = [
        ("[..., ::-1]", "RGB u8", lambda a: a[..., ::-1]),
        ("[..., 1]", "RGB u8", lambda a: a[..., 1]),
        ("planes", "RGB u8", lambda a: a.transpose(2, 0, 1).copy().transpose(1, 2, 0)),
        ("[:, ::-1]", "u8", lambda a: a[:, ::-1]),
        ("[::2, ::2]", "u8", lambda a: a[::2, ::2]),
        (".T", "u8", np.transpose),
        (".T", "f32", np.transpose),
    ]
    for name, kind, view in views:
        yield Row(name, "gaussian 5", kind, partial(tw.gaussian, size=5), _gaussian, view=view)


def _gaussian(image: Image, out: Any) -> Any:
    return cv2.GaussianBlur(image, (5, 5), 0, out)


def _check(row: Row, ours: Image, theirs: Image) -> None:
    errors = abs(ours.astype(float) - theirs)
    if row.operator == "match_template":
        # OpenCV's own scores are far off where the image is nearly flat.
        is_right = errors.mean() <= 1e-3
    else:
        is_right = errors.max() <= (1e-5 * abs(theirs).max() if ours.dtype == np.float32 else row.tolerance)
    if not is_right:
        raise SystemExit(f"{row.operator} {row.detail} {row.kind} differs from cv2 by {errors.max()}")


def compare(rows: Iterator[Row], chosen: str, threads: int) -> None:
    tw.set_threads(threads)
    cv2.setNumThreads(threads)
    print(f"\ncv2 {cv2.__version__}, {threads} threads: our ms and cv2's time over ours, at {SIZES}")
    ratios = defaultdict(list)
    for row in rows:
        if not re.search(chosen, name := f"{row.operator} {row.detail} {row.kind}"):
            continue
        print(f"{name:38}", end="")
        for width, height in SIZES:
            image = row.view(photograph(width, height, row.kind))
            ours, theirs = row.ours(image), row.peer(image, None)
            _check(row, ours, theirs)
            seconds = time_of(partial(row.ours, image, out=ours))
            ratios[row.operator].append(time_of(partial(row.peer, image, theirs)) / seconds)
            print(f"{seconds * 1e3:10.3f}{ratios[row.operator][-1]:7.1f}x", end="")
        print(flush=True)
    means = {name: geometric_mean(each) for name, each in ratios.items()}
    print(", ".join(f"{name} {mean:.1f}" for name, mean in means.items()))
    if means:
        print(f"mean {geometric_mean(means.values()):.2f}")


def overheads() -> None:
    """On one pixel, a call is all overhead."""
    pixel = np.zeros((1, 1), np.uint8)
    names = {"tw": tw, "cv2": cv2, "a": pixel, "b": pixel.copy()}
    names |= {"fixed": tw.Pipeline("gaussian(size=5)"), "open": tw.Pipeline("threshold($level)")}
    print("microseconds for a call on one pixel")
    for call in [
        "tw.threshold(a, 3, out=b)",
        "tw.gaussian(a, size=5, out=b)",
        "tw.gaussian(a, size=5)",
        "tw.canny(a, low=50, high=150, out=b)",
        "fixed(a, out=b)",
        "open(a, level=3)",
        "cv2.GaussianBlur(a, (5, 5), 0, b)",
    ]:
        print(f"{call:38}{min(timeit.repeat(call, globals=names, number=2000, repeat=15)) / 2000 * 1e6:6.2f}")
