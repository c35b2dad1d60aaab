"""The stand-in for mpi-ping."""

import re

import pytest
from harness.classic import assert_corrupt, stand_in, stand_in_traced
from harness.engines import MPI
from harness.faults import fault_variables

CHECKS, WARMUP = 2, 1  # untimed round trips at each size


def times(job, heading, sizes, pairs=1):
    """Asserts the whole of stdout, and returns each row's microseconds."""
    keys = [(size, rank) for size in sizes for rank in range(0, 2 * pairs, 2)]
    numbers = r"([ \d]{5}\d\.\d\d) uSec ([ \d]{4,}\d\.\d\d) MB/s\n"
    rows = "".join(f"{rank:3} pinged {rank + 1:3}: {size:8} bytes {numbers}" for size, rank in keys)
    match = re.fullmatch(re.escape(heading) + rows, job.stdout)
    assert match, job
    printed = [float(number) for number in match.groups()]
    for (size, _), time, rate in zip(keys, printed[::2], printed[1::2], strict=True):
        assert time * rate == pytest.approx(size, abs=0.006 * (time + rate))
    return printed[::2]


def as_printed(times_ns):
    return [pytest.approx(time / 1e3, abs=0.0051 + time * 1e-7) for time in times_ns]


def names(job, size, rank):
    return [call.name for call in job.calls if (call.bytes, call.rank) == (size, rank)]


def test_by_default_it_times_10000_empty_round_trips():
    job = stand_in(MPI, "mpi-ping").passed()

    heading = "mpi-ping: ping-pong\nnprocs=2, reps=10000, min bytes=0, max bytes=0 inc bytes=0\n0 pings 1\n"
    assert times(job, heading, [0]) == as_printed(job.column("mean_ns"))
    assert job.column("iterations") == [10000]


def test_no_receive_is_posted_ahead_and_max_defaults_to_min():
    job = stand_in_traced(MPI, "mpi-ping -r 5 3k").passed()

    times(job, "mpi-ping: ping-pong\nnprocs=2, reps=5, min bytes=3072, max bytes=3072 inc bytes=0\n0 pings 1\n", [3072])
    assert names(job, 3072, rank=0) == ["MPI_Isend", "MPI_Irecv"] * (CHECKS + WARMUP + 5)
    assert names(job, 3072, rank=1) == ["MPI_Irecv", "MPI_Isend"] * (CHECKS + WARMUP + 5)
    assert not [call for call in job.calls if call.name == "MPI_Alloc_mem"]


def test_with_every_flag_but_overlap_a_third_rank_idles():
    job = stand_in_traced(MPI, "mpi-ping -B -C -W -A -r 6 0 16", ranks=3)

    heading = (
        "mpi-ping: ping-pong (using blocking send/recv)\n"
        "data checking enabled\n"
        "nprocs=3, reps=6, min bytes=0, max bytes=16 inc bytes=0\n"
        "0 pings 1\n"
        "warm-up phase\n"
        "warm-up phase done\n"
    )
    assert times(job, heading, [0, 1, 2, 4, 8, 16]) == as_printed(job.column("mean_ns")[1:])
    trips = CHECKS + WARMUP + 6
    assert names(job, 16, rank=0) == ["MPI_Irecv", "MPI_Isend"] * trips + ["MPI_Send"] * trips
    assert names(job, 16, rank=2) == []
    blocks = [call for call in job.calls if (call.name, call.rank) == ("MPI_Alloc_mem", 0)]
    for send in job.made("MPI_Send", 16):
        assert any(0 <= send.local - block.local < block.bytes for block in blocks)


def test_overlap_wins_over_blocking_and_its_time_is_halved_too():
    job = stand_in_traced(MPI, "mpi-ping -BO -r 4 100 350 100").passed()

    heading = (
        "mpi-ping: overlapping ping-pong\nnprocs=2, reps=4, min bytes=100, max bytes=350 inc bytes=100\n0 pings 1\n"
    )
    for time, point in zip(times(job, heading, [100, 200, 300]), job.points, strict=True):
        assert time in as_printed(point["over_ranks"][end] / 2 for end in ("min_ns", "max_ns"))
    assert names(job, 200, rank=0) == names(job, 200, rank=1) == ["MPI_Irecv", "MPI_Isend"] * (CHECKS + WARMUP + 4)


def test_neighbours_pair_up_and_each_pair_has_its_own_time():
    job = stand_in_traced(MPI, "mpi-ping -r 3 512k 1m", ranks=4).passed()

    heading = "mpi-ping: ping-pong\nnprocs=4, reps=3, min bytes=524288, max bytes=1048576 inc bytes=0\n"
    printed = times(job, heading + "0 pings 1\n2 pings 3\n", [524288, 1048576], pairs=2)
    for pair_times, point in zip([printed[:2], printed[2:]], job.points, strict=True):
        assert sorted(pair_times) == as_printed(point["over_ranks"][end] for end in ("min_ns", "max_ns"))
    assert {(call.rank, call.peer) for call in job.calls if call.bytes == 2**20} == {(0, 1), (1, 0), (2, 3), (3, 2)}


@pytest.mark.parametrize(
    ("flag", "line", "which"), [("", "", {}), ("-C", "data checking enabled\n", {"first": 17, "every": 0})]
)
def test_bad_data_gets_no_row_and_with_checking_one_bad_message_is_enough(flag, line, which):
    fault = fault_variables(MPI, call="MPI_Isend", rank=1, bytes=200, action="corrupt", **which)
    job = stand_in(MPI, f"mpi-ping {flag} -r 30 100 400", rank_env=fault)

    assert_corrupt(job, 200)
    heading = f"mpi-ping: ping-pong\n{line}nprocs=2, reps=30, min bytes=100, max bytes=400 inc bytes=0\n0 pings 1\n"
    times(job, heading, [100])
