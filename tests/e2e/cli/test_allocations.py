"""`halftrip run` on several hosts. Slurm is real. Of PBS and LSF there are the variables, and of Flux a script."""

import shlex
import tempfile
from pathlib import Path

import pytest
from harness import hosts
from harness.engines import MPI
from harness.faults import fault_variables
from harness.jobs import BIN, HALFTRIP, TINY, halftrip, launch, launcher, printed_commands, require
from harness.results import of_type
from harness.slurm import slurm
from namespaces import SECOND_NIC

LINKS = "links --quick --sizes 1k --iterations 2 --timeout 60"
HOSTS = ["host0", "host1", "host2", "host3"]
# Only placement matters here, and over UCX's TCP, MPICH 4.0 at times hangs in MPI_Finalize.
NO_UCX_TCP = {"UCX_TLS": "posix,self"}


@pytest.fixture(scope="module")
def cluster():
    require(MPI)
    with tempfile.TemporaryDirectory(prefix="halftrip-") as folder, hosts.cluster(4, Path(folder)) as made:
        yield made


@pytest.fixture(scope="module")
def in_slurm(cluster):
    """Runs a command in an allocation of all four nodes."""
    with slurm(cluster) as variables:
        allocate = ["salloc", "--quiet", "--nodes=4", "--ntasks-per-node=2"]
        yield lambda *words: cluster.record(MPI, [*allocate, *words], {**variables, **NO_UCX_TCP})


@pytest.fixture(scope="module")
def ssh(cluster):
    """The variables that give launchers an ssh which, as the real one does, passes on no environment."""
    path = script(cluster.folder / "ssh", f'echo "$@" >>"$0.log"\nexec env -i PATH="$PATH" {cluster.folder}/agent "$@"')
    open_mpi = {"OMPI_MCA_plm_rsh_agent": path, "OMPI_MCA_plm_rsh_no_tree_spawn": "1"}
    return {**open_mpi, **NO_UCX_TCP, "HYDRA_LAUNCHER": "ssh", "HYDRA_LAUNCHER_EXEC": path}


def script(path: Path, body: str) -> str:
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def is_open_mpi() -> bool:
    return "Open MPI" in launcher(MPI).library


def srun() -> list[str]:
    return ["srun", "--mpi=pmix" if is_open_mpi() else "--mpi=pmi2"]


def places(job) -> list[str]:
    assert job.only("end")["complete"], job
    return [place["host"] for place in job.only("run")["placement"]]


def scanned(job) -> list[str]:
    assert job.status in (0, 5, 6), job  # any verdict: these hosts share the machine
    return sorted({point["from"] for point in job.points})


def test_links_scans_every_node_of_a_slurm_allocation(in_slurm):
    assert scanned(in_slurm(HALFTRIP, "run", *LINKS.split())) == HOSTS


@pytest.fixture
def down_on_host0(cluster):
    """A second rail, for one test."""
    cluster.add_rail()
    cluster.shell(f"ip link set {SECOND_NIC} down", "host0")
    yield
    cluster.shell("; ".join(f"ip link delete {name}" for name in [SECOND_NIC, *(f"{host}-1" for host in HOSTS)]))


@pytest.mark.parametrize("through_srun", [False, True])
def test_in_slurm_links_goes_on_without_a_host_whose_adapter_is_down(down_on_host0, in_slurm, through_srun):
    given = ["--launcher", shlex.join([*srun(), "--overlap", "-p", "all", "-N4"])] if through_srun else []

    job = in_slurm(HALFTRIP, "run", *given, *LINKS.split(), "--adapters", SECOND_NIC)

    assert scanned(job) == HOSTS[1:]
    assert [f["host"] for f in of_type(job.records, "finding") if f["kind"] == "unreachable"] == ["host0"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("latency", [0, 1]),
        # These hosts share their CPUs unseen, so their ranks cannot start at one moment.
        ("allreduce --start barrier", [0, 1, 2, 3]),
        ("-n 5 bcast --start barrier", [0, 1, 2, 3, 0]),
        ("-n 4 --nodes 2 rate", [0, 0, 1, 1]),
        ("--nodes 1 latency", [0, 0]),
    ],
)
def test_in_slurm_pairs_go_on_two_hosts_and_collectives_on_all(in_slurm, options, expected):
    job = in_slurm(HALFTRIP, "run", "--launches", "1", *options.split(), *TINY.split())

    assert places(job.passed()) == [HOSTS[number] for number in expected]


def test_under_salloc_a_heterogeneous_job_is_refused_and_not_run_on_the_submit_host():
    require(MPI)
    parts = {"SLURM_HET_SIZE": "2", "SLURM_JOB_NUM_NODES_HET_GROUP_0": "2", "SLURM_JOB_NUM_NODES_HET_GROUP_1": "2"}

    done = halftrip("run", "latency", *TINY.split(), env=parts)

    assert (done.status, done.stdout) == (2, "") and "heterogeneous Slurm job" in done.stderr, done


def test_in_slurm_the_survey_measures_between_hosts_and_scans_them_all(in_slurm):
    job = in_slurm(HALFTRIP, "run", "--engine", "mpi", "--launches", "1", *TINY.split())

    (scan,) = (test for test in of_type(job.records, "test") if test["test"] == "links")
    assert scan["endpoints"] == 4 and places(job) == HOSTS


