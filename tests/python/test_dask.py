"""Chunked arrays against the whole image, and a real cluster of worker processes."""

import os
import signal

import cv2
import dask
import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster, wait
from support import EDGES, dice, ellipsoid, same, serpent, shifted_pair

import tilewright as tw
import tilewright.dask as twd


def any_chunks(random, shape):
    """Some are smaller than a halo, and some empty."""
    return tuple(tuple(np.diff([0, *np.sort(random.integers(0, side, 3)), side]).tolist()) for side in shape)


@pytest.mark.parametrize(
    "text",
    [
        "gaussian(sigma=2) | median(size=5)",
        "pyr_down | box(size=3, border=wrap) | pyr_up",
        "gray | canny(20, 230) | sobel(dx=1) | pyr_down",
    ],
)
def test_any_chunks_equal_the_whole_image(text, random):
    pipeline = tw.Pipeline(text)
    for channels in [(), (3,)] * 8:
        image = random.integers(0, 90, (*random.integers(1, 150, 2), *channels), np.uint8)
        lazy = twd.apply(pipeline, da.from_array(image, any_chunks(random, image.shape)))
        expected = pipeline(image)
        assert (lazy.shape, lazy.dtype) == (expected.shape, expected.dtype)
        same(lazy.compute(scheduler="sync"), expected)


def test_inputs_parameters_and_outputs(gray):
    pipeline = tw.Pipeline(
        "small = pyr_down; u8(input + $gain * other) | convolve(kernel)", outputs=["small"]
    )
    options = {"gain": 0.25, "kernel": [[1, 0, -1]]}
    lazy = twd.apply(pipeline, da.from_array(gray, 128), other=da.from_array(gray[::-1], (70, -1)), **options)
    for result, expected in zip(
        dask.compute(*lazy), pipeline(gray, other=gray[::-1], **options), strict=True
    ):
        same(result, expected)
    with pytest.raises(TypeError, match="gain"):
        twd.apply(pipeline, gray, other=gray, kernel=[[1]])


@pytest.mark.parametrize("text", [EDGES, "pyr_down | box(size=3, border=wrap) | pyr_up"])
def test_large_chunks_of_any_layout(text, gray):
    image = np.tile(gray, (14, 6))
    for view in (image[::-1], image.T):
        lazy = twd.apply(text, da.from_array(view, (3001, 2500), name=False))
        same(lazy.compute(), tw.Pipeline(text)(view))


def test_a_batch(photo):
    batch = np.stack([photo, photo[::-1]])
    same(twd.apply("gray", da.from_array(batch, (1, 200, 250, 1))).compute(), tw.gray(batch))


def test_a_part_of_the_result_reads_only_the_chunks_around_it(gray):
    read = set()

    def note(chunk, block_id):
        read.add(block_id)
        return chunk

    image = da.from_array(gray, 100).map_blocks(note, meta=gray[:0, :0])
    part = twd.apply("median(size=5)", image)[:100, :100]
    same(part.compute(), cv2.medianBlur(gray, 5)[:100, :100])
    assert read == {(0, 0), (0, 1), (1, 0), (1, 1)}


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as local:
        yield local


@pytest.fixture
def client(cluster):
    with Client(cluster) as connected:
        connected.wait_for_workers(2, timeout=120)
        yield connected


def test_edges_cross_workers_and_survive_the_death_of_one(client, tmp_path):
    def die_once(chunk, block_id):
        if block_id == (2, 1) and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return chunk

    image = serpent(600, 500)
    lazy = twd.apply(EDGES, da.from_array(image, (130, 150))).map_blocks(die_once, meta=image[:0, :0])
    expected = cv2.Canny(cv2.GaussianBlur(image, (5, 5), 0), 20, 150)
    same(lazy.compute(), expected)
    assert (tmp_path / "died").exists() and expected[:20].any()


def test_many_files(client, tmp_path, gray):
    sources = [tmp_path / f"{number}.pgm" for number in range(70)]
    for number, source in enumerate(sources):
        tw.write_picture(source, gray[number : number + 99])
    results = twd.run_files(EDGES, sources, tmp_path / "edges").compute()
    for source, result in zip(sources, results, strict=True):
        same(tw.read_picture(result), tw.Pipeline(EDGES)(tw.read_picture(source)))
    sources[4].write_text("no picture")
    with pytest.raises(OSError, match="1 of 70 inputs failed\n.*4.pgm"):
        twd.run_files(EDGES, sources, tmp_path / "again", "tif").compute()
    assert len(list((tmp_path / "again").iterdir())) == 69
    with pytest.raises(ValueError, match="would replace"):
        twd.run_files(EDGES, sources, tmp_path, ".pgm")


def test_stereo_tiles(client):
    left, right = (image.copy() for image in shifted_pair(700, 500, 9))
    left[300:], right[300:] = 0, 0
    lazy = twd.stereo(da.from_array(left, (150, 200)), right, (0, 20), no_data=0, outputs=["filled"])
    disparity, filled = dask.compute(*lazy)
    whole = tw.stereo(left, right, (0, 20), no_data=0)
    np.testing.assert_allclose(disparity[:290, 20:], whole[:290, 20:], atol=0.01)
    assert np.isnan(disparity[300:]).all() and filled.shape == left.shape


def test_a_volume_stays_on_its_worker_and_comes_back_after_a_death(client, tmp_path):
    volume, inside, seed = ellipsoid()

    def load():
        with (tmp_path / "loads").open("a") as log:
            print(os.getpid(), file=log)
        return volume

    segmenter = twd.Segmenter(dask.delayed(load)(), (1, 1, 1))
    wait(segmenter.volume)
    home = client.who_has([segmenter.volume])
    for curvature in (1, 50):
        run = segmenter.run(seed, lower=100, upper=300, curvature=curvature)
        same(run.mask.result(), tw.segment(volume, seed, lower=100, upper=300, curvature=curvature))
        assert run.summary.result().stopped
    with pytest.raises(tw.DataError):
        segmenter.run(seed, lower=250, upper=300).mask.result()
    assert client.who_has([segmenter.volume]) == home
    [worker] = (tmp_path / "loads").read_text().split()

    os.kill(int(worker), signal.SIGKILL)
    run = segmenter.run(seed, lower=100, upper=300, level_set=True)
    assert dice(run.level_set.result() <= 0, inside) > 0.95
    assert len((tmp_path / "loads").read_text().split()) == 2
