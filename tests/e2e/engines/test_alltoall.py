"""The one-sided all-to-all, on every one-sided engine."""

import itertools

import pytest
from harness.engines import ENGINES, MPI
from harness.jobs import halftrip, run

pytestmark = pytest.mark.parametrize("one_sided", [engine for engine in ENGINES if engine != MPI], ids=str)

# Each variant, at a count of ranks and in an order that alternate.
VARIANTS = list(
    zip(
        itertools.product(["put", "get"], ["bulk", "element"], ["serial", "concurrent"]),
        [3, 4, 4, 3, 4, 3, 3, 4],
        itertools.cycle(["random", "shift", "shift"]),
    )
)


@pytest.mark.parametrize(("variant", "ranks", "order"), VARIANTS, ids=str)
def test_data_arrives_from_every_peer_and_the_figures_follow_from_the_time(one_sided, variant, ranks, order):
    op, granularity, streams = variant
    options = f"--op {op} --granularity {granularity} --streams {streams} --order {order}"

    job = run(one_sided, f"alltoall {options} --sizes 200 --iterations 2 --warmup 0", ranks).passed()

    test, point = job.only("test"), job.only("point")
    assert (test["granularity"], test["streams"], test["order"]) == (granularity, streams, order)
    assert test["peers"] == ranks - 1
    assert point["per_peer_ns"] == pytest.approx(point["time_ns"] / (ranks - 1))
    assert point["mb_per_s"] == pytest.approx(200 * (ranks - 1) / point["time_ns"] * 1000)
    spread = point["over_ranks"]
    assert spread["min_ns"] <= spread["mean_ns"] <= spread["max_ns"] <= point["mean_ns"] * (1 + 1e-9)
    assert point["stride"] == 0


def test_a_size_that_is_not_whole_elements_is_skipped_with_the_reason(one_sided):
    job = run(one_sided, "alltoall --granularity element --sizes 12,16 --iterations 2")

    assert job.status == 0, job
    assert job.column("outcome") == ["skipped", "counted"]
    assert "8-byte" in job.points[0]["reason"]


@pytest.mark.parametrize("options", ["alltoall --pairs 0:1", "latency --order shift", "bandwidth --streams serial"])
def test_options_for_pairs_and_for_all_ranks_do_not_mix(one_sided, options):
    refused = halftrip("run", *options.split(), "--engine", one_sided)

    assert refused.status == 2
    assert "not apply" in refused.stderr
