"""Real runtimes on a link whose rate is limited. Load can only slow them: test_simulated_link.py has exact rates."""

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
def test_no_sample_of_a_bandwidth_is_faster_than_the_link(make_hosts, engine, choice):
    require(engine)
    hosts = make_hosts(2)
    hosts.limit_sender("host0", MBIT_PER_S, burst_kib=32)

    # One message largely fits in socket buffers, so a clock that stopped at local completion would beat the link.
    job = hosts.run(engine, f"bandwidth {choice} --sizes 1M --window 1 --iterations 5 --warmup 1").passed()

    point = job.only("point")
    assert job.only("run")["hosts"] == ["host0", "host1"]
    assert max(point["mb_per_s"], 2**20 / min(point["samples_ns"]) * 1000) < 1.1 * MB_PER_S
