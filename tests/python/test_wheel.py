"""The wheel, outside the checkout. It is packed from this build, so nothing is compiled twice."""

import os
import re
import sys
import sysconfig
import zipfile

from support import BUILD, EDGES, SOURCE, succeed

PIP_WHEEL = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-index", "--no-build-isolation", SOURCE]
PROGRAM = """
import sys, tilewright as tw, tilewright.dask
assert tw.__file__.startswith(sys.prefix), tw.__file__
image = tw.read_picture(sys.argv[1])
assert (tw.read_picture("edges.png") == tw.canny(tw.gaussian(image, 5), 20, 150)).all()
assert tw.tune("threshold(9)", image, budget=1)(image).any()
"""


def test_it_installs_and_brings_the_command(tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(*words):
        return succeed(*words, cwd=tmp_path, env=environment | {"TILEWRIGHT_CACHE": str(tmp_path / "cache")})

    run(*PIP_WHEEL, "-Ccmake.source-dir=python/repack", f"-Ccmake.define.BUILD={BUILD}")
    [wheel] = tmp_path.glob("tilewright-*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert {"tilewright/_core.pyi", "tilewright/py.typed"} <= set(names)
    assert not [name for name in names if not name.lstrip("_").startswith("tilewright")]

    run(sys.executable, "-m", "venv", "--without-pip", "new venv")
    python, command = tmp_path / "new venv/bin/python", tmp_path / "new venv/bin/tilewright"
    # Its dependencies are borrowed, so that the test needs no network.
    [packages] = (tmp_path / "new venv").glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    run(python, "-m", "pip", "install", "--no-index", f"{wheel}[dask]")

    photo = SOURCE / "examples/coffee.png"
    run(command, "run", EDGES, photo, "-o", "edges.png")
    run(python, "-c", PROGRAM, photo)
    assert run(command, "--version").split()[-1] == wheel.name.split("-")[1]
    for program in (BUILD / "bin").glob("tilewright-*"):
        if (name := program.name.removeprefix("tilewright-")) in ("stereo", "segment", "avs"):
            assert "--output" in run(python, "-m", "tilewright", name, "--help")
    for binary in [*packages.glob("tilewright/*.so"), *packages.glob("tilewright/bin/*")]:
        assert "site-packages" not in run("readelf", "--dynamic", binary)


def test_pip_configures_the_project_itself(tmp_path):
    succeed(
        *PIP_WHEEL,
        "-Cbuild.targets=tilewright_storage",
        "-Cinstall.components=none",
        "-Cbuild-dir=" + str(tmp_path / "build"),
        cwd=tmp_path,
    )
    assert (tmp_path / "build/python/cmake_install.cmake").exists()
    # The config file that Halide's wheel puts into the prefix does not work under pip's isolation.
    assert re.search("Halide_DIR:PATH=.*site-packages", (tmp_path / "build/CMakeCache.txt").read_text())
