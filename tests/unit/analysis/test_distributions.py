"""The distribution functions of `compare`, against SciPy's."""

import os
import subprocess

import numpy as np
from scipy import special

PRINTED = subprocess.run([os.environ["HALFTRIP_DISTRIBUTIONS"]], capture_output=True, text=True, check=True).stdout
FREEDOM, CHANCE, LIMIT, BIAS, SCATTER = np.loadtxt(PRINTED.splitlines(), unpack=True)


def test_students_limits_leave_the_chance_that_was_asked_for_down_to_that_of_ten_million_points():
    assert CHANCE.min() < 0.05 / 1e7
    np.testing.assert_allclose(2 * special.stdtr(FREEDOM, -LIMIT), CHANCE, rtol=1e-4)


def test_the_moments_of_a_log_variance_agree_with_scipy():
    np.testing.assert_allclose(BIAS, special.digamma(FREEDOM / 2) - np.log(FREEDOM / 2), rtol=1e-6)
    np.testing.assert_allclose(SCATTER, special.polygamma(1, FREEDOM / 2), rtol=1e-6)
