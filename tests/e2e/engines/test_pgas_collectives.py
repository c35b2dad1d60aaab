"""The collectives of OpenSHMEM, UPC++ and UPC, and OpenSHMEM's atomics, beyond two ranks and the default options."""

import pytest
from harness.engines import SHMEM, UPC, UPCXX
from harness.faults import with_fault
from harness.jobs import launch, launcher, run

FEW = "--iterations 3 --warmup 1"


@pytest.mark.parametrize(
    ("engine", "options", "ranks"),
    [
        (SHMEM, "barrier", 5),
        (SHMEM, "bcast --root rotate --type double", 3),
        (SHMEM, "allgather --buffers rotate", 3),
        (SHMEM, "allgatherv --type long", 5),
        (SHMEM, "alltoall --op blocking --verify all", 5),
        (SHMEM, "allreduce --type float --reduction prod", 5),
        (SHMEM, "allreduce --type long --reduction min", 3),
        (UPCXX, "bcast --root rotate", 5),
        (UPCXX, "reduce --root 2 --type int8 --reduction max", 3),
        (UPCXX, "overlap --collective allreduce --type double", 3),
        (UPCXX, "gather --root rotate", 3),
        (UPCXX, "scatter --root 4", 5),
        (UPCXX, "alltoall --op put-barrier", 5),
        (UPC, "bcast --root rotate", 3),
        (UPC, "scatter --root 4", 5),
        (UPC, "gather --root 1 --offset 3", 3),
        (UPC, "alltoall --op blocking", 5),
        (UPC, "reduce-scalar --root rotate --type int8", 5),
        (UPC, "reduce-scalar --type float --reduction min", 3),
        (UPC, "reduce-scalar --type long --reduction prod", 3),
    ],
    ids=str,
)
def test_a_collective_is_right_on_an_odd_number_of_ranks(engine, options, ranks):
    sizes = "0" if options == "barrier" else "8,1000,70008"
    job = run(engine, f"{options} --sizes {sizes} {FEW}", ranks).passed()

    assert job.only("run")["ranks"] == ranks


def test_openshmems_default_sweep_has_only_sizes_that_its_calls_take():
    job = run(SHMEM, f"bcast {FEW}").passed()

    assert job.column("bytes") == [2**power for power in range(2, 21)]


def test_a_size_that_is_not_whole_words_is_skipped_with_the_reason():
    job = run(SHMEM, f"allgather --sizes 6,8 {FEW}")

    assert (job.status, job.column("outcome")) == (0, ["skipped", "counted"]), job
    assert "4-byte words" in job.points[0]["reason"]


@pytest.mark.parametrize("options", ["bcast --type byte", "allreduce --type int8", "latency --op swap --type int8"])
def test_openshmem_refuses_a_type_of_one_byte(options):
    launch(SHMEM, options).assert_refused_once("use --type int or long")


@pytest.mark.parametrize(("test", "call"), [("allgather", "shmem_fcollect32"), ("allreduce", "shmem_int_sum_to_all")])
def test_a_wrong_byte_in_the_last_ranks_result_exits_3(test, call):
    job = with_fault(SHMEM, f"{test} --sizes 100 {FEW}", 3, call=call, rank=2, bytes=100, action="corrupt", offset=99)

    assert job.status == 3, job
    (message,) = job.messages
    assert "data arrived wrong on rank 2" in message and "offset 99:" in message


@pytest.mark.parametrize(
    ("op", "action", "noticed_on"), [("inc", "drop", 1), ("set", "drop", 1), ("fetch", "corrupt", 0)]
)
def test_an_atomic_on_an_int_makes_the_4_byte_call_and_is_checked(op, action, noticed_on):
    job = with_fault(SHMEM, f"latency --op {op} --type int {FEW}", call=f"shmem_uint_atomic_{op}", action=action)

    assert job.status == 3, job
    (message,) = job.messages
    assert f"data arrived wrong on rank {noticed_on}" in message and "size 4," in message


def test_a_compare_and_swap_of_an_int_runs_unless_the_library_would_crash():
    job = run(SHMEM, f"latency --op compare-swap --type int {FEW}")

    if launcher(SHMEM).library.startswith("Open MPI v4"):
        assert job.status == 1 and "overwrites its own stack" in job.stderr, job
    else:
        job.passed()
