"""--algorithm and guidelines: an algorithm is credited only with its own time, and a slow collective is named."""

import pytest
from harness.engines import MPI
from harness.faults import with_fault
from harness.jobs import BIN, launch, launcher, require, run
from harness.processes import execute
from harness.results import of_type
from harness.simulation import needs_simgrid, simulate
from simulated import Cluster

BRIEF = "--iterations 2 --warmup 1"


def is_open_mpi():
    return launcher(MPI).library.startswith("Open MPI")


def outcomes(job):
    """By algorithm and size: the point."""
    names = {test["id"]: test["algorithm"] for test in of_type(job.records, "test")}
    return {(names[point["test"]], point["bytes"]): point for point in job.points}


def test_all_runs_every_algorithm_that_the_library_lists_and_skips_those_that_fall_back():
    require(MPI)
    listed = dict(line.split(": ") for line in execute([BIN / MPI.worker, "algorithms"]).stdout.splitlines())
    job = run(MPI, f"allgather --algorithm all --sizes 8,4k {BRIEF}", ranks=3)
    assert job.status == 0, job
    points = outcomes(job)
    assert [name for name, size in points if size == 8] == ["auto", *listed["allgather"].split()]
    # By the libraries' sources, these need a power of two of ranks, an even number, or two.
    unfit = {"recursive_doubling", "neighbor", "two_proc"} & set(listed["allgather"].split())
    assert {name for (name, _), point in points.items() if "time_ns" not in point} == unfit
    assert points["ring", 4096]["verified"] == "passed"
    assert "back" in points["recursive_doubling", 8]["reason"]
    assert "recursive_doubling, 8 B to 4 KiB: the library f" in job.stdout and job.stdout.count("Library") == 1


def test_open_mpi_does_not_pass_a_dormant_setting_off_as_its_own_choice():
    if not is_open_mpi():
        pytest.skip("only Open MPI ignores a forced algorithm")
    dormant = {"OMPI_MCA_coll_tuned_bcast_algorithm": "1"}
    job = launch(MPI, f"bcast --algorithm auto,binomial --sizes 8 {BRIEF}", rank_env=dormant)
    assert job.status == 2 and "coll_tuned_bcast_algorithm is set" in job.stderr, job


def test_an_algorithm_that_falls_back_on_few_elements_has_a_time_only_on_more():
    name = "rabenseifner" if is_open_mpi() else "reduce_scatter_allgather"
    points = outcomes(run(MPI, f"allreduce --algorithm {name} --sizes 4,8 {BRIEF}"))
    assert [points[name, size]["outcome"] for size in (4, 8)] == ["skipped", "counted"]


def test_open_mpi_is_seen_to_run_each_function_and_to_lose_the_order_of_operands_in_a_ring():
    if not is_open_mpi():
        pytest.skip("only Open MPI's functions can be seen")
    asked = "ring,recursive_doubling,segmented_ring:1k,segmented_ring"
    points = outcomes(run(MPI, f"allreduce --algorithm {asked} --sizes 16k {BRIEF}", ranks=3))
    assert {name: (point.get("ran"), point.get("needs")) for (name, _), point in points.items()} == {
        "ring": ("intra_ring", "commutative"),
        "recursive_doubling": ("intra_recursivedoubling", None),
        "segmented_ring:1k": ("intra_ring_segmented", "commutative"),
        "segmented_ring": (None, None),  # without a segment size it is the plain ring
    }


def test_no_algorithm_is_credited_where_something_else_outranks_it():
    outranking = {"OMPI_MCA_coll_sm_priority": "100"} if is_open_mpi() else {"MPIR_CVAR_DEVICE_COLLECTIVES": "all"}
    job = launch(MPI, f"bcast --algorithm auto,binomial --sizes 8 {BRIEF}", rank_env=outranking)
    points = outcomes(job)
    assert "time_ns" in points["auto", 8] and "time_ns" not in points["binomial", 8], job
    assert ("component sm outranks" if is_open_mpi() else "device's collectives outrank") in job.stdout


def test_algorithms_take_turns_and_a_slow_one_has_its_own_time():
    fault = {"call": "MPI_Bcast", "comm": "binomial", "action": "skip", "ms": 60_000}
    job = with_fault(MPI, f"bcast --algorithm binomial,auto --sizes 8 --timeout 0 --start barrier {BRIEF}", **fault)
    points = outcomes(job)
    assert points["auto", 8]["time_ns"] < 60e9 <= points["binomial", 8]["time_ns"]
    kinds = [record["type"] for record in job.records if record["type"] in ("test", "point")]
    assert kinds == ["test", "test", "point", "point"]
    assert job.stdout.index("  auto ") < job.stdout.index("  binomial ")


def test_wrong_data_names_the_algorithm():
    fault = {"call": "MPI_Bcast", "comm": "binomial", "action": "corrupt", "rank": 1}
    job = with_fault(MPI, f"bcast --algorithm auto,binomial --sizes 8 {BRIEF}", **fault)
    assert job.status == 3 and "with the algorithm binomial, data arrived wrong on rank 1" in job.stderr, job
    assert outcomes(job)["binomial", 8]["verified"] == "failed"


def test_a_mistyped_algorithm_gets_the_librarys_own_names():
    job = run(MPI, "bcast --algorithm binomal")
    assert job.status == 2 and "binomial" in job.stderr and "scatter" in job.stderr, job


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("latency --algorithm all", "applies to collectives"),
        ("bcast --algorithm all --op nonblocking", "blocking collectives of engine mpi"),
        ("bcast --algorithm pipeline:0", "from 1 byte"),
        ("bcast --algorithm a,,b", "not an algorithm's name"),
        ("guidelines --in-place", "does not apply"),
    ],
)
def test_what_cannot_be_forced_is_refused(options, cause):
    job = run(MPI, options)
    assert job.status == 2 and cause in job.stderr, job


def test_every_composition_delivers_what_its_collective_does():
    job = run(MPI, f"guidelines --sizes 4,1000 {BRIEF}", ranks=3)
    assert job.status == 6, job  # two samples give no interval
    assert len(job.points) == 2 * (8 + 15) and set(job.column("verified")) == {"passed"}
    assert job.only("end")["complete"] and job.only("end")["answer"].startswith("no verdict")


@needs_simgrid
@pytest.mark.parametrize(("bcast", "status"), [("flattree", 5), ("scatter_LR_allgather", 0)])
def test_guidelines_name_a_broadcast_whose_root_sends_to_everyone(tmp_path, bcast, status):
    options = "guidelines --collectives bcast,alltoall --sizes 1M --time 1ms --start barrier"
    job = simulate(Cluster(8), tmp_path, options, f"--cfg=smpi/bcast:{bcast}")
    assert job.status == status, job
    found = of_type(job.records, "finding")
    assert [(f["kind"], f["collective"], f["bytes"], f["faster"]) for f in found] == [
        ("slow-collective", "bcast", 1 << 20, "scatterv+allgatherv")
    ] * (status == 5)
    # The root's link carries the message 7 times, against twice 7/8 of it.
    assert all(f["measured_ns"] / f["expected_ns"] == pytest.approx(4, rel=0.15) for f in found)
    assert all(f["message"] in job.stdout for f in found)
