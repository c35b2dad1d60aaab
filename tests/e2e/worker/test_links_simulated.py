"""`links` on simulated clusters, where the worker's own sources run on SimGrid and every figure is known."""

import itertools
import re
import shlex

import pytest
from harness.jobs import halftrip, record
from harness.processes import execute
from harness.results import of_type
from harness.simulation import WORKER, needs_simgrid, plain_command, simulate
from simulated import Cluster

pytestmark = needs_simgrid

# The simulator really copies and checks each message, so they are small.
SMALL = ["--sizes", "64k", "--iterations", "1"]


def scan(cluster, folder, *options):
    return record([*cluster.launcher(folder), WORKER, "links", *SMALL, *options])


def found(job):
    return sorted(
        tuple(f[key] for key in ("kind", "host", "from", "to") if key in f) for f in of_type(job.records, "finding")
    )


def test_a_host_and_a_link_at_70_percent_are_named_among_64(tmp_path):
    cluster = Cluster(64, senders={10: 0.7}, receivers={10: 0.7}, pairs={(40, 9): 0.7})

    job = scan(cluster, tmp_path, "--sizes", "256k", "--window", "1", "--exclude-file", tmp_path / "bad")

    assert job.status == 5, job
    assert found(job) == [("slow-host", "node10"), ("slow-link", "node40", "node9")]
    for finding in of_type(job.records, "finding"):
        assert 0.68 < finding["measured_mb_per_s"] / finding["expected_mb_per_s"] < 0.8
    assert (tmp_path / "bad").read_text() == "node9,node10,node40\n"
    assert len({(point["from"], point["to"]) for point in job.points}) == len(job.points) == 64 * 63
    assert job.only("end")["complete"]
    assert job.stdout.index("Verdict: 2 faults") < job.stdout.index("The slowest pairs")


@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        ({}, []),
        ({"senders": {1: 0.002}}, [("slow-sender", "node1")]),
        ({"receivers": {0: 0.002}}, [("slow-receiver", "node0")]),
        ({"pairs": {(3, 1): 0.002}}, [("slow-link", "node3", "node1")]),
        (
            {"receivers": {2: 0.002}, "pairs": {(0, 3): 0.002}},
            [("slow-link", "node0", "node3"), ("slow-receiver", "node2")],
        ),
    ],
    ids=["healthy", "sender", "receiver", "link", "two-faults"],
)
def test_with_the_defaults_a_limited_link_is_named_with_its_rate_and_nothing_else_is(tmp_path, limits, expected):
    job = simulate(Cluster(4, **limits), tmp_path, "links")

    assert (job.status, found(job)) == (5 if expected else 0, expected), job
    for finding in of_type(job.records, "finding"):
        assert finding["measured_mb_per_s"] == pytest.approx(25, rel=0.01)  # 0.2% of 100 Gbit/s


@pytest.mark.parametrize("at_ms", [2, 7, 14, 18])
def test_a_slow_spell_of_the_machine_widens_intervals_and_moves_no_figure(tmp_path, at_ms):
    # A pass takes 8 ms. For 4 ms, every window takes 240 us, and not 170.
    spell = {"SKEW_SPELL_AT_NS": f"{at_ms}e6", "SKEW_SPELL_NS": "4e6"}

    job = record(plain_command(Cluster(6), tmp_path, "links"), spell).passed()

    assert (found(job), job.only("end")["scan"].get("retests", [])) == ([], [])
    assert job.column("mb_per_s") == pytest.approx([12500] * 30, rel=0.02)
    widened = [point for point in job.points if point["high_ns"] > 1.3 * point["time_ns"]]
    assert 0 < len(widened) < 30
    assert "20% slower" in job.only("end")["scan"]["covered"]


def test_a_terminal_sees_the_slowest_and_the_fastest_pair_before_the_scan_ends(tmp_path):
    command = plain_command(Cluster(4, pairs={(3, 1): 0.002}), tmp_path, "links")

    shown_lines = execute(command, {"HALFTRIP_PROGRESS": "1"}).stderr

    assert re.search(r"33%, \d+ s left; pairs so far: 25.0 to 12\d\d\d MB/s", shown_lines)


