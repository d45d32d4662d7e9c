import json
import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from support import EDGES, SOURCE, same, tilewright

import tilewright as tw


def edges_of(image):
    return cv2.Canny(cv2.GaussianBlur(image, (5, 5), 0), 20, 150)


@pytest.mark.parametrize("target", ["cpu", "baseline", "spu"])
def test_it_equals_its_stages(target, gray):
    image = gray[100:200, 200:330]
    same(tw.Pipeline(EDGES, target=target)(image), edges_of(image))


def test_inputs_parameters_and_outputs(gray):
    pipeline = tw.Pipeline("soft = box(size=3, border=$border); u8(soft + $gain * other)", outputs=["Soft"])
    soft = np.empty_like(gray)
    for gain in (1, -2):
        result, given = pipeline(gray, out=(None, soft), other=gray[::-1], Gain=gain, border="reflect")
        assert given is soft
        same(soft, cv2.blur(gray, (3, 3), borderType=cv2.BORDER_REFLECT))
        same(result, (soft + gain * gray[::-1].astype(int)).clip(0, 255).astype(np.uint8))
    for arguments, error, words in [
        ({"other": gray, "gain": 1}, TypeError, r"\$border has no value"),
        ({"other": gray, "gian": 1, "border": "wrap"}, TypeError, "gain"),
        ({"other": gray, "gain": 1, "border": "warp"}, ValueError, "wrap"),
        ({"gain": 1, "border": "wrap"}, ValueError, "other"),
        ({"other": gray[1:], "gain": 1, "border": "wrap"}, ValueError, "size"),
        ({"other": gray, "gain": 1, "border": "wrap", "out": soft}, TypeError, "tuple of 2"),
    ]:
        with pytest.raises(error, match=words):
            pipeline(gray, **arguments)


def test_text_from_a_file(tmp_path, gray):
    file = tmp_path / "edges.tw"
    file.write_text(f"# Edges\r\n\r\n{EDGES}\r\n", encoding="utf-8-sig")
    same(tw.Pipeline(file)(gray), edges_of(gray))
    same(tw.Pipeline(str(file))(gray), edges_of(gray))
    assert "hysteresis" in tw.Pipeline(file).explain(gray)
    with pytest.raises(OSError, match="absent.tw"):
        tw.Pipeline(tmp_path / "absent.tw")
    with pytest.raises(ValueError, match="line 1"):
        tw.Pipeline("gaussian(size=")


def test_threads_compile_and_call_at_once(gray, tmp_path, monkeypatch):
    monkeypatch.setenv("TILEWRIGHT_CACHE", str(tmp_path))
    pipelines = [tw.Pipeline(f"box(size={size})") for size in (3, 5, 7)] * 4
    with ThreadPoolExecutor(6) as pool:
        for size, result in zip((3, 5, 7) * 4, pool.map(lambda call: call(gray), pipelines), strict=True):
            same(result, cv2.blur(gray, (size, size)))


def test_it_works_in_a_forked_pool(gray):
    pipeline, large = tw.Pipeline(EDGES, threads=2), np.tile(gray, (2, 2))
    expected = pipeline(large)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        same(pool.apply_async(pipeline, [large]).get(60), expected)


def test_schedule_files_go_both_ways(tmp_path, gray):
    file = tmp_path / "schedule.json"
    tuned = tw.tune("threshold($level) | box(size=3)", gray, budget=2, schedule=file, level=99)
    assert json.loads(tuned.schedule) == json.loads(file.read_text())
    expected = tw.box(tw.threshold(gray, 99), 3)
    same(tuned(gray, level=99), expected)
    tw.write_picture(tmp_path / "in.pgm", gray)
    tilewright(
        "run", tuned.text, "in.pgm", "-o", "out.pgm", "--set=level=99", "--schedule", file, cwd=tmp_path
    )
    same(tw.read_picture(tmp_path / "out.pgm"), expected)
    with pytest.raises(ValueError, match="another pipeline"):
        tw.Pipeline("median(size=3)", schedule=file)
    with pytest.raises(ValueError, match="level"):
        tw.tune(tuned, gray, budget=2)


def test_a_schedule_is_followed_and_pickled(tmp_path, gray):
    file = tmp_path / "schedule.json"
    file.write_text('{"format": 1, "x86": {"groups": {"output": {"tile_width": 8192, "step_rows": 4}}}}')
    pipeline = pickle.loads(pickle.dumps(tw.Pipeline("open(size=3)", schedule=file)))
    assert "8192" in pipeline.explain(gray)
    assert "8192" not in tw.Pipeline("open(size=3)").explain(gray)
    same(pipeline(gray), tw.open(gray))


def test_the_librarys_own_schedules_open(gray):
    file = SOURCE / "schedules/tuned/box_5_u8.json"
    pipeline = tw.Pipeline(json.loads(file.read_text())["pipeline"], schedule=file)
    same(pipeline(gray, size=5, border="reflect101", border_value=0), cv2.blur(gray, (5, 5)))
