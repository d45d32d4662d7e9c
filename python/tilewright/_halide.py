"""Importing this loads the library that the extension module needs, from wherever pip put it."""

import ctypes
import os

from _tilewright_command import halide_folder

ctypes.CDLL(os.path.join(halide_folder(), "libHalide.so"))
