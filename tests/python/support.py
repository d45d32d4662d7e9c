import subprocess
from pathlib import Path

import numpy as np
import pytest

import _tilewright_command

SOURCE = Path(__file__).parents[2]
BUILD = Path(_tilewright_command.program()).resolve().parents[1]
EDGES = "gaussian(size=5) | canny(low=20, high=150)"


def same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


def shared(name):
    path = SOURCE.parent / "shared/data" / name
    if not path.exists():
        pytest.skip(f"there is no {path}")
    return path


def succeed(*words, **options):
    done = subprocess.run(
        [str(word) for word in words], check=False, capture_output=True, text=True, **options
    )
    assert done.returncode == 0, f"{words}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def tilewright(*words, **options):
    return succeed(BUILD / "bin/tilewright", *words, **options)


def shifted_pair(height, width, disparity):
    noise = np.random.default_rng(3).integers(0, 256, (height, width + disparity), np.uint8)
    return noise[:, :width], noise[:, disparity:]


def ellipsoid():
    """A volume whose three sides differ, the mask of what is bright in it, and a seed within."""
    z, y, x = np.ogrid[:24, :36, :56]
    inside = ((x - 34) / 16) ** 2 + ((y - 17) / 12) ** 2 + ((z - 11) / 8) ** 2 < 1
    return np.where(inside, 200, 20).astype(np.int16), inside, (34, 17, 11)


def dice(a, b):
    return 2 * np.count_nonzero(np.logical_and(a, b)) / (np.count_nonzero(a) + np.count_nonzero(b))


def serpent(height, width):
    """A faint line that winds over the whole image, and is strong only at its far end."""
    image = np.zeros((height, width), np.uint8)
    rows = range(4, height - 20, 12)
    for turn, y in enumerate(rows):
        image[y : y + 6, 4:-4] = 24
        image[y : y + 12, slice(4, 10) if turn % 2 else slice(-10, -4)] = 24
    ramp = np.linspace(24, 250, 50)
    image[rows[-1] : rows[-1] + 6, width // 2 - 50 : width // 2 + 50] = np.r_[ramp, ramp[::-1]]
    return image
