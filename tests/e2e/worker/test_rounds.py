"""Rounds, which spread each size's samples over the whole launch."""

import itertools
import mmap
import os

import pytest
from harness.engines import MPI, RMA, SHMEM
from harness.faults import traced, with_fault
from harness.jobs import TINY, halftrip, launcher, record, run

BRIEF = "--time 200us"
SIZES = [100, 200, 300, 400, 500, 600]


def sent(calls, name, sizes):
    return [call for call in calls if (call.rank, call.name) == (0, name) and call.bytes in sizes]


@pytest.fixture(scope="module")
def visits():
    """The two sends of each visit, which are its warm-up and its timed iteration, in eight rounds."""
    job, calls = traced(MPI, "latency --sizes 100:600:+100 --iterations 8 --warmup 1 --verify off")
    assert job.only("test")["visits"] == 8
    sends = sent(calls, "MPI_Send", SIZES)
    assert len(sends) == 2 * 8 * len(SIZES)
    return list(zip(sends[::2], sends[1::2], strict=True))


def test_each_size_is_visited_once_a_round_first_going_up_and_then_in_an_order_that_changes(visits):
    rounds = [tuple(timed.bytes for _, timed in visits[first : first + 6]) for first in range(0, len(visits), 6)]

    assert rounds[0] == tuple(SIZES)
    assert all(sorted(order) == SIZES for order in rounds)
    assert len(set(rounds)) == 8


def test_each_visit_warms_and_times_buffers_of_its_own(visits):
    assert all((warm.bytes, warm.local) == (timed.bytes, timed.local) for warm, timed in visits)
    for size in SIZES:
        assert len({timed.local // mmap.PAGESIZE for _, timed in visits if timed.bytes == size}) >= 7


def test_the_heap_that_halftrip_run_asks_for_has_room_for_even_the_largest_buffers_to_move():
    # The two buffers take 261 MiB, which is over the default heap. Without room to move, they would take just that.
    job = run(SHMEM, "latency --sizes 130M --dry-run")

    assert job.status == 0 and "SHMEM_SYMMETRIC" in job.stderr, job
    assert "would take 265 MiB on each rank" in job.stdout


@pytest.mark.parametrize("test", ["pingpong", "bandwidth", "alltoall"])
def test_every_engine_gives_checked_rows_in_order_each_with_an_interval(engine, test):
    job = run(engine, f"{test} {BRIEF} --sizes 8,1k,64").passed()

    assert all(point["low_ns"] <= point["time_ns"] <= point["high_ns"] for point in job.points)
    assert "the 95% interval is of this launch alone" in job.stdout


def test_tails_are_taken_in_every_visit():
    job, calls = traced(MPI, "latency --sizes 100,200 --iterations 16 --warmup 1 --verify off --tails")

    in_a_row = [
        len(list(alike)) for _, alike in itertools.groupby(call.bytes for call in sent(calls, "MPI_Send", SIZES))
    ]
    assert sum(in_a_row) == 2 * 8 * (1 + 2 + 2) and set(in_a_row) <= {5, 10}
    assert [tails["count"] for tails in job.column("tails")] == [16, 16]


def test_overlaps_timings_are_taken_in_every_visit():
    job, calls = traced(MPI, "overlap --op isend --sizes 100,200 --iterations 8 --warmup 1 --verify off")

    in_a_row = [
        len(list(alike)) for _, alike in itertools.groupby(call.bytes for call in sent(calls, "MPI_Isend", SIZES))
    ]
    assert sum(in_a_row) == 2 * 8 * (2 + 2) and set(in_a_row) <= {4, 8}  # computation alone sends nothing
    assert job.column("samples") == [8, 8]


def test_a_size_that_is_skipped_keeps_its_place():
    job = run(RMA, f"latency --op accumulate {BRIEF} --sizes 8,12,16")

    assert job.status == 0 and [outcome == "skipped" for outcome in job.column("outcome")] == [False, True, False], job


@pytest.mark.parametrize(
    ("first", "outcomes"), [(0, ["skipped"]), (10, ["skipped", "cut-short"])], ids=["at once", "after the first check"]
)
def test_wrong_data_gives_no_time_and_cuts_the_other_sizes_short(first, outcomes):
    options = "latency --iterations 8 --sizes 64,128"

    job = with_fault(MPI, options, call="MPI_Send", action="corrupt", bytes=64, first=first)

    assert (job.status, job.column("outcome"), job.points[0]["verified"]) == (3, outcomes, "failed"), job


def test_ranks_with_a_core_each_time_a_cache_lines_trip_and_leave_nothing_behind(private_mounts, tmp_path):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("this needs two CPUs")
    command = launcher(MPI).command("latency", *TINY.split(), rank_env={"LD_PRELOAD": ""})
    script = 'mount -t tmpfs none /dev/shm && "$@" && ls /dev/shm'

    job = record([*private_mounts, "sh", "-c", script, "sh", *command], {"TMPDIR": str(tmp_path)}).passed()

    if job.only("run")["clock"]["cost_ns"] > 200 or job.warning("shared-cpu"):
        pytest.skip("the clock is too slow for it, or the ranks share a core")
    assert job.only("test")["times_handoff"] and "Floor" in job.stdout, job
    assert "halftrip-" not in job.stdout


def test_shuffle_is_refused_with_what_to_do():
    refused = halftrip("run", "latency", "--shuffle")

    assert refused.status == 2, refused
    assert "every test samples in shuffled rounds" in refused.stderr and "leave it out" in refused.stderr
