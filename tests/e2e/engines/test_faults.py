"""Data that arrives wrong ends the run, and is never reported as a figure."""

import re

import pytest
from harness.engines import MPI, RMA, SHMEM, UPC, UPCXX
from harness.faults import with_fault
from harness.jobs import launcher

FEW = "--iterations 4 --warmup 1"
REPORT = re.compile(
    r"data arrived wrong on rank (?P<rank>\d+) .*size (?P<size>\d+), slot (?P<slot>\d+) of \d+, "
    r"offset (?P<offset>-?\d+): expected (?P<expected>0x[0-9a-f]{2}), actual (?P<actual>0x[0-9a-f]{2})"
)


def assert_caught(job, *, action, rank, size, offset, slot=0):
    assert job.status == 3, job
    (message,) = job.messages
    named = {key: int(value, 0) for key, value in REPORT.search(message).groupdict().items()}
    wrong_bits = named.pop("expected") ^ named.pop("actual")
    assert named == {"rank": rank, "size": size, "slot": slot, "offset": offset if action == "corrupt" else 0}, job
    assert wrong_bits == 0x80 if action == "corrupt" else wrong_bits != 0

    failed = job.points[-1]
    assert (failed["bytes"], failed["verified"]) == (size, "failed")
    assert not failed.keys() & {"time_ns", "mb_per_s"}
    assert job.only("end")["complete"] is False
    assert "FAILED" in job.stdout and "INCOMPLETE" in job.stdout


@pytest.mark.parametrize("action", ["corrupt", "drop"])
def test_a_bad_reply_is_caught_and_earlier_sizes_are_kept(action):
    fault = {"call": "MPI_Send", "rank": 1, "bytes": 1001, "action": action, "offset": 1000}
    job = with_fault(MPI, f"latency --sizes 8,1001,4k {FEW}", **fault)

    assert_caught(job, action=action, rank=0, size=1001, offset=1000)
    assert job.column("verified") == ["passed", "failed"]
    assert ("nothing arrived" in job.stderr) == (action == "drop")


@pytest.mark.parametrize(
    ("engine", "op", "call", "action", "slot"),
    [
        (MPI, "isend", "MPI_Isend", "corrupt", 0),
        (MPI, "isend", "MPI_Isend", "corrupt", 4),
        (MPI, "isend", "MPI_Isend", "corrupt", 7),
        (MPI, "send", "MPI_Send", "drop", 3),
        (RMA, "put", "MPI_Put", "drop", 5),
        (SHMEM, "put", "shmem_putmem", "corrupt", 7),
    ],
    ids=str,
)
def test_one_bad_slot_of_each_window_is_caught(engine, op, call, action, slot):
    fault = {"call": call, "rank": 0, "bytes": 70001, "action": action, "first": slot, "every": 8, "offset": 65537}
    job = with_fault(engine, f"bandwidth --op {op} --sizes 70001 --window 8 {FEW}", **fault)

    assert_caught(job, action=action, rank=1, size=70001, offset=65537, slot=slot)


@pytest.mark.parametrize(
    ("engine", "options", "call", "action", "size", "noticed_on"),
    [
        (RMA, "latency --op put", "MPI_Put", "corrupt", 100, 1),
        (RMA, "pingpong --op put", "MPI_Put", "drop", 100, 1),
        (RMA, "exchange --op put --sync pscw", "MPI_Put", "corrupt", 100, 1),
        (RMA, "latency --op get", "MPI_Get", "corrupt", 100, 0),
        (RMA, "latency --op get --sync fence", "MPI_Get", "drop", 100, 0),
        (RMA, "latency --op accumulate", "MPI_Accumulate", "drop", 64, 1),
        (RMA, "latency --op fetch-add", "MPI_Fetch_and_op", "corrupt", 8, 1),
        (RMA, "latency --op compare-swap", "MPI_Compare_and_swap", "corrupt", 8, 1),
        (SHMEM, "latency --op put", "shmem_putmem", "corrupt", 100, 1),
        (SHMEM, "pingpong --op put", "shmem_putmem", "drop", 100, 1),
        (SHMEM, "latency --op get", "shmem_getmem", "corrupt", 100, 0),
        (SHMEM, "latency --op fetch-add", "shmem_ulonglong_atomic_fetch_add", "corrupt", 8, 0),
    ],
    ids=str,
)
def test_a_bad_one_sided_operation_is_caught(engine, options, call, action, size, noticed_on):
    job = with_fault(engine, f"{options} --sizes {size} {FEW}", call=call, rank=0, bytes=size, action=action, offset=5)

    assert_caught(job, action=action, rank=noticed_on, size=size, offset=5)


@pytest.mark.parametrize("action", ["corrupt", "drop"])
@pytest.mark.parametrize(("options", "noticed_on"), [("latency --op put", 1), ("latency --op get", 0)])
@pytest.mark.parametrize("engine", [UPCXX, UPC], ids=str)
def test_a_bad_copy_inside_a_pgas_runtime_is_caught(engine, options, noticed_on, action):
    if action == "corrupt" and launcher(engine).conduit not in (None, "smp"):
        pytest.skip(f"engine {engine}: its conduit may copy a message twice, and two flips cancel")

    job = with_fault(engine, f"{options} --sizes 8,333 {FEW}", call="memcpy", bytes=333, action=action, offset=300)

    assert_caught(job, action=action, rank=noticed_on, size=333, offset=300)
    assert job.column("verified") == ["passed", "failed"]


def test_a_fault_far_from_rank_0_is_reported_once():
    job = with_fault(
        MPI, "rate --sizes 64 --window 1 --iterations 1", 4, call="MPI_Isend", rank=1, bytes=64, action="corrupt"
    )

    assert_caught(job, action="corrupt", rank=3, size=64, offset=0)


def test_data_that_stops_arriving_during_the_timing_is_caught_afterwards():
    job = with_fault(RMA, f"latency --sizes 64 {FEW}", call="MPI_Put", bytes=64, action="drop", first=3)

    assert_caught(job, action="drop", rank=1, size=64, offset=0)


def test_one_bad_message_among_thousands_takes_verify_all_to_catch():
    options = "bandwidth --sizes 64 --window 64 --iterations 50 --warmup 1"
    fault = {"call": "MPI_Isend", "rank": 0, "bytes": 64, "action": "corrupt", "first": 64 * 30 + 17, "every": 0}

    with_fault(MPI, options, **fault).passed()
    job = with_fault(MPI, f"{options} --verify all", **fault)

    assert_caught(job, action="corrupt", rank=1, size=64, offset=0, slot=17)


def test_bad_data_is_never_called_checked_under_verify_off():
    job = with_fault(MPI, f"latency --sizes 64 --verify off {FEW}", call="MPI_Send", action="corrupt")

    assert job.status == 0, job
    assert job.column("verified") == ["unchecked"]
    assert "NOT CHECKED" in job.stdout
