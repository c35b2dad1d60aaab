"""The batch scripts in examples/, on a real Slurm. Where a test needs a fault, a double gives the scan's result."""

import shutil
import tempfile
import time
from pathlib import Path

import pytest
from harness import hosts
from harness.engines import MPI
from harness.jobs import BIN, HALFTRIP, require
from harness.launches import save
from harness.nights import scan
from harness.processes import LIMIT_S, execute
from harness.reports import finding
from harness.slurm import slurm

EXAMPLES = Path(__file__).parents[3] / "examples"
HOSTS = ["host0", "host1", "host2"]
SLOW = finding("slow-host", 'host1\'s "eth0" is slow; $(true)\nsecond line', host="host1")
ODD = finding("odd-host", "host1 has another MTU", host="host1")
LINK = finding("slow-link", "the link is slow", to="host2", **{"from": "host0.example"})

# It stands for `halftrip run links`, and leaves the other commands to the real program.
DOUBLE = """#!/bin/sh
test "$1" = run || exec {real} "$@"
while test $# -gt 0; do
    case $1 in
    -o) cp {folder}/scan "$2" ;;
    --exclude-file) echo {named} >"$2" ;;
    esac
    shift
done
exit {status}
"""


class Slurm:
    def __init__(self, cluster, variables):
        # Over UCX's TCP, MPICH 4.0 at times hangs in MPI_Finalize.
        self.enter, self.variables = cluster.enter, {**variables, "UCX_TLS": "posix,self"}

    def ask(self, *words, env=None):
        done = execute([*self.enter, *words], {**self.variables, **(env or {})})
        assert done.status == 0, done
        return done.stdout.strip()

    def batch(self, script, folder, *arguments):
        """The job's exit status and output. `sbatch --wait` would look only every few seconds."""
        path = {"PATH": f"{folder}:{BIN}:{self.variables['PATH']}"}
        options = ["--parsable", "--nodes=2-1000", f"--chdir={folder}", "--output=log"]
        job = self.ask("sbatch", *options, EXAMPLES / script, *arguments, env=path)
        deadline = time.monotonic() + LIMIT_S
        while self.ask("squeue", "--noheader", f"--jobs={job}"):
            assert time.monotonic() < deadline, "the job has not ended"
            time.sleep(0.2)
        status = self.ask("scontrol", "show", "job", job).partition(" ExitCode=")[2].partition(":")[0]
        return int(status), (folder / "log").read_text()

    def drained(self):
        rows = self.ask("sinfo", "--noheader", "--Node", "--states=drain", "--format=%N %E")
        return dict(row.split(" ", 1) for row in rows.splitlines())


@pytest.fixture(scope="module")
def daemons():
    with (
        tempfile.TemporaryDirectory(prefix="halftrip-") as folder,
        hosts.cluster(3, Path(folder)) as cluster,
        slurm(cluster) as variables,
    ):
        yield Slurm(cluster, variables)


@pytest.fixture
def cluster(daemons):
    yield daemons
    daemons.ask("scancel", "--name=halftrip-nightly")
    for host in daemons.drained():
        daemons.ask("scontrol", "update", f"nodename={host}", "state=undrain")


def scan_gives(folder, findings, named="", status=5):
    if named and not shutil.which("jq"):
        pytest.skip("there is no jq")
    save(folder / "scan", [scan(20, hosts=HOSTS, findings=findings)] if status != 2 else "")
    save(folder / "halftrip", DOUBLE.format(real=HALFTRIP, folder=folder, named=named, status=status)).chmod(0o755)


@pytest.mark.parametrize("script", ["nightly.sh", "drain.sh"])
def test_an_example_passes_shellcheck(script):
    if not shutil.which("shellcheck"):
        pytest.skip("there is no shellcheck")

    assert execute(["shellcheck", EXAMPLES / script]).status == 0


def test_the_nightly_job_scans_publishes_and_submits_itself_for_tomorrow(cluster, tmp_path):
    require(MPI)
    (tmp_path / "textfiles").mkdir()

    status, log = cluster.batch("nightly.sh", tmp_path, "results", "textfiles", "--sizes=1k", "--iterations=2")

    assert status in (5, 6) and "1 night, from" in log, log  # these hosts share the machine, so a fault may show
    (metrics,) = (tmp_path / "textfiles").iterdir()
    assert (metrics.name, metrics.stat().st_mode & 0o777) == ("halftrip.prom", 0o644)
    assert all(f'host="{host}"' in metrics.read_text() for host in HOSTS)
    assert cluster.ask("squeue", "--noheader", "--format=%j %r %D %S").endswith("T02:00:00")


def test_the_nightly_job_ends_as_the_history_of_its_folder_does(cluster, tmp_path):
    (tmp_path / "results").mkdir()
    for night in range(10):
        save(tmp_path / "results" / f"0{night}.jsonl", [scan(10 + night, hosts=HOSTS, mb_per_s=20_000)])
    scan_gives(tmp_path, [], status=0)

    status, log = cluster.batch("nightly.sh", tmp_path, "results", ".")

    assert status == 5 and "the typical host's bandwidth: slower" in log, log


def test_a_night_without_a_result_fails_keeps_the_metrics_and_is_not_the_last(cluster, tmp_path):
    save(tmp_path / "halftrip.prom", "earlier")
    scan_gives(tmp_path, [], status=2)

    status, log = cluster.batch("nightly.sh", tmp_path, "results", ".")

    assert (status, (tmp_path / "halftrip.prom").read_text()) == (2, "earlier"), log
    assert cluster.ask("squeue", "--noheader", "--format=%j") == "halftrip-nightly"


def test_each_named_host_is_drained_with_its_fault_as_the_reason(cluster, tmp_path):
    scan_gives(tmp_path, [ODD, SLOW, LINK], "host0.example,host1,host2")

    status, log = cluster.batch("drain.sh", tmp_path, "results", 3)

    assert status == 5 and cluster.drained() == {
        "host0": "halftrip: slow-link: the link is slow",
        "host1": "halftrip: slow-host: host1's  eth0  is slow; $(true) second line",
        "host2": "halftrip: slow-link: the link is slow",
    }, log


@pytest.mark.parametrize(
    ("named", "expected", "says"),
    [("host0,host2", 1, "the most is 1"), ("elsewhere", 1, "no node of this job"), ("", 0, "")],
    ids=["too many", "unknown", "none"],
)
def test_nothing_else_is_drained(cluster, tmp_path, named, expected, says):
    scan_gives(tmp_path, [LINK] if named else [], named, status=5 if named else 0)

    status, log = cluster.batch("drain.sh", tmp_path, "results", 1)

    assert (status, cluster.drained()) == (expected, {}) and says in log, log


def test_hosts_that_were_drained_on_earlier_nights_count_towards_the_most(cluster, tmp_path):
    cluster.ask("scontrol", "update", "nodename=host0", "state=drain", "reason=halftrip: slow-host: earlier")
    scan_gives(tmp_path, [SLOW], "host1")

    status, log = cluster.batch("drain.sh", tmp_path, "results", 1)

    assert (status, list(cluster.drained())) == (1, ["host0"]) and "1 are drained already" in log, log
