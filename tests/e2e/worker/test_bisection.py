"""All hosts stream at once, in pairs that each round draws anew."""

import itertools
import json

import pytest
from harness.engines import MPI, RMA
from harness.faults import CONTACT, traced, with_fault
from harness.jobs import TINY, halftrip, run
from harness.simulation import needs_simgrid, simulate, simulate_on
from simulated import Cluster
from under_load import core_mb_per_s

STREAM = "bisection --sizes 256k --window 1 --iterations 8 --warmup 1"


def slow_star(hosts):
    """Each host sends at 1% of 100 Gbit/s, which is 125 MB/s."""
    return Cluster(hosts, senders=dict.fromkeys(range(hosts), 0.01))


@needs_simgrid
@pytest.mark.parametrize(("hosts", "leaf", "cut"), [(8, 4, "halves"), (12, 4, "halves"), (24, 3, "random")])
def test_it_reads_the_capacity_of_a_core_that_is_the_bottleneck(tmp_path, hosts, leaf, cut):
    tree = Cluster(hosts, leaf=leaf, uplink=0.1)

    job = simulate(tree, tmp_path, f"{STREAM} --cut {cut}").passed()

    assert job.only("point")["mb_per_s"] == pytest.approx(core_mb_per_s(tree), rel=0.05)


@needs_simgrid
def test_the_time_is_the_slowest_pairs_and_the_other_pairs_rates_stand_beside_it(tmp_path):
    job = simulate(Cluster(6, senders=slow_star(6).senders | {4: 0.005}), tmp_path, STREAM).passed()

    point = job.only("point")
    assert point["mb_per_s"] == pytest.approx(3 * 125, rel=0.01)
    # The mean time is 4/3 of a healthy pair's.
    rates = {"min_mb_per_s": 125, "mean_mb_per_s": 250 * 3 / 4, "max_mb_per_s": 250}
    assert point["per_pair"] == pytest.approx(rates, rel=0.01)
    assert [float(cell) for cell in job.stdout.splitlines()[-1].split()[-5:-2]] == pytest.approx(
        list(rates.values()), rel=0.01
    )


@needs_simgrid
@pytest.mark.parametrize("hosts", [[0, 1, 0, 1], [0, 0, 1, 1, 2, 2]])
def test_partners_are_on_different_hosts_however_the_ranks_lie(tmp_path, hosts):
    job = simulate_on(slow_star(3), hosts, tmp_path, f"{STREAM} --cut random").passed()

    # Two hosts stream in every round, and a pair within one would be far quicker.
    assert job.only("test")["pair_count"] == 2
    assert job.only("point")["samples_ns"] == pytest.approx([2 * 2**18 / 0.125] * 8, rel=0.01)


@needs_simgrid
def test_hosts_with_different_numbers_of_ranks_are_refused(tmp_path):
    job = simulate_on(Cluster(2), [0, 0, 1], tmp_path, STREAM)

    job.assert_refused_once("same number of ranks on every host", "from 1 to 2")


def test_every_engine_follows_its_new_partners_while_an_odd_rank_rests(engine):
    job = run(engine, "bisection --cut random --sizes 8,70001 --window 3 --iterations 6 --warmup 1", 3).passed()

    assert job.only("test").items() >= {"pairs": "random", "pair_count": 1, "messages": 2}.items()


@pytest.mark.parametrize("sync", ["pscw", "fence"])
def test_an_active_target_follows_its_new_partners_too(sync):
    run(RMA, f"bisection --sync {sync} --cut random --sizes 8 --window 3 --iterations 6 --warmup 1", 3).passed()


def pairs_by_round(options):
    _, calls = traced(MPI, f"bisection --sizes 16 --window 1 --iterations 8 --warmup 1 {options}", 4)
    peers = [call.peer for call in calls if (call.rank, call.name, call.bytes) == (0, "MPI_Isend", 16)]
    return [peer for peer, _ in itertools.groupby(peers)]


def test_rounds_draw_new_partners_from_the_other_half_or_from_all():
    assert set(pairs_by_round("")) == {2, 3}
    assert set(pairs_by_round("--cut random")) == {1, 2, 3}


@pytest.mark.parametrize("action", ["corrupt", "drop"])
def test_wrong_data_in_one_later_round_is_found(action):
    # The first visit has a check, a warm-up and a timed iteration, and the second starts with a check.
    fault = {"call": "MPI_Isend", "action": action, "rank": 3, "first": CONTACT + 3, "every": 0}

    job = with_fault(MPI, "bisection --sizes 8 --window 1 --iterations 3 --warmup 1", 4, **fault)

    assert job.status == 3 and "from rank 3" in job.messages[0], job


@needs_simgrid
def test_compare_keeps_the_two_cuts_apart(tmp_path):
    for cut in ("halves", "random"):
        records = simulate(Cluster(2), tmp_path, f"bisection {TINY} --cut {cut}").passed().records
        (tmp_path / cut).write_text("".join(json.dumps(record) + "\n" for record in records))

    refused = halftrip("compare", tmp_path / "halves", tmp_path / "random")

    assert refused.status == 2 and "run NEW with --cut halves" in refused.stderr, refused
