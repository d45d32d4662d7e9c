import numpy as np
import pytest
from support import SOURCE

import tilewright as tw


@pytest.fixture
def random():
    return np.random.default_rng(7)


@pytest.fixture(scope="session")
def photo():
    image = tw.read_picture(SOURCE / "examples/coffee.png")
    image.flags.writeable = False
    return image


@pytest.fixture(scope="session")
def gray(photo):
    image = tw.gray(photo)
    image.flags.writeable = False
    return image


@pytest.fixture
def avs_stream():
    return SOURCE / "examples/noise.avs"
