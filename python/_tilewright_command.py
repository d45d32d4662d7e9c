"""The command `tilewright`. It is outside the package, so that starting it imports no NumPy."""

import os
import signal
import sys
from importlib.util import find_spec


def _folder_of(package: str) -> str:
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"Tilewright needs the package {package}", name=package)
    return os.path.dirname(spec.origin)


def halide_folder() -> str:
    """Where Halide's own wheel has its libraries."""
    return os.path.join(_folder_of("halide"), "lib64")


def program() -> str:
    return os.path.join(_folder_of("tilewright"), "bin", "tilewright")


def environment() -> dict[str, str]:
    """That of this process, in which the program finds Halide."""
    folders = filter(None, [halide_folder(), os.environ.get("LD_LIBRARY_PATH")])
    return {**os.environ, "LD_LIBRARY_PATH": os.pathsep.join(folders)}


def main() -> None:
    # Python ignores it, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execve(program(), ["tilewright", *sys.argv[1:]], environment())
