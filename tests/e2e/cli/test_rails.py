"""`halftrip run links` on namespace hosts with two adapters each.

A limited link is over ten times slower than any other here, so who is blamed does not rest on this machine's speed.
"""

import os
import shlex
import signal
import time

import pytest
from harness.engines import MPI
from harness.faults import fault_variables
from harness.jobs import HALFTRIP, launcher, require
from harness.processes import started
from harness.reports import of_class, parse, text_of, write_report
from harness.results import csv_rows, of_type, read_records
from harness.sysfs import make_physical
from namespaces import NIC, SECOND_NIC, SUBNET

YIELDING = {"OMPI_MCA_mpi_yield_when_idle": "1"}
ANY_SPEED = "links --sizes 20k --iterations 1 --tolerance 99%"
BY_SPEED = "links --sizes 128k --window 1 --iterations 1 --tolerance 90%"
SLOW = {"mbit_per_s": 8, "burst_kib": 16}


@pytest.fixture
def rails(make_hosts):
    require(MPI)
    if not launcher(MPI).library.startswith("Open MPI"):
        pytest.skip("several hosts on a few cores need a library that yields the CPU while it waits")

    def make(count=4):
        hosts = make_hosts(count)
        hosts.add_rail()
        return hosts

    return make


def found(job):
    """Hosts that share this machine's CPUs may slow each other down, so contention is left out."""
    keys = ("kind", "host", "from", "to", "adapter", "switch", "setting")
    return sorted(
        tuple(f[key] for key in keys if key in f) for f in of_type(job.records, "finding") if f["kind"] != "contention"
    )


def adapters(job, tested):
    listed = (adapter for end in of_type(job.records, "end") for adapter in end["scan"]["adapters"])
    return sorted((adapter["host"], adapter["name"]) for adapter in listed if adapter["tested"] == tested)


def verdicts(job):
    return [end["scan"]["verdict"] for end in of_type(job.records, "end")]


def test_each_rail_is_a_launch_and_its_counters_prove_it(rails, tmp_path):
    hosts = rails(3)
    (tmp_path / "bad").write_text("other9\n")

    job = hosts.run(MPI, f"{ANY_SPEED} --timeout 60 --format csv --exclude-file {tmp_path}/bad", YIELDING)

    assert job.status == 0, job
    assert [test["adapter"] for test in of_type(job.records, "test")] == [NIC, SECOND_NIC]
    assert adapters(job, True) == [(host, nic) for host in hosts.names for nic in (NIC, SECOND_NIC)]
    assert (found(job), verdicts(job), (tmp_path / "bad").read_text()) == ([], ["no-fault"] * 2, "other9\n")
    assert [row["adapter"] for row in csv_rows(job.stdout)] == [NIC] * 6 + [SECOND_NIC] * 6
    # A veth says that it has 10 Gbit/s.
    assert not any("limit_mb_per_s" in a for end in of_type(job.records, "end") for a in end["scan"]["adapters"])


def test_a_library_is_steered_on_any_mpi(make_hosts):
    require(MPI)
    hosts = make_hosts(2)
    hosts.add_rail()

    job = hosts.run(MPI, f"{ANY_SPEED} --adapters {SECOND_NIC} --timeout 10")  # MPICH 4.0 may wait so long in finalize

    assert adapters(job, True) == [("host0", SECOND_NIC), ("host1", SECOND_NIC)], job
    assert adapters(job, False) == [("host0", NIC), ("host1", NIC)]
    assert f"Not tested: {NIC} on host0, host1: --adapters leaves it out" in job.stdout


def test_one_slow_adapter_is_named_and_a_host_that_is_slow_on_both_is_named_once(rails, tmp_path):
    hosts = rails()
    hosts.limit_sender("host2", nic=SECOND_NIC, **SLOW)
    for nic in (NIC, SECOND_NIC):
        hosts.limit_sender("host1", nic=nic, **SLOW)

    job = hosts.run(MPI, f"{BY_SPEED} --timeout 60", YIELDING)

    assert (job.status, found(job)) == (5, [("slow-sender", "host1"), ("slow-sender", "host2", SECOND_NIC)]), job
    assert "Reseat or replace the cable on host2's eth1" in job.stdout and verdicts(job) == ["fault"] * 2
    page = parse(write_report(tmp_path, job.records))
    assert sorted(map(text_of, of_class(page, "action"))) == sorted(
        f["action"] for f in of_type(job.records, "finding") if f["kind"] != "contention"
    )
    assert [len(of_class(rail, "faults")[0]) for rail in of_class(page, "rail")] == [1, 2]


