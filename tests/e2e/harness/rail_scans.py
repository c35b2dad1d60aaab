"""Result files as `halftrip run links` writes them, made up: a launch for each rail."""

import random
from collections.abc import Collection, Iterable, Mapping

from harness.reports import TYPICAL_MB_PER_S, finding, launch, point
from harness.results import Record

LIMIT_MB_PER_S = 12_500
MODEL = {
    "kind": "infiniband",
    "driver": "mlx5_core",
    "firmware": "16.35.2000",
    "link": "100 Gb/sec (4X EDR)",
    "pcie": "16 GT/s x16",
    "mtu": 4096,
    "limit_mb_per_s": LIMIT_MB_PER_S,
}


def nodes(count: int) -> list[str]:
    return [f"node{index}" for index in range(count)]


def adapter(host: str, name: str, **more: object) -> Record:
    place = {"pci_bus_id": "0000:3b:00.0", "numa_distance": 10}
    return {"host": host, "name": name, "up": True, "tested": True, **MODEL, **place, **more}


def untested(host: str, name: str, reason: str) -> Record:
    return {"host": host, "name": name, "tested": False, "reason": reason}


def between(kind: str, sender: str, receiver: str, **more: object) -> Record:
    return finding(kind, f"{sender} to {receiver}", to=receiver, **{"from": sender}, **more)


def rail(
    name: str,
    hosts: list[str],
    *notes: Record,
    verdict: str | None = None,
    message: str | None = None,
    adapters: Mapping[str, Record] | None = None,
    others: Iterable[Record] = (),
    rates: Mapping[tuple[str, str], float] | None = None,
    typical: float = TYPICAL_MB_PER_S,
    dead: Collection[str] = (),
    rounds: int | None = None,
) -> list[Record]:
    """`adapters` change some hosts' records. A rate of 0 leaves the pair out, and `dead` hosts have no pairs."""
    noise, live = random.Random(1), [host for host in hosts if host not in dead]
    steps = noise.sample(range(1, len(live)), rounds) if rounds else range(1, len(live))
    pairs = [pair for step in steps for pair in zip(live, live[step:] + live[:step], strict=True)]
    figures = {pair: (rates or {}).get(pair, typical * noise.uniform(0.999, 1.001)) for pair in pairs}
    points = [
        point(2**19, 2**19 * 1e3 / rate, latency_ns=1500, to=receiver, **{"from": sender})
        for (sender, receiver), rate in figures.items()
        if rate
    ]
    own = [
        (untested(host, name, "it is down") if host in dead else adapter(host, name)) | (adapters or {}).get(host, {})
        for host in hosts
    ]
    scan = {
        "verdict": verdict or ("fault" if notes else "no-fault"),
        **({"message": message} if message else {}),
        "covered": f"{len(points)} directed pairs of {len(live)} hosts",
        "adapters": [*own, *others],
    }
    run = {"hosts": hosts, "tuning": {"UCX_NET_DEVICES": name}, "placement": [{"host": host} for host in hosts]}
    *records, end = launch(
        *points, *notes, run=run, test="links", adapter=name, pairs="hosts", endpoints=len(hosts), window=4
    )
    return [*records, end | {"scan": scan}]


def on_switches(hosts: list[str], count: int) -> dict[str, Record]:
    """Dealt out in turn, so that the order by switch is not that by name."""
    return {host: {"switch": f"leaf{index % count}"} for index, host in enumerate(hosts)}


def full_of(text: str) -> list[Record]:
    """Two rails with `text` in every place that a report shows."""
    hosts = [f"{text}{index}" for index in range(20)]
    facts = dict.fromkeys(["kind", "driver", "firmware", "link", "pcie", "pci_bus_id", "network"], text)
    facts |= {"counters": [{"name": text, "before": 1, "after": 2}]}
    adapters = {host: facts | {"switch": f"{text}{index // 19}"} for index, host in enumerate(hosts)}
    adapters[hosts[0]] |= {"tested": False, "reason": text}
    notes = [finding(kind, text, host=hosts[1], adapter=text, action=text) for kind in ("slow-host", "odd-host")]
    notes += [finding("slow-uplink", text, hosts=hosts[19:], switch=text, action=text)]
    return [*rail(text, hosts, *notes, message=text, adapters=adapters), *rail(f"{text}2", hosts, adapters=adapters)]


def troubled() -> list[Record]:
    """Four rails of 24 hosts: one is clean, one has a slow host and a slow uplink, one dead ends, and one no pairs."""
    hosts = nodes(24)
    switches, behind = on_switches(hosts, 3), hosts[2::3]
    counters = [{"name": "symbol_error", "before": 3, "after": 412}, {"name": "link_downed", "before": 1, "after": 1}]
    worn = {"node4": switches["node4"] | {"firmware": "16.28.1002", "counters": counters}}
    slow = {(a, b): 6000.0 for a in hosts for b in hosts if (a in behind) != (b in behind)}
    slow |= {("node4", host): 3000 for host in hosts}
    node4 = {"host": "node4", "adapter": "mlx5_1"}
    cable = "Reseat or replace the cable on node4's mlx5_1."
    uplink = {"hosts": behind, "switch": "leaf2", "action": "Check the uplinks of switch leaf2."}
    return [
        *rail(
            "mlx5_0",
            hosts,
            adapters=switches,
            others=[untested(host, "eth0", "UCX has no use for it") for host in hosts],
        ),
        *rail(
            "mlx5_1",
            hosts,
            finding("link-errors", "node4's mlx5_1 counted errors", value="409", action=cable, **node4),
            finding(
                "slow-uplink", "leaf2 is slow to the rest", measured_mb_per_s=6000, expected_mb_per_s=1e4, **uplink
            ),
            finding(
                "slow-sender",
                "node4 sends slowly",
                measured_mb_per_s=3000,
                expected_mb_per_s=1e4,
                action=cable,
                **node4,
            ),
            finding("odd-host", "node4's mlx5_1 has older firmware", action="Set it up as the others.", **node4),
            adapters=switches | worn,
            rates=slow,
        ),
        *rail(
            "mlx5_2",
            hosts,
            between("unreachable", "node1", "node9", adapter="mlx5_2", action="Check the route from node1 to node9."),
            finding("unreachable", "node7's mlx5_2 is down", host="node7", adapter="mlx5_2", action="Plug node7 in."),
            adapters=switches
            | {"node20": switches["node20"] | {"tested": False, "reason": "eth0 carried the traffic"}},
            rates={("node1", "node9"): 0, ("node9", "node1"): 0},
            dead=["node7"],
        ),
        *rail("mlx5_3", hosts, verdict="none", message="no pair got through", dead=hosts),
    ]