def test_a_quick_scan_has_eight_rounds_and_tells_senders_from_receivers(tmp_path):
    job = scan(Cluster(33, senders={5: 0.5}, receivers={20: 0.5}), tmp_path, "--quick")

    assert found(job) == [("slow-receiver", "node20"), ("slow-sender", "node5")]
    assert job.only("test")["rounds"] == 8
    assert len(job.points) == 8 * 32


def test_an_oversubscribed_core_is_contention_and_neither_blames_a_host_nor_clears_one(tmp_path):
    job, verdict, listed = shown(Cluster(24, leaf=8, uplink=1), tmp_path, listed="node0\n")

    assert (job.status, found(job), listed) == (0, [("contention",)], "node0\n"), job
    assert "as closely as this scan could tell" in verdict and "equal" not in verdict
    assert "--tolerance would not have shown" in job.stderr


def test_a_bad_host_is_found_under_an_oversubscribed_core(tmp_path):
    job = scan(Cluster(24, senders={13: 0.5}, leaf=8, uplink=1), tmp_path, "--sizes", "256k")

    assert found(job) == [("contention",), ("slow-sender", "node13")]


@pytest.mark.parametrize(
    ("limit", "expected"),
    [
        ("--min-bandwidth=10Gbit/s", []),
        ("--min-bandwidth=200Gbit/s", [("slow-fabric",)]),
        ("--max-latency=100us", []),
        ("--max-latency=500ns", [("slow-fabric",)]),
    ],
)
def test_a_fabric_that_is_bad_throughout_is_one_finding_against_a_limit(tmp_path, limit, expected):
    job = scan(Cluster(7), tmp_path, limit)

    assert found(job) == expected
    assert job.status == (5 if expected else 0)


@pytest.mark.parametrize(("tolerance", "expected"), [("20%", []), ("5%", [("slow-sender", "node2")])])
def test_the_tolerance_decides_on_a_host_that_is_a_little_slow(tmp_path, tolerance, expected):
    assert found(scan(Cluster(6, senders={2: 0.85}), tmp_path, "--tolerance", tolerance)) == expected


def test_a_small_job_gets_a_map_in_natural_order_which_export_repeats(tmp_path):
    cluster = Cluster(11, pairs={(10, 2): 0.2})
    result = tmp_path / "links.jsonl"

    live = execute([*cluster.launcher(tmp_path), WORKER, "links", *SMALL, "-o", result])

    rows = [line for line in live.stdout.splitlines() if line.startswith("  node")]
    assert [row.split()[0] for row in rows] == [f"node{host}" for host in range(11)]
    assert [cell.endswith("##") for cell in rows[10].split()[2:]] == [column == 2 for column in range(11)]
    assert not any("#" in row for row in rows[:10])
    assert live.stdout.startswith(halftrip("export", result).stdout)


def shown(cluster, folder, *options, listed=None):
    """The job, with its table on standard output and the text of its list of hosts, which starts as `listed`."""
    if listed is not None:
        (folder / "bad").write_text(listed)
    job = scan(cluster, folder, "--exclude-file", folder / "bad", *options)
    verdict = next(line for line in job.stdout.splitlines() if line.startswith("Verdict"))
    return job, verdict, (folder / "bad").read_text()


def marked(job, mark):
    rows = [line for line in job.stdout.splitlines() if line.startswith("  node")]
    cells = {(row, column): cell for row, line in enumerate(rows) for column, cell in enumerate(line.split()[2:])}
    return {pair for pair, cell in cells.items() if cell.endswith(mark)}


def with_slow_hosts(count, slow):
    return Cluster(count, senders=dict.fromkeys(slow, 0.05), receivers=dict.fromkeys(slow, 0.05))