def test_an_adapter_that_is_down_is_named_and_the_others_are_scanned(rails, tmp_path):
    hosts = rails()
    hosts.shell(f"ip link set {SECOND_NIC} down", "host0")
    make_physical(hosts, "host0", SECOND_NIC, driver="ice")

    job = hosts.run(MPI, f"{ANY_SPEED} --timeout 60 --exclude-file {tmp_path}/bad", YIELDING)

    assert (job.status, found(job)) == (5, [("unreachable", "host0", SECOND_NIC)]), job
    assert (adapters(job, False), len(job.points)) == ([("host0", SECOND_NIC)], 12 + 6)
    assert (tmp_path / "bad").read_text() == "host0\n"
    (down,) = (adapter for adapter in of_type(job.records, "end")[1]["scan"]["adapters"] if not adapter["up"])
    assert (down["driver"], down["pci_bus_id"]) == ("ice", "0000:01:00.0")


def test_a_dead_pair_and_a_slow_host_are_both_named(rails, tmp_path):
    hosts = rails()
    hosts.cut_pair("host1", "host3")
    hosts.limit_sender("host2", **SLOW)

    job = hosts.run(MPI, f"{BY_SPEED} --adapters {NIC} --timeout 3 --exclude-file {tmp_path}/bad", YIELDING)

    assert (job.status, found(job)) == (5, [("slow-sender", "host2", NIC), ("unreachable", "host1", "host3", NIC)]), job
    assert len({(point["from"], point["to"]) for point in job.points}) == len(job.points) == 10
    assert job.only("end")["complete"] and (tmp_path / "bad").read_text() == "host1,host2,host3\n"


def test_a_pair_on_which_the_library_aborts_is_found_by_halving(rails):
    hosts = rails()
    hosts.shell(f"ip route add unreachable {SUBNET}.3", "host1")
    hosts.shell(f"ip route add unreachable {SUBNET}.2", "host2")

    job = hosts.run(MPI, f"{ANY_SPEED} --adapters {NIC} --timeout 3", YIELDING)

    assert (job.status, found(job), len(job.points)) == (5, [("unreachable", "host1", "host2", NIC)], 10), job


def test_a_port_that_drops_large_frames_is_told_from_a_dead_one(rails):
    hosts = rails(3)
    for name in hosts.names:
        hosts.shell(f"ip link set {SECOND_NIC} mtu 9000 gso_max_segs 1", name)
        hosts.shell(f"ip link set {name}-1 mtu {1500 if name == 'host2' else 9000}")

    job = hosts.run(MPI, f"{ANY_SPEED} --adapters {SECOND_NIC} --timeout 3", YIELDING)

    assert (job.status, found(job)) == (5, [("unreachable", "host2", SECOND_NIC)]), job
    assert any(f.get("bytes", 0) > 1500 and "MTU" in f["action"] for f in of_type(job.records, "finding"))


def test_a_host_that_the_launcher_cannot_reach_is_named_once(rails):
    hosts = rails(3)
    (hosts.folder / "host1.pid").unlink()  # so its ssh fails

    job = hosts.run(MPI, f"{ANY_SPEED} --timeout 60", YIELDING)

    assert (job.status, found(job), len(job.points)) == (5, [("unreachable", "host1")], 4), job


def test_under_a_script_it_names_what_it_can_and_says_why_it_stops(rails):
    hosts = rails(3)
    hosts.shell(f"ip link set {SECOND_NIC} down", "host2")
    script = hosts.folder / "start"
    script.write_text(f'#!/bin/sh\nexec {shlex.join(hosts.start(MPI, hosts.names))} "$@"\n')
    script.chmod(0o755)

    job = hosts.record(MPI, [HALFTRIP, "run", "--launcher", script, *ANY_SPEED.split(), "--timeout", 60], YIELDING)

    assert (job.status, found(job)) == (4, [("unreachable", "host2", SECOND_NIC)]), job
    assert "cannot go on" in job.stderr and len(adapters(job, False)) == 3


def test_wrong_data_ends_all_rails(rails):
    fault = fault_variables(MPI, call="MPI_Isend", action="corrupt", rank=1, bytes=20480)

    job = rails(3).run(MPI, f"{ANY_SPEED} --timeout 60", YIELDING | fault)

    assert (job.status, [kind for kind, *_ in found(job)]) == (3, ["corrupt-data"]), job
    assert not any(end["complete"] for end in of_type(job.records, "end"))


def test_a_worker_by_itself_gives_no_verdict_on_adapters_that_it_has_not_tested(rails):
    hosts = rails(3)

    every, auto = (hosts.launch(MPI, f"{ANY_SPEED} {more}", YIELDING) for more in ("", "--adapters auto"))

    assert (every.status, auto.status) == (6, 0), every
    assert adapters(every, False) == adapters(auto, False) == [(host, SECOND_NIC) for host in hosts.names]
    assert "`halftrip run links` tests each in turn" in every.stderr


