"""Which launches `halftrip run links` starts on clusters as sites have them, and what it concludes, with a mock."""

import json
import shlex
import sys

import pytest
from harness import mock_launcher
from harness.engines import MPI
from harness.jobs import HALFTRIP, printed_commands, record, require
from harness.results import of_type

BOTH = ["mlx5_0 infiniband 1", "mlx5_1 infiniband 1"]
FIRST = ["mlx5_0 infiniband 1", "mlx5_1 infiniband 0"]
SECOND = ["mlx5_0 infiniband 0", "mlx5_1 infiniband 1"]
NEITHER = ["mlx5_0 infiniband 0", "mlx5_1 infiniband 0"]


@pytest.fixture
def scan(tmp_path):
    """Each of `hosts` is the adapters of n0, n1 and so on."""
    require(MPI)

    def run(hosts, options="", launcher="srun", domain="", env=None, **more):
        named = {f"n{number}{domain}": adapters for number, adapters in enumerate(hosts)}
        fabric = {"hosts": named, "findings": {}, "broken": {}, "strays": [], "start_s": 0, **more}
        (tmp_path / "fabric.json").write_text(json.dumps(fabric))
        program = tmp_path / launcher.split()[0]
        program.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-IS", mock_launcher.__file__])} "$@"\n')
        program.chmod(0o755)
        words = [HALFTRIP, "run", "--launcher", f"{tmp_path}/{launcher}", "links", *options.split()]
        return record(words, {"MOCK_FABRIC": str(tmp_path / "fabric.json"), **(env or {})})

    return run


def rails(job):
    return [test.get("adapter") for test in of_type(job.records, "test")]


def found(job):
    return [(f["kind"], f["host"], f.get("adapter")) for f in of_type(job.records, "finding")]


def test_hosts_of_two_generations_share_their_rails(scan):
    job = scan([BOTH] * 3 + [["ibp1s0 infiniband 1", "ibp2s0 infiniband 1"]])

    assert (job.status, rails(job)) == (0, ["ibp1s0+mlx5_0", "ibp2s0+mlx5_1"]), job


def test_a_cable_in_a_cards_other_port_is_no_fault_and_a_card_with_none_is_one(scan):
    job = scan([FIRST, FIRST, FIRST, SECOND, NEITHER])

    assert (job.status, rails(job), found(job)) == (5, ["mlx5_0+mlx5_1"], [("unreachable", "n4", "mlx5_0")]), job
    untested = {(adapter["host"], adapter["name"]) for adapter in job.only("end")["scan"]["adapters"]}
    assert untested == {(f"n{n}", "mlx5_1") for n in (0, 1, 2, 4)} | {("n3", "mlx5_0"), ("n4", "mlx5_0")}


def test_a_port_that_is_down_on_most_hosts_is_no_spare_where_they_have_no_other(scan):
    job = scan([FIRST] * 3 + [NEITHER] * 4)

    assert (job.status, found(job)) == (5, [("unreachable", f"n{n}", "mlx5_0") for n in range(3, 7)]), job


def test_a_host_whose_only_adapter_is_of_another_kind_has_lost_its_card(scan):
    job = scan([FIRST[:1]] * 3 + [["eth0 ethernet 1 10.0.0.0/8"]])

    assert (job.status, found(job)) == (5, [("unreachable", "n3", "mlx5_0")]), job


def test_hosts_that_have_not_met_get_no_verdict_until_their_rail_is_named(scan, tmp_path):
    old, new = ([f"{name} ethernet 1 10.{net}.0.0/16", "eno9 ethernet 0"] for name, net in (("eth0", 1), ("ens1", 2)))
    (tmp_path / "bad").write_text("n0\n")

    apart = scan([old] * 3 + [new] * 3, f"--exclude-file {tmp_path}/bad")
    joined = scan([old] * 3 + [new] * 3, "--adapters eth0+ens1")

    assert (apart.status, (tmp_path / "bad").read_text()) == (6, "n0\n"), apart
    assert (joined.status, rails(joined)) == (0, ["ens1+eth0"]), joined


