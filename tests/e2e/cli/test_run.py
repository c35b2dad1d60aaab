"""`halftrip run`: what it starts, and how."""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
from harness.engines import MPI, SHMEM
from harness.faults import FOLDER, fault_variables, preloading
from harness.jobs import BIN, HALFTRIP, TINY, halftrip, launch, launcher, printed_commands, record, require, run
from harness.processes import execute
from harness.results import SAMPLES, of_type, read_records

ONCE = ["--launches", "1", "latency", *TINY.split()]


def test_the_printed_command_is_one_that_a_shell_can_repeat(engine, tmp_path):
    path = tmp_path / "it's a result.jsonl"
    first = halftrip("run", "latency", "--engine", engine, *TINY.split(), "--budget", "1ms", "-o", path)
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

    job = record([HALFTRIP, "run", "--launcher", shlex.join(words), *run_flags, *ONCE]).passed()

    assert f"{shlex.join([*words, *run_flags, str(BIN / MPI.worker)])} latency" in job.stderr
    assert job.only("run")["ranks"] == 3


def test_a_launcher_that_does_not_exist_is_named(any_engine):
    job = run(any_engine, "latency --launcher no-such-launcher")

    assert (job.status, len(job.messages)) == (2, 1), job
    assert "'no-such-launcher'" in job.messages[0]


def script(path: Path, body: str) -> Path:
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def own_launcher(engine=MPI) -> str:
    start = launcher(engine)
    return shlex.join([start.words[0], *(["--oversubscribe"] if "Open MPI" in start.library else [])])


@pytest.mark.parametrize(("by_itself", "ranks"), [(3, 3), (1, 2)])
def test_a_count_is_added_to_a_given_launcher_only_if_its_job_is_too_small(tmp_path, by_itself, ranks):
    given = script(tmp_path / "start", f'[ "$1" = -n ] || set -- -n {by_itself} "$@"\nexec {own_launcher()} "$@"')

    job = record([HALFTRIP, "run", "--launcher", f"env -uNONE {given}", *ONCE]).passed()

    assert job.only("run")["ranks"] == ranks


def test_a_given_launcher_that_fails_is_not_tried_on_fewer_hosts(tmp_path):
    given = script(tmp_path / "start", f'[ "$1" = -n ] || exit 1  # a host is down\nexec {own_launcher()} "$@"')

    job = record([HALFTRIP, "run", "--launcher", given, "links", "--quick"])

    assert (job.status, job.records) == (1, []), job


def test_the_heap_is_sized_for_the_ranks_that_a_given_launcher_starts():
    given = f"{own_launcher(SHMEM)} -n 4"

    done = halftrip("run", "--launcher", given, "allgather", "--engine", "shmem", "--sizes", "80M", "--dry-run")

    (heap,) = (word for word in printed_commands(done)[0] if word.startswith("SHMEM_SYMMETRIC"))
    assert int(heap.split("=")[1].removesuffix("M")) >= (1 + 4) * 80  # its own block, and one from each rank


def test_bind_gives_each_rank_its_own_core_where_ranks_were_dealt_to_sockets_in_turn():
    dealt = {**fault_variables(MPI), "LD_PRELOAD": preloading(FOLDER / "sockets.so")}

    job = launch(MPI, f"latency {TINY} --bind", 4, dealt).passed()

    assert [place["cpus"] for place in job.only("run")["placement"]] == ["1000", "1002", "1001", "1003"]


def posing_as(family: str, folder: Path) -> Path:
    """Copies the programs. The MPI worker's launch note then names this family, and no launcher."""
    require(MPI)
    start = re.escape(b"halftrip-launch ")
    worker, count = re.subn(
        start + rb"[^\0]+",
        lambda note: f"halftrip-launch {family} ".encode().ljust(len(note[0]), b"\0"),
        (BIN / MPI.worker).read_bytes(),
    )
    assert count == 1
    (folder / MPI.worker).write_bytes(worker)
    (folder / MPI.worker).chmod(0o755)
    return Path(shutil.copy(HALFTRIP, folder))


