"""Bandwidth as a share of what the adapters can carry, and `doctor`'s adapters, on hosts with a made-up sysfs."""

import re
import shlex

import pytest
from harness.engines import MPI
from harness.jobs import HALFTRIP, launcher
from harness.processes import execute
from harness.results import of_type
from harness.sysfs import make_physical

# The hosts' real speed is unknown, so their adapters claim more than any machine has.
FAST = {"mbit_per_s": 1_600_000, "pcie": (64, 32)}
LINK_MB_PER_S = 200_000 * 1448 / 1538
SIZES = "--sizes 256k,1k --iterations 2 --warmup 1 --window 4"


@pytest.fixture
def two(make_hosts):
    """Two hosts, and their adapters."""
    cluster = make_hosts(2)
    return cluster, [make_physical(cluster, host, **FAST) for host in cluster.names]


def share_of(job):
    """None where there is no footer. Only the last point may have it."""
    *others, last = job.passed().column("link_share")
    assert not any(others) and ("Best:" in job.stdout) == (last is not None), job
    return last


def footer(text):
    return re.findall(r"^  Best: .*\n.*", text, re.MULTILINE)


def test_the_slower_end_sets_the_limit_and_says_by_what(two, export):
    cluster, (sender, _) = two
    sender.set_speed(3_200_000)
    job = cluster.run(MPI, f"bandwidth {SIZES}")

    best = max(job.points, key=lambda point: point["mb_per_s"])
    assert share_of(job) == {
        "limit_mb_per_s": pytest.approx(LINK_MB_PER_S),
        "mb_per_s": best["mb_per_s"],
        "bytes": best["bytes"],
        "host": "host1",
        "adapter": "eth0",
        "limited_by": "link at 1600000 Mb/s",
        "pairs": 1,
    }
    assert f"is {100 * best['mb_per_s'] / LINK_MB_PER_S:.0f}% of the 188296 MB/s" in job.stdout
    assert "The limit is set by eth0 on host1: link at 1600000 Mb/s." in job.stdout
    assert footer(export(job.records, "table").stdout) == footer(job.stdout)

    sender.set_pcie((32, 32))
    share = share_of(cluster.run(MPI, f"bibandwidth {SIZES}"))
    assert (share["host"], share["limited_by"]) == ("host0", "PCIe at 32 GT/s x32")
    assert share["limit_mb_per_s"] == pytest.approx(2 * 126_031 * 256 / 280, rel=1e-4)


@pytest.mark.parametrize(("test", "limit"), [("bandwidth", LINK_MB_PER_S / 2), ("rate", LINK_MB_PER_S)])
def test_pairs_share_their_hosts_adapter(two, test, limit):
    job = two[0].run(MPI, f"{test} {SIZES}", places=["host0", "host0", "host1", "host1"])

    assert share_of(job)["limit_mb_per_s"] == pytest.approx(limit)
    assert "shared by 2 pairs." in job.stdout


def test_pairs_within_hosts_have_no_share(two):
    job = two[0].run(MPI, f"bandwidth {SIZES} --pairs neighbours", places=["host0", "host0", "host1", "host1"])

    assert [place["host"] for place in job.only("run")["placement"]] == ["host0", "host0", "host1", "host1"]
    assert share_of(job) is None


def test_one_virtual_end_gives_no_share(make_hosts):
    cluster = make_hosts(2)
    make_physical(cluster, "host0", **FAST)

    assert share_of(cluster.run(MPI, f"bandwidth {SIZES}")) is None


def test_counters_that_do_not_show_the_test_give_no_share(two):
    cluster, (sender, _) = two
    sender.set_counter("tx_bytes", 0)  # its acknowledgements are still counted

    assert share_of(cluster.run(MPI, f"bandwidth {SIZES}")) is None


def launch(best_mb_per_s, limit_mb_per_s):
    """The records of a launch in a pool, whose first size is its best."""
    point = {"type": "point", "test": 0, "verified": "passed", "outcome": "counted"}
    share = {
        "mb_per_s": best_mb_per_s,
        "bytes": 1024,
        "host": "n\x1b1",
        "adapter": "eth0",
        "limited_by": "link at 1 Gb/s",
    }
    last = {"link_share": {**share, "limit_mb_per_s": limit_mb_per_s}} if limit_mb_per_s else {}
    return [
        {"type": "run", "schema": 1, "pool": "one", "ranks": 2},
        {"type": "test", "id": 0, "test": "bandwidth", "sizes": [1024, 8]},
        {**point, "bytes": 1024, "time_ns": 1024e3 / best_mb_per_s, "mb_per_s": best_mb_per_s},
        {**point, "bytes": 8, "time_ns": 8000, "mb_per_s": 1, **last},
        {"type": "end", "complete": True},
    ]


def test_a_pool_has_the_share_of_its_own_best_row(export):
    table = export([*launch(40, 100), *launch(90, 100), *launch(50, 100)], "table").stdout

    assert table.endswith(
        "\n\n  Best: 50.00 MB/s at 1 KiB, which is 50% of the 100.0 MB/s that the adapters can carry.\n"
        "  The limit is set by eth0 on n?1: link at 1 Gb/s.\n"
    )
    assert len(footer(table)) == 1


@pytest.mark.parametrize("limits", [(100, 200), (100, None), (30, 30)])
def test_a_pool_has_no_share_of_limits_that_differ_or_that_it_exceeds(export, limits):
    done = export([*launch(40, limits[0]), *launch(90, limits[1])], "table")

    assert done.status == 0 and "1 KiB" in done.stdout and not footer(done.stdout), done


def test_run_prints_one_footer_for_its_launches(two):
    if launcher(MPI).library.startswith("MPICH 4.0"):
        pytest.skip("over UCX's TCP, MPICH 4.0 at times hangs in MPI_Finalize, before the pooled table is printed")
    job = two[0].run(MPI, f"bandwidth {SIZES} --budget 1s")

    assert job.status == 0, job
    assert [share is not None for share in job.column("link_share")] == [False, True] * len(of_type(job.records, "run"))
    assert len(footer(job.stdout)) == 1 and "of the 188296 MB/s" in job.stdout, job


def on_host(cluster, host, *words):
    return execute([*cluster.enter, cluster.folder / "agent", host, shlex.join(map(str, words))])


def test_doctor_shows_each_adapters_state_rate_and_pcie_link(make_hosts):
    cluster = make_hosts(1)
    cluster.shell("ip link add eth1 type veth peer name eth2; ip link add br0 type bridge", "host0")
    make_physical(cluster, "host0", mbit_per_s=100_000, pcie=(8, 8), best_pcie=(16, 16), numa=1)
    make_physical(cluster, "host0", "eth1")

    done = on_host(cluster, "host0", HALFTRIP, "doctor", "--launcher", "false", "--engine", "mpi")

    rows = re.search(r"^  Adapters +(.*?)\n  Allowed", done.stdout, re.MULTILINE | re.DOTALL)
    assert rows, done
    assert [row.strip() for row in rows[1].splitlines()] == [
        "eth0: ethernet, up, 100000 Mb/s, PCIe 8 GT/s x8 (built for 16 GT/s x16), MTU 1500, NUMA 1",
        "it can carry 7202 MB/s; PCIe is slower than its link",
        "eth1: ethernet, DOWN, PCIe 8 GT/s x8, MTU 1500",
        "eth2: ethernet, DOWN, virtual, MTU 1500",
    ]
