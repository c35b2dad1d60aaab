"""The options of a measurement, on every engine."""

import statistics

import pytest
from harness.engines import RMA
from harness.jobs import TINY, combinations, run

FEW = "--iterations 4 --warmup 1"
# With more ranks than cores, a library that spins takes milliseconds for each call.
CROWDED = "--sizes 100 --iterations 1 --warmup 1"


@pytest.mark.parametrize(
    ("ranks", "test", "pairs", "pair_count", "idle"),
    [
        (3, "pingpong", "halves", 1, [2]),
        (3, "latency", "2:1", 1, [0]),
        (4, "bibandwidth --window 2", "neighbours", 2, []),
        (5, "rate --window 2", "halves", 2, [4]),
    ],
)
def test_ranks_pair_up_and_those_left_over_are_named(engine, ranks, test, pairs, pair_count, idle):
    job = run(engine, f"{test} --pairs {pairs} {CROWDED}", ranks).passed()

    described = job.only("test")
    assert job.only("run")["ranks"] == len(job.only("run")["placement"]) == ranks
    assert (described["pairs"], described["pair_count"], described["idle_ranks"]) == (pairs, pair_count, idle)
    assert all(f"idle: rank {rank}\n" in job.stdout for rank in idle), job
    assert ("idle" in job.stdout) == bool(idle)


@pytest.mark.parametrize("sync", ["fence", "pscw"])
@pytest.mark.parametrize(("ranks", "test"), [(3, "pingpong"), (4, "exchange --pairs 3:1"), (5, "rate --window 2")])
def test_idle_ranks_do_not_stall_an_active_target_epoch(sync, ranks, test):
    assert run(RMA, f"{test} --sync {sync} {CROWDED}", ranks).passed().only("test")["idle_ranks"]


@pytest.mark.parametrize(("test", "ranks", "messages"), [("bandwidth", 4, 1), ("rate", 4, 2), ("bibandwidth", 2, 2)])
def test_rates_count_one_pair_or_all_pairs_or_both_directions(any_engine, test, ranks, messages):
    point = run(any_engine, f"{test} --window 2 {CROWDED}", ranks).passed().only("point")

    assert point["msgs_per_s"] == pytest.approx(messages * 1e9 / point["time_ns"])
    assert point["mb_per_s"] == pytest.approx(messages * 100 * 1e3 / point["time_ns"])
    assert point["over_ranks"]["min_ns"] <= point["over_ranks"]["mean_ns"] <= point["over_ranks"]["max_ns"]


def test_the_default_window_shrinks_to_hold_16_mib(engine):
    job = run(engine, "bandwidth --sizes 8,2M --iterations 1 --warmup 1").passed()

    assert job.column("window") == [64, 8]


def test_a_given_window_never_shrinks(engine):
    job = run(engine, "bandwidth --sizes 8,2M --window 9 --iterations 1 --warmup 1").passed()

    assert job.column("window") == [9, 9]


@pytest.mark.parametrize(("buffers", "test"), [("rotate", "bibandwidth --window 3"), ("touch", "pingpong")])
def test_data_arrives_in_rotated_or_touched_buffers_at_odd_offsets(engine, buffers, test):
    job = run(engine, f"{test} --buffers {buffers} --offset 3,4093 --sizes 1001,70001 {FEW}").passed()

    described = job.only("test")
    assert (described["buffers"], described["send_offset"], described["recv_offset"]) == (buffers, 3, 4093)
    assert f"buffers: {buffers}; page offsets 3 and 4093" in job.stdout


def test_a_fixed_count_is_timed_exactly_and_tails_are_in_order(engine):
    job = run(engine, "latency --sizes 8 --iterations 1001 --warmup 7 --tails").passed()

    point, tails = job.only("point"), job.only("point")["tails"]
    assert (job.only("test")["iterations"], job.only("test")["warmup"]) == (1001, 7)
    assert (point["iterations"], point["outcome"], tails["count"]) == (1001, "counted", 1001)
    assert point["low_ns"] <= point["time_ns"] <= point["high_ns"]
    assert tails["p50_ns"] <= tails["p99_ns"] <= tails["p999_ns"] <= tails["max_ns"]
    assert "p99.9" in job.stdout


def test_the_time_is_the_median_of_the_recorded_samples(any_engine):
    point = run(any_engine, "latency --sizes 8 --iterations 100").passed().only("point")

    assert len(point["samples_ns"]) == point["samples"]
    assert point["time_ns"] == pytest.approx(statistics.median(point["samples_ns"]))


def test_verify_all_says_that_the_time_includes_the_check(engine):
    job = run(engine, f"exchange --sizes 1,70001 --verify all {FEW}").passed()

    assert "INCLUDES filling and checking" in job.only("test")["time_means"]
    assert job.only("test")["time_means"] in job.stdout


def test_verify_off_marks_its_points_unchecked(engine):
    job = run(engine, f"pingpong --verify off {TINY}")

    assert job.status == 0, job
    assert job.column("verified") == ["unchecked"]


@pytest.mark.parametrize("test", ["pingpong", "bandwidth"])
def test_size_0_has_no_bandwidth_and_one_iteration_has_no_interval(engine, test):
    job = run(engine, f"{test} --sizes 0,1 --iterations 1").passed()

    assert [point.keys() & {"time_ns", "low_ns", "high_ns", "mb_per_s"} for point in job.points] == [
        {"time_ns"},
        {"time_ns", "mb_per_s"},
    ]
    assert job.column("samples") == [1, 1]
    assert job.only("test")["op"] == ("isend" if (engine.op, test) == ("send", "bandwidth") else engine.op)


def test_a_point_converges_exactly_when_its_interval_is_within_the_precision(engine):
    job = run(engine, "pingpong --sizes 8,1k --precision 50% --time 20ms").passed()

    for point in job.points:
        half_width = max(point["high_ns"] - point["time_ns"], point["time_ns"] - point["low_ns"]) / point["time_ns"]
        assert point["outcome"] == ("converged" if half_width <= 0.5 else "out-of-time")


def test_a_point_that_cannot_reach_its_precision_runs_out_of_time_and_is_marked(engine):
    job = run(engine, "pingpong --sizes 8 --precision 0% --time 2ms").passed()

    assert job.column("outcome") == ["out-of-time"]
    assert "ok *\n" in job.stdout and "* did not converge" in job.stdout


def test_a_size_that_an_operation_cannot_take_is_skipped_with_the_reason(engine):
    if "fetch-add" not in {row["op"] for row in combinations(engine)}:
        pytest.skip(f"engine {engine} has no fetch-add")

    job = run(engine, f"latency --op fetch-add --sizes 4,8 {FEW}")

    assert job.status == 0, job
    assert job.column("outcome") == ["skipped", "counted"]
    assert "8 bytes" in job.points[0]["reason"]
    assert f"skipped: {job.points[0]['reason']}" in job.stdout
