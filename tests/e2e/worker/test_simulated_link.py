"""Figures on a simulated link, where nothing is noisy and a bare loop gives the true ones."""

import pytest
import simulated
import truth
from harness.jobs import BIN
from setting import Setting

pytestmark = pytest.mark.skipif(not (BIN / "halftrip-smpi").exists(), reason="it needs SimGrid's smpicc")


@pytest.fixture
def setting(tmp_path):
    return Setting(BIN.parent, (), 1, False, tmp_path)


@pytest.mark.parametrize("loop", ["pingpong", "send", "isend", "put"])
def test_the_defaults_are_within_a_percent_of_a_bare_loop_with_a_window_of_64(setting, loop):
    # At 512 KiB the default window has shrunk.
    assert truth.simulated_shares(setting, loop, [8, 2**16, 2**19]) == pytest.approx([1, 1, 1], rel=0.01)


def test_the_figures_are_the_links_own_where_the_simulator_adds_nothing(setting):
    plain = ["--cfg=smpi/bw-factor:0:1", "--cfg=smpi/lat-factor:0:1", "--cfg=network/crosstraffic:0"]
    start = [*simulated.Cluster(2).launcher(setting.scratch), *plain, setting.worker("smpi")]

    times_us = truth.ours(setting, start, "latency", [1, 2**22])

    assert times_us[1] == pytest.approx(2 * 0.5, rel=0.01)  # up to the switch, and down
    assert times_us[2**22] == pytest.approx(2 * 0.5 + 2**22 * 8 / 100e3, rel=0.01)
