"""A scan that is cut short: by an MPI error, the library's own abort, a signal, or a link that is dead at the start."""

import itertools
import os
import shlex
import signal
import time

import pytest
from harness.engines import MPI
from harness.faults import fault_variables, with_fault, with_hang
from harness.jobs import HALFTRIP, halftrip, launcher, require, run_command
from harness.processes import execute, started
from harness.results import csv_rows, of_type, read_records
from namespaces import NIC, SUBNET

SMALL = "links --sizes 1000 --iterations 1"
YIELDING = {"OMPI_MCA_mpi_yield_when_idle": "1"}

# By default, mpirun leaves the other ranks a second when one has aborted.
AS_INSTALLED = {**YIELDING, "OMPI_MCA_odls_base_sigkill_timeout": "1"}


@pytest.fixture
def hosts(make_hosts):
    require(MPI)
    if not launcher(MPI).library.startswith("Open MPI"):
        pytest.skip("several hosts on a few cores need a library that yields the CPU while it waits")
    return make_hosts(4)


@pytest.mark.parametrize(("rank", "peer"), [(0, 1), (2, 1)])
def test_an_mpi_error_in_a_transfer_names_the_pair(rank, peer):
    fault = {"call": "MPI_Isend", "action": "drop", "error": 1, "rank": rank, "bytes": 1000}

    job = with_fault(MPI, f"{SMALL} --timeout 2", 3, **fault)

    assert job.status == 4, job
    assert f"an MPI call failed on rank {rank}" in job.stderr
    finding = job.only("finding")
    assert finding["kind"] == "unreachable"
    assert f"(rank {rank}) and" in finding["message"] and f"(rank {peer})\n" in finding["message"]


# On three ranks each sends to two others. So short a --time gives a first visit two messages: one checked, one timed.
IN_PASSES = "links --sizes 8M --window 1 --time 1us"
IN_SECOND_PASS = {"call": "MPI_Isend", "bytes": 2**23, "first": 4}
ALL_PAIRS = list(itertools.permutations(range(3), 2))


def pairs_of(points):
    return sorted((int(point["from_rank"]), int(point["to_rank"])) for point in points)


@pytest.mark.parametrize("rank", [0, 2])
@pytest.mark.parametrize("more", ["", "--append"])
def test_a_stall_in_a_later_pass_names_its_pair_and_leaves_every_pair_once(rank, more):
    job = with_hang(MPI, f"{IN_PASSES} --format csv {more}", 3, rank=rank, **IN_SECOND_PASS)

    assert job.status == 4, job
    assert f"(rank {rank}) and" in job.only("finding")["message"]
    assert pairs_of(job.points) == pairs_of(csv_rows(job.stdout)) == ALL_PAIRS
    assert all(point["outcome"] == "cut-short" and point["mb_per_s"] > 0 for point in job.points)


def test_a_scan_whose_rank_0_dies_with_no_last_word_leaves_every_pair(tmp_path):
    result = tmp_path / "links.jsonl"
    crash = fault_variables(MPI, action="crash", rank=0, **IN_SECOND_PASS)

    execute(launcher(MPI, 3).command(*IN_PASSES.split(), "-o", result, rank_env=crash))

    assert not of_type(read_records(result), "point")
    assert pairs_of(csv_rows(halftrip("export", result, "--format", "csv").stdout)) == ALL_PAIRS


def test_hosts_with_no_route_to_each_other_are_named(hosts):
    hosts.shell(f"ip route add unreachable {SUBNET}.3", "host1")
    hosts.shell(f"ip route add unreachable {SUBNET}.2", "host2")

    job = hosts.launch(MPI, f"{SMALL} --timeout 5", AS_INSTALLED)

    # Open MPI 4 aborts by itself. A version that reports the error, or waits, gives a finding.
    (note,) = [r for r in job.records if r.get("code") == "ended-waiting" or r.get("kind") == "unreachable"]
    assert job.status not in (0, 4) if note["type"] == "warning" else job.status == 4, job
    assert [name for name in hosts.names if name in note["message"]] == ["host1", "host2"]
    assert note["message"].splitlines()[0] in job.stderr


def test_a_signal_blames_nobody_though_a_pair_is_stuck(tmp_path):
    result, listed = tmp_path / "links.jsonl", tmp_path / "bad"
    listed.write_text("other9\n")
    slow = fault_variables(MPI, call="MPI_Isend", action="delay", ms=60000, rank=0, bytes=1000)

    with started(run_command(MPI, f"{SMALL} -o {result} --exclude-file {listed}"), slow | AS_INSTALLED) as process:
        while process.poll() is None and not (result.exists() and '"type":"test"' in result.read_text()):
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGINT)
        process.communicate()

    assert process.returncode == 1
    assert (of_type(read_records(result), "finding"), listed.read_text()) == ([], "other9\n")


def test_the_question_for_the_number_of_ranks_keeps_to_the_timeout(hosts):
    # A wrong hardware address drops packets in silence, as a firewall does.
    hosts.shell(f"ip neighbour replace {SUBNET}.4 lladdr 02:00:00:00:00:01 dev {NIC}", "host2")
    start = shlex.join(hosts.start(MPI, hosts.names))
    before = time.monotonic()

    job = hosts.record(MPI, [HALFTRIP, "run", "allreduce", "--timeout", "1", "--launcher", start], YIELDING)

    assert job.status == 4, job
    assert time.monotonic() - before < 60, "that is the default timeout"
