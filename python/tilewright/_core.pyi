from collections.abc import Callable, Sequence
import os
from typing import Any, Literal

import numpy
import numpy.typing

import tilewright._types


class DataError(ValueError):
    """
    The call is right, but what the input holds allows no result, or not all of one.
    """

class _Call:
    """Where an application runs."""

    def __init__(self, first: object | None, stream: object | None, target: object, threads: int) -> None: ...

def _version() -> str: ...

def set_threads(count: int) -> None:
    """
    Limits the threads of each call in this process. 0, the default, is all that it may use.
    """

def get_threads() -> int:
    """The most threads that a call uses."""

class Pipeline:
    """
    Pipeline text, whose stages are fused and compiled.

    The first call with each kind of input compiles it, or takes the code from the cache on disk.
    A Pipeline may be pickled, and called from several threads at once.
    """

    def __init__(self, text: str | os.PathLike[str], *, schedule: str | os.PathLike[str] | None = None, outputs: Sequence[str] = (), target: str = 'cpu', threads: int = 0) -> None:
        """
        Checks the syntax of `text`, which may also name a .tw file.

        Args:
            schedule: A schedule file, such as `tune` writes.
            outputs: Named values to return after the result, as a tuple.
            target: For arrays on the host: cpu, avx512, avx2, baseline, cuda or spu.
            threads: For this pipeline, in place of what `set_threads` gave.
        """

    def __call__(self, image: Any, *, out: Any = None, stream: object = None, **arguments: object) -> Any:
        """
        Runs the pipeline on `image`.

        Args:
            out: Where the result goes. With named outputs, a tuple with an array or None for each.
            stream: For an image on a GPU. The default is its library's current stream.
            arguments: An array for each further input, and a number or a word for each `$name`.
        """

    def explain(self, image: Any, **inputs: object) -> str:
        """
        Shows the fused groups, the loop nest and the memory that such a call needs.
        """

    def with_threads(self, count: int) -> Pipeline:
        """A copy with another limit on threads."""

    @property
    def text(self) -> str:
        """The pipeline's text."""

    @property
    def schedule(self) -> str:
        """The contents of its schedule file, or an empty string."""

    @property
    def outputs(self) -> list[str]:
        """The named values that it returns after the result."""

    @property
    def target(self) -> str:
        """Where it runs on arrays that are on the host."""

    @property
    def threads(self) -> int:
        """Its own limit on threads, or 0."""

    def __repr__(self) -> str: ...

    def __getstate__(self) -> tuple[bytes, str, str, list[str], int, int]: ...

    def __setstate__(self, arg: tuple[bytes, str, str, Sequence[str], int, int], /) -> None: ...

    def run_file(self, source: tilewright._types.File, destination: tilewright._types.File | Sequence[tilewright._types.File], *, memory: int = ..., **arguments: object) -> None:
        """
        Runs the pipeline from a picture file of any size to another, as `tilewright run` does.

        Args:
            destination: With named outputs, a file for the result and then for each of them.
            memory: About how many bytes of pixels to hold at once.
            arguments: As for a call. A further input may also be a `pathlib.Path`.
        """

def gray(image: tilewright._types.Image, bgr: bool = False, *, out: tilewright._types.Image | None = None, stream: object = None) -> tilewright._types.Image:
    """
    The luma of RGB. Alpha is dropped, and a gray image passes through.

    In OpenCV: cvtColor(RGB2GRAY).

    Args:
        bgr: The channels are in OpenCV's order, blue first. It is one of false, true.
        out: Where the result goes. The default is a new array.
        stream: For an image on a GPU. The default is its library's current stream.
    """

def gaussian(image: tilewright._types.Image, size: int = 0, sigma: float = 0.0, border: Literal['reflect101', 'replicate', 'reflect', 'wrap', 'constant'] = 'reflect101', border_value: float = 0.0, *, out: tilewright._types.Image | None = None, stream: object = None) -> tilewright._types.Image:
    """
    Gaussian blur. Give size, sigma or both.

    In OpenCV: GaussianBlur.

    Args:
        size: Width and height of the kernel; 0 follows from sigma. It is 0 or an odd number up to 16383.
        sigma: Standard deviation in pixels; 0 follows from size. It is a number from 0 to 2000.
        border: What lies beyond the edge. It is one of reflect101, replicate, reflect, wrap, constant.
        border_value: The value of a constant border. It is a number.
        out: Where the result goes. The default is a new array.
        stream: For an image on a GPU. The default is its library's current stream.
    """

