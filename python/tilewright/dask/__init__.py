"""Tilewright on chunked arrays and on clusters. It needs the extra `tilewright[dask]`.

Each task uses one thread, since Dask already gives every core a task.
"""

from tilewright.dask._arrays import apply
from tilewright.dask._files import run_files
from tilewright.dask._segment import Run, Segmenter
from tilewright.dask._stereo import stereo

__all__ = ["Run", "Segmenter", "apply", "run_files", "stereo"]
