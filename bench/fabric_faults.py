#!/usr/bin/env python3
"""Plants faults in fabrics, and shows what `links` finds, and how long that takes."""

import argparse
import contextlib
import dataclasses
import json
import os
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import namespaces
import simulated
from namespaces import NIC, SECOND_NIC, SUBNET
from setting import print_table

MBIT_PER_S = 200
FEW_BYTES = ["--window=1", "--iterations=1"]  # the simulator really copies and checks each message
YIELDING = {"OMPI_MCA_mpi_yield_when_idle": "1"}


def findings_in(result: Path) -> str:
    records = [json.loads(line) for line in result.read_text().splitlines()]
    keys = ("kind", "host", "adapter", "switch", "from", "to", "bytes")
    found = [" ".join(str(r[key]) for key in keys if key in r) for r in records if r["type"] == "finding"]
    return "; ".join(found) or "none"


def timed(words: list[str], variables: dict[str, str], result: Path) -> list[object]:
    started = time.monotonic()
    done = subprocess.run(
        [*words, "-o", result, "--force"], env=os.environ | variables, capture_output=True, check=False
    )
    return [findings_in(result), done.returncode, f"{time.monotonic() - started:.1f}"]


def plant_nothing(hosts: namespaces.Cluster) -> list[str]:
    return []


def plant_slow_adapter(hosts: namespaces.Cluster) -> list[str]:
    hosts.limit_sender("host2", MBIT_PER_S, nic=SECOND_NIC)
    return []


def plant_adapter_down(hosts: namespaces.Cluster) -> list[str]:
    hosts.shell(f"ip link set {SECOND_NIC} down", "host2")
    return []


def plant_slow_uplink(hosts: namespaces.Cluster) -> list[str]:
    hosts.move_behind_uplink(hosts.names[4:], MBIT_PER_S)
    return []


def plant_slow_uplink_with_topology(hosts: namespaces.Cluster) -> list[str]:
    topology = hosts.folder / "topology.conf"
    topology.write_text("SwitchName=a Nodes=host[0-3]\nSwitchName=b Nodes=host[4-5]\nSwitchName=top Switches=a,b\n")
    return [*plant_slow_uplink(hosts), "--topology", str(topology)]


def plant_dead_pair_and_slow_host(hosts: namespaces.Cluster) -> list[str]:
    hosts.cut_pair("host1", "host4")
    hosts.limit_sender("host2", MBIT_PER_S)
    return []


def plant_dead_host(hosts: namespaces.Cluster) -> list[str]:
    for other in hosts.names:
        hosts.cut_pair("host3", other, SECOND_NIC)
    return []


def plant_small_mtu(hosts: namespaces.Cluster) -> list[str]:
    for name in hosts.names:
        hosts.shell(f"ip link set {SECOND_NIC} mtu 9000", name)
        hosts.shell(f"ip link set {name}-1 mtu {1500 if name == 'host3' else 9000}")
        hosts.shell(f"ip link set {SECOND_NIC} gso_max_segs 1", name)  # or the bridge passes whole bursts
    return []


def plant_silent_host(hosts: namespaces.Cluster) -> list[str]:
    hosts.shell(f"ip address delete {SUBNET}.4/24 dev {NIC}", "host3")
    return []


PLANTS: dict[str, Callable[[namespaces.Cluster], list[str]]] = {
    name.removeprefix("plant_").replace("_", "-"): plant
    for name, plant in globals().items()
    if name.startswith("plant_")
}


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="halftrip-") as folder:
        yield Path(folder)


def on_namespaces(build: Path, launcher: str, case: str, runs: int) -> Iterator[list[object]]:
    with scratch() as folder, namespaces.cluster(6, folder) as hosts:
        hosts.add_rail()
        options = PLANTS[case](hosts)
        start = shlex.join(hosts.launcher(launcher, hosts.names))
        words = [*hosts.enter, str(build / "bin" / "halftrip"), "run", "--launcher", start, "links", *options]
        for _ in range(runs):
            yield [case, *timed(words, hosts.variables() | YIELDING, folder / "links.jsonl")]


def on_simgrid(build: Path, hosts: int) -> Iterator[list[object]]:
    healthy = simulated.Cluster(hosts, leaf=16, uplink=8, spines=8)
    slow = dataclasses.replace(healthy, senders={hosts // 3: 0.7}, receivers={hosts // 3: 0.7})
    trees = {
        "nothing": healthy,
        "one of leaf1's 8 uplinks": dataclasses.replace(slow, uplinks={(1, 3): 0.5}),
        "leaf1's only uplink": dataclasses.replace(slow, spines=1, uplinks={(1, 0): 0.5}),
    }
    for name, tree in trees.items():
        with scratch() as folder:
            words = [*tree.launcher(folder), str(build / "bin" / "halftrip-smpi"), "links", *FEW_BYTES]
            ways: list[list[str]] = [["--quick", "--topology", str(tree.topology(folder))], []]
            for options in ways:
                yield [name, " ".join(options[:2]), *timed([*words, *options], {}, folder / "links.jsonl")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--launcher", default=shutil.which("mpirun"), help="of the build's MPI")
    parser.add_argument("--only", nargs="+", choices=[*PLANTS, "simulated"], default=[*PLANTS, "simulated"])
    parser.add_argument("--healthy-runs", type=int, default=20)
    parser.add_argument("--simulated-hosts", type=int, default=256, help="a multiple of 16 (default 256)")
    arguments = parser.parse_args()
    build, heads = arguments.build.resolve(), ["Findings", "Exit", "Time (s)"]
    if cases := [case for case in arguments.only if case in PLANTS]:
        counts = {case: arguments.healthy_runs if case == "nothing" else 1 for case in cases}
        rows = (row for case, runs in counts.items() for row in on_namespaces(build, arguments.launcher, case, runs))
        print_table("Six namespace hosts with two adapters each", ["Planted", *heads], rows, 2)
    if "simulated" in arguments.only:
        title = f"A simulated 2:1 tree of {arguments.simulated_hosts} hosts; an uplink at 50% and a host at 70%"
        print_table(title, ["Slow", "Options", *heads], on_simgrid(build, arguments.simulated_hosts), 3)


if __name__ == "__main__":
    main()
