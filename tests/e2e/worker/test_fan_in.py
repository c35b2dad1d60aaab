"""All other ranks stream to one, or from it."""

import json

import pytest
from harness.engines import MPI, RMA
from harness.faults import CONTACT, with_fault
from harness.jobs import TINY, halftrip, run
from harness.simulation import needs_simgrid, simulate
from simulated import Cluster


@pytest.mark.parametrize("test", ["fan-in", "fan-out"])
def test_every_origins_data_arrives_and_the_rates_are_of_all(engine, test):
    job = run(engine, f"{test} --target 2 --sizes 8,70001 --window 3 --iterations 2 --warmup 1", 4).passed()

    assert job.only("test").items() >= {"pairs": "all:2", "pair_count": 3, "messages": 3, "idle_ranks": []}.items()
    assert "rates are of all pairs" in job.stdout


@pytest.mark.parametrize(("engine", "call", "action"), [(MPI, "MPI_Isend", "corrupt"), (RMA, "MPI_Put", "drop")])
def test_wrong_data_from_the_last_origin_is_found(engine, call, action):
    job = with_fault(engine, f"fan-in {TINY} --window 2", 3, call=call, action=action, rank=2, first=CONTACT)

    assert job.status == 3 and "on rank 0" in job.messages[0] and "from rank 2" in job.messages[0], job


@needs_simgrid
# SimGrid serves only some puts to one target at once, also in a bare loop, so it cannot show that those overlap.
@pytest.mark.parametrize(
    ("choice", "target", "mb_per_s"), [("--op isend", 0, 25), ("--engine rma", 0, 25), ("--op isend", 1, 3 * 50)]
)
def test_the_origins_share_the_targets_link_and_stream_at_once(tmp_path, choice, target, mb_per_s):
    # Host 0 receives at 0.2% of 100 Gbit/s, and every host sends at 0.4%.
    cluster = Cluster(4, senders=dict.fromkeys(range(4), 0.004), receivers={0: 0.002})

    job = simulate(
        cluster, tmp_path, f"fan-in {choice} --target {target} --sizes 1M --window 2 --iterations 2"
    ).passed()

    assert job.only("point")["mb_per_s"] == pytest.approx(mb_per_s, rel=0.01)


@pytest.mark.parametrize(
    ("engine", "fault"),
    [
        (MPI, {"call": "MPI_Isend", "action": "corrupt", "rank": 0, "first": 2 * CONTACT + 1, "every": 2}),
        (RMA, {"call": "MPI_Get", "action": "drop", "rank": 2, "first": CONTACT}),
    ],
)
def test_wrong_data_at_the_last_rank_of_a_fan_out_is_found(engine, fault):
    job = with_fault(engine, f"fan-out {TINY} --window 2", 3, **fault)

    assert job.status == 3 and "on rank 2" in job.messages[0] and "from rank 0" in job.messages[0], job


@needs_simgrid
@pytest.mark.parametrize(("target", "mb_per_s"), [(0, 25), (1, 3 * 50)])
def test_a_fan_out_fills_the_senders_link_or_those_of_all_receivers_at_once(tmp_path, target, mb_per_s):
    cluster = Cluster(4, receivers=dict.fromkeys(range(4), 0.004), senders={0: 0.002})

    job = simulate(cluster, tmp_path, f"fan-out --target {target} --sizes 1M --window 2 --iterations 2").passed()

    assert job.only("point")["mb_per_s"] == pytest.approx(mb_per_s, rel=0.01)


def test_a_target_that_the_job_lacks_is_refused():
    run(MPI, f"fan-in {TINY} --target 2").assert_refused_once("the target, 2, is a rank that this job lacks")


def test_compare_advises_the_ranks_and_the_target_that_old_had(tmp_path):
    for name, options, ranks in [("old", "", 3), ("new", "--target 1", 4)]:
        records = run(MPI, f"fan-in {TINY} {options}", ranks).passed().records
        (tmp_path / name).write_text("".join(json.dumps(record) + "\n" for record in records))

    refused = halftrip("compare", tmp_path / "old", tmp_path / "new")

    assert refused.status == 2 and "run NEW with --target 0 -n 3" in refused.stderr, refused
