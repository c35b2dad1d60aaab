"""What the runtime is really asked to do, as a preloaded library sees it."""

import itertools
import mmap
import re
import shutil

import pytest
from harness.engines import MPI, RMA, SHMEM
from harness.faults import traced, with_fault
from harness.jobs import BIN, TINY
from harness.processes import execute
from harness.results import of_type

SIZE = 200
VISITS = 8  # among which a count of up to a thousand is shared; each has a warm-up
STEADY = {"step_ns": 1000}  # a clock that load cannot move, since a visit warms up less after slow iterations
SENDS = {MPI: "MPI_Isend", RMA: "MPI_Put", SHMEM: "shmem_putmem"}  # of a window

on_each_traced_engine = pytest.mark.parametrize("engine", SENDS, ids=str)


def payloads(calls, name, rank=0):
    return [call for call in calls if (call.name, call.rank, call.bytes) == (name, rank, SIZE)]


def sent(engine, options, **fault):
    return payloads(traced(engine, f"{options} --sizes {SIZE}", **fault)[1], SENDS[engine])


@on_each_traced_engine
def test_each_iteration_sends_one_window_with_a_slot_for_each_transfer(engine):
    calls = sent(engine, "bandwidth --iterations 37 --warmup 4 --window 5 --verify off", **STEADY)

    assert len(calls) == (37 + VISITS * 4) * 5
    for first in range(0, len(calls), 5):
        slots = sorted(call.local for call in calls[first : first + 5])
        assert all(later - earlier >= SIZE for earlier, later in itertools.pairwise(slots))


@pytest.mark.parametrize("test", ["bandwidth", "bibandwidth", "rate"])
def test_by_default_a_window_of_sends_is_all_in_flight(test):
    job, calls = traced(MPI, f"{test} --sizes {SIZE} --iterations 1 --warmup 1 --verify off")

    assert job.only("test")["op"] == "isend"
    assert len(payloads(calls, "MPI_Isend")) == 2 * 64 and not payloads(calls, "MPI_Send")


def test_the_default_check_adds_one_pass_before_the_timing_and_one_after():
    assert len(sent(MPI, "latency --op isend --iterations 10 --warmup 3", **STEADY)) == 1 + VISITS * 3 + 10 + 1


@pytest.mark.parametrize(
    ("pairs", "expected"), [("halves", {(0, 2), (1, 3)}), ("neighbours", {(0, 1), (2, 3)}), ("3:1", {(3, 1)})]
)
def test_data_flows_between_the_chosen_pairs_only(pairs, expected):
    _, calls = traced(MPI, f"rate --pairs {pairs} --sizes {SIZE} --window 1 --iterations 1 --warmup 1", ranks=4)

    assert {(call.rank, call.peer) for call in calls if (call.name, call.bytes) == ("MPI_Isend", SIZE)} == expected


def test_rotated_buffers_take_new_pages_in_each_iteration_of_all_visits():
    calls = sent(RMA, "latency --buffers rotate --iterations 30 --warmup 2 --verify off", **STEADY)

    assert len({call.local // mmap.PAGESIZE for call in calls}) == 30 + VISITS * 2
    assert len({call.remote // mmap.PAGESIZE for call in calls}) == 30 + VISITS * 2


def test_offsets_move_the_buffers_of_a_send_and_its_receive():
    _, calls = traced(MPI, f"latency --op isend --offset 24,1001 --sizes {SIZE} --iterations 2")

    assert {call.local % mmap.PAGESIZE for call in payloads(calls, "MPI_Isend")} == {24}
    assert {call.local % mmap.PAGESIZE for call in payloads(calls, "MPI_Irecv", rank=1)} == {1001}


@pytest.mark.parametrize(("engine", "alloc"), [(RMA, "win-dynamic"), (SHMEM, "heap"), (SHMEM, "global")], ids=str)
def test_offsets_move_both_ends_of_a_put(engine, alloc):
    calls = sent(engine, f"latency --alloc {alloc} --offset 24,1001 --iterations 2")

    assert {(call.local % mmap.PAGESIZE, call.remote % mmap.PAGESIZE) for call in calls} == {(24, 1001)}


def clock_interruptions(calls):
    return len({call.clock_reads for call in calls}) - 1


@on_each_traced_engine
def test_the_clock_is_read_between_batches_and_never_within_one(engine):
    # On a clock that moves only when it is read, a visit's iterations fit in one batch.
    options = f"bandwidth --sizes {SIZE} --window 16 --iterations 24 --warmup 1 --verify off"

    calls = payloads(traced(engine, options, step_ns=1000)[1], SENDS[engine])

    between_readings = [len(list(alike)) for _, alike in itertools.groupby(call.clock_reads for call in calls)]
    assert between_readings == [16, 3 * 16] * VISITS


@on_each_traced_engine
def test_no_call_on_a_timer_a_socket_or_the_cpu_set_lies_between_the_clock_readings_of_a_batch(engine):
    job = with_fault(engine, "exchange --sizes 8 --time 2ms --precision 0% --tails", chore_s=3600).passed()

    point = job.only("point")
    assert len(of_type(job.records, "partial")) >= 6, "the hours between two visits should have had each one saved"
    assert point["mean_ns"] * point["iterations"] < 1800e9
    assert point["tails"]["max_ns"] < 1800e9


def test_tails_read_the_clock_around_every_iteration():
    calls = sent(RMA, f"latency --iterations {VISITS * 50} --warmup 1 --verify off --tails")

    assert clock_interruptions(calls[-50:]) == 49


def test_no_engine_links_to_a_clock():
    objects = list((BIN.parent / "src" / "engines").rglob("*.o"))
    if not objects or not shutil.which("nm"):
        pytest.skip("this needs nm, and the object files of a build")

    symbols = execute(["nm", "--undefined-only", "--portability", *objects])
    names = {line.split()[0] for line in symbols.stdout.splitlines() if " U" in line}

    assert "ht_worker_main" in names, symbols
    # An engine may hand the core its clock, HT_MONOTONIC_CLOCK, which is data.
    assert not {name for name in names if re.search(r"^(ht_)?clock|gettimeofday|[Ww]time|ticks_now|_clock3now", name)}


def test_the_untimed_part_of_engine_mpi_runs_none_of_the_librarys_own_reductions():
    """Open MPI's use AVX-512, which can leave the processor slower for the timed part."""
    objects = [
        path for path in (BIN.parent / "src/engines/mpi").rglob("*.o") if path.name in {"team.c.o", "engine.c.o"}
    ]
    if not objects or not shutil.which("nm"):
        pytest.skip("this needs nm, and the object files of a build")

    symbols = execute(["nm", "--undefined-only", "--portability", *objects]).stdout

    assert "MPI_Op_create" in symbols
    assert not re.search(r"ompi_mpi_op_|MPI_Comm_dup", symbols)
    # A split runs one too, so only a benchmark that needs groups may ask for it.
    with_fault(MPI, f"latency {TINY}", call="MPI_Comm_split", action="crash").passed()