def test_slow_hosts_are_named_and_marked_though_they_are_most(tmp_path):
    job, _, listed = shown(with_slow_hosts(6, [0, 2, 3, 5]), tmp_path)

    assert (job.status, listed) == (5, "node0,node2,node3,node5\n")
    assert found(job) == [("slow-host", f"node{host}") for host in (0, 2, 3, 5)]
    assert marked(job, "##") == set(itertools.permutations(range(6), 2)) - {(1, 4), (4, 1)}


def test_slow_hosts_are_named_against_a_limit_that_the_others_reach(tmp_path):
    job, _, listed = shown(with_slow_hosts(6, [0, 1, 2]), tmp_path, "--min-bandwidth", "16Gbit/s")

    assert (job.status, listed) == (5, "node0,node1,node2\n")
    assert [finding["expected_mb_per_s"] for finding in of_type(job.records, "finding")] == [pytest.approx(2000)] * 3


@pytest.mark.parametrize("behind", [{3, 4, 5}, {1, 4}], ids=["three-and-three", "four-and-two"])
def test_a_slow_uplink_is_one_finding_and_drains_nobody(tmp_path, behind):
    crossing = {(a, b) for a, b in itertools.permutations(range(6), 2) if (a in behind) != (b in behind)}

    job, _, listed = shown(Cluster(6, pairs=dict.fromkeys(crossing, 0.05)), tmp_path)

    assert (job.status, listed, found(job)) == (5, "", [("slow-uplink",)])
    finding = job.only("finding")
    assert finding["hosts"] == [f"node{host}" for host in sorted(behind)]
    assert all(f"node{host}" in finding["message"] for host in range(6))
    assert marked(job, "##") == crossing


@pytest.mark.parametrize("slow", [[0], [0, 1]])
def test_two_hosts_have_no_verdict_and_stay_on_the_list(tmp_path, slow):
    job, verdict, listed = shown(with_slow_hosts(2, slow), tmp_path, listed="node0\n")

    assert (job.status, listed) == (6, "node0\n")
    assert verdict.startswith("Verdict: none") and "--min-bandwidth" in job.messages[-1]
    assert job.only("end")["complete"]


def test_two_hosts_have_a_verdict_against_a_limit(tmp_path):
    job, _, listed = shown(Cluster(2), tmp_path, "--min-bandwidth", "10Gbit/s", listed="node0\n")

    assert (job.status, listed) == (0, "")


def test_equal_hosts_pass_only_as_equal_and_do_not_clear_each_other(tmp_path):
    every = ",".join(f"node{host}" for host in range(6)) + "\n"

    job, verdict, listed = shown(with_slow_hosts(6, range(6)), tmp_path, listed=every)

    assert (job.status, listed) == (0, every)
    assert "equal to each other, at " in verdict and "nothing else was checked" in verdict
    assert "Covered: all 30 directed pairs of 6 hosts, at 64 KiB;" in job.stdout and "20% slower" in job.stdout


def test_a_pair_that_was_slow_only_in_the_scan_is_marked_as_retested_and_the_verdict_says_so(tmp_path):
    job, verdict, _ = shown(Cluster(8, leaf=4, uplink=1), tmp_path, "--sizes", "256k")

    retests = job.only("end")["scan"]["retests"]
    assert job.status == 0 and "#" not in job.stdout
    assert marked(job, "r") == {(retest["from_rank"], retest["to_rank"]) for retest in retests} != set()
    assert f"{len(retests)} pairs were slow in the scan, and reached" in verdict


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], "node3,other7,rack[1-4,9]\n"),
        (["--quick"], "node1,node3,other7,rack[1-4,9]\n"),
        (["--min-bandwidth=200Gbit/s"], "node1,node3,other7,rack[1-4,9]\n"),
    ],
    ids=["cleared", "not-all-its-pairs", "under-the-limit"],
)
def test_the_list_loses_only_hosts_that_the_scan_cleared(tmp_path, options, expected):
    _, _, listed = shown(Cluster(10, senders={3: 0.2}), tmp_path, *options, listed="other7,node1\nrack[1-4,9]\n")

    assert listed == expected


