"""Results on a simulated link, where nothing is noisy and a bare loop gives the true ones."""

import pytest
import truth
from harness.jobs import BIN
from harness.simulation import needs_simgrid, simulate
from setting import Setting
from simulated import Cluster

pytestmark = needs_simgrid


@pytest.fixture
def setting(tmp_path):
    return Setting(BIN.parent, (), 1, False, tmp_path)


@pytest.mark.parametrize("loop", ["pingpong", "send", "isend", "put"])
def test_the_defaults_are_within_a_percent_of_a_bare_loop_with_a_window_of_64(setting, loop):
    # At 512 KiB the default window has shrunk.
    assert truth.simulated_shares(setting, loop, [8, 2**16, 2**19]) == pytest.approx([1, 1, 1], rel=0.01)


def test_the_latency_is_the_links_own_where_the_simulator_adds_nothing(tmp_path):
    job = simulate(Cluster(2), tmp_path, "latency --sizes 1,4M").passed()

    # Half a microsecond up to the switch and as much down, at 100 bits a nanosecond.
    assert job.column("time_ns") == pytest.approx([1000, 1000 + 2**22 * 8 / 100], rel=0.01)


@pytest.mark.parametrize("window", [1, 4])
@pytest.mark.parametrize("choice", ["--op send", "--op isend", "--engine rma --sync flush", "--engine rma --sync pscw"])
def test_bandwidth_reads_the_rate_of_a_limited_link(tmp_path, choice, window):
    options = f"bandwidth {choice} --sizes 1M --window {window} --iterations 5 --warmup 1"

    job = simulate(Cluster(2, senders={0: 0.002}), tmp_path, options).passed()

    assert job.only("point")["mb_per_s"] == pytest.approx(25, rel=0.001)  # 0.2% of 100 Gbit/s