def box(image: tilewright._types.Image, size: int = 3, border: Literal['reflect101', 'replicate', 'reflect', 'wrap', 'constant'] = 'reflect101', border_value: float = 0.0, *, out: tilewright._types.Image | None = None, stream: object = None) -> tilewright._types.Image:
    """
    The mean of a square window.

    In OpenCV: blur.

    Args:
        size: Width and height of the window. It is a whole number from 1 to 16383.
        border: What lies beyond the edge. It is one of reflect101, replicate, reflect, wrap, constant.
        border_value: The value of a constant border. It is a number.
        out: Where the result goes. The default is a new array.
        stream: For an image on a GPU. The default is its library's current stream.
    """

def convolve(image: tilewright._types.Image, kernel: object, border: Literal['reflect101', 'replicate', 'reflect', 'wrap', 'constant'] = 'reflect101', border_value: float = 0.0, *, out: tilewright._types.Image | None = None, stream: object = None) -> tilewright._types.Image:
    """
    A weighted sum of each window, saturated to the input's type. As in OpenCV, the kernel is not flipped.

    In OpenCV: filter2D.

    Args:
        kernel: The weights, centred on (width / 2, height / 2). It is an image of one channel.
        border: What lies beyond the edge. It is one of reflect101, replicate, reflect, wrap, constant.
        border_value: The value of a constant border. It is a number.
        out: Where the result goes. The default is a new array.
        stream: For an image on a GPU. The default is its library's current stream.
    """

def sobel(image: tilewright._types.Image, dx: int = 0, dy: int = 0, size: int = 3, border: Literal['reflect101', 'replicate', 'reflect', 'wrap', 'constant'] = 'reflect101', border_value: float = 0.0, *, out: tilewright._types.Image | None = None, stream: object = None) -> tilewright._types.Image:
    """
    A smoothed derivative: i16 from u8, and wider where that could overflow.

    In OpenCV: Sobel.

    Args:
        dx: Order of the derivative along x. It is a whole number from 0 to 30.
        dy: Order of the derivative along y. It is a whole number from 0 to 30.
        size: Width and height of the kernel; 1 does not smooth, and -1 is Scharr's. It is an odd number from -1 to 31.
        border: What lies beyond the edge. It is one of reflect101, replicate, reflect, wrap, constant.
        border_value: The value of a constant border. It is a number.
        out: Where the result goes. The default is a new array.
        stream: For an image on a GPU. The default is its library's current stream.
    """

def canny(image: tilewright._types.Image, low: float, high: float, aperture: int = 3, l2: bool = False, *, out: tilewright._types.Image | None = None, stream: object = None) -> tilewright._types.Image:
    """
    Thin edges, as one u8 channel of 0 and 255.

    In OpenCV: Canny.

    Args:
        low: A gradient above this continues an edge. It is a number.
        high: A gradient above this starts an edge. It is a number.
        aperture: Size of the Sobel kernel. It is an odd number from 3 to 7.
        l2: Measure the gradient by its length, not |dx| + |dy|. It is one of false, true.
        out: Where the result goes. The default is a new array.
        stream: For an image on a GPU. The default is its library's current stream.
    """

def median(image: tilewright._types.Image, size: int = 3, *, out: tilewright._types.Image | None = None, stream: object = None) -> tilewright._types.Image:
    """
    The median of a square window, with the border replicated. NaN is left out.

    In OpenCV: medianBlur.

    Args:
        size: Width and height of the window. It is an odd number from 1 to 16383.
        out: Where the result goes. The default is a new array.
        stream: For an image on a GPU. The default is its library's current stream.
    """

def erode(image: tilewright._types.Image, size: int = 3, shape: Literal['rect', 'cross', 'ellipse'] = 'rect', iterations: int = 1, *, out: tilewright._types.Image | None = None, stream: object = None) -> tilewright._types.Image:
    """
    The least sample under a shape.

    In OpenCV: erode.

    Args:
        size: Width and height of the shape. It is a whole number from 1 to 16383.
        shape: The structuring element. It is one of rect, cross, ellipse.
        iterations: How often each erosion or dilation is applied. It is a whole number from 1 to 16383.
        out: Where the result goes. The default is a new array.
        stream: For an image on a GPU. The default is its library's current stream.
    """

def dilate(image: tilewright._types.Image, size: int = 3, shape: Literal['rect', 'cross', 'ellipse'] = 'rect', iterations: int = 1, *, out: tilewright._types.Image | None = None, stream: object = None) -> tilewright._types.Image:
    """
    The greatest sample under a shape.

    In OpenCV: dilate.

    Args:
        size: Width and height of the shape. It is a whole number from 1 to 16383.
        shape: The structuring element. It is one of rect, cross, ellipse.
        iterations: How often each erosion or dilation is applied. It is a whole number from 1 to 16383.
        out: Where the result goes. The default is a new array.
        stream: For an image on a GPU. The default is its library's current stream.
    """