@pytest.mark.parametrize(("listed", "left"), [("n0\n", ""), ("n6\n", "n6\n")])
def test_a_listed_host_stays_while_it_has_a_port_down_that_others_have_up(scan, tmp_path, listed, left):
    (tmp_path / "bad").write_text(listed)

    job = scan([BOTH] * 3 + [FIRST] * 4, f"--exclude-file {tmp_path}/bad")

    assert (job.status, (tmp_path / "bad").read_text()) == (0, left), job
    assert "mlx5_0 passed; mlx5_1 passed on 3 of the 7 hosts" in job.stdout


def test_a_launch_on_other_hosts_than_were_asked_clears_nobody(scan, tmp_path):
    (tmp_path / "bad").write_text("n0\n")

    job = scan([BOTH] * 3, f"--exclude-file {tmp_path}/bad", strays=["n1", "n2", "n7"])

    assert (job.status, (tmp_path / "bad").read_text()) == (1, "n0\n"), job
    assert "on 2 of them and on 1 others" in job.stderr


def test_a_rail_that_was_measured_is_kept_though_the_first_had_nothing_and_the_last_stopped_the_scan(scan):
    job = scan([[*BOTH, "mlx5_2 infiniband 1"]] * 2, broken={"mlx5_0": 1, "mlx5_2": 2})

    assert (job.status, [end["scan"]["verdict"] for end in of_type(job.records, "end")]) == (
        2,
        ["none", "no-fault", "none"],
    ), job


def test_a_library_that_is_slow_to_start_gets_more_time_on_every_rail(scan):
    job = scan([BOTH] * 3, start_s=30)

    assert (job.status, rails(job), found(job)) == (0, ["mlx5_0", "mlx5_1"], []), job
    assert sum("mlx5_1" in command for command in printed_commands(job)) == 1


def test_a_fault_is_the_hosts_only_if_each_of_its_adapters_has_it(scan):
    def slow(adapter, **figure):
        return {"kind": "slow-host", "host": "n1", "adapter": adapter, **figure}

    twice = scan([BOTH] * 3, findings={"mlx5_0": [slow("mlx5_0"), slow("mlx5_0", measured_ns=9000)]})
    each = {name: [slow(name)] for name in ("mlx5_0", "mlx5_1")}
    some = scan([[*BOTH, "mlx5_2 infiniband 1"]] * 3, "--adapters mlx5_0,mlx5_1", findings=each)

    assert found(twice) == [("slow-host", "n1", "mlx5_0")] * 2, twice
    assert found(some) == [("slow-host", "n1", "mlx5_0"), ("slow-host", "n1", "mlx5_1")], some


@pytest.mark.parametrize(
    ("given", "env", "expected"),
    [
        ("srun -p test -N4 -w n0,n1,n2,n3 nice -n 1", {}, "--nodelist n0,n1,n2 -n 3 --nodes=3 -p test nice -n 1"),
        ("mpiexec -genv A=b -n 4 -genv C true -ppn 1", {}, "-hosts n0.a,n1.a,n2.a -n 3 -ppn 1 -genv A=b -genv C true"),
        ("mpiexec", {"SLURM_JOB_NODELIST": "n[0-3]"}, "-hosts n0,n1,n2 -n 3 -ppn 1"),
        ("srun", {"SLURM_JOB_NODELIST": "n[0-3].a"}, "--nodelist n0.a,n1.a,n2.a -n 3 --nodes=3"),
    ],
)
def test_only_the_options_that_place_ranks_are_replaced(scan, given, env, expected):
    job = scan([FIRST] * 3 + [NEITHER], launcher=given, domain=".a", env=env)

    (command,) = printed_commands(job)
    start = next(index for index, word in enumerate(command) if word.endswith(f"/{given.split()[0]}"))
    assert (job.status, command[start + 1 : command.index("links") - 1]) == (5, expected.split()), job
