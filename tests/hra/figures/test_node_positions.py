import numpy as np
import pytest
from scipy.optimize import isotonic_regression

from hra.figures.node_positions import nearest_rising


def test_the_nearest_rising_values_are_scipys():
    rng = np.random.default_rng(0)
    for size in range(1, 60):
        values = (rng.normal(size=size) + np.linspace(0, 2, size)).round(1)
        assert nearest_rising(values.tolist()) == pytest.approx(isotonic_regression(values).x)
