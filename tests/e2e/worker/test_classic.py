"""What the classic programs share: the ways to start them, their refusals, the result file and --attach."""

import re
import shlex
import socket
from pathlib import Path

import pytest
from harness.classic import record_classic, stand_in
from harness.engines import MPI, RMA, SHMEM, UPC, UPCXX
from harness.jobs import BIN, HALFTRIP, halftrip, is_built, launcher, require
from harness.osu import FOLDERS
from harness.processes import execute
from harness.results import of_type, read_records

PING = "mpi-ping -r 2"
LINK_LIST = next(up for up in Path(__file__).parents if (up / "cmake").is_dir()) / "cmake" / "classic-links.txt"
LINKS = {
    "classic/mpi-ping": MPI,
    "classic/osu_put_bw_cuda": RMA,
    "classic/upc-alltoall": UPC,
    "osu-micro-benchmarks/mpi/one-sided/osu_put_bw": RMA,
    "osu-micro-benchmarks/openshmem/osu_oshm_put_mr": SHMEM,
    "osu-micro-benchmarks/upcxx/osu_upcxx_async_copy_get": UPCXX,
}


def assert_stood_in(job, name):
    assert job.status == 0, job
    assert {test["stands_in_for"] for test in of_type(job.records, "test")} == {name}, job


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    if not (BIN.parent / "cmake_install.cmake").exists():
        pytest.skip("the programs are not in a build folder")
    folder = tmp_path_factory.mktemp("prefixes")
    installed = execute(["cmake", "--install", BIN.parent, "--prefix", folder / "first"])
    assert installed.status == 0, installed
    return {"build": BIN.parent, "moved": (folder / "first").rename(folder / "second").resolve()}


@pytest.mark.parametrize("tree", ["build", "moved"])
def test_each_name_is_a_link_to_its_worker_where_that_is_built(trees, tree):
    osu_mpi = {f"osu-micro-benchmarks/mpi/{folder}/{name}": MPI for name, folder in FOLDERS.items()}
    assert len(osu_mpi) == 78
    for path, engine in (LINKS | osu_mpi).items():
        link = trees[tree] / "libexec" / "halftrip" / path
        assert link.is_symlink() == is_built(engine), link
        assert not is_built(engine) or link.resolve() == trees[tree] / "bin" / engine.worker


@pytest.mark.parametrize("tree", ["build", "moved"])
def test_the_links_are_the_programs_that_as_help_lists(trees, tree):
    require(MPI)
    listed = re.findall(r"^  (\S+)$", execute([BIN / MPI.worker, "as", "--help"]).stdout, re.MULTILINE)
    rows = [line.split() for line in LINK_LIST.read_text().splitlines() if not line.startswith("#")]
    assert sorted(Path(path).name for _, path in rows) == sorted(listed)

    folder = trees[tree] / "libexec" / "halftrip"
    links = {str(link.relative_to(folder)): link.resolve().name for link in folder.rglob("*") if link.is_symlink()}
    assert links == {path: f"halftrip-{worker}" for worker, path in rows if (BIN / f"halftrip-{worker}").exists()}


@pytest.mark.parametrize(
    ("tree", "command"),
    [
        ("build", f"classic/{PING}"),
        ("moved", "osu-micro-benchmarks/mpi/one-sided/osu_put_bw -m 1"),
        ("moved", "classic/upc-alltoall 0.001 0.001 1"),
    ],
)
def test_a_worker_started_through_a_link_is_that_program(trees, tree, command):
    path, *arguments = command.split()
    require(LINKS[path])
    link = trees[tree] / "libexec" / "halftrip" / path

    assert_stood_in(record_classic(launcher(LINKS[path]).command(*arguments, program=link)), link.name)


@pytest.mark.parametrize("path", [path for path, engine in LINKS.items() if engine in (SHMEM, UPCXX)])
def test_the_other_launchers_keep_a_links_name_too(trees, path):
    require(LINKS[path])
    link = trees["moved"] / "libexec" / "halftrip" / path
    job = execute(launcher(LINKS[path]).command("-h", program=link))

    assert (job.status, job.stdout.count(f"Usage: {link.name} ")) == (0, 1), job


def test_halftrip_as_becomes_the_worker_under_the_users_launcher():
    require(MPI)
    job = record_classic(launcher(MPI).command("as", *PING.split(), program=HALFTRIP))

    assert_stood_in(job, "mpi-ping")


@pytest.mark.parametrize(("engine", "option"), [(UPC, ""), (SHMEM, "--engine shmem"), (RMA, "--engine=rma")], ids=str)
def test_halftrip_run_as_starts_the_worker_of_the_engine(engine, option):
    require(engine)
    job = record_classic([HALFTRIP, *f"run -n 3 as upc-alltoall {option} -".split()], stdin="0.001 0.001 1")

    assert_stood_in(job, "upc-alltoall")
    assert (job.only("run")["ranks"], of_type(job.records, "test")[0]["engine"]) == (3, engine.name)


