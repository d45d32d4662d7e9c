"""Every command and example of the manual, a page at a time, in a folder that has the examples.

Searches get a short budget. `./dev run` is the built program, and other `./dev` commands must only exist.
A block after a comment `<!-- not run: why -->` is left out, and so is that for a machine with a GPU.
"""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from support import BUILD, SOURCE, same, succeed, tilewright

import tilewright as tw

PAGES = [
    SOURCE / "README.md",
    SOURCE / "CHANGELOG.md",
    SOURCE / "examples/README.md",
    *sorted(SOURCE.glob("docs/*.md")),
]
BLOCK = re.compile(r"^(<!-- not run:.*\n)?```(\w*)\n((?s:.*?))^```", re.MULTILINE)
AROUND = Path(__file__).parent / "docs"
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(SOURCE)))


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    succeed("cmake", "--install", BUILD, "--prefix", folder)
    yield folder
    shutil.rmtree(folder)


class Reader:
    def __init__(self, folder, prefix):
        self.folder, self.prefix = folder, prefix
        self.environment = os.environ | {
            "PATH": f"{prefix / 'bin'}:{os.environ['PATH']}",
            "SOURCE": str(SOURCE),
            "CMAKE_PREFIX_PATH": str(prefix),
        }

    def run(self, *words):
        return succeed(*words, cwd=self.folder, env=self.environment)

    def sh(self, text):
        self.run("bash", "-euo", "pipefail", "-c", re.sub(r"--budget \d+", "--budget 3", text))

    def json(self, text):
        (self.folder / "schedule.json").write_text(text)
        target = "cpu" if '"x86"' in text else "spu"
        self.run("tilewright", "explain", "open(size=3)", "--schedule", "schedule.json", "--target", target)

    def cmake(self, text):
        start = (AROUND / "start.cmake").read_text()
        (self.folder / "CMakeLists.txt").write_text(start + text)
        self.run("cmake", "-B", "build")

    def c(self, text, compiler=("cc", "-std=c99", "-xc")):
        """As the body of a function, after the variables that the manual takes for granted."""
        includes = re.findall(r"^#include.*\n", text, re.MULTILINE)
        body = re.sub(r"^#include.*\n", "", text, flags=re.MULTILINE)
        (self.folder / "example").write_text(
            f'{"".join(includes)}#include "given.h"\nint main(void) {{\n{body}}}\n'
        )
        folders = [AROUND, self.prefix / "include", "lib", SOURCE]
        words = [
            *compiler,
            "-Werror",
            "-isystem/usr/include/opencv4",
            *(f"-I{folder}" for folder in folders),
            "example",
        ]
        if re.search(r"half_pixels|tw_spu_job|gpu_mat", text):
            # These go on with the reader's own generator, SPU program or build of OpenCV.
            self.run(*words, "-fsyntax-only", *["-DWORK_LIST"] * ("half_pixels" in text))
            return
        libraries = [*self.folder.glob("lib/*.a"), *self.prefix.glob("lib/**/*.a")]
        group = ["-Wl,--start-group", *libraries, "-Wl,--end-group"]
        self.run(*words, "-xnone", *group, "-lopencv_core", "-lstdc++", "-lpthread", "-lm", "-ldl")
        assert self.run("bash", "-c", "./a.out 2>&1") == ""

    def cpp(self, text):
        self.c(text, ("c++", "-std=c++20", "-xc++"))


@each_page
def test_examples(page, tmp_path, prefix):
    shutil.copytree(SOURCE / "examples", tmp_path / "examples")
    shutil.copy(AROUND / "dev", tmp_path)
    shutil.copy(SOURCE / "tests/spu/half_pixels_generator.cpp", tmp_path)
    reader, python = Reader(tmp_path, prefix), ""
    for is_left_out, language, text in BLOCK.findall(page.read_text()):
        if is_left_out or "tilewright-gpu.tar" in text:
            continue
        if language == "python":
            python += re.sub(r"budget=\d+", "budget=2", text)
        elif language not in ("", "text"):
            getattr(reader, language)(text)
    if python:
        reader.run(sys.executable, "-c", python)


def test_the_example_of_pipeline_text():
    text = BLOCK.search((SOURCE / "docs/pipeline-text.md").read_text())[3]
    assert "gaussian" in tilewright("explain", text)


def test_the_readmes_picture_is_its_commands_result():
    text = re.search(r'run "(.*?)"', PAGES[0].read_text())[1]
    result = tw.Pipeline(text)(tw.read_picture(SOURCE / "examples/coffee.png"))
    same(tw.read_picture(SOURCE / "docs/edges.png"), result)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_links(page):
    prose = re.sub(r"`[^`\n]*`", "code", BLOCK.sub("", page.read_text()))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    assert [
        page for page in SOURCE.glob("docs/*.md") if f"(docs/{page.name})" not in PAGES[0].read_text()
    ] == []


def test_the_packages_to_install_are_those_of_dev():
    script = (SOURCE / "dev").read_text()
    lists = re.findall(r"(?:build|app)_packages=\(([^)]*)\)", script)
    needed = re.sub(r"\[\w+\]=", "", " ".join(lists)).split()
    assert needed and set(needed) <= set((SOURCE / "docs/installing.md").read_text().split())
