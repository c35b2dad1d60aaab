"""A few hosts measure, in quiet and while the others load the network."""

import json
import re

import pytest
from harness import hosts
from harness.engines import MPI
from harness.faults import with_fault, with_hang
from harness.jobs import halftrip, run
from harness.results import csv_rows, of_type
from harness.simulation import needs_simgrid, simulate, simulate_on
from simulated import Cluster
from under_load import SEED_ACROSS, split_in_two

PROBES = ["pingpong", "bandwidth", "allreduce"]
LOADS = ["alltoall", "fan-in", "fan-out", "mixed"]
QUICK = f"congestion --iterations 2 --warmup 1 --seed {SEED_ACROSS}"

# With that seed, among four ranks.
PROBING_RANK, LOADING_RANK = 3, 2


def rows(job):
    """The points, by their probe and load."""
    assert job.status == 0 and job.only("end")["complete"], job
    tests = {test["id"]: test for test in of_type(job.records, "test")}
    assert set(job.column("verified")) == {"passed"}, job
    return {(tests[point["test"]]["probe"], tests[point["test"]]["load"]): point for point in job.points}


def save(job, path):
    path.write_text("".join(json.dumps(record) + "\n" for record in job.records))
    return path


def slow_star(count):
    """Each host sends at 125 MB/s, which keeps the load's messages few."""
    return Cluster(count, senders=dict.fromkeys(range(count), 0.01))


@pytest.fixture(scope="module")
def on_one_switch(tmp_path_factory):
    options = "congestion --iterations 1 --warmup 1"
    return simulate(slow_star(8), tmp_path_factory.mktemp("star"), options)


@needs_simgrid
def test_a_load_that_shares_no_link_with_the_probes_has_no_impact(on_one_switch):
    found = rows(on_one_switch)

    assert list(found) == [(probe, load) for probe in PROBES for load in LOADS]
    assert all(0.9 < point["impact"] < 1.1 and 0.9 < point["impact_mean"] < 1.1 for point in found.values()), found
    assert "8 hosts are too few to compare with GPCNeT" in on_one_switch.warning("few-hosts")


@needs_simgrid
def test_the_load_keeps_its_links_full_while_it_is_on(on_one_switch):
    # Six hosts load, and in the mix two for each. SimGrid sends a rank's own block of an alltoall over its link too.
    senders = {"alltoall": 6 * 5 / 6, "fan-in": 5, "fan-out": 1, "mixed": 2 * 1 / 2 + 1 + 1}

    for (_, load), point in rows(on_one_switch).items():
        assert 0.9 < point["load_mb_per_s"] / (125 * senders[load]) <= 1.001 and point["load_share"] > 0.9, point


@needs_simgrid
def test_the_probes_times_are_gpcnets(on_one_switch):
    found = rows(on_one_switch)

    # An exchange takes a microsecond on the links, and sends two messages. SimGrid adds 16 bytes to each.
    assert found["pingpong", "mixed"]["quiet"]["time_ns"] == pytest.approx((1000 + 2 * 24 / 0.125) / 2, rel=0.01)
    assert found["bandwidth", "mixed"].items() >= {"bytes": 2**17, "window": 8}.items()
    assert found["bandwidth", "mixed"]["mb_per_s"] == pytest.approx(125, rel=0.01)


@needs_simgrid
def test_each_probe_keeps_its_own_loop_where_hosts_are_too_few_for_the_mixed_load(tmp_path):
    found = rows(simulate(Cluster(4), tmp_path, QUICK))

    assert list(found) == [(probe, load) for probe in PROBES for load in LOADS[:-1]]
    for probe in PROBES:
        quiet_ns = [found[probe, load]["quiet"]["time_ns"] for load in LOADS[:-1]]
        assert quiet_ns == pytest.approx([quiet_ns[-1]] * 3, rel=0.01), probe


@needs_simgrid
def test_the_table_the_csv_and_the_report_have_a_row_for_each_probe_and_load(on_one_switch, tmp_path):
    path = save(on_one_switch, tmp_path / "result.jsonl")
    cases = [(probe, load) for probe in PROBES for load in LOADS]

    exported = csv_rows(halftrip("export", path, "--format", "csv").stdout)
    assert halftrip("report", path, "-o", tmp_path / "report.html").status == 0

    assert re.findall(r"^(\w+) +([\w-]+) +(?:us|MB/s) +\d", on_one_switch.stdout, re.MULTILINE) == cases
    assert on_one_switch.stdout.count("halftrip congestion") == 1
    assert halftrip("export", path).stdout == on_one_switch.stdout
    assert [(row["probe"], row["load"]) for row in exported] == cases
    assert [float(row["impact"]) for row in exported] == pytest.approx(on_one_switch.column("impact"), rel=1e-4)
    assert re.findall(r"<tr><th>(\w+)</th><td>([\w-]+)</td><td>8</td>", (tmp_path / "report.html").read_text()) == cases


@needs_simgrid
def test_every_loaded_sample_is_slowed_on_a_shared_link_and_no_quiet_one_is(tmp_path):
    tree = Cluster(4, leaf=2, uplink=0.01)
    options = f"congestion --probe pingpong --load fan-in --iterations 64 --warmup 1 --seed {SEED_ACROSS}"

    job = simulate(tree, tmp_path, options)

    (point,) = rows(job).values()
    assert job.only("test")["probe_hosts"] == ["node0", f"node{PROBING_RANK}"]
    quiet_ns = (2000 + 2 * 24 / 0.125) / 2
    assert [point["quiet"][key] for key in ("time_ns", "mean_ns", "p99_ns")] == pytest.approx([quiet_ns] * 3, rel=0.02)
    # The exchange's two messages share the link equally with the load's window of 64.
    assert point["samples_ns"] == pytest.approx([(2000 + (2 + 64) * 24 / 0.125) / 2] * 8, rel=0.02)
    assert point["impact"] == pytest.approx(point["time_ns"] / quiet_ns, rel=0.02)
    assert point["impact_p99"] == pytest.approx(point["tails"]["p99_ns"] / quiet_ns, rel=0.02)


