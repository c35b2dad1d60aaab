"""--shuffle, which spreads each size's samples over the sweep."""

import itertools

import pytest
from harness.engines import MPI, RMA
from harness.faults import traced, with_fault
from harness.jobs import halftrip, run

VISITS = 18
BRIEF = "--shuffle --time 200us"


def test_each_size_is_visited_once_a_round_in_an_order_that_changes():
    sizes = [100, 200, 300, 400, 500, 600]

    job, calls = traced(MPI, f"latency {BRIEF} --sizes 100:600:+100")

    sent = [call.bytes for call in calls if (call.rank, call.name) == (0, "MPI_Send") and call.bytes in sizes]
    visits = [size for size, _ in itertools.groupby(sent)]  # two in a row, across rounds, read as one
    assert visits[:6] == visits[-6:] == sizes
    assert all(VISITS * 2 // 3 < visits.count(size) <= VISITS + 1 for size in sizes)
    assert len(set(itertools.pairwise(visits))) > 20
    assert job.passed().column("samples") == [VISITS] * 6 and job.only("test")["visits"] == VISITS


@pytest.mark.parametrize("test", ["pingpong", "bandwidth", "alltoall"])
def test_every_engine_gives_checked_rows_in_order(engine, test):
    job = run(engine, f"{test} {BRIEF} --sizes 8,1k,64").passed()

    assert all(point["low_ns"] <= point["time_ns"] <= point["high_ns"] for point in job.points)


def test_a_size_that_is_skipped_keeps_its_place():
    job = run(RMA, f"latency --op accumulate {BRIEF} --sizes 8,12,16")

    assert job.status == 0 and [outcome == "skipped" for outcome in job.column("outcome")] == [False, True, False], job


@pytest.mark.parametrize("first", [0, 10], ids=["from the start", "after the first check"])
def test_wrong_data_gives_no_result(first):
    job = with_fault(MPI, f"latency {BRIEF} --sizes 64,128", call="MPI_Send", action="corrupt", bytes=64, first=first)

    assert job.status == 3 and job.column("verified") == ["failed"], job


@pytest.mark.parametrize("options", ["latency --iterations 5", "latency --tails", "overlap", "links"])
def test_what_cannot_be_shuffled_is_refused(options):
    refused = halftrip("run", *options.split(), "--shuffle")

    assert refused.status == 2 and "--shuffle" in refused.stderr, refused