@pytest.mark.parametrize(
    ("cluster", "before", "why"),
    [
        (with_slow_hosts(4, [0, 1, 2]), "node0,node1\n", "too few other hosts"),
        (with_slow_hosts(3, [0, 1]), "node0\n", "too few other hosts"),
        (with_slow_hosts(6, range(5)), "node0,node1,node2\n", "too few other hosts"),
        (with_slow_hosts(6, range(5)), "node0,node[1,2-3]\n", "too few other hosts"),
        (Cluster(8, leaf=4, uplink=0.05), "node0\n", "uplink could hide"),
    ],
    ids=["a-third-is-slow", "one-pair-beside-it", "as-many-listed", "listed-in-a-range", "uplink"],
)
def test_a_host_stays_on_the_list_where_the_scan_is_no_evidence_and_a_warning_says_why(tmp_path, cluster, before, why):
    job, _, listed = shown(cluster, tmp_path, listed=before)

    assert listed == before
    assert [why in w["message"] for w in of_type(job.records, "warning") if w["code"] == "not-cleared"] == [True]


@pytest.mark.parametrize(("before", "after"), [("node2\n", ""), ("node2,node[4-9]\n", "node[4-9]\n")])
def test_a_repaired_host_leaves_the_list_beside_three_healthy_ones(tmp_path, before, after):
    job, _, listed = shown(Cluster(4), tmp_path, listed=before)

    assert (job.status, listed) == (0, after)
    assert "not-cleared" not in job.stderr


@pytest.mark.parametrize("text", ['{"type":"run","schema":1}\n', "some notes\n", "bytes,time\n8,0.5\n", "a\0b"])
def test_a_file_that_is_no_list_of_hosts_is_refused_before_the_scan(tmp_path, text):
    (tmp_path / "other").write_text(text)

    job = scan(Cluster(3), tmp_path, "--exclude-file", tmp_path / "other")

    assert (job.status, job.points, (tmp_path / "other").read_text()) == (2, [], text)
    assert "no list of hosts" in job.stderr


@pytest.mark.parametrize(
    ("cluster", "expected"),
    [
        (with_slow_hosts(2, [0]), ["No verdict", 'class="verdict warn"', "Covered: all 2 directed pairs"]),
        (with_slow_hosts(4, [0, 1]), ["of a good pair", "Covered: all 12 directed pairs"]),
        (Cluster(4, leaf=2, uplink=0.05), ["1 link fault", "slow-uplink", '<circle fill="none"']),
    ],
    ids=["no-verdict", "most-are-slow", "uplink"],
)
def test_the_report_agrees_with_the_verdict(tmp_path, cluster, expected):
    execute([*cluster.launcher(tmp_path), WORKER, "links", *SMALL, "-o", tmp_path / "links.jsonl"])

    page = halftrip("report", tmp_path / "links.jsonl", "-o", "-").stdout

    assert [text for text in expected if text not in page] == []


def scan_two_ranks_on_each(cluster, folder, *options):
    launcher = cluster.launcher(folder)
    launcher[launcher.index("-np") + 1] = str(2 * cluster.hosts)
    return record([*launcher, WORKER, "links", *SMALL, "--all-ranks", *options])


def test_a_slow_link_is_one_finding_however_many_ranks_use_it(tmp_path):
    job = scan_two_ranks_on_each(Cluster(4, pairs={(3, 1): 0.05}), tmp_path)

    assert [finding for finding in found(job) if finding != ("contention",)] == [("slow-link", "node3", "node1")]


def test_a_limit_that_is_missed_inside_hosts_is_not_laid_on_the_network(tmp_path):
    job = scan_two_ranks_on_each(Cluster(3, pairs={(0, 1): 1}), tmp_path, "--min-bandwidth=10000GB/s")

    messages = [f["message"] for f in of_type(job.records, "finding") if f["kind"] == "slow-fabric"]
    assert [("whole fabric" in text, "inside a host" in text) for text in messages] == [(True, False), (False, True)]


