"""Image operators and fused pipelines that give OpenCV's pixels, several times sooner.

    edges = tilewright.canny(image, low=50, high=150)
    edges = tilewright.Pipeline("gaussian(size=5) | canny(low=50, high=150)")(image)

An image is an array of (height, width) or (height, width, channels), in RGB order, and a batch is
one of (count, height, width, channels). `tilewright.dask` runs on chunked arrays and clusters.
"""

from tilewright import _halide as _halide
from tilewright._avs import Frame as Frame
from tilewright._avs import decode_avs as decode_avs
from tilewright._avs import interpolate_avs as interpolate_avs
from tilewright._core import *
from tilewright._core import _version
from tilewright._segment import Segmentation as Segmentation
from tilewright._segment import Segmenter as Segmenter
from tilewright._segment import segment as segment
from tilewright._stereo import stereo as stereo
from tilewright._stereo import stereo_range as stereo_range
from tilewright._tune import tune as tune

__version__ = _version()