def test_the_mpiexec_of_pals_starts_a_worker_of_mpichs_kin(tmp_path):
    script(tmp_path / "mpiexec", "echo mpiexec version 1.8.0")
    (tmp_path / "nodes").write_text("x1\nx2\nx3\n")
    variables = {"PATH": str(tmp_path), "PBS_NODEFILE": str(tmp_path / "nodes")}

    done = execute([posing_as("mpich", tmp_path), "run", "links"], variables)

    assert f"{tmp_path}/mpiexec -n 3 --ppn 1 --cpu-bind core " in done.stderr, done


@pytest.mark.parametrize(("statuses", "overall", "made"), [("6 0", 6, 2), ("6 5", 5, 2), ("5 6", 5, 2), ("3 0", 3, 1)])
@pytest.mark.parametrize("test", ["links", "survey"])
def test_launches_go_on_after_one_with_no_verdict_and_pass_its_status_on(tmp_path, test, statuses, overall, made):
    require(MPI)
    log, result = tmp_path / "log", tmp_path / "result.jsonl"
    sample = SAMPLES / "version-1.jsonl"
    body = 'case "$*" in *adapters) exit 0; esac\n'
    body += f"echo >>{log}\ncat {sample} >>{result}\nset -- 0 {statuses}\nshift $(wc -l <{log})\nexit $1"
    given = ["--launcher", script(tmp_path / "start", body), "-n", 2]

    done = halftrip("run", *given, "--launches", 2, test, "--engine", "mpi", "-o", result)

    assert (done.status, log.read_text().count("\n")) == (overall, made), done


def test_the_survey_refuses_standard_output_as_its_result_file(any_engine):
    done = halftrip("run", "-o", "-")

    assert (done.status, done.stdout) == (2, "") and "standard output" in done.stderr, done


def test_launches_to_standard_output_are_records_and_nothing_else(any_engine):
    done = halftrip("run", "--launches", 2, "latency", *TINY.split(), "-o", "-")

    assert done.status == 0, done
    assert len(of_type([json.loads(line) for line in done.stdout.splitlines()], "end")) == 2


def test_a_second_run_cannot_replace_the_result_file_between_the_launches_of_the_first(tmp_path):
    options = ["latency", *TINY.split(), "-o", str(tmp_path / "result.jsonl"), "--force"]
    second = f"{shlex.join([str(HALFTRIP), 'run', *options])}; echo $? >>{tmp_path}/statuses"
    given = script(tmp_path / "start", f'{own_launcher()} "$@"\n{second}')

    first = halftrip("run", "--launcher", given, "-n", 2, "--launches", 2, *options)

    assert (first.status, (tmp_path / "statuses").read_text().split()) == (0, ["1", "1"]), first
    assert len(of_type(read_records(tmp_path / "result.jsonl"), "end")) == 2


def test_the_surveys_screen_leaves_out_what_another_job_appends_meanwhile(tmp_path):
    options = ["survey", "--engine", "mpi", *TINY.split(), "-o", str(tmp_path / "all.jsonl"), "--append"]
    other = f"env -uHALFTRIP_RESULT_FILE -uOMPI_HALFTRIP_COPY_HALFTRIP_RESULT_FILE {own_launcher()}"
    given = script(tmp_path / "start", f'{other} "$@"\nexec {own_launcher()} "$@"')

    done = halftrip("run", "--launcher", given, "-n", 2, "--launches", 2, *options)

    assert done.status == 0 and "(2 launches)" in done.stdout, done
    assert len(of_type(read_records(tmp_path / "all.jsonl"), "end")) == 4
    assert sorted(path.name for path in tmp_path.iterdir()) == ["all.html", "all.jsonl", "start"]


def test_the_survey_measures_nothing_where_its_report_would_replace_another_kind_of_file(any_engine, tmp_path):
    (tmp_path / "notes.html").write_text("precious")

    done = halftrip("run", "-o", tmp_path / "notes.jsonl", "--force")

    assert done.status != 0 and (tmp_path / "notes.html").read_text() == "precious", done
    assert not (tmp_path / "notes.jsonl").exists()
