"""How a collective's calls start: on a synchronised clock, or after a barrier."""

import pytest
import starts
from harness.classic import stand_in
from harness.engines import MPI, SHMEM
from harness.faults import with_fault
from harness.jobs import BIN, halftrip, record
from harness.simulation import needs_simgrid
from setting import Setting


@pytest.fixture
def setting(tmp_path):
    return Setting(BIN.parent, (), 1, False, tmp_path)


@needs_simgrid
@pytest.mark.parametrize(
    ("collective", "ranks"),
    [
        ("barrier", 11),
        ("bcast", 2),
        ("bcast", 7),
        ("reduce", 5),
        ("allreduce", 8),
        ("gather", 3),
        ("alltoall", 6),
        ("halo", 4),
        ("halo", 12),
    ],
)
def test_with_a_skewed_barrier_and_clocks_that_drift_the_time_is_within_2_percent(setting, collective, ranks):
    assert max(map(abs, starts.errors(setting, collective, ranks))) < 0.02


@needs_simgrid
@pytest.mark.parametrize("collective", ["bcast", "allreduce"])
def test_on_that_cluster_a_start_after_the_barrier_is_far_off(setting, collective):
    assert min(map(abs, starts.errors(setting, collective, 7, "--start", "barrier"))) > 0.2


@needs_simgrid
def test_late_starts_are_dropped_and_counted_and_others_take_their_place(setting):
    command = [*starts.command(setting, "reduce", 3), "--sizes", 8, "--iterations", 24]

    # Two of three are late, so a median that kept them would be a late one.
    job = record(command, {"SKEW_ON_TIME_EVERY": "3"}).passed()

    point, true_ns = job.only("point"), 1000 * starts.true_times_us(setting, "reduce", 3)[8]
    assert (point["iterations"], point["late_starts"]) == (24, 48)
    assert [point["time_ns"], point["mean_ns"]] == pytest.approx([true_ns] * 2, rel=0.02)
    assert record(command).only("point")["late_starts"] == 0


@needs_simgrid
def test_a_test_whose_every_start_is_late_gives_no_time_and_fails(setting):
    command = [*starts.command(setting, "reduce", 3), "--sizes", 8, "--iterations", 1]

    job = record([*command, "--start", "clock"], {"SKEW_ON_TIME_EVERY": "1000000"})

    point = job.only("point")
    assert (job.status, point["outcome"], point.get("time_ns")) == (1, "skipped", None), job
    assert point["late_starts"] > 0 and "--start barrier" in job.stderr


@needs_simgrid
def test_ranks_that_never_meet_a_start_get_a_barrier_unless_the_clock_is_asked_for(setting):
    command = [*starts.command(setting, "reduce", 3), "--sizes", 8, "--iterations", 1]

    job = record(command, {"SKEW_ON_TIME_EVERY": "1000000"}).passed()

    assert job.only("test")["start"] == "barrier" and job.only("point")["time_ns"] > 0


@pytest.mark.parametrize(("engine", "call"), [(MPI, "MPI_Allreduce"), (SHMEM, "shmem_int_sum_to_all")], ids=str)
@pytest.mark.parametrize("rank", [0, 1])
def test_a_real_runtime_starts_on_clocks_that_are_100_s_apart(engine, call, rank):
    """The first call is the check's, before the clocks are compared. Taken for one, they would stall the job."""
    options = "allreduce --start clock --sizes 8 --iterations 8"

    job = with_fault(engine, options, call=call, action="age", rank=rank, every=0).passed()

    assert (job.only("test")["start"], job.only("point")["iterations"]) == ("clock", 8)
    assert job.only("point")["time_ns"] < 50e9


def test_a_stand_in_keeps_its_barrier_and_refuses_the_option():
    kept, asked = (stand_in(MPI, f"osu_allreduce -m 8:8 -i 2 -x 1 {more}") for more in ("", "--start clock"))

    assert (kept.status, kept.only("test")["start"]) == (0, "barrier"), kept
    assert "late_starts" not in kept.only("point")
    assert (asked.status, asked.records) == (2, []) and "--start" in asked.stderr, asked


@pytest.mark.parametrize("test", ["latency", "overlap", "alltoall --engine rma", "links", "survey"])
def test_the_option_is_refused_where_no_collective_is_timed(test):
    refused = halftrip("run", *test.split(), "--start", "barrier")

    assert refused.status == 2, refused
    assert f"--start does not apply to {test.split()[0]}" in refused.stderr
