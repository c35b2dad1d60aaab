"""A job that is not the one intended is refused, or measured with a warning."""

import contextlib
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness.engines import MPI, RMA, SHMEM
from harness.faults import fault_variables, with_fault
from harness.jobs import BIN, TINY, halftrip, launch, launcher, record, run, run_command
from harness.processes import execute, started
from harness.results import SAMPLES, csv_rows
from namespaces import NIC, OVER_TCP

SET_UP_WARNINGS = ["shared-cpu", "unbound", "same-host", "tcp-on-one-host", "coarse-clock", "no-room"]
CPUS = sorted(os.sched_getaffinity(0))

on_each_launched_worker = pytest.mark.parametrize("engine", [MPI, SHMEM], ids=str)


def is_open_mpi(engine):
    return "Open MPI" in launcher(engine).library


def require_two_cores():
    lists = (Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list") for cpu in CPUS)
    if len(CPUS) < os.cpu_count() or len({path.read_text() for path in lists}) < 2:
        pytest.skip("this needs the whole of a machine with two cores or more")


@on_each_launched_worker
def test_another_librarys_launcher_is_refused_once_with_no_table_and_no_file(engine, tmp_path):
    other, named = ("mpirun.mpich", "Hydra") if is_open_mpi(engine) else ("mpirun.openmpi", "Open MPI's launcher")
    if not shutil.which(other):
        pytest.skip("this needs both Open MPI and MPICH, under Debian's names")
    variables = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    flags = [] if is_open_mpi(engine) else ["--oversubscribe"]

    job = execute([other, *flags, "-n", 2, BIN / engine.worker, "latency", "-o", tmp_path / "result"], variables)

    assert (job.status, len(job.messages)) == (2, 1), job
    assert "the launcher started 2 processes, but the library sees 1" in job.messages[0]
    assert f"uses {launcher(engine).library}, and was started by {named}" in job.stderr
    assert "Size" not in job.stdout and not (tmp_path / "result").exists()


def on_rank_1(script):
    """`script` may change the rank's command, "$@"."""
    return ["sh", "-c", f'[ "${{OMPI_COMM_WORLD_RANK-$PMI_RANK}}" = 0 ] || {{ {script}; }}; exec "$@"', "sh"]


@on_each_launched_worker
@pytest.mark.parametrize("added", ["--seed 2", "--sizez"])
def test_ranks_with_different_arguments_are_refused(engine, added):
    job = launch(engine, f"latency {TINY}", through=on_rank_1(f'set -- "$@" {added}'))

    job.assert_refused_once("different arguments", added, "rank 1, on ")


@on_each_launched_worker
def test_ranks_of_different_builds_are_refused(engine, tmp_path):
    start = launcher(engine)
    program = bytearray((BIN / engine.worker).read_bytes())
    build_id = re.search(rb"\x04\0\0\0.\0\0\0\x03\0\0\0GNU\0", program, re.DOTALL)
    if not build_id:
        pytest.skip("the worker has no little-endian build id")
    program[build_id.end()] ^= 1
    (tmp_path / "other").write_bytes(program)
    (tmp_path / "other").chmod(0o755)

    job = record(start.command("latency", through=on_rank_1(f'shift; set -- {tmp_path / "other"} "$@"')))

    job.assert_refused_once("different builds", "rank 1, on ")


def test_a_well_set_up_run_has_no_warning_about_its_set_up(engine):
    require_two_cores()
    if "Sandia" in launcher(engine).library:
        pytest.skip("this library may have no transport but sockets")

    job = run(engine, f"latency {TINY}").passed()

    assert [code for code in SET_UP_WARNINGS if job.warning(code)] == []
    assert job.only("test")["transport"] == "not-tcp"


def test_ranks_on_one_cpu_are_warned_of_and_still_finish(engine):
    job = launch(engine, "latency --sizes 8,16", through=["taskset", "-c", CPUS[0]]).passed()

    assert f"2 ranks are confined to CPU set {CPUS[0]}," in job.warning("shared-cpu")
    assert not job.warning("unbound")


def test_unbound_ranks_are_warned_of_with_their_launchers_flag(engine):
    require_two_cores()
    flag = "add --bind"
    if engine in (MPI, RMA, SHMEM):
        flag = "mpirun --bind-to core" if is_open_mpi(engine) else "mpiexec -bind-to core"

    job = launch(engine, f"latency {TINY}", through=["taskset", "-c", ",".join(map(str, CPUS))]).passed()

    assert flag in job.warning("unbound")
    assert not job.warning("shared-cpu")


@pytest.mark.parametrize("engine", [MPI, RMA, SHMEM], ids=str)
def test_tcp_between_ranks_of_one_host_is_recorded_and_warned_of(engine):
    over_loopback = {name: "lo" if value == NIC else value for name, value in OVER_TCP.items()}
    variables = {**over_loopback, "MPIR_CVAR_NOLOCAL": "1", "OMPI_MCA_osc": "^sm,ucx"}
    command = run_command(engine, f"latency {TINY} --format csv")

    job = record(command, variables, finalize_may_hang=not is_open_mpi(engine)).passed()

    assert job.only("test")["transport"] == "tcp"
    assert [row["transport"] for row in csv_rows(job.stdout)] == ["tcp"]
    assert "UCX_TLS" in job.warning("tcp-on-one-host")


@pytest.mark.parametrize(("pairs", "inside"), [("0:1", True), ("0:2", False)])
def test_a_pair_inside_one_of_several_hosts_is_warned_of(make_hosts, pairs, inside):
    job = make_hosts(2).run(MPI, f"latency {TINY} --pairs {pairs}", places=["host0", "host0", "host1"]).passed()

    assert [place["host"] for place in job.only("run")["placement"]] == ["host0", "host0", "host1"]
    assert bool(job.warning("same-host")) == inside
    if not inside:
        assert (job.only("test")["transport"], job.warning("tcp-on-one-host")) == ("tcp", None)


def test_a_coarse_clock_is_recorded_and_warned_of():
    job = with_fault(MPI, "latency --sizes 8,16", tick_ns=4000).passed()

    assert job.only("run")["clock"]["resolution_ns"] == 4000
    assert "4000 ns" in job.warning("coarse-clock")


def test_a_locale_with_a_decimal_comma_changes_no_input_and_no_output(tmp_path):
    (tmp_path / "source").write_text('LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n')
    subprocess.run(
        ["env", "localedef", "-c", "-i", "source", "./comma"], cwd=tmp_path, capture_output=True, check=False
    )
    if not (tmp_path / "comma" / "LC_NUMERIC").exists():
        pytest.skip("localedef cannot make a locale here")
    users = {"LOCPATH": str(tmp_path), "LC_ALL": "", "LC_NUMERIC": "comma"}
    options = "latency --sizes 1.5k --precision 2.5% --format csv"

    job = launch(MPI, options, rank_env={**users, **fault_variables(MPI, locale="comma")}).passed()

    assert (job.column("bytes"), job.only("test")["precision"]) == ([1536], 0.025)
    (row,) = csv_rows(job.stdout)
    assert float(row["time_us"]) == pytest.approx(job.only("point")["time_ns"] / 1000, rel=1e-4)
    sample = SAMPLES / "version-1.jsonl"
    assert halftrip("export", sample, env=users).stdout == halftrip("export", sample).stdout != ""


def test_another_process_on_a_ranks_cpu_is_warned_of():
    require_two_cores()
    if not Path("/proc/self/schedstat").exists():
        pytest.skip("this kernel keeps no account of waits for a CPU")
    cpus = run(MPI, f"latency {TINY}").only("run")["placement"][1]["cpus"]
    with contextlib.ExitStack() as stack:
        for _ in range(4):  # so that the rank loses most turns, on a core with several threads too
            stack.enter_context(started(["taskset", "-c", cpus, "sh", "-c", "while :; do :; done"]))

        job = run(MPI, "latency --sizes 8 --time 0.3s --precision 0%").passed()

    assert re.match(r"rank \d on .* waited for its CPU for \d+%", job.warning("busy-cpu") or ""), job
