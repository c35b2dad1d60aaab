"""Clusters for SimGrid's smpirun, with chosen parts at a share of their bandwidth."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

GBIT_PER_S = 100
LATENCY = "0.5us"


def name(host: int) -> str:
    return f"node{host}"


def _link(link: str, share: float = 1, latency: str = LATENCY) -> str:
    return f'<link id="{link}" bandwidth="{GBIT_PER_S * share}Gbps" latency="{latency}"/>'


@dataclass(frozen=True)
class Cluster:
    """Hosts on one switch that never blocks or, with `leaf`, on switches of that many under a core."""

    hosts: int
    senders: dict[int, float] = field(default_factory=dict)
    receivers: dict[int, float] = field(default_factory=dict)
    pairs: dict[tuple[int, int], float] = field(default_factory=dict)
    leaf: int = 0
    uplink: float = 1  # of a leaf switch, in hosts' worth of bandwidth
    spines: int = 1  # which share that; a route takes the one that its destination's number gives
    uplinks: dict[tuple[int, int], float] = field(default_factory=dict)  # by leaf and spine

    def _path(self, source: int, sink: int) -> Iterator[str]:
        yield f"up{source}"
        if self.leaf and source // self.leaf != sink // self.leaf:
            spine = sink % self.spines
            yield from (f"leaf-up{source // self.leaf}-{spine}", f"leaf-down{sink // self.leaf}-{spine}")
        if (source, sink) in self.pairs:
            yield f"pair{source}-{sink}"
        yield f"down{sink}"

    def _routes(self) -> Iterator[str]:
        leaves = range(self.hosts // self.leaf if self.leaf else 0)
        for leaf, spine, way in itertools.product(leaves, range(self.spines), ("up", "down")):
            yield _link(f"leaf-{way}{leaf}-{spine}", self.uplink / self.spines * self.uplinks.get((leaf, spine), 1))
        for (source, sink), share in self.pairs.items():
            yield _link(f"pair{source}-{sink}", share, "0us")
        for source, sink in itertools.permutations(range(self.hosts), 2):
            links = "".join(f'<link_ctn id="{link}"/>' for link in self._path(source, sink))
            yield f'<route src="{name(source)}" dst="{name(sink)}" symmetrical="NO">{links}</route>'

    def _platform(self) -> Iterator[str]:
        has_routes = bool(self.pairs or self.leaf)  # a plain star needs no table that grows with the square
        yield '<?xml version="1.0"?>\n<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">'
        yield f'<platform version="4.1"><zone id="cluster" routing="{"Full" if has_routes else "Cluster"}">'
        for host in range(self.hosts):
            yield f'<host id="{name(host)}" speed="1Gf"/>'
            yield _link(f"up{host}", self.senders.get(host, 1)) + _link(f"down{host}", self.receivers.get(host, 1))
            if not has_routes:
                yield f'<host_link id="{name(host)}" up="up{host}" down="down{host}"/>'
        if has_routes:
            yield from self._routes()
        yield "</zone></platform>"

    def topology(self, folder: Path) -> Path:
        """Writes Slurm's topology.conf there."""
        firsts = range(0, self.hosts, self.leaf)
        lines = [f"SwitchName=leaf{first // self.leaf} Nodes=node[{first}-{first + self.leaf - 1}]" for first in firsts]
        lines += [f"SwitchName=spine{spine} Switches=leaf[0-{len(firsts) - 1}]" for spine in range(self.spines)]
        (folder / "topology.conf").write_text("".join(f"{line}\n" for line in lines))
        return folder / "topology.conf"

    def launcher(self, folder: Path) -> list[str]:
        """Writes the platform there, and returns the command that starts one rank on each host."""
        platform, hostfile = folder / "platform.xml", folder / "hosts"
        platform.write_text("\n".join(self._platform()))
        hostfile.write_text("".join(f"{name(host)}\n" for host in range(self.hosts)))
        return [
            *("smpirun", "-np", str(self.hosts), "-platform", str(platform), "-hostfile", str(hostfile)),
            *("--cfg=smpi/simulate-computation:no", "--cfg=smpi/privatization:no", "--cfg=smpi/coll-selector:mpich"),
            "--log=root.thresh:error",
        ]
