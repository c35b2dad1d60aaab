"""A team splits, and each part runs an engine of its own: see faults/halves.c."""

import pytest
from harness.engines import MPI
from harness.faults import FOLDER, fault_variables
from harness.jobs import launcher
from harness.processes import execute
from harness.results import of_type, read_records

FEW = "--sizes 8,100k --iterations 3 --warmup 1"


def halves(folder, even, odd, ranks=4, env=None):
    words = [*f"{even} {FEW}".split(), "-o", folder / "even", "+", *f"{odd} {FEW}".split(), "-o", folder / "odd"]
    return execute(launcher(MPI, ranks).command(*words, program=FOLDER / "halves", rank_env=env))


@pytest.mark.parametrize(
    ("even", "odd"),
    [
        ("allreduce", "bibandwidth"),
        ("pingpong --engine rma --sync lock --alloc win-dynamic", "bcast --root 1"),
        ("bandwidth --op persistent", "bandwidth --engine rma --sync pscw"),
    ],
)
def test_the_halves_of_a_job_run_different_tests_at_once(tmp_path, even, odd):
    finished = halves(tmp_path, even, odd, ranks=5)

    assert finished.status == 0, finished
    for half, options, ranks in [("even", even, 3), ("odd", odd, 2)]:
        records = read_records(tmp_path / half)
        assert [run["ranks"] for run in of_type(records, "run")] == [ranks]
        assert [test["test"] for test in of_type(records, "test")] == options.split()[:1]
        assert [point["verified"] for point in of_type(records, "point")] == ["passed"] * 2


def test_a_thread_level_above_single_is_asked_for_and_not_through_mpi_init(tmp_path):
    env = {"THREAD_LEVEL": "3", **fault_variables(MPI, call="MPI_Init", action="crash")}

    assert halves(tmp_path, "latency", "latency", env=env).status == 0


def test_a_library_that_gives_too_low_a_thread_level_is_refused(tmp_path):
    env = {"THREAD_LEVEL": "3", **fault_variables(MPI, single_thread=1)}

    finished = halves(tmp_path, "latency", "latency", env=env)

    assert finished.status == 1 and "needs the thread level multiple" in finished.stderr, finished
    assert "gives single" in finished.stderr