def test_srun_as_the_launcher_scans_every_host_that_it_was_given(in_slurm):
    given = shlex.join([*srun(), "--ntasks-per-node=1", "--overlap", "-w", "host[0-3]"])

    job = in_slurm("env", "-uSLURM_NTASKS", "-uSLURM_NPROCS", HALFTRIP, "run", "--launcher", given, *LINKS.split())

    assert scanned(job) == HOSTS


def test_wrong_data_exits_3_although_srun_kills_the_tasks_that_outlast_a_failed_one(in_slurm, tmp_path):
    fault = fault_variables(MPI, call="MPI_Send", action="corrupt", rank=0, bytes=64)
    lingers = script(tmp_path / "lingers", '"$@"\nstatus=$?\n[ "$SLURM_PROCID" = 0 ] && sleep 0.3\nexit $status')
    worker = ["env", *(f"{name}={value}" for name, value in fault.items()), BIN / MPI.worker]

    job = in_slurm(*srun(), "--kill-on-bad-exit", "-N2", "-n2", lingers, *worker, "latency", "--sizes", "64")

    assert job.status == 3, job


@pytest.mark.parametrize("scheduler", ["PBS", "LSF"])
def test_links_scans_every_host_of_a_pbs_or_lsf_allocation(cluster, ssh, tmp_path, scheduler):
    slots = tmp_path / "slots"
    slots.write_text("".join(f"{host}\n" * 2 for host in HOSTS))
    lsf = {"LSB_MCPU_HOSTS": " ".join(f"{host} 2" for host in HOSTS), "LSB_DJOB_HOSTFILE": str(slots)}
    variables = {"PBS_NODEFILE": str(slots)} if scheduler == "PBS" else lsf

    assert scanned(cluster.record(MPI, [HALFTRIP, "run", *LINKS.split()], {**ssh, **variables})) == HOSTS


@pytest.mark.parametrize(("test", "count"), [("links", "4"), ("latency", "2")])
def test_in_flux_the_job_is_started_by_flux_run(tmp_path, test, count):
    require(MPI)
    script(tmp_path / "flux", '[ "$1" = run ] || echo 4')

    done = halftrip("run", test, env={"FLUX_URI": "local:///none", "PATH": str(tmp_path)})

    (command,) = printed_commands(done)
    assert command[command.index("flux") :][:6] == ["flux", "run", "-n", count, "-N", count]


def test_a_launcher_that_cannot_reach_the_allocations_hosts_measures_nothing():
    require(MPI)

    done = halftrip("run", *LINKS.split(), env={"SLURM_JOB_NUM_NODES": "3"})

    assert done.status in (1, 2) and not done.stdout, done


def test_ranks_on_fewer_hosts_than_run_asked_for_measure_nothing():
    job = launch(MPI, LINKS, rank_env={"HALFTRIP_HOSTS": "2"})

    job.assert_refused_once("were to run on 2 hosts of the allocation, and the launcher put them on 1")


def test_an_allocation_whose_hosts_cannot_be_counted_is_not_taken_for_one_host(any_engine, tmp_path):
    done = halftrip("run", "links", env={"PBS_NODEFILE": str(tmp_path / "gone")})

    assert done.status == 2 and "PBS_NODEFILE" in done.stderr, done


def machine_file_launcher(cluster, names) -> str:
    """A launcher whose options hold no count."""
    (cluster.folder / "machines").write_text(
        "".join(f"{name} slots=1\n" if is_open_mpi() else f"{name}\n" for name in names)
    )
    unbound = ["--bind-to", "none"] if is_open_mpi() else []
    return shlex.join([launcher(MPI).words[0], *unbound, "-machinefile", str(cluster.folder / "machines")])


def test_a_launcher_with_a_machine_file_scans_every_host_in_it(cluster, ssh):
    given = machine_file_launcher(cluster, HOSTS)

    assert scanned(cluster.record(MPI, [HALFTRIP, "run", "--launcher", given, *LINKS.split()], ssh)) == HOSTS


def test_variables_reach_other_hosts_off_the_command_line_and_differences_are_recorded(cluster, ssh, tmp_path):
    odd = script(tmp_path / "odd", '[ "$(hostname)" = host1 ] && export FI_ODD=there\nexec "$@"')
    given = f"{machine_file_launcher(cluster, HOSTS[:2])} {odd}"
    tuning = {"FI_SAME": "a b;c", "FI_ODD": "here", "FI_TOKEN": "hunter2"}

    command = [HALFTRIP, "run", "--launcher", given, "--launches", "1", "latency", *TINY.split()]

    job = cluster.record(MPI, command, {**ssh, **tuning})

    described = job.passed().only("run")
    assert (described["tuning"]["FI_SAME"], described["tuning"]["FI_ODD"]) == ("a b;c", "here")
    assert "FI_TOKEN" in described["tuning"]
    differences = [found for found in described["tuning_differences"] if found["name"].startswith("FI_")]
    assert differences == [{"name": "FI_ODD", "value": "there", "ranks": "1"}]
    assert "hunter2" not in job.stderr + (cluster.folder / "ssh.log").read_text()
