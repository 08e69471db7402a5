import numpy as np
import pytest

from marki.learners.examples import Examples


@pytest.fixture
def blobs():
    """Overlapping clouds of real columns, one for each class."""

    def make(classes=3, size=60, width=4):
        chance = np.random.default_rng(classes)
        labels = np.arange(size) % classes
        columns = chance.normal(size=(classes, width))[labels] + chance.normal(size=(size, width))
        return Examples.of_columns(columns, labels)

    return make


@pytest.fixture
def bits():
    """Packed activity whose width is no multiple of 8, and the same unpacked."""
    chance = np.random.default_rng(0)
    labels = chance.integers(3, size=3000)
    active = chance.random((3000, 77)) < 0.15 + 0.15 * chance.random((3, 77))[labels]
    active[:, -1] = True
    return Examples(np.packbits(active, axis=1, bitorder="little"), labels, 77), 1.0 * active
