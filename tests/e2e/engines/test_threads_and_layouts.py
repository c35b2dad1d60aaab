"""Threads, messages with gaps, and partitioned sends: all of each is checked, and figures count what moved."""

import pytest
from harness.engines import MPI, RMA, SHMEM
from harness.faults import with_fault
from harness.jobs import combinations, run
from harness.results import of_type

FEW = "--iterations 3 --warmup 1"
GAPS = "--layout vector:8:24 --sizes 800"


def assert_caught(job, *phrases):
    assert job.status == 3, job
    for phrase in ("data arrived wrong", *phrases):
        assert phrase in job.stderr, job


def has_partitions():
    return any(row["op"] == "partitioned" for row in combinations(MPI))


@pytest.mark.parametrize(
    ("engine", "test"),
    [
        (MPI, "latency"),
        (MPI, "rate --op persistent --window 4"),
        (SHMEM, "latency"),
        (SHMEM, "bandwidth --op get-nbi --window 4"),
    ],
    ids=str,
)
def test_a_rate_is_of_all_threads(engine, test):
    job = run(engine, f"{test} --threads 3 --sizes 1000 {FEW}").passed()

    (point,) = job.points
    assert job.only("test")["threads"] == 3
    assert point["mb_per_s"] == pytest.approx(3 * 1000 / point["time_ns"] * 1e3, rel=1e-3)


@pytest.mark.parametrize("action", ["corrupt", "drop", "swap"])
@pytest.mark.parametrize(("engine", "call"), [(MPI, "MPI_Send"), (SHMEM, "shmem_ctx_putmem")], ids=str)
def test_data_that_is_wrong_or_another_threads_is_caught(engine, call, action):
    options = "latency --threads 2 --sizes 1000 --iterations 1 --warmup 0"
    assert_caught(with_fault(engine, options, call=call, action=action, rank=0, bytes=1000))


def test_threads_are_refused_by_a_library_without_them_and_only_then_asked_for():
    with_fault(MPI, "latency --threads 2", single_thread=1).assert_refused_once("needs the thread level multiple")
    assert with_fault(MPI, f"latency --sizes 8 {FEW}", call="MPI_Init", action="crash").status != 0


def test_a_derived_type_and_packing_by_hand_take_turns_and_count_the_payload():
    job = run(MPI, f"bandwidth {GAPS} {FEW}")

    assert job.status == 0, job
    assert sorted(test["packing"] for test in of_type(job.records, "test")) == ["hand", "library"]
    for point in job.points:
        assert (point["bytes"], point["verified"]) == (800, "passed")
        assert point["mb_per_s"] == pytest.approx(800 / point["time_ns"] * 1e3, rel=1e-3)


@pytest.mark.parametrize(
    ("engine", "test"),
    [
        (MPI, "halo --op persistent"),
        (MPI, "alltoall"),
        (RMA, "bandwidth --op get"),
        (RMA, "halo"),
        (SHMEM, "pingpong"),
        (SHMEM, "halo"),
    ],
    ids=str,
)
def test_blocks_arrive_and_gaps_stay(engine, test):
    job = run(engine, f"{test} {GAPS},80000 {FEW}")

    assert job.status == 0, job
    assert set(job.column("verified")) == {"passed"}


@pytest.mark.parametrize(
    ("engine", "options", "fault"),
    [
        (MPI, "--packing library", {"call": "MPI_Send", "action": "corrupt", "offset": 24}),
        (MPI, "--packing hand", {"call": "MPI_Send", "action": "drop"}),
        (RMA, "--packing library", {"call": "MPI_Put", "action": "drop"}),
        (SHMEM, "", {"call": "shmem_iput64", "action": "corrupt", "offset": 48}),
    ],
    ids=str,
)
def test_a_wrong_or_lost_block_is_caught(engine, options, fault):
    assert_caught(with_fault(engine, f"latency {GAPS} {options} {FEW}", bytes=800, **fault))


def test_a_write_into_a_gap_is_caught():
    fault = {"call": "MPI_Recv", "action": "corrupt", "offset": 33, "bytes": 800}
    assert_caught(with_fault(MPI, f"latency {GAPS} --packing library {FEW}", **fault), "offset 33", "gap")


@pytest.mark.parametrize(
    ("options", "phrase"), [("--layout vector:16:8", "stride"), ("--layout vector:8:16 --sizes 12", "block")]
)
def test_a_layout_that_cannot_be_is_refused(options, phrase):
    run(MPI, f"latency {options}").assert_refused_once(phrase)


@pytest.mark.parametrize("action", ["corrupt", "drop", "swap"])
def test_a_partitioned_send_is_checked(action):
    if not has_partitions():
        pytest.skip("this MPI is older than MPI 4")
    options = f"bandwidth --op partitioned --partitions 4 --window 2 --sizes 1000 {FEW}"
    assert_caught(with_fault(MPI, options, call="MPI_Psend_init", action=action, bytes=1000, offset=999))


def test_a_library_without_partitions_is_named_with_the_version_that_has_them():
    if has_partitions():
        pytest.skip("this MPI has partitioned sends")
    library = run(MPI, f"latency --sizes 8 {FEW}").only("run")["library"].split(",")[0]
    run(MPI, "latency --op partitioned").assert_refused_once("needs MPI 4", library)
