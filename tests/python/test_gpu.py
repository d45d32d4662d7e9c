"""Device arrays through DLPack, on the stand-in for the driver.

The stand-in's device memory can be read from the host, and its streams do nothing until they are waited for.
The array here is shaped like CuPy's, since neither CuPy nor PyTorch starts on the stand-in.
"""

import ctypes
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
from support import BUILD, EDGES, ellipsoid, same, shifted_pair

import tilewright as tw

cuda = ctypes.CDLL(BUILD / "tests/gpu/stand_in/libcuda.so.1")
pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def made(function, *arguments):
    handle = ctypes.c_void_p()
    assert function(ctypes.byref(handle), *arguments) == 0
    return handle


class Stream:
    def __init__(self):
        self.ptr = made(cuda.cuStreamCreate, 0).value

    def synchronize(self):
        assert cuda.cuStreamSynchronize(ctypes.c_void_p(self.ptr)) == 0


class DeviceArray:
    device = nullcontext()

    def __init__(self, seen):
        self.seen, self.shape, self.ndim, self.exported_for = seen, seen.shape, seen.ndim, None

    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, *, stream):
        self.exported_for = stream
        capsule = self.seen.__dlpack__()
        # A DLTensor has its kind of device after the address.
        ctypes.c_int32.from_address(pointer_of(capsule, b"dltensor") + 8).value = 2
        return capsule


def upload(array):
    address = made(cuda.cuMemAlloc_v2, ctypes.c_size_t(array.nbytes)).value
    seen = np.ndarray(array.shape, array.dtype, (ctypes.c_char * array.nbytes).from_address(address))
    seen[...] = array
    return DeviceArray(seen)


@pytest.fixture
def current(monkeypatch):
    assert cuda.cuInit(0) == 0
    assert cuda.cuCtxPushCurrent_v2(made(cuda.cuDevicePrimaryCtxRetain, 0)) == 0
    stream = Stream()
    cupy = SimpleNamespace(
        ndarray=DeviceArray,
        empty=lambda shape, dtype: upload(np.zeros(shape, dtype)),
        cuda=SimpleNamespace(get_current_stream=lambda: stream),
    )
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    yield stream
    made(cuda.cuCtxPopCurrent_v2)


@pytest.fixture
def small(gray):
    return gray[100:160, 200:290]


def test_work_goes_to_the_current_stream_and_is_not_waited_for(current, small):
    image = upload(small)
    result = tw.gaussian(image, 5)
    assert isinstance(result, DeviceArray)
    assert image.exported_for == result.exported_for == current.ptr
    assert not result.seen.any()
    current.synchronize()
    same(result.seen, tw.gaussian(small, 5))


def test_a_pipeline_on_a_given_stream_with_views(current, small):
    stream, whole = Stream(), upload(np.zeros((60, 128), np.uint8))
    image, out = DeviceArray(upload(small).seen[::2, 10:]), DeviceArray(whole.seen[:30, :80])
    assert tw.Pipeline(EDGES)(image, out=out, stream=stream) is out
    assert image.exported_for == stream.ptr
    current.synchronize()
    assert not whole.seen.any()
    stream.synchronize()
    same(out.seen, tw.Pipeline(EDGES)(small[::2, 10:]))
    assert not whole.seen[:, 80:].any()


def test_a_kernel_may_stay_on_the_host(current, small):
    result = tw.convolve(upload(small), [[1, 0, -1]])
    current.synchronize()
    same(result.seen, tw.convolve(small, [[1, 0, -1]]))


def test_host_arrays_go_there_and_back(current, small, tmp_path):
    pipeline = tw.Pipeline(EDGES, target="cuda")
    same(pipeline(small), tw.Pipeline(EDGES)(small))
    tw.write_picture(tmp_path / "in.tif", small)
    pipeline.run_file(tmp_path / "in.tif", tmp_path / "out.tif", memory=20_000)
    same(tw.read_picture(tmp_path / "out.tif"), tw.Pipeline(EDGES)(small))


def test_a_device_result_of_a_host_image_is_refused(current, small):
    with pytest.raises(ValueError, match="out is on a GPU"):
        tw.gaussian(small, 5, out=upload(small))


def test_segmentation(current):
    volume, _, seed = ellipsoid()
    options = {"lower": 100, "upper": 300, "iterations": 4}
    mask = tw.segment(upload(volume), seed, **options)
    current.synchronize()
    same(mask.seen, tw.segment(volume, seed, **options))


def test_stereo(current):
    left, right = shifted_pair(48, 80, 5)
    disparity = tw.stereo(upload(left), upload(right), (0, 15))
    current.synchronize()
    assert np.nanmedian(disparity.seen) == pytest.approx(5, abs=0.1)
