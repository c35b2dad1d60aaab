"""Sets `bisection` and `congestion` beside what a network of known shape must give."""

import json
import subprocess
from collections.abc import Iterator, Sequence
from typing import Any

import namespaces
import simulated
from launching import finish
from setting import Setting, print_table

# A message takes its links' latency and its bytes over their rate.
PLAIN = ["--cfg=smpi/bw-factor:0:1", "--cfg=smpi/lat-factor:0:1", "--cfg=network/crosstraffic:0"]

# Hosts, those on a leaf switch, and its uplink in hosts' worth of bandwidth.
TREES = [(16, 8, 2), (32, 8, 4), (64, 8, 2), (256, 16, 8)]

# Among four hosts, this seed puts the probes on the first and on one of the last two.
SEED_ACROSS = 1


def core_mb_per_s(tree: simulated.Cluster) -> float:
    """What all uplinks together can carry into the core."""
    return tree.hosts // tree.leaf * tree.uplink * simulated.GBIT_PER_S * 1000 / 8


def split_in_two(hosts: namespaces.Cluster, mbit_per_s: int) -> None:
    """Moves the second half of the hosts to a bridge of their own, behind a link of that rate each way."""
    limit = f"root tbf rate {mbit_per_s}mbit burst 16kb latency 2s"
    hosts.shell(
        "ip link add far type bridge; ip link set far up; ip link add to-far type veth peer name to-near; "
        f"ip link set to-far master {namespaces.NIC} up; ip link set to-near master far up; "
        f"tc qdisc replace dev to-far {limit}; tc qdisc replace dev to-near {limit}; "
        + "; ".join(f"ip link set {name} master far" for name in hosts.names[len(hosts.names) // 2 :])
    )
    for name in hosts.names:  # a kernel's default may be BBR, which fills a link and keeps its queue empty
        hosts.shell(f"ip route replace {namespaces.SUBNET}.0/24 dev {namespaces.NIC} congctl reno", name)


def points(start: Sequence[object], options: str) -> list[dict[str, Any]]:
    """Each with its test's keys too."""
    records = map(json.loads, finish([*start, *options.split(), "--format", "jsonl"]).stdout.splitlines())
    test: dict[str, Any] = {}
    found = []
    for record in records:
        if record["type"] == "test":
            test = record
        elif record["type"] == "point":
            found.append(test | record)
    return found


def on_simgrid(setting: Setting, cluster: simulated.Cluster) -> list[object]:
    return [*cluster.launcher(setting.scratch), *PLAIN, setting.worker("smpi")]


def bisection_rows(setting: Setting) -> Iterator[list[str]]:
    for hosts, leaf, uplink in TREES:
        tree = simulated.Cluster(hosts, leaf=leaf, uplink=uplink)
        options = "bisection --sizes 1M --window 1 --iterations 8 --verify off --cut"
        rates = [points(on_simgrid(setting, tree), f"{options} {cut}")[0]["mb_per_s"] for cut in ("halves", "random")]
        shape = f"{hosts // leaf} leaves of {leaf} hosts, {leaf // uplink}:1"
        yield [shape, f"{core_mb_per_s(tree):,.0f}", *(f"{rate / core_mb_per_s(tree):.3f}" for rate in rates)]


def impact_rows(network: str, start: Sequence[object], options: str) -> Iterator[list[str]]:
    found = points(start, f"congestion --seed {SEED_ACROSS} {options}")
    for load in dict.fromkeys(point["load"] for point in found):
        yield [network, load, *(f"{point['impact']:.2f}" for point in found if point["load"] == load)]


def congestion_rows(setting: Setting) -> Iterator[list[str]]:
    if setting.worker("smpi"):
        star = simulated.Cluster(10, senders=dict.fromkeys(range(10), 0.01))
        yield from impact_rows("Simulated: 10 hosts on one switch", on_simgrid(setting, star), "--iterations 2")
    own = setting.launcher()
    program = next(word for word in own[1:] if "=" not in word)
    network = "Namespaces: 4 hosts, 100 Mbit/s between two switches"
    try:
        with namespaces.cluster(4, setting.scratch) as hosts:
            split_in_two(hosts, 100)
            variables = [f"{name}={value}" for name, value in hosts.variables().items()]
            variables.append("OMPI_MCA_mpi_yield_when_idle=1")
            start = [*hosts.enter, *own[: own.index(program)], *variables, *hosts.launcher(program, hosts.names)]
            yield from impact_rows(network, [*start, "-n", 4, setting.worker("mpi")], "--iterations 3 --warmup 1")
    except (namespaces.UnavailableError, subprocess.SubprocessError) as cause:
        yield [network, f"skipped: {cause}", "", "", ""]


def run(setting: Setting) -> None:
    if setting.worker("smpi"):
        heads = ["Simulated tree", "Core, MB/s", "`--cut halves`", "`--cut random`"]
        print_table("`bisection` over the core's capacity", heads, bisection_rows(setting))
    heads = ["Network", "Load", "`pingpong`", "`bandwidth`", "`allreduce`"]
    print_table("The impact that `congestion` finds", heads, congestion_rows(setting), text_columns=2)
