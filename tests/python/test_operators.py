"""The operators beside cv2, and what they take and refuse."""

import re
import sys
import threading

import cv2
import numpy as np
import pytest
from support import SOURCE, same, succeed, tilewright

import tilewright as tw

KERNEL = [[1, -2, 0], [3, 1, -1], [0, 1, -2]]
ELLIPSE = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
PATCH = np.arange(64, dtype=np.uint8).reshape(8, 8)
COUNTERPARTS = {
    "gray": ({}, lambda a: a),
    "gaussian": ({"sigma": 2}, lambda a: cv2.GaussianBlur(a, (0, 0), 2)),
    "box": (
        {"size": 5, "border": "replicate"},
        lambda a: cv2.blur(a, (5, 5), borderType=cv2.BORDER_REPLICATE),
    ),
    "convolve": ({"kernel": KERNEL}, lambda a: cv2.filter2D(a, -1, np.float32(KERNEL))),
    "sobel": ({"dy": 1}, lambda a: cv2.Sobel(a, cv2.CV_16S, 0, 1)),
    "canny": ({"low": 50, "high": 150, "l2": True}, lambda a: cv2.Canny(a, 50, 150, L2gradient=True)),
    "median": ({"size": 5}, lambda a: cv2.medianBlur(a, 5)),
    "erode": ({"size": 5, "shape": "ellipse"}, lambda a: cv2.erode(a, ELLIPSE)),
    "dilate": ({"iterations": 2}, lambda a: cv2.dilate(a, None, iterations=2)),
    "open": ({"size": 5, "shape": "Ellipse"}, lambda a: cv2.morphologyEx(a, cv2.MORPH_OPEN, ELLIPSE)),
    "close": ({}, lambda a: cv2.morphologyEx(a, cv2.MORPH_CLOSE, None)),
    "harris": ({}, lambda a: cv2.cornerHarris(a, 2, 3, 0.04)),
    "match_template": (
        {"template": PATCH, "method": "sqdiff"},
        lambda a: cv2.matchTemplate(a, PATCH, cv2.TM_SQDIFF),
    ),
    "threshold": ({"value": 99}, lambda a: cv2.threshold(a, 99, 255, cv2.THRESH_BINARY)[1]),
    "pyr_down": ({}, cv2.pyrDown),
    "pyr_up": ({}, cv2.pyrUp),
}


@pytest.mark.parametrize("name", re.findall(r"^## `?([a-z_]+)", tilewright("ops"), re.MULTILINE))
def test_each_operator_equals_cv2(name, gray):
    options, counterpart = COUNTERPARTS[name]
    operator = getattr(tw, name)
    result, expected = operator(gray, **options), counterpart(gray)
    tolerance = 1e-5 * abs(expected).max() if expected.dtype == np.float32 else 0
    np.testing.assert_allclose(result, expected, rtol=0, atol=tolerance, strict=True)
    out = np.empty_like(result)
    assert operator(gray, **options, out=out) is out
    same(out, result)
    assert all(f"{option}:" in operator.__doc__ for option in options)


