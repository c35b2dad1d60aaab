"""Synchronous and persistent sends, and --type on sends and atomics."""

import pytest
from harness.engines import MPI, RMA
from harness.faults import traced, with_fault
from harness.jobs import run

FEW = "--iterations 3 --warmup 1"
PERSISTENT = "bandwidth --op persistent --sizes 200 --window 5"


@pytest.mark.parametrize(("test", "senders"), [("latency", {0, 1}), ("exchange", {0, 1}), ("bandwidth", {0})])
def test_with_ssend_every_message_is_a_synchronous_send(test, senders):
    job, calls = traced(MPI, f"{test} --op ssend --sizes 200 {FEW}")

    job.passed()
    sends = {(call.name, call.rank) for call in calls if call.bytes == 200 and call.name != "MPI_Irecv"}
    assert sends == {("MPI_Ssend", rank) for rank in senders}
    assert ("sends block" in job.stdout) == (test == "bandwidth")


def test_persistent_requests_are_made_once_for_each_slot_and_visit():
    job, calls = traced(MPI, f"{PERSISTENT} --iterations 80 --warmup 3")

    job.passed()
    sends = [call for call in calls if (call.rank, call.bytes) == (0, 200)]
    assert [call.name for call in sends] == ["MPI_Send_init"] * 5 * (8 + 1)  # and for the check after the last
    assert all(len({call.local for call in sends[first : first + 5]}) == 5 for first in range(0, len(sends), 5))


def test_a_persistent_request_that_sends_nothing_is_caught():
    job = with_fault(
        MPI, f"{PERSISTENT} {FEW}", call="MPI_Send_init", rank=0, bytes=200, action="drop", first=3, every=0
    )

    assert job.status == 3, job
    assert "slot 3 of 5" in job.stderr and "nothing arrived" in job.stderr


def test_an_idle_rank_makes_no_persistent_requests_and_keeps_step():
    job = run(MPI, "exchange --op persistent --pairs 2:1 --sizes 100 --iterations 1 --warmup 1", 3).passed()

    assert job.only("test")["idle_ranks"] == [0]


def test_a_send_of_a_type_moves_the_size_in_bytes_and_skips_part_of_an_element():
    job, calls = traced(MPI, f"latency --type double --sizes 20,200 {FEW}")

    assert job.column("verified") == ["unchecked", "passed"]
    assert job.only("test")["datatype"] == "double"
    assert [call.bytes for call in calls if call.name == "MPI_Send"][-1] == 200


@pytest.mark.parametrize(
    ("op", "datatype", "size"),
    [("accumulate", "int8", 101), ("get-accumulate", "int", 100), ("fetch-add", "int8", 1), ("compare-swap", "int", 4)],
)
def test_an_atomic_works_on_narrow_integers(op, datatype, size):
    job = run(RMA, f"latency --op {op} --type {datatype} --sizes {size} {FEW}").passed()

    assert job.only("test")["datatype"] == datatype


def test_a_narrow_atomic_that_is_lost_is_caught():
    job = with_fault(RMA, f"latency --op accumulate --type int --sizes 4 {FEW}", call="MPI_Accumulate", action="drop")

    assert job.status == 3 and "nothing arrived" in job.stderr, job
