"""Disparity and height from a rectified pair."""

from collections.abc import Callable, Sequence
from typing import Any

from tilewright import _core

FURTHER_OUTPUTS = {"confidence": "float32", "filled": "uint8"}


def stereo_options(
    range: tuple[int, int] | None, vertical: int = 0, no_data: float | None = None
) -> _core._StereoOptions:
    options = _core._StereoOptions()
    options.has_range, options.has_no_data = int(range is not None), int(no_data is not None)
    options.min_disparity, options.max_disparity = (0, 0) if range is None else range
    options.vertical, options.no_data = vertical, no_data or 0
    return options


def check_outputs(outputs: Sequence[str]) -> None:
    if not set(outputs) <= FURTHER_OUTPUTS.keys():
        raise ValueError(f"outputs is {outputs!r}; it must be a list of 'confidence' and 'filled'")


def stereo(
    left: object,
    right: object,
    range: tuple[int, int] | None = None,
    *,
    vertical: int = 0,
    height_scale: float = 1,
    height_offset: float = 0,
    no_data: float | None = None,
    memory: int | None = None,
    outputs: Sequence[str] = (),
    progress: Callable[[float], object] | None = None,
    out: object = None,
    target: str = "cpu",
    threads: int = 0,
    stream: object = None,
) -> Any:
    """The disparity d of each pixel, as float32 and NaN where unknown: left (x, y) matches right (x - d, y).

    The images are of one size, gray or RGB, and uint8, uint16 or float32. A pair with no texture, or with no
    match in the range, raises DataError.

    Args:
        range: The least and the greatest d. The default is what `stereo_range` finds.
        vertical: The rows by which the rectification may be off.
        height_scale: The result is height_offset + height_scale * d. Negative if a larger d is further away.
        no_data: The value of missing samples. NaN is always missing.
        memory: Bytes of working memory, beyond which the pair goes tile by tile.
        outputs: What to return after the result, as a tuple: `confidence`, from 0 to 1, and `filled`, which
            is 255 where a height comes from its surroundings.
        progress: Hears the share that is done. What it raises cancels the call.
    """
    check_outputs(outputs)
    if height_scale == 0:
        raise ValueError("height_scale is 0, which would give every pixel the same height")
    options = stereo_options(range, vertical, no_data)
    options.height_scale, options.height_offset, options.memory = height_scale, height_offset, memory or 0
    call = _core._Call(left, stream, target, threads)
    pair = _gray(left, no_data, stream), _gray(right, no_data, stream)
    result, *further = _core._stereo(call, *pair, options, {"out": out, **dict.fromkeys(outputs)}, progress)
    named = dict(zip(FURTHER_OUTPUTS, further, strict=True))
    return (result, *(named[name] for name in outputs)) if outputs else result


def stereo_range(
    left: object,
    right: object,
    *,
    vertical: int = 0,
    no_data: float | None = None,
    target: str = "cpu",
    threads: int = 0,
    stream: object = None,
) -> tuple[int, int]:
    """The least and the greatest disparity of a pair. The arguments are as for `stereo`."""
    call = _core._Call(left, stream, target, threads)
    pair = _gray(left, no_data, stream), _gray(right, no_data, stream)
    return _core._stereo_range(call, *pair, stereo_options(None, vertical, no_data))


def _gray(image: Any, no_data: float | None, stream: object) -> object:
    shape: Sequence[int] = getattr(image, "shape", ())
    if len(shape) != 3 or shape[2] == 1:
        return image
    if no_data is not None and image.dtype.itemsize == 4:
        raise ValueError("the gray of floats may not equal no_data; convert the pair to gray, or use NaN")
    return _core.gray(image, stream=stream)
