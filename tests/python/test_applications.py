"""Stereo, segmentation and AVS: what the bindings add to the libraries."""

import hashlib
import io
import itertools
import threading

import numpy as np
import pytest
import tifffile
from support import BUILD, dice, ellipsoid, same, shared, shifted_pair, tilewright

import tilewright as tw


def give_up(*_):
    raise ZeroDivisionError


def test_stereo_finds_a_known_shift():
    left, right = shifted_pair(90, 160, 7)
    low, high = tw.stereo_range(left, right)
    assert low <= 7 <= high
    shares = []
    heights, filled, confidence = tw.stereo(
        left,
        right,
        (0, 20),
        height_scale=2,
        height_offset=100,
        outputs=["filled", "confidence"],
        progress=shares.append,
    )
    np.testing.assert_allclose(heights[:, 20:], 114, atol=1)
    assert (heights.dtype, filled.dtype, confidence.dtype) == (np.float32, np.uint8, np.float32)
    assert np.median(confidence) > 0.9 and np.median(filled) == 0
    assert shares and shares == sorted(shares)
    out = np.empty((160, 90), np.float32).T
    assert tw.stereo(np.dstack([left] * 3), np.dstack([right] * 3), out=out) is out
    same(out, tw.stereo(left, right))


def test_stereo_equals_the_command(tmp_path):
    if not (BUILD / "bin/tilewright-stereo").exists():
        pytest.skip("the command is not built")
    left, right = shifted_pair(90, 160, 7)
    tifffile.imwrite(tmp_path / "left.tif", left)
    tifffile.imwrite(tmp_path / "right.tif", right)
    tilewright("stereo", "left.tif", "right.tif", "--range=-3:20", "-o", "out.tif", cwd=tmp_path)
    same(tw.stereo(left, right, (-3, 20)), tw.read_picture(tmp_path / "out.tif"))


def test_stereo_refuses():
    left, right = shifted_pair(90, 160, 7)
    with pytest.raises(ValueError, match="size"):
        tw.stereo(left, right[1:])
    with pytest.raises(ValueError, match="20"):
        tw.stereo(left, right, (20, 0))
    with pytest.raises(ValueError, match="confidence"):
        tw.stereo(left, right, outputs=["score"])
    with pytest.raises(tw.DataError):
        tw.stereo(0 * left, 0 * right, (0, 20))
    with pytest.raises(ZeroDivisionError):
        tw.stereo(left, right, (0, 20), progress=give_up)


def test_a_segmenter_runs_again_and_again():
    volume, inside, seed = ellipsoid()
    segmenter = tw.Segmenter(volume, (0.5, 1, 2))
    summary = segmenter.run(seed, lower=100, upper=300)
    mask = segmenter.mask()
    assert summary.stopped and dice(mask, inside) > 0.95
    assert summary.voxels == mask.sum() == pytest.approx(summary.volume)
    assert dice(segmenter.level_set() <= 0, mask) > 0.99
    assert not segmenter.run([seed], lower=100, upper=300, radius=5, iterations=1).stopped
    extents = [np.ptp(axis) for axis in segmenter.mask().nonzero()]
    assert extents[0] < extents[1] < extents[2]
    segmenter.run(start=inside, lower=100, upper=300)
    assert dice(segmenter.mask(), mask) > 0.97


def test_volumes_in_any_layout():
    volume, inside, seed = ellipsoid()
    expected = tw.segment(volume, seed, lower=100, upper=300)
    out = np.empty(volume.shape, np.uint8)[::-1]
    same(tw.segment(np.asfortranarray(volume), seed, lower=100, upper=300, out=out), expected)
    image = tw.segment(volume[11], seed[:2], lower=100, upper=300, spacing=(1, 1))
    assert dice(image, inside[11]) > 0.95
    same(tw.segment(volume[11:12], (*seed[:2], 0), lower=100, upper=300), image[None])