def test_the_list_of_hosts_may_not_be_the_result_file(tmp_path):
    result = tmp_path / "links.jsonl"
    options = ["-o", result, "--exclude-file", f"{tmp_path}/./links.jsonl"]

    refused = execute([*Cluster(3).launcher(tmp_path), WORKER, "links", *SMALL, *options])

    assert refused.status == 2
    assert "would overwrite the result file" in refused.stderr


def test_a_scan_that_was_cut_short_says_so_though_another_follows_it(tmp_path):
    result = tmp_path / "links.jsonl"
    execute([*Cluster(3, senders={1: 0.2}).launcher(tmp_path), WORKER, "links", *SMALL, "-o", result])
    lines = result.read_text().splitlines(keepends=True)
    result.write_text("".join(lines[:-3] + lines[:-1] + lines))

    verdicts = [line for line in halftrip("export", result).stdout.splitlines() if line.startswith("Verdict")]

    assert verdicts == [
        "Verdict: none, as the scan did not finish",
        "Verdict: 1 fault, and the scan did not finish",
        "Verdict: 1 fault",
    ]


def tree(**faults):
    """Four leaves of 8 hosts, with half as much bandwidth to the spines."""
    return Cluster(32, leaf=8, uplink=4, **faults)


@pytest.mark.parametrize("quick", [False, True], ids=["by-latency", "quick-with-topology"])
@pytest.mark.parametrize("spines", [1, 4])
def test_a_slow_uplink_and_a_slow_host_in_a_fat_tree_are_two_findings(tmp_path, spines, quick):
    cluster = tree(senders={13: 0.7}, receivers={13: 0.7}, spines=spines, uplinks={(2, 0): 0.5})
    options = ["--quick", "--topology", cluster.topology(tmp_path)] if quick else []

    job = simulate(
        cluster, tmp_path, shlex.join(map(str, ["links", "--sizes=512k", "--window=1", "--iterations=1", *options]))
    )

    assert (job.status, found(job)) == (5, [("slow-host", "node13"), ("slow-uplink",)]), job
    uplink = of_type(job.records, "finding")[1]
    assert (uplink["hosts"], uplink.get("switch")) == ([f"node{n}" for n in range(16, 24)], "leaf2" if quick else None)


def test_a_slow_host_does_not_pass_for_having_short_routes(tmp_path):
    # With SimGrid's own corrections, a route through a spine is a seventh slower, and most routes are.
    cluster = Cluster(24, senders={13: 0.7}, receivers={13: 0.7}, leaf=4, uplink=4)

    job = scan(cluster, tmp_path, "--sizes", "512k", "--window", "1")

    assert found(job) == [("slow-host", "node13")], job


def test_a_healthy_fat_tree_has_no_finding_and_says_what_it_covered(tmp_path):
    cluster = tree(spines=4)

    job = simulate(
        cluster, tmp_path, f"links --window 1 --iterations 1 --quick --topology {cluster.topology(tmp_path)}"
    )

    assert (job.status, found(job)) == (0, []), job
    assert "the uplinks of 4 switches under load" in job.stdout
    assert [adapter["switch"] for adapter in job.only("end")["scan"]["adapters"]] == [
        f"leaf{n // 8}" for n in range(32)
    ]


@pytest.mark.parametrize(
    ("text", "status", "phrase"),
    [
        ("SwitchName=a Nodes=node[0-1]\nSwitchName=b Nodes=node[3-", 2, "2"),
        ("SwitchName=a Nodes=other[0-3]", 2, "none of the job's hosts, such as node0"),
        ("SwitchName=a Nodes=node[0-2]", 0, "lacks 1 of the hosts, such as node3"),
    ],
)
def test_a_topology_that_does_not_fit_the_job_says_so(tmp_path, text, status, phrase):
    (tmp_path / "topology").write_text(text)

    job = scan(Cluster(4), tmp_path, "--topology", tmp_path / "topology")

    assert job.status == status and phrase in job.stderr.replace(str(tmp_path), ""), job
