"""Arrays of libraries other than NumPy. Nothing here imports those: a caller who has such an array has."""

import operator
import sys
from contextlib import nullcontext
from typing import Any

import numpy as np

# DLPack's numbers for CUDA's memory, plain and managed, and for its default stream.
_GPU_KINDS = (2, 13)
_DEFAULT_STREAM = 1


def gpu_of(array: Any) -> int | None:
    """The number of the CUDA device that holds it."""
    if not hasattr(array, "__dlpack_device__"):
        return None
    kind, number = array.__dlpack_device__()
    return int(number) if kind in _GPU_KINDS else None


def _library_if(name: str, class_name: str, array: object) -> Any:
    library = sys.modules.get(name)
    return library if isinstance(array, getattr(library, class_name, ())) else None


def stream_for(array: Any, stream: Any) -> int:
    """The CUDA handle of `stream`, or else of the current stream of the array's library."""
    if stream is None:
        if torch := _library_if("torch", "Tensor", array):
            stream = torch.cuda.current_stream(array.device)
        elif cupy := _library_if("cupy", "ndarray", array):
            with array.device:
                stream = cupy.cuda.get_current_stream()
        else:
            return 0
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    return operator.index(getattr(stream, "cuda_stream", getattr(stream, "ptr", stream)))


def export(array: Any, stream: int) -> object:
    """A DLPack capsule, whose contents are ready for work on `stream`."""
    torch = _library_if("torch", "Tensor", array)
    # PyTorch exports only from its current device.
    with torch.cuda.device(array.device) if torch else nullcontext():
        return array.__dlpack__(stream=stream or _DEFAULT_STREAM)


def empty_like(array: Any, shape: tuple[int, ...], dtype: str) -> object:
    """A new array of the same library, on the same GPU."""
    if torch := _library_if("torch", "Tensor", array):
        return torch.empty(shape, dtype=getattr(torch, dtype), device=array.device)
    if cupy := _library_if("cupy", "ndarray", array):
        with array.device:
            return cupy.empty(shape, dtype)
    if not hasattr(array, "__array_namespace__"):
        raise TypeError(f"cannot make a new {type(array).__name__}; give the result's array as out")
    library = array.__array_namespace__()
    return library.empty(shape, dtype=getattr(library, dtype), device=array.device)


def on_host(array: Any, name: str, writes: bool) -> object:
    """A NumPy array, over the same memory if it has any."""
    if hasattr(array, "__dlpack__"):
        return np.from_dlpack(array)
    converted = np.asarray(array, copy=False if writes else None)
    if converted.ndim == 0:
        raise TypeError(f"{name} must be an array, not {type(array).__name__}")
    return converted