def test_a_segmenter_refuses_and_goes_on():
    volume, _, seed = ellipsoid()
    segmenter = tw.Segmenter(volume)
    for options, error, words in [
        ({"seeds": (99, 0, 0)}, ValueError, "99"),
        ({"seeds": (1.5, 2, 3)}, ValueError, "whole"),
        ({"seeds": (1, 2)}, ValueError, "x, y, z"),
        ({"iterations": 0}, ValueError, "above 0"),
        ({"lower": 250}, tw.DataError, "250"),
        ({"progress": give_up}, ZeroDivisionError, None),
        ({"progress": lambda *_: segmenter.mask()}, RuntimeError, "progress"),
    ]:
        with pytest.raises(error, match=words):
            segmenter.run(**{"seeds": seed, "lower": 100, "upper": 300, **options})
    assert segmenter.run(seed, lower=100, upper=300).stopped


def digests(frames):
    return [hashlib.md5(b"".join(frame[:3])).hexdigest() for frame in frames]


def listed(name):
    lines = shared(name).read_text().splitlines()
    return [line.split()[-1] for line in lines if not line.startswith("#")]


def test_avs_frames_have_ffmpegs_digests():
    path = shared("avs/rm_cif_ibbp_qp34_lfoffsets.avs")
    assert digests(list(tw.decode_avs(path))) == listed("avs/rm_cif_ibbp_qp34_lfoffsets.framemd5")


def test_avs_gives_the_frames_of_a_cut_container_and_then_raises():
    frames = []
    with pytest.raises(tw.DataError):
        frames.extend(tw.decode_avs(shared("avs/cavs.mpg")))
    expected = listed("avs/cavs_head.framemd5")
    assert digests(frames)[: len(expected)] == expected


def test_avs_from_every_kind_of_source_equals_the_command(avs_stream, tmp_path):
    tilewright("avs", avs_stream, "-o", tmp_path / "out.yuv")
    data = avs_stream.read_bytes()
    for source in [
        avs_stream,
        data,
        io.BytesIO(data),
        (data[at : at + 99] for at in range(0, len(data), 99)),
    ]:
        frames = list(tw.decode_avs(source))
        assert b"".join(b"".join(frame[:3]) for frame in frames) == (tmp_path / "out.yuv").read_bytes()
        assert [frame.number for frame in frames] == list(range(len(frames)))
        assert frames[0].type == "I"
    losses = []
    assert list(tw.decode_avs(data[:-40], on_loss=losses.append)) and losses


def test_avs_lets_go_of_an_abandoned_file(avs_stream, tmp_path):
    data = avs_stream.read_bytes()
    (tmp_path / "long.avs").write_bytes(data * (8_000_000 // len(data)))
    before = set(threading.enumerate())
    frames = tw.decode_avs(tmp_path / "long.avs")
    assert len(list(itertools.islice(frames, 2))) == 2
    [reader] = set(threading.enumerate()) - before
    frames.close()
    reader.join(30)
    assert not reader.is_alive()


def test_avs_refuses_what_is_no_stream():
    with pytest.raises(FileNotFoundError):
        next(tw.decode_avs("absent.avs"))
    with pytest.raises(tw.DataError):
        next(tw.decode_avs(b"no video at all"))


def test_avs_interpolation(random):
    plane = random.integers(0, 256, (32, 48), np.uint8)
    predicted = tw.interpolate_avs([[8, 8, 16, 8, 1, 2, 4, 0, 0]], plane)
    taps = sum(weight * plane[9:17, x : x + 16].astype(int) for x, weight in enumerate([-1, 5, 5, -1], 7))
    expected = np.zeros_like(plane)
    expected[8:16, 8:24] = ((taps + 4) >> 3).clip(0, 255)
    same(predicted, expected)
    with pytest.raises(ValueError, match="9 int32"):
        tw.interpolate_avs([[8, 8, 16, 8]], plane)
