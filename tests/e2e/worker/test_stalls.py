"""A job that stops moving says where, and ends. One that is only slow is left alone."""

import re
import signal
import socket

import pytest
from harness.engines import MPI, RMA, SHMEM
from harness.faults import fault_variables, with_fault
from harness.jobs import TINY
from harness.live import under_way
from harness.results import of_type, table_rows

STALL = re.compile(
    r"^halftrip: stalled: rank (?P<rank>\d+) on (?P<host>\S+) \(pid (?P<pid>\d+)\) has made no progress for "
    r"[\d.]+ s: (?:(?P<subject>.*), )?phase (?P<phase>[^,]+), (?P<wait>[^;\n]+)(?:; its peer is (?P<peer>.*))?$",
    re.MULTILINE,
)
HOST = socket.gethostname()
SHORT_TIMEOUTS_S = (0.6, 4, 15)


def stalls(job):
    return {int(found["rank"]): found.groupdict() for found in STALL.finditer(job.stderr)}


def with_short_timeout(attempt, came_as_far):
    """On a busy machine a job can really stall before it reaches the test's fault. It then gets longer."""
    for timeout_s in SHORT_TIMEOUTS_S:
        job = attempt(timeout_s)
        if not stalls(job) or (came_as_far(job) and not re.search("is moving again", job.stderr)):
            break
    return job


def hang(engine, options, phase, **fault):
    """Rank 1 hangs. Returns the job, and what that rank says."""
    job = with_short_timeout(
        lambda timeout_s: with_fault(engine, f"{options} --timeout {timeout_s}", action="hang", rank=1, **fault),
        lambda job: stalls(job).get(1, {}).get("phase") == phase,
    )
    assert job.status == 4, job
    assert (stalls(job)[1]["phase"], stalls(job)[1]["host"]) == (phase, HOST), job
    return job, stalls(job)[1]


@pytest.mark.parametrize(
    ("engine", "call", "phase"),
    [
        (MPI, "MPI_Init", "start-up"),
        (SHMEM, "shmem_init", "start-up"),
        (MPI, "PMPI_Gatherv", "finding the ranks' places"),
        (RMA, "MPI_Win_allocate", "allocating"),
        (SHMEM, "shmem_align", "planning memory"),
    ],
    ids=str,
)
def test_a_stall_before_the_measurement_is_named(engine, call, phase):
    job, _ = hang(engine, f"latency {TINY}", phase, call=call)

    assert not job.points and not of_type(job.records, "end")


@pytest.mark.parametrize(("engine", "call"), [(MPI, "MPI_Send"), (RMA, "MPI_Put"), (SHMEM, "shmem_putmem")], ids=str)
def test_a_stall_in_a_transfer_names_test_size_phase_and_peer_and_keeps_earlier_points(engine, call):
    options = "pingpong --sizes 16,2k,4k --iterations 4 --warmup 1"

    job, stall = hang(engine, options, "timing", call=call, bytes=2048, first=3)

    assert (stall["subject"], stall["wait"]) == ("pingpong at 2 KiB", "in a transfer")
    assert stall["peer"] == f"rank 0 on {HOST}"
    assert (job.column("bytes"), job.column("verified")) == ([16], ["passed"])
    assert not of_type(job.records, "end")
    assert job.stdout.count("INCOMPLETE") == 1, job


def test_a_stall_between_hosts_names_each_ranks_own_host_and_its_peers(make_hosts):
    hosts = make_hosts(2)
    fault = fault_variables(MPI, call="MPI_Send", rank=1, bytes=16, action="hang")

    job = with_short_timeout(
        lambda timeout_s: hosts.run(MPI, f"latency --sizes 16 --timeout {timeout_s}", fault),
        lambda job: [stall["phase"] for stall in stalls(job).values()] == ["checking"] * 2,
    )

    assert job.status == 4, job
    named = {rank: (stall["host"], stall["peer"]) for rank, stall in stalls(job).items()}
    assert named == {0: ("host0", "rank 1 on host1"), 1: ("host1", "rank 0 on host0")}