def unaligned(array):
    memory = np.empty(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    memory[...] = array
    return memory


LAYOUTS = [
    lambda a: a[::-1, ::-1],
    lambda a: a[1::3, ::2],
    lambda a: a[..., ::-1],
    lambda a: a[..., 1],
    lambda a: a[:1],
    lambda a: a[:, :1, :2],
    lambda a: a.transpose(1, 0, 2),
    lambda a: a.transpose(2, 0, 1).copy().transpose(1, 2, 0),
    np.asfortranarray,
    unaligned,
]


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_goes_in_and_out(layout, dtype, random):
    whole = random.integers(0, 250, (37, 71, 3)).astype(dtype)
    image = layout(whole)
    expected = cv2.medianBlur(np.require(image, requirements="CA"), 3)
    same(tw.median(image, 3), expected)
    same(tw.median(image, 3, out=layout(np.zeros_like(whole))), expected)
    same(tw.median(image, 3, out=image), expected)


def test_other_kinds_of_array(gray):
    expected = tw.box(gray, 3)
    same(tw.box(memoryview(gray), 3), expected)
    same(tw.box(gray[..., None], np.int64(3)), expected[..., None])
    same(tw.box(gray.astype(">u2"), 3), tw.box(gray.astype("<u2"), 3))
    same(tw.box(np.broadcast_to(gray[0], gray.shape), 3), tw.box(np.tile(gray[0], (len(gray), 1)), 3))
    same(tw.median(gray.astype(np.int16) - 99, 3), cv2.medianBlur(gray.astype(np.int16) - 99, 3))

    class Exported:
        __dlpack__, __dlpack_device__ = gray.__dlpack__, gray.__dlpack_device__

    same(tw.box(Exported(), 3), expected)


def test_a_batch(photo):
    batch = np.stack([photo, photo[::-1]])[::-1]
    same(tw.gray(batch), np.stack([cv2.cvtColor(a, cv2.COLOR_RGB2GRAY)[..., None] for a in batch]))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda a: tw.median(a, 4), ValueError, "size is 4"),
        (lambda a: tw.median(a, 3.5), ValueError, "size is 3.5"),
        (lambda a: tw.median(a, 2**40), ValueError, "size is"),
        (lambda a: tw.median(a, (3, 3)), TypeError, "size must be a number"),
        (lambda a: tw.gaussian(a, sigma=np.nan), ValueError, "sigma is"),
        (lambda a: tw.box(a, 3, cv2.BORDER_REFLECT), ValueError, "reflect101"),
        (lambda a: tw.canny(a), TypeError, "low"),
        (lambda a: tw.gray(None), TypeError, "must be an array"),
        (lambda a: tw.gray(a > 0), TypeError, "bool"),
        (lambda a: tw.gaussian(a / 255, 3), ValueError, "f64; cast it"),
        (lambda a: tw.gray(a[0]), ValueError, "shape"),
        (lambda a: tw.gray(a[:0]), ValueError, "shape"),
        (lambda a: tw.gray(a, out=a), ValueError, "read-only"),
        (lambda a: tw.gray(a, out=a.T.copy()), ValueError, "the result is uint8 with the shape"),
        (lambda a: tw.sobel(a, dx=1, out=a.copy()), ValueError, "the result is int16"),
        (lambda a: tw.gray(a, stream=0), ValueError, "on the host"),
        (lambda a: tw.match_template(a[:4, :4], a), ValueError, "template"),
        (lambda a: tw.set_threads(-1), ValueError, "-1 threads"),
    ],
)
def test_a_wrong_call_names_its_cause(call, error, words, gray):
    with pytest.raises(error, match=words):
        call(gray)


def test_points(gray):
    expected = cv2.goodFeaturesToTrack(gray, 20, 0.01, 10, blockSize=2, useHarrisDetector=True)
    np.testing.assert_array_equal(tw.corners(tw.harris(gray), 20)[:, :2], expected.reshape(-1, 2))
    [[x, y, score]] = tw.matches(tw.match_template(gray, gray[100:132, 250:282]))
    assert (x, y, score) == pytest.approx((250, 100, 1), abs=0.2)


def test_threads_are_set_for_the_process():
    everything = tw.get_threads()
    tw.set_threads(3)
    assert tw.get_threads() == 3
    tw.set_threads(0)
    assert tw.get_threads() == everything


@pytest.mark.parametrize("call", [lambda a: tw.median(a, 7), tw.Pipeline("median(size=5)")])
def test_other_threads_run_during_a_call(call, gray):
    large, go, heard = np.tile(gray, (4, 4)), threading.Event(), []
    call(large)
    other = threading.Thread(target=lambda: heard.append(go.wait()))
    other.start()
    interval = sys.getswitchinterval()
    # Now only a release of the GIL lets the other thread run.
    sys.setswitchinterval(1000)
    try:
        go.set()
        assert any(call(large) is not None and heard for _ in range(1000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_calls_keep_no_references(gray):
    image, out, pipeline = gray.copy(), gray.copy(), tw.Pipeline("median(size=5)")
    before = sys.getrefcount(image), sys.getrefcount(out)
    tw.box(image, 3, out=out)
    pipeline(image, out=out)
    with pytest.raises(ValueError):
        tw.box(image, -1, out=out)
    assert (sys.getrefcount(image), sys.getrefcount(out)) == before


def test_the_stubs_are_current(tmp_path):
    written = tmp_path / "_core.pyi"
    succeed(
        sys.executable, "-m", "nanobind.stubgen", "--include-private", "-m", "tilewright._core", "-o", written
    )
    kept = SOURCE / "python/tilewright/_core.pyi"
    assert kept.read_text() == written.read_text(), "build the target tilewright_python_stubs"