def test_an_adapter_that_no_host_has_is_refused_with_those_that_they_have(rails):
    job = rails(2).run(MPI, "links --adapters mlx5_0", YIELDING)

    assert (job.status, job.records) == (2, []) and "they have: eth0, eth1" in job.stderr, job


def test_a_rail_whose_counters_do_not_move_is_not_counted_as_healthy(rails):
    hosts = rails(3)
    make_physical(hosts, "host1", SECOND_NIC).set_counter("tx_bytes", 0)

    job = hosts.run(MPI, f"{ANY_SPEED} --adapters {SECOND_NIC} --timeout 60", YIELDING)

    assert job.status == 6 and ("host1", SECOND_NIC) in adapters(job, False), job


def test_what_sysfs_shows_stands_beside_the_scan(rails):
    hosts = rails(3)
    for host in hosts.names:
        make_physical(hosts, host, mbit_per_s=1 if host == "host1" else 2)

    job = hosts.run(MPI, f"{ANY_SPEED} --adapters {NIC} --timeout 60", YIELDING)

    assert (job.status, found(job)) == (5, [("below-link-rate", "host1", NIC), ("odd-host", "host1", NIC, "link")]), job
    assert "Percent of what the slower end can carry" in job.stdout


@pytest.mark.parametrize("has_topology", [False, True])
def test_a_slow_uplink_is_one_finding(rails, has_topology):
    hosts = rails(5)
    hosts.move_behind_uplink(hosts.names[3:], 16)
    topology = hosts.folder / "topology.conf"
    topology.write_text("SwitchName=a Nodes=host[0-2,7]\nswitchname=b nodes=host[3-4] # new\nSwitchName=c Switches=a,b")
    more = f"--topology {topology}" if has_topology else ""

    # A busy machine can hold a healthy pair back five times, but not down to this limit. The uplink has 2 MB/s.
    by_limit = "links --sizes 256k --window 1 --iterations 1 --tolerance 99% --min-bandwidth 4MB/s"

    job = hosts.run(MPI, f"{by_limit} --adapters {NIC} --timeout 60 {more}", YIELDING)

    assert found(job) == [("slow-uplink", NIC, "b") if has_topology else ("slow-uplink", NIC)], job
    assert [f["hosts"] for f in of_type(job.records, "finding") if "hosts" in f] == [["host3", "host4"]]


def test_a_rail_is_found_under_another_name_and_in_another_port(rails):
    hosts = rails(3)
    hosts.shell(f"ip link set {SECOND_NIC} down; ip link set {SECOND_NIC} name ens5; ip link set ens5 up", "host1")
    hosts.shell(f"ip link add {SECOND_NIC} type veth peer name other netns $(cat {hosts.folder}/host0.pid)", "host1")

    job = hosts.run(MPI, f"{ANY_SPEED} --adapters ens5+{SECOND_NIC} --timeout 60", YIELDING)

    assert (job.status, adapters(job, True)) == (
        0,
        [("host0", SECOND_NIC), ("host1", "ens5"), ("host2", SECOND_NIC)],
    ), job


def test_errors_that_an_adapter_counts_during_the_scan_are_a_fault(rails, tmp_path):
    hosts = rails(3)
    physical = {host: make_physical(hosts, host, mbit_per_s=1) for host in hosts.names}
    statistics = physical["host1"].folder / "statistics"
    (statistics / "rx_crc_errors").unlink()
    (statistics / "rx_crc_errors").symlink_to("rx_packets")

    job = hosts.run(MPI, f"{ANY_SPEED} --adapters {NIC} --timeout 60 --exclude-file {tmp_path}/bad", YIELDING)

    assert (job.status, found(job)) == (5, [("link-errors", "host1", NIC, "rx_crc_errors")]), job
    assert (tmp_path / "bad").read_text() == "host1\n"


def test_a_signal_keeps_the_pairs_of_every_rail_and_blames_nobody(rails, tmp_path):
    hosts, result, listed = rails(), tmp_path / "links.jsonl", tmp_path / "bad"
    hosts.cut_pair("host1", "host3", SECOND_NIC)  # which meet in the last round
    listed.write_text("host0\n")
    options = f"{ANY_SPEED} --timeout 100 -o {result} --exclude-file {listed}"
    words = [*hosts.enter, HALFTRIP, "run", "--launcher", shlex.join(hosts.start(MPI, hosts.names)), *options.split()]

    def printed():
        return sum(path.read_text().count('"type":"point"') for path in tmp_path.glob("*.running-*"))

    with started(words, hosts.variables() | YIELDING) as process:
        while process.poll() is None and printed() < 12 + 8:
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGINT)
        process.communicate()

    records = read_records(result)
    assert (process.returncode, len(of_type(records, "point")), of_type(records, "finding")) == (1, 12 + 8, [])
    assert [end["complete"] for end in of_type(records, "end")] == [True, False]
    assert (listed.read_text(), printed()) == ("host0\n", 0)
