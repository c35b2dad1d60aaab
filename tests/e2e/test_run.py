"""`halftrip run`: what it starts, and how."""

import os
import shlex
import shutil
from pathlib import Path

import pytest
from harness.engines import MPI
from harness.jobs import BIN, HALFTRIP, TINY, halftrip, launcher, record, run
from harness.processes import execute
from harness.results import of_type, read_records


def test_the_printed_command_is_one_that_a_shell_can_repeat(engine, tmp_path):
    path = tmp_path / "it's a result.jsonl"
    first = halftrip("run", "latency", "--engine", engine, *TINY.split(), "-o", path)
    assert first.status == 0, first
    path.unlink()

    (printed,) = (line[2:] for line in first.stderr.splitlines() if line.startswith("+ "))
    again = execute(["sh", "-c", printed])

    assert again.status == 0, again
    assert of_type(read_records(path), "run")[0]["ranks"] == 2


def test_the_workers_own_launcher_is_used_when_another_librarys_comes_first(tmp_path):
    other = shutil.which("mpirun.mpich" if "Open MPI" in launcher(MPI).library else "mpirun.openmpi")
    if not other:
        pytest.skip("this needs both Open MPI and MPICH, under Debian's names")
    for name in ("mpirun", "mpiexec"):
        (tmp_path / name).write_text(f'#!/bin/sh\nexec {other} "$@"\n')
        (tmp_path / name).chmod(0o755)

    job = run(MPI, f"latency {TINY}", env={"PATH": f"{tmp_path}:{os.environ['PATH']}"}).passed()

    assert job.only("run")["ranks"] == 2
    assert str(tmp_path) not in job.stderr


def test_two_ranks_are_bound_to_a_core_each():
    if len(os.sched_getaffinity(0)) < os.cpu_count():
        pytest.skip("the tests are confined to some of this machine's CPUs")
    lists = Path("/sys/devices/system/cpu").glob("cpu*/topology/thread_siblings_list")
    cores = {path.read_text().strip() for path in lists}
    if len(cores) < 2:
        pytest.skip("this needs two cores")

    described = run(MPI, f"latency {TINY}").passed().only("run")

    places = {place["cpus"] for place in described["placement"]}
    assert len(places) == 2 and places <= cores
    assert described["binding"] == "core"


@pytest.mark.parametrize(("own_flags", "run_flags"), [(["-n", "3"], []), ([], ["-n", "3"])], ids=["in it", "beside it"])
def test_a_given_launcher_is_used_as_it_is_with_the_rank_count(own_flags, run_flags):
    start = launcher(MPI)
    words = [start.words[0], *(["--oversubscribe"] if "Open MPI" in start.library else []), *own_flags]

    job = record([HALFTRIP, "run", "--launcher", shlex.join(words), *run_flags, "latency", *TINY.split()]).passed()

    assert f"{shlex.join([*words, *run_flags, str(BIN / MPI.worker)])} latency" in job.stderr
    assert job.only("run")["ranks"] == 3


def test_a_launcher_that_does_not_exist_is_named(any_engine):
    job = run(any_engine, "latency --launcher no-such-launcher")

    assert (job.status, len(job.messages)) == (2, 1), job
    assert "'no-such-launcher'" in job.messages[0]
