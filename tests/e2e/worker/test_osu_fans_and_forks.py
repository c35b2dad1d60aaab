"""osu_bw_fan_in, osu_bw_fan_out and osu_latency_mp."""

import re

import pytest
from harness.classic import assert_corrupt, record_classic, stand_in, stand_in_traced
from harness.engines import MPI
from harness.faults import CONTACT, fault_variables
from harness.jobs import BIN, launcher
from harness.logs import imported
from harness.osu import AVERAGE, CHAR, SIZE, as_printed, rows_of
from harness.simulation import needs_simgrid, plain_command
from simulated import Cluster, name

FAN_HEADING = f"\n# OSU MPI Bandwidth Test v7.5\n{CHAR}{SIZE}{AVERAGE}\n"
AS_ROOT = ["OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1"]

# Shares of 100 Gbit/s: host 0 receives 25 MB/s and sends 37.5; the others could take 50 each.
LINKS = Cluster(3, senders={0: 0.003, 1: 0.004, 2: 0.004}, receivers={0: 0.002, 1: 0.004, 2: 0.004})


def simulated(folder, hosts, command):
    words = plain_command(LINKS, folder, f"as {command}")
    words[words.index("-np") + 1] = len(hosts)
    (folder / "hosts").write_text("".join(f"{name(host)}\n" for host in hosts))
    return record_classic(words)


@needs_simgrid
@pytest.mark.parametrize("hosts", [[1, 0, 2], [2, 1, 0, 0, 2, 1], [1, 0, 1, 0]], ids=str)
@pytest.mark.parametrize(("way", "mb_per_s"), [("in", 25), ("out", 37.5)])
def test_a_fan_fills_the_link_of_the_first_host_by_name_wherever_its_ranks_are(tmp_path, hosts, way, mb_per_s):
    job = simulated(tmp_path, hosts, f"osu_bw_fan_{way} -m 262144:262144 -W 2 -i 2 -x 1").passed()

    assert re.fullmatch(re.escape(FAN_HEADING) + r"262144 {17}\d\d\.\d\d\n", job.stdout), job
    assert rows_of(job.stdout) == [[262144, pytest.approx(mb_per_s, rel=0.01)]]
    assert job.only("test")["pair_count"] == len(hosts) - hosts.count(0)
    assert "the values are in MB/s" in job.stderr
    assert imported(job.stdout).table.at(262144)["mb_per_s"] == rows_of(job.stdout)[0][1]


@needs_simgrid
@pytest.mark.parametrize(
    ("hosts", "phrase"), [([0, 0], "needs at least 2 hosts"), ([0, 0, 1], "the same number of ranks on every host")]
)
def test_a_fan_needs_several_hosts_with_equally_many_ranks(tmp_path, hosts, phrase):
    job = simulated(tmp_path, hosts, "osu_bw_fan_in")

    assert job.status != 0 and job.stderr.count(phrase) == 1 and "Size" not in job.stdout, job


@pytest.mark.parametrize(
    ("way", "each", "fault", "where"),
    [
        ("in", 2, {"call": "MPI_Isend", "action": "corrupt", "rank": 5, "first": CONTACT}, (1, 5)),
        ("in", 1, {"swap_sources": 1}, (0, 1)),
        ("out", 1, {"call": "MPI_Isend", "action": "drop", "rank": 0, "first": 2 * CONTACT + 1, "every": 2}, (2, 0)),
    ],
    ids=["flip", "swap", "drop"],
)
def test_wrong_data_in_a_fan_is_found(make_hosts, way, each, fault, where):
    inside = [f"{key}={value}" for key, value in fault_variables(MPI, **fault).items()]
    if launcher(MPI).library.startswith("MPICH 4.0"):
        pytest.skip("over TCP, MPICH 4.0 at times hangs in MPI_Finalize")
    hosts = make_hosts(3)
    outside = [*hosts.enter, "env", *AS_ROOT, *(f"{key}={value}" for key, value in hosts.variables().items())]
    start = hosts.start(MPI, [host for host in hosts.names for _ in range(each)])

    job = record_classic(
        [*outside, *start, "env", *inside, BIN / MPI.worker, "as", f"osu_bw_fan_{way}", "-m8:8", "-W2"]
    )

    assert job.status == 3 and not rows_of(job.stdout), job
    _, message = job.messages  # the first is about the heading
    assert re.search(r"data arrived wrong.*on rank {}\b.*from rank {}\b".format(*where), message), job


def test_latency_mp_forks_and_times_each_round_trip_by_itself_and_prints_narrow_values():
    job = stand_in_traced(MPI, "osu_latency_mp -m 8:8 -i 40 -x 1 -t 1:3").passed()

    forks = "# Number of forked processes in sender: 1\n# Number of forked processes in receiver: 3\n"
    heading = f"{forks}\n# OSU MPI Multi-process Latency Test v7.5\n{CHAR}{SIZE}{AVERAGE}\n"
    assert re.fullmatch(re.escape(heading) + r"8 {9}[ \d]{6}\d\.\d\d\n", job.stdout), job
    assert [rows_of(job.stdout)[0][1]] == as_printed([job.only("point")["mean_ns"] / 1e3])
    assert job.only("point")["samples"] == 40
    assert [call.rank for call in job.calls if call.name == "fork"] == [0, 1, 1, 1]
    keys = ("test", "op", "streams")
    assert imported(job.stdout).table.says(*keys) == ("latency", "send", "1 to 3")
    assert [job.only("test")[key] for key in keys] == ["latency", "send", "1 to 3"]


def test_latency_mp_takes_a_lone_count_as_the_receivers_and_finds_wrong_data():
    fault = fault_variables(MPI, call="MPI_Send", action="corrupt", rank=1, bytes=16)

    job = stand_in(MPI, "osu_latency_mp -m 16:16 -t 3", rank_env=fault)

    assert_corrupt(job, 16)
    assert re.findall(r"processes in (.*)", job.stdout) == ["sender: 0", "receiver: 3"]
