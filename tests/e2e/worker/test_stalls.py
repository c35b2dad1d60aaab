"""A job that stops moving says where, and ends. One that is only slow is left alone.

The waits are skipped, on the clock and the timer that faults/clock.c shows to the program.
"""

import re
import signal
import socket

import pytest
from harness.engines import MPI, RMA, SHMEM
from harness.faults import TIMEOUT_S, fault_variables, with_fault, with_hang
from harness.jobs import TINY
from harness.live import under_way
from harness.results import of_type, table_rows

STALL = re.compile(
    r"^halftrip: stalled: rank (?P<rank>\d+) on (?P<host>\S+) \(pid (?P<pid>\d+)\) has made no progress for "
    r"[\d.]+ s: (?:(?P<subject>.*), )?phase (?P<phase>[^,]+), (?P<wait>[^;\n]+)(?:; its peer is (?P<peer>.*))?$",
    re.MULTILINE,
)
HOST = socket.gethostname()


def stalls(job):
    return {int(found["rank"]): found.groupdict() for found in STALL.finditer(job.stderr)}


def hang(engine, options, phase, **fault):
    """Rank 1 hangs. Returns the job, and what that rank says."""
    job = with_hang(engine, options, rank=1, **fault)
    assert job.status == 4, job
    assert (stalls(job)[1]["phase"], stalls(job)[1]["host"]) == (phase, HOST), job
    return job, stalls(job)[1]


def test_a_stall_in_start_up_ends_the_job_when_the_timeout_has_really_passed():
    job = with_fault(MPI, f"latency {TINY} --timeout 0.2", call="MPI_Init", action="hang")

    assert job.status == 4 and not job.records, job
    assert {(stall["phase"], stall["host"]) for stall in stalls(job).values()} == {("start-up", HOST)}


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

    job, stall = hang(engine, options, "timing", call=call, bytes=2048, first=2)

    assert (stall["subject"], stall["wait"]) == ("pingpong at 2 KiB", "in a transfer")
    assert stall["peer"] == f"rank 0 on {HOST}"
    assert (job.column("bytes"), job.column("verified")) == ([16], ["passed"])
    assert not of_type(job.records, "end")
    assert job.stdout.count("INCOMPLETE") == 1, job


def test_a_stall_in_a_later_round_leaves_every_size_cut_short(export):
    job, _ = hang(
        MPI, "pingpong --sizes 16,2k,4k --iterations 4 --warmup 1", "timing", call="MPI_Send", bytes=2048, first=6
    )

    assert (job.column("bytes"), job.column("outcome")) == ([16, 2048, 4096], ["cut-short"] * 3), job
    assert table_rows(export(job.records, "table").stdout) == table_rows(job.stdout) != {}


def test_past_32_ranks_a_sample_speaks_and_so_do_those_that_are_stuck_in_a_transfer():
    job = with_hang(MPI, "latency --sizes 16 --pairs 1:3", 34, call="MPI_Send", rank=3, bytes=16)

    assert job.status == 4, job
    waits = {rank: (stall["wait"], stall["peer"]) for rank, stall in stalls(job).items()}
    assert waits == {
        **dict.fromkeys(range(0, 34, 2), ("waiting for all ranks", None)),
        1: ("in a transfer", f"rank 3 on {HOST}"),
        3: ("in a transfer", f"rank 1 on {HOST}"),
    }, job
    assert "only some ranks print this line" in job.stderr and "if one is missing" not in job.stderr
    assert job.stdout.count("INCOMPLETE") == 1 and not of_type(job.records, "end")


def test_a_stall_between_hosts_names_each_ranks_own_host_and_its_peers(make_hosts, tmp_path):
    fault = fault_variables(MPI, call="MPI_Send", rank=1, bytes=16, action="hang", stuck=tmp_path / "stuck")

    job = make_hosts(2).run(MPI, f"latency --sizes 16 --timeout {TIMEOUT_S}", fault)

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
    stuck = tmp_path / "stuck"
    with under_way(engine, tmp_path, f"--timeout {TIMEOUT_S}", fault_variables(engine, stuck=stuck)) as live:
        live.signal(1, signal.SIGSTOP)
        stuck.touch()
        job = live.wait()

    assert job.status == 4, job
    assert list(stalls(job)) == [0] and "if one is missing, that rank is stopped or dead" in job.stderr, job
    stall = stalls(job)[0]
    assert (stall["host"], stall["peer"]) == (HOST, f"rank 1 on {HOST}")
    assert f"rank 0 is pid {stall['pid']} " in job.stderr
    # It stalls on the next size, or while the ranks agree that the last was saved.
    assert stall["subject"] in {f"pingpong at {8 * (len(job.points) + ahead)} B" for ahead in (0, 1)}
    assert job.points and len(table_rows(job.stdout)) == len(job.points)
    assert "INCOMPLETE" in job.stdout and not of_type(job.records, "end")


def with_slow_sends(options, seconds, **fault):
    return with_fault(
        MPI, f"{options} --timeout {TIMEOUT_S}", call="MPI_Send", action="skip", ms=seconds * 1000, **fault
    )


def test_a_slow_run_that_keeps_moving_outlasts_the_timeout():
    job = with_slow_sends("latency --sizes 16 --iterations 25 --warmup 1", TIMEOUT_S // 8).passed()

    assert not job.messages
    point = job.only("point")
    assert 2 * point["mean_ns"] * point["iterations"] > 3e9 * TIMEOUT_S


def test_one_iteration_of_a_large_message_may_take_longer_than_the_timeout():
    # 32 MiB in 3 s is a slow network's speed.
    job = with_slow_sends("latency --sizes 32M --iterations 1 --warmup 1", TIMEOUT_S + 3, bytes=2**25, every=0)

    assert not job.passed().messages


def test_a_rank_that_wakes_long_after_its_deadline_knows_that_it_was_stopped_and_goes_on():
    job = with_slow_sends("latency --sizes 16 --iterations 1 --warmup 1", TIMEOUT_S + 3, rank=1, bytes=16, every=0)

    assert job.passed().messages == [f"halftrip: rank 1 on {HOST} was itself stopped, and runs again"]