def test_the_result_file_is_added_to(tmp_path):
    require(MPI)
    for _ in range(2):
        job = halftrip("run", "as", *PING.split(), env={"HALFTRIP_OUTPUT": str(tmp_path / "all.jsonl")})
        assert job.status == 0, job

    assert [end["complete"] for end in of_type(read_records(tmp_path / "all.jsonl"), "end")] == [True, True]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("", "needs the name"),
        ("osu_put_bv", "did you mean 'osu_put_bw'"),
        ("osu_put_bw -G tty", "no flag -G "),
        ("osu_put_bw --iterations=5 -Gtty", "no flag -G "),
        ("osu_put_bw -I", "no flag -I "),
        ("osu_put_bw --papi PAPI_TOT_INS", "no flag --papi "),
        ("osu_put_bw --validation=log:here", "no log"),
        ("osu_put_bw -d rocm", "'rocm'"),
        ("osu_put_bw -s barrier", "'barrier'"),
        ("osu_put_bw -m", "-m needs a value"),
        ("osu_put_bw --warmup", "--warmup needs a value"),
        ("osu_put_bw -m 8:4", "8"),
        ("osu_put_bw -i 0", "-i: "),
        ("osu_put_bw -W x", "-W: "),
        ("osu_put_bw -z50,100", "-z: "),
        ("osu_put_bw D", "two of H, D, MD and MH"),
        ("osu_put_bw --engine shmem", "runs on engine rma"),
        ("osu_put_bw_cuda -m 8", "no flag -m "),
        ("osu_oshm_put_mr", "heap or global"),
        ("osu_oshm_put_mr heaps", "'heaps'"),
        ("osu_oshm_put_mr heap global", "'global'"),
        ("osu_upcxx_async_copy_get 8", "'8'"),
        ("mpi-ping -X", "no flag -X "),
        ("mpi-ping -r 0", "-r: "),
        ("mpi-ping 3q", "'3q'"),
        ("mpi-ping 1 2 3 4", "'4'"),
        ("upc-alltoall 0", "'0'"),
        ("upc-alltoall nan", "'nan'"),
        ("upc-alltoall 200", "MAX_MB, 100, is below"),
        ("upc-alltoall 1 2 3 4", "'4'"),
    ],
)
def test_bad_arguments_are_refused_by_name_before_any_launch(command, words):
    refused = halftrip("run", "as", *shlex.split(command))

    assert (refused.status, refused.stdout) == (2, ""), refused
    (message,) = refused.messages
    assert words in message


@pytest.mark.parametrize(
    ("engine", "command", "ranks", "words"),
    [
        (RMA, "osu_put_bw -G tty", 3, "no flag -G "),
        (MPI, "mpi-ping", 1, "at least 2 ranks"),
        (MPI, "osu_oshm_put_mr heap", 2, "halftrip-shmem"),
        (SHMEM, "osu_oshm_put_mr heap", 1, "at least 2 ranks"),
        (UPC, "upc-alltoall 2 1", 3, "is below"),
    ],
    ids=str,
)
def test_a_job_that_is_misused_says_so_once(engine, command, ranks, words):
    job = stand_in(engine, command, ranks)

    assert (job.status, job.stdout, len(job.messages)) == (2, "", 1), job
    assert words in job.stderr


@pytest.mark.parametrize("name", [path.rpartition("/")[2] for path in LINKS])
def test_each_program_is_listed_and_has_a_help(name):
    assert name in halftrip("as", "--help").stdout.split()
    helped = halftrip("run", "as", name, "-h")
    assert helped.status == 0 and f"Usage: {name} " in helped.stdout, helped


@pytest.mark.parametrize("command", [f"as {PING}", "latency --sizes 8 --iterations 2"])
def test_attach_names_each_ranks_host_and_pid_once(command, tmp_path):
    require(MPI)
    note_pid = f'echo $$ >{tmp_path}/"$OMPI_COMM_WORLD_RANK$PMI_RANK"; exec "$@"'
    arguments = ["-c", note_pid, "sh", BIN / MPI.worker, *command.split(), "--attach", "0.01"]
    job = execute(launcher(MPI, 3).command(*arguments, program="sh"))

    assert job.status == 0 and not re.search(r"\bpid\b", job.stdout), job
    pids = [(tmp_path / str(rank)).read_text().strip() for rank in range(3)]
    lines = [f"halftrip: rank {rank} is pid {pid} on {socket.gethostname()}" for rank, pid in enumerate(pids)]
    assert job.messages == [*lines, "halftrip: waiting 10ms for a debugger"]