def open(image: tilewright._types.Image, size: int = 3, shape: Literal['rect', 'cross', 'ellipse'] = 'rect', iterations: int = 1, *, out: tilewright._types.Image | None = None, stream: object = None) -> tilewright._types.Image:
    """
    Erodes and then dilates, which removes bright specks.

    In OpenCV: morphologyEx(MORPH_OPEN).

    Args:
        size: Width and height of the shape. It is a whole number from 1 to 16383.
        shape: The structuring element. It is one of rect, cross, ellipse.
        iterations: How often each erosion or dilation is applied. It is a whole number from 1 to 16383.
        out: Where the result goes. The default is a new array.
        stream: For an image on a GPU. The default is its library's current stream.
    """

def close(image: tilewright._types.Image, size: int = 3, shape: Literal['rect', 'cross', 'ellipse'] = 'rect', iterations: int = 1, *, out: tilewright._types.Image | None = None, stream: object = None) -> tilewright._types.Image:
    """
    Dilates and then erodes, which fills dark gaps.

    In OpenCV: morphologyEx(MORPH_CLOSE).

    Args:
        size: Width and height of the shape. It is a whole number from 1 to 16383.
        shape: The structuring element. It is one of rect, cross, ellipse.
        iterations: How often each erosion or dilation is applied. It is a whole number from 1 to 16383.
        out: Where the result goes. The default is a new array.
        stream: For an image on a GPU. The default is its library's current stream.
    """

def harris(image: tilewright._types.Image, block: int = 2, aperture: int = 3, k: float = 0.04, border: Literal['reflect101', 'replicate', 'reflect', 'wrap', 'constant'] = 'reflect101', *, out: tilewright._types.Image | None = None, stream: object = None) -> tilewright._types.Image:
    """
    The Harris corner response of each channel, as f32.

    In OpenCV: cornerHarris.

    Args:
        block: Width and height of the neighbourhood. It is a whole number from 1 to 16383.
        aperture: Size of the Sobel kernel. It is an odd number from -1 to 31.
        k: The weight of the trace, which rejects edges. It is a number.
        border: What lies beyond the edge; a constant is 0. It is one of reflect101, replicate, reflect, wrap, constant.
        out: Where the result goes. The default is a new array.
        stream: For an image on a GPU. The default is its library's current stream.
    """

def match_template(image: tilewright._types.Image, template: object, method: Literal['sqdiff', 'sqdiff_normed', 'ccorr', 'ccorr_normed', 'ccoeff', 'ccoeff_normed'] = 'ccoeff_normed', *, out: tilewright._types.Image | None = None, stream: object = None) -> tilewright._types.Image:
    """
    A score for each place where the template fits, as one f32 channel.

    In OpenCV: matchTemplate.

    Args:
        template: What to look for. It is an image of the input's type and channels.
        method: The score; sqdiff is best where it is lowest. It is one of sqdiff, sqdiff_normed, ccorr, ccorr_normed, ccoeff, ccoeff_normed.
        out: Where the result goes. The default is a new array.
        stream: For an image on a GPU. The default is its library's current stream.
    """

def threshold(image: tilewright._types.Image, value: float, max: float = 255.0, *, out: tilewright._types.Image | None = None, stream: object = None) -> tilewright._types.Image:
    """
    max where a sample is above value, and 0 elsewhere.

    In OpenCV: threshold(THRESH_BINARY).

    Args:
        value: The level to exceed. It is a number.
        max: The result above it, saturated to the type. It is a number.
        out: Where the result goes. The default is a new array.
        stream: For an image on a GPU. The default is its library's current stream.
    """

def pyr_down(image: tilewright._types.Image, *, out: tilewright._types.Image | None = None, stream: object = None) -> tilewright._types.Image:
    """
    Blurs, and halves each side, rounding up.

    In OpenCV: pyrDown.

    Args:
        out: Where the result goes. The default is a new array.
        stream: For an image on a GPU. The default is its library's current stream.
    """

def pyr_up(image: tilewright._types.Image, *, out: tilewright._types.Image | None = None, stream: object = None) -> tilewright._types.Image:
    """
    Doubles each side, and blurs.

    In OpenCV: pyrUp.

    Args:
        out: Where the result goes. The default is a new array.
        stream: For an image on a GPU. The default is its library's current stream.
    """

def read_picture(path: tilewright._types.File) -> numpy.typing.NDArray[Any]:
    """
    Decodes a picture file as gray or RGB, with alpha if it has any, and upright.
    """

def write_picture(path: tilewright._types.File, image: object) -> None:
    """
    Writes the samples as they are, in the format that the suffix names. A failure leaves the file as it was.
    """

def corners(response: object, count: int = 1000, quality: float = 0.01, distance: float = 10.0) -> numpy.typing.NDArray[numpy.float64]:
    """
    The strongest corners in the result of `harris`, as rows of x, y and score.

    As in OpenCV's goodFeaturesToTrack, each scores more than the share `quality` of the best,
    and is at least `distance` from any stronger one.
    """

