"""Figures against a link whose rate is known."""

import pytest
from harness.engines import MPI, RMA, SHMEM
from harness.jobs import require

# Of each 1,514-byte frame, TCP leaves 1,448 bytes for data: 23.9 MB/s.
MBIT_PER_S = 200
MB_PER_S = MBIT_PER_S / 8 * 1448 / 1514


@pytest.mark.parametrize(
    ("engine", "choice"),
    [(MPI, "--op send"), (MPI, "--op isend"), (RMA, "--sync flush"), (RMA, "--sync pscw"), (SHMEM, "--op put")],
    ids=str,
)
def test_bandwidth_reads_the_rate_of_a_limited_link(make_hosts, engine, choice):
    require(engine)
    hosts = make_hosts(2)

    # One message largely fits in socket buffers, so a clock that stopped at local completion would beat the link.
    # On a busy machine the link idles while a rank waits for a core. So a low figure is measured again with a longer
    # window, in which the limiter may make up for more: its burst is 3% of a window.
    for window, iterations in [(1, 5), (4, 5), (16, 3), (64, 3)]:
        hosts.limit_sender("host0", MBIT_PER_S, burst_kib=32 * window)
        options = f"bandwidth {choice} --sizes 1M --window {window} --iterations {iterations} --warmup 1"
        job = hosts.run(engine, options).passed()
        point = job.only("point")
        assert 2**20 / min(point["samples_ns"]) * 1000 < 1.1 * MB_PER_S, "a sample was faster than the link"
        if point["mb_per_s"] >= 0.95 * MB_PER_S:
            break

    assert job.only("run")["hosts"] == ["host0", "host1"]
    assert point["mb_per_s"] == pytest.approx(MB_PER_S, rel=0.05)
