"""Jobs that are given one result file, or a file that is none."""

import contextlib
import itertools
import os
import re
import signal
import time
from pathlib import Path

import pytest
from harness.engines import MPI
from harness.faults import fault_variables
from harness.jobs import TINY, halftrip, launcher, run_command
from harness.processes import execute, started
from harness.results import csv_rows, of_type, read_records

SIZES = list(range(8, 88, 8))
STEADY = "bandwidth --sizes 8:80:+8 --window 1 --iterations 2 --warmup 1 --attach 1ms"


def wait_until_stopped(process, pid):
    while process.poll() is None and Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "T":
        time.sleep(0.005)


@contextlib.contextmanager
def paused(option, path, folder, every=0):
    """A job whose rank 0 stops itself in its second size, and then every so many sends. Yields it, and that pid."""
    stop = fault_variables(MPI, call="MPI_Isend", action="stop", rank=0, over=8, every=every)
    command = launcher(MPI).command(*STEADY.split(), "-o", path, option, rank_env=stop)
    said = folder / "stderr"
    with said.open("w") as stderr, started(command, stderr=stderr) as process:
        while process.poll() is None and not re.search(r"rank 0 is pid \d+ ", said.read_text()):
            time.sleep(0.005)
        pid = int(said.read_text().split("rank 0 is pid ")[1].split()[0])
        wait_until_stopped(process, pid)
        try:
            yield process, pid
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


def exported(path):
    done = halftrip("export", path, "--format", "csv")
    assert done.status == 0, done
    return [(row["test"], int(row["bytes"])) for row in csv_rows(done.stdout)]


def test_two_jobs_that_append_at_once_leave_two_whole_launches(any_engine, tmp_path):
    path = tmp_path / "all.jsonl"
    with paused("--append", path, tmp_path) as (first, pid):
        second = execute(run_command(any_engine, f"latency {TINY} -o {path} --append"))
        os.kill(pid, signal.SIGCONT)
        first.communicate()

    assert (first.returncode, second.status) == (0, 0), second
    assert exported(path) == [*(("bandwidth", size) for size in SIZES), ("latency", 8)]
    kinds = (record["type"] for record in read_records(path) if record["type"] != "warning")
    assert [kind for kind, _ in itertools.groupby(kinds)] == ["run", "test", "partial", "point", "end"] * 2


def test_a_killed_job_keeps_its_points_and_gives_none_to_the_job_beside_it(any_engine, tmp_path):
    path = tmp_path / "all.jsonl"
    with paused("--append", path, tmp_path, every=10) as (first, pid):
        second = execute(run_command(any_engine, f"latency {TINY} -o {path} --append"))
        saved = path.stat().st_size
        os.kill(pid, signal.SIGCONT)
        while first.poll() is None and path.stat().st_size == saved:
            time.sleep(0.005)
        wait_until_stopped(first, pid)
        os.kill(pid, signal.SIGKILL)
        first.communicate()

    points = len({record["bytes"] for record in of_type(read_records(path), "partial")})
    assert second.status == 0 and 2 <= points < len(SIZES)
    assert exported(path) == [*(("bandwidth", size) for size in SIZES[:points]), ("latency", 8)]


def test_of_two_jobs_that_force_one_name_the_second_fails_before_it_measures(any_engine, tmp_path):
    path = tmp_path / "one.jsonl"
    with paused("--force", path, tmp_path) as (first, pid):
        others = [
            execute(launcher(any_engine).command("latency", *TINY.split(), "-o", path, "--force")),
            halftrip("import", path.with_name("absent.log"), "-o", path, "--force"),
        ]
        os.kill(pid, signal.SIGCONT)
        first.communicate()

    for other in others:
        assert other.status == 1 and "job is writing" in other.messages[0] and "Size" not in other.stdout, other
    assert first.returncode == 0 and exported(path) == [("bandwidth", size) for size in SIZES]


@pytest.mark.parametrize("option", ["--append", "--force"])
def test_a_file_of_another_kind_is_refused_before_measuring(any_engine, tmp_path, option):
    log = tmp_path / "osu.log"
    log.write_text("# OSU MPI Latency Test v7.4\n# Size Latency (us)\n8 1.50\n")
    before = log.read_text()

    job = execute(run_command(any_engine, f"latency {TINY} -o {log} {option}"))

    assert job.status == 1 and "osu.log is not a result file" in job.messages[0], job
    assert "Size" not in job.stdout and log.read_text() == before
