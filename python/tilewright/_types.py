"""Names that the signatures use."""

import os
from typing import TypeAlias, TypeVar

import numpy as np

Image = TypeVar("Image")
"""An array of NumPy, or one that DLPack can export. On a GPU, the result is of the same kind."""

File: TypeAlias = str | os.PathLike[str]
Array: TypeAlias = np.ndarray[tuple[int, ...], np.dtype[np.generic]]
