"""Picture files, whole and in strips, from Python and from the command line."""

import signal
import subprocess
import time

import cv2
import numpy as np
import pytest
import tifffile
from support import BUILD, EDGES, same, serpent, tilewright

import tilewright as tw

SMOOTH = "gaussian(sigma=2) | median(size=5)"


@pytest.fixture(autouse=True)
def _in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"rowsperstrip": 7, "compression": "zlib"},
        {"tile": (48, 64), "bigtiff": True},
        {"tile": (16, 16), "compression": "zlib", "predictor": True, "byteorder": ">"},
        {"tile": (32, 32), "planarconfig": "separate"},
        {"rowsperstrip": 50, "planarconfig": "separate"},
    ],
)
def test_tiffs_in_strips(layout, photo):
    image = photo.astype(np.uint16) * 200
    tifffile.imwrite(
        "in.tif", image.transpose(2, 0, 1) if "planarconfig" in layout else image, photometric="rgb", **layout
    )
    tilewright("run", "median(size=5)", "in.tif", "-o", "out.tif", "--memory", "200K")
    same(tifffile.imread("out.tif"), cv2.medianBlur(image, 5))


@pytest.mark.parametrize("source", ["png", "jpg", "pgm", "bmp"])
@pytest.mark.parametrize("destination", ["png", "pgm"])
def test_other_formats_in_strips(source, destination, gray):
    cv2.imwrite(f"in.{source}", gray)
    tw.Pipeline(EDGES).run_file(f"in.{source}", f"out.{destination}", memory=100_000)
    same(
        cv2.imread(f"out.{destination}", cv2.IMREAD_UNCHANGED),
        tw.Pipeline(EDGES)(tw.read_picture(f"in.{source}")),
    )


@pytest.mark.parametrize(("suffix", "dtype"), [("png", "u2"), ("jpg", "u1"), ("webp", "u1"), ("bmp", "u1")])
def test_encoders_take_strips_as_they_take_a_whole_image(suffix, dtype, photo):
    image = photo.astype(dtype)
    tw.write_picture("in.tif", image)
    tw.write_picture(f"whole.{suffix}", image)
    tw.Pipeline("input").run_file("in.tif", f"strips.{suffix}", memory=100_000)
    same(*(cv2.imread(f"{name}.{suffix}", cv2.IMREAD_UNCHANGED) for name in ("strips", "whole")))


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "ppm"])
def test_a_write_that_fails_on_the_way_leaves_nothing(suffix, tmp_path, photo):
    tw.write_picture("in.ppm", np.tile(photo, (4, 1, 1)))
    tilewright("run", "input", "in.ppm", "-o", "in.ppm", "--memory=100K")
    limited = (
        f"trap '' XFSZ; ulimit -f 40; {BUILD}/bin/tilewright run input in.ppm -o out.{suffix} --memory=100K"
    )
    done = subprocess.run(limited, shell=True, check=False, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1 and f"cannot write out.{suffix}" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.ppm"]


def test_a_turned_picture_in_strips(gray):
    tifffile.imwrite("in.tif", gray, extratags=[("Orientation", "H", 1, 6)])
    tw.Pipeline(SMOOTH).run_file("in.tif", "out.tif", memory=100_000)
    same(tifffile.imread("out.tif"), cv2.medianBlur(cv2.GaussianBlur(np.rot90(gray, -1), (0, 0), 2), 5))


def test_hysteresis_reaches_across_all_strips():
    image = serpent(900, 333)
    expected = cv2.Canny(cv2.GaussianBlur(image, (5, 5), 0), 20, 150)
    assert expected[:20].any() and not tw.Pipeline(EDGES)(image[:800]).any()
    for flip in (1, -1):
        tifffile.imwrite("in.tif", image[::flip], tile=(16, 16))
        tilewright("run", EDGES, "in.tif", "-o", "out.tif", "--memory", "64K")
        same(tifffile.imread("out.tif"), tw.Pipeline(EDGES)(image[::flip]))
    same(tw.Pipeline(EDGES)(image), expected)


def test_further_inputs_and_outputs(tmp_path, gray):
    tw.write_picture("in.tif", gray)
    pipeline = tw.Pipeline("small = pyr_down; max(input, other) | match_template(patch)", outputs=["small"])
    patch = gray[50:59, 300:311]
    pipeline.run_file("in.tif", ["a.tif", "b.png"], memory=200_000, other=tmp_path / "in.tif", patch=patch)
    scores, small = pipeline(gray, other=gray, patch=patch)
    same(tw.read_picture("a.tif"), scores)
    same(tw.read_picture("b.png"), small)
    with pytest.raises(ValueError, match="a file of its own"):
        pipeline.run_file("in.tif", ["a.tif", "./a.tif"], other=gray, patch=patch)


def test_a_file_may_be_replaced_by_its_result(gray):
    tw.write_picture("in.tif", gray)
    tw.Pipeline(SMOOTH).run_file("in.tif", "in.tif", memory=100_000)
    same(tw.read_picture("in.tif"), tw.Pipeline(SMOOTH)(gray))


@pytest.mark.parametrize("name", ["in.tif", "in.png", "in.pgm"])
def test_damage_near_the_end_leaves_the_output_alone(name, tmp_path, gray):
    tifffile.imwrite(name, gray, tile=(32, 32)) if name == "in.tif" else cv2.imwrite(name, gray)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-3000])
    (tmp_path / "out.png").write_text("before")
    with pytest.raises(OSError, match=f"{name}.*cut short"):
        tw.Pipeline(SMOOTH).run_file(name, "out.png", memory=100_000)
    assert (tmp_path / "out.png").read_text() == "before"
    assert {path.name for path in tmp_path.iterdir()} == {name, "out.png"}


def test_wrong_files(gray):
    with pytest.raises(FileNotFoundError):
        tw.read_picture("absent.png")
    with pytest.raises(ValueError, match="TIFF"):
        tw.write_picture("floats.png", gray.astype(np.float32))
    with pytest.raises(OSError, match="absent"):
        tw.write_picture("absent/a.png", gray)


def test_an_interrupted_run_leaves_nothing(tmp_path, gray):
    tw.write_picture("in.tif", np.tile(gray, (12, 8)))
    words = [BUILD / "bin/tilewright", "run", "median(size=41)", "in.tif", "-o", "out.png", "--memory=4M"]
    with subprocess.Popen(words) as process:
        while process.poll() is None and not any(tmp_path.glob(".tilewright-*")):
            time.sleep(0.002)
        process.terminate()
    assert process.returncode == -signal.SIGTERM
    assert [path.name for path in tmp_path.iterdir()] == ["in.tif"]