def matches(scores: object, count: int = 1, method: str = 'ccoeff_normed', distance: float = 10.0) -> numpy.typing.NDArray[numpy.float64]:
    """
    The best places in the result of `match_template`, between pixels, as rows of x, y and score.
    """

class _Tiling:
    """For `tilewright.dask` alone. A box is top, bottom, left and right."""

    def __init__(self, pipeline: Pipeline, inputs: Sequence[tuple[str, tuple[str, int, int, int]]], settings: dict[str, object]) -> None: ...

    @property
    def passes(self) -> int: ...

    def outputs(self, number: int) -> list[tuple[str, int, int, int]]:
        """The dtype, height, width and channels of a pass's outputs."""

    def boxes(self, number: int, box: tuple[int, int, int, int]) -> list[tuple[int, int, int, int]]:
        """
        For a box of the first output, that of each input and then of each output.
        """

    def run(self, number: int, box: Sequence[int], windows: Sequence[Any]) -> list[Any]:
        """
        From each input's pieces: the outputs, or None for an empty one. Before the last pass, the two planes and their rim.
        """

    @staticmethod
    def join(rims: Sequence[bytes]) -> list[bytes]:
        """The seeds of each tile."""

    def finish(self, number: int, box: tuple[int, int, int, int], strong: object, weak: object, seeds: bytes) -> object:
        """A tile's edges, as bytes."""

class _StereoOptions:
    def __init__(self) -> None: ...

    @property
    def has_range(self) -> int: ...

    @has_range.setter
    def has_range(self, arg: int, /) -> None: ...

    @property
    def min_disparity(self) -> int: ...

    @min_disparity.setter
    def min_disparity(self, arg: int, /) -> None: ...

    @property
    def max_disparity(self) -> int: ...

    @max_disparity.setter
    def max_disparity(self, arg: int, /) -> None: ...

    @property
    def vertical(self) -> int: ...

    @vertical.setter
    def vertical(self, arg: int, /) -> None: ...

    @property
    def height_scale(self) -> float: ...

    @height_scale.setter
    def height_scale(self, arg: float, /) -> None: ...

    @property
    def height_offset(self) -> float: ...

    @height_offset.setter
    def height_offset(self, arg: float, /) -> None: ...

    @property
    def has_no_data(self) -> int: ...

    @has_no_data.setter
    def has_no_data(self, arg: int, /) -> None: ...

    @property
    def no_data(self) -> float: ...

    @no_data.setter
    def no_data(self, arg: float, /) -> None: ...

    @property
    def memory(self) -> int: ...

    @memory.setter
    def memory(self, arg: int, /) -> None: ...

    def margins(self) -> tuple[int, int]:
        """Rows and columns."""

def _stereo(call: _Call, left: object | None, right: object | None, options: _StereoOptions, outputs: dict[str, object], progress: object | None) -> list[object]: ...

def _stereo_range(call: _Call, left: object | None, right: object | None, options: _StereoOptions) -> tuple[int, int]: ...

class _SegmentOptions:
    def __init__(self, lower: float, upper: float) -> None: ...

    @property
    def propagation(self) -> float: ...

    @propagation.setter
    def propagation(self, arg: float, /) -> None: ...

    @property
    def curvature(self) -> float: ...

    @curvature.setter
    def curvature(self, arg: float, /) -> None: ...

    @property
    def edge_weight(self) -> float: ...

    @edge_weight.setter
    def edge_weight(self, arg: float, /) -> None: ...

    @property
    def radius(self) -> float: ...

    @radius.setter
    def radius(self, arg: float, /) -> None: ...

    @property
    def iterations(self) -> int: ...

    @iterations.setter
    def iterations(self, arg: int, /) -> None: ...

class _Segmenter:
    def __init__(self, call: _Call, volume: object | None, spacing: Sequence[float]) -> None: ...

    def run(self, options: _SegmentOptions, seeds: Sequence[int], start: object | None, progress: object | None) -> tuple[bool, int, float, int, float]: ...

    def mask(self, out: object | None) -> object: ...

    def level_set(self, out: object | None) -> object: ...

class _AvsDecoder:
    def __init__(self, call: _Call) -> None: ...

    def send(self, piece: bytes) -> None: ...

    def end(self) -> None: ...

    def receive(self) -> tuple[Any, ...] | str | None:
        """The fields of a Frame, what was lost, or None for want of bytes."""

def _read_avs(path: tilewright._types.File, consume: Callable[[bytes], None]) -> str:
    """
    Hands on a file's elementary stream in pieces, and gives what its container has lost.
    """

def _interpolate_avs(call: _Call, is_chroma: bool, first: object | None, second: object | None, blocks: object, out: object | None) -> object: ...