on_each_finalize = pytest.mark.parametrize(
    ("engine", "call"), [(MPI, "MPI_Finalize"), (SHMEM, "shmem_finalize")], ids=str
)


def assert_said_to_be_complete(job):
    assert "the results are complete" in job.stderr, job
    assert job.only("end")["complete"] and job.column("verified") == ["passed"]
    assert "INCOMPLETE" not in job.stdout


@on_each_finalize
def test_after_a_stall_in_shutdown_the_results_are_said_to_be_complete(engine, call):
    job, _ = hang(engine, f"latency {TINY}", "shutdown", call=call)

    assert_said_to_be_complete(job)


@on_each_finalize
def test_after_a_crash_in_shutdown_the_results_are_said_to_be_complete(engine, call):
    job = with_fault(engine, f"latency {TINY}", call=call, action="crash", rank=1)

    assert job.status == 1, job
    assert f"halftrip: the runtime crashed while shutting down, on rank 1 ({HOST})" in job.messages
    assert_said_to_be_complete(job)


@pytest.mark.parametrize(("engine", "call"), [(MPI, "MPI_Init"), (SHMEM, "shmem_init")], ids=str)
def test_a_crash_in_start_up_fails_and_claims_no_results(engine, call):
    job = with_fault(engine, f"latency {TINY}", call=call, action="crash")

    assert job.status != 0 and not job.records, job
    assert "results are complete" not in job.stderr and not table_rows(job.stdout)


def test_a_stopped_rank_is_the_one_that_says_nothing_and_its_peer_names_it(engine, tmp_path):
    def attempt(timeout_s):
        with under_way(engine, tmp_path, timeout_s) as live:
            live.signal(1, signal.SIGSTOP)
            return live.wait()

    job = with_short_timeout(attempt, lambda job: job.points and 1 not in stalls(job))

    assert job.status == 4, job
    assert list(stalls(job)) == [0] and "if one is missing, that rank is stopped or dead" in job.stderr, job
    stall = stalls(job)[0]
    assert (stall["host"], stall["peer"]) == (HOST, f"rank 1 on {HOST}")
    assert f"rank 0 is pid {stall['pid']} " in job.stderr
    # It stalls on the next size, or while the ranks agree that the last was saved.
    assert stall["subject"] in {f"pingpong at {8 * (len(job.points) + ahead)} B" for ahead in (0, 1)}
    assert job.points and len(table_rows(job.stdout)) == len(job.points)
    assert "INCOMPLETE" in job.stdout and not of_type(job.records, "end")


def test_a_slow_run_that_keeps_moving_outlasts_the_timeout():
    def attempt(timeout_s):
        options = f"latency --sizes 16 --iterations 25 --warmup 1 --timeout {timeout_s}"
        return with_fault(MPI, options, call="MPI_Send", rank=1, action="delay", ms=round(timeout_s * 1000 / 8))

    job = with_short_timeout(attempt, lambda job: False).passed()

    assert not job.messages
    point = job.only("point")
    assert 2 * point["mean_ns"] * point["iterations"] > 3e9 * float(re.search(r"--timeout (\S+)", job.command)[1])


def test_one_iteration_of_a_large_message_may_take_longer_than_the_timeout():
    # 32 MiB in 1.8 s is a slow network's speed, and three times the first timeout.
    fault = {"call": "MPI_Send", "rank": 1, "bytes": 2**25, "action": "delay", "ms": 1800, "every": 0}
    options = "latency --sizes 32M --iterations 1 --warmup 1"

    job = with_short_timeout(
        lambda timeout_s: with_fault(MPI, f"{options} --timeout {timeout_s}", **fault),
        lambda job: any(stall["phase"] == "checking" for stall in stalls(job).values()),
    )

    assert not job.passed().messages