@needs_simgrid
def test_a_fifth_of_the_hosts_probe_and_the_seed_chooses_them(tmp_path):
    options = "congestion --probe pingpong --load mixed --iterations 1 --warmup 1 --seed"

    jobs = [simulate(slow_star(21), tmp_path, f"{options} {seed}").passed() for seed in (1, 2)]

    one, other = (job.only("test") for job in jobs)
    assert (len(one["probe_hosts"]), one["load_hosts"]) == (5, 16) and one["probe_hosts"] != other["probe_hosts"]
    assert not jobs[0].warning("few-hosts")


@needs_simgrid
def test_each_place_on_the_hosts_has_a_ring_and_a_load_of_its_own(tmp_path):
    options = "congestion --probe bandwidth,allreduce --load fan-out --iterations 1 --warmup 1"

    found = rows(simulate_on(slow_star(4), [0, 1, 2, 3] * 2, tmp_path, options))

    # Two ranks share each link. A reduction among two hosts is one exchange, and among four ranks it would be two.
    assert found["bandwidth", "fan-out"]["mb_per_s"] == pytest.approx(125 / 2, rel=0.01)
    assert found["bandwidth", "fan-out"]["load_mb_per_s"] == pytest.approx(125, rel=0.05)
    assert found["allreduce", "fan-out"]["time_ns"] == pytest.approx(1000 + 2 * 24 / 0.125, rel=0.01)


def test_a_load_that_shares_a_shaped_link_with_the_probe_has_an_impact(tmp_path):
    with hosts.cluster(4, tmp_path) as cluster:
        split_in_two(cluster, 80)

        job = cluster.run(MPI, f"{QUICK} --probe pingpong --load fan-in --iterations 3")

    # The link's queue holds some of the load's windows, each of 256 KiB or 26 ms.
    (point,) = rows(job).values()
    assert job.only("test")["probe_hosts"] == ["host0", f"host{PROBING_RANK}"]
    assert point["impact"] > 2 and point["load_mb_per_s"] < 1.2 * 80 / 8, point


@pytest.mark.parametrize(
    ("case", "fault", "said"),
    [
        ("pingpong --load fan-out", {"action": "drop", "bytes": 8, "first": 5}, f"from rank {PROBING_RANK}"),
        ("bandwidth --load alltoall", {"action": "corrupt", "bytes": 2**17, "first": 15}, f"from rank {PROBING_RANK}"),
        ("allreduce --load fan-in", {"action": "corrupt", "call": "MPI_Allreduce"}, f"on rank {PROBING_RANK}"),
        ("pingpong --load fan-in", {"action": "corrupt", "bytes": 4096, "rank": LOADING_RANK}, "in the load fan-in"),
    ],
)
def test_wrong_data_in_a_probe_or_in_the_load_is_found(case, fault, said):
    job = with_fault(MPI, f"{QUICK} --probe {case}", 4, **{"call": "MPI_Isend", "rank": PROBING_RANK, **fault})

    assert job.status == 3 and said in job.messages[0], job
    assert job.only("point")["verified"] == "failed"


def test_a_rank_that_hangs_in_the_load_ends_the_job():
    job = with_hang(MPI, f"{QUICK} --probe pingpong --load fan-in", 4, call="MPI_Isend", rank=LOADING_RANK)

    assert job.status == 4, job
    assert re.search(rf"stalled: rank {LOADING_RANK} .*: the load fan-in, phase loading", job.stderr), job


def test_launches_are_pooled_into_one_row_with_the_median_of_their_impacts():
    job = run(MPI, f"{QUICK} --probe allreduce --load alltoall --budget 1ms --format csv", 4)

    (row,) = csv_rows(job.stdout)
    impacts = sorted(job.column("impact"))
    assert job.status == 0 and int(row["launches"]) == len(impacts), job
    assert impacts[(len(impacts) - 1) // 2] * 0.999 < float(row["impact"]) < impacts[len(impacts) // 2] * 1.001


@needs_simgrid
def test_compare_keeps_probes_and_loads_apart(tmp_path):
    cases = {"old": "--probe pingpong --load fan-in", "new": "--probe pingpong --load fan-out"}
    paths = [save(simulate(slow_star(4), tmp_path, f"{QUICK} {case}"), tmp_path / name) for name, case in cases.items()]

    refused = halftrip("compare", *paths)

    assert refused.status == 2 and "run NEW with --load fan-in" in refused.stderr, refused


@needs_simgrid
@pytest.mark.parametrize(
    ("count", "options", "said"),
    [
        (3, "", "needs at least 4 hosts"),
        (7, "--load mixed", "--load mixed needs at least 8 hosts"),
        (4, "--load fan-in,incast", "unknown load 'incast'"),
        (4, "--sizes 8", "--sizes does not apply to congestion"),
        (4, "--engine rma", "runs on engine mpi alone"),
    ],
)
def test_what_it_cannot_do_is_refused(tmp_path, count, options, said):
    simulate(Cluster(count), tmp_path, f"congestion {options}").assert_refused_once(said)
