"""The median and its 95% interval, against SciPy's binomial distribution."""

import os
import subprocess

import numpy as np
from scipy.signal import lfilter
from scipy.stats import binom


def estimates(sets):
    text = "".join(f"{len(s)} {' '.join(map(repr, s.tolist()))}\n" for s in sets)
    done = subprocess.run([os.environ["HALFTRIP_ESTIMATE"]], input=text, capture_output=True, text=True, check=True)
    return np.array([[float(word) for word in line.split()] for line in done.stdout.splitlines()])


def reference(samples):
    """The narrowest pair of symmetric order statistics that covers the median 95 times in 100."""
    count, ordered = len(samples), np.sort(samples)
    ranks = np.arange(1, count // 2 + 1)
    enough = ranks[binom.cdf(count - ranks, count, 0.5) - binom.cdf(ranks - 1, count, 0.5) >= 0.95]
    if len(enough) == 0:
        return [np.median(samples), np.nan, np.nan]
    return [np.median(samples), ordered[enough[-1] - 1], ordered[count - enough[-1]]]


def assert_agrees(sets):
    np.testing.assert_array_equal(estimates(sets)[:, :3], [reference(samples) for samples in sets])


def test_every_small_count_agrees_with_scipy():
    random = np.random.default_rng(1)
    assert_agrees([random.lognormal(7, 1, count) for count in range(1, 401)])


def test_counts_whose_binomial_terms_underflow_agree_with_scipy():
    random = np.random.default_rng(2)
    assert_agrees([random.lognormal(7, 1, count) for count in (1024, 1074, 1075, 1076, 4096, 10001, 65536)])


def test_tied_samples_agree_with_scipy():
    random = np.random.default_rng(3)
    assert_agrees([random.integers(50, 53, count).astype(float) for count in range(1, 70)])


def shares_that_hold_the_median(likeness):
    """Of the plain interval and of that for samples in time, where each sample is this much like the last."""
    noise = np.random.default_rng(4).normal(size=(1000, 228))
    found = estimates(list(1000 + lfilter([1], [1, -likeness], noise)[:, 100:]))
    return [np.mean((found[:, low] <= 1000) & (found[:, low + 1] >= 1000)) for low in (1, 3)]


def test_where_neighbours_are_alike_only_the_interval_for_samples_in_time_holds_the_median():
    plain, in_time = shares_that_hold_the_median(0.8)
    assert plain < 0.7 and in_time >= 0.94


def test_where_samples_are_independent_both_intervals_hold_the_median():
    assert min(shares_that_hold_the_median(0)) >= 0.94
