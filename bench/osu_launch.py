"""Starts an installed OSU program and halftrip's stand-in for it, with the same launcher and settings."""

import argparse
import contextlib
import re
import shlex
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import namespaces
from launching import finish, launcher_of
from setting import SHMEM_SETTINGS

FAN_HOSTS = 3
FAN_MBIT_PER_S = 2000  # of each host's link, in each direction, so that the links and not the cores set the pace

NEIGHBOURHOOD = [
    f"osu_{way}neighbor_{name}"
    for way in ("", "i")
    for name in ("allgather", "allgatherv", "alltoall", "alltoallv", "alltoallw")
]
PAIR_GRAPH = shlex.quote(f"graph:{Path(__file__).resolve().with_name('osu_graph.txt')}")


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "osu", type=Path, help="the prefix of an OSU 7.4 or 7.5 that was built with halftrip's libraries"
    )
    parser.add_argument("--halftrip", type=Path, default=Path("build/bin/halftrip"))
    parser.add_argument("--programs", nargs="+", metavar="NAME", help="only these")
    return parser


def installed(prefix: Path) -> dict[str, Path]:
    found = {path.name: path.resolve() for path in sorted(prefix.rglob("osu_*")) if path.is_file() and not path.suffix}
    if not found:
        raise SystemExit(f"there are no OSU programs under {prefix}")
    return found


@dataclass(frozen=True)
class Place:
    """Where a program runs: the words before `halftrip run`, and that command's options."""

    enter: tuple[str, ...] = ()
    options: tuple[str, ...] = ()


def ranks_for_neighbours(flags: str) -> int:
    """The fewest that the flags' graph can have."""
    if PAIR_GRAPH in flags:
        return 2
    grid = re.search(r"cart:(\d+):(\d+)", flags)
    return int((2 * int(grid[2]) + 1) ** int(grid[1])) if grid else 3


@contextlib.contextmanager
def place_for(halftrip: Path, name: str, flags: str) -> Iterator[Place]:
    """This machine; or for the fan programs, which need several hosts, network namespaces."""
    if not name.startswith("osu_bw_fan"):
        yield Place(options=("-n", str(ranks_for_neighbours(flags))) if name in NEIGHBOURHOOD else ())
        return
    here = launcher_of(finish([halftrip, "run", "as", "osu_hello"]))
    mpirun = next(word for word in here[1:] if "=" not in word)
    with tempfile.TemporaryDirectory(prefix="osu-") as folder, namespaces.cluster(FAN_HOSTS, Path(folder)) as hosts:
        for host in hosts.names:
            hosts.limit_sender(host, FAN_MBIT_PER_S)
            hosts.limit_receiver(host, FAN_MBIT_PER_S)
        variables = hosts.variables() | {"OMPI_MCA_mpi_yield_when_idle": "1"}
        yield Place(
            (*hosts.enter, "env", *(f"{key}={value}" for key, value in variables.items())),
            ("-n", str(FAN_HOSTS), "--launcher", shlex.join(hosts.launcher(mpirun, hosts.names))),
        )


def run_ours(halftrip: Path, place: Place, name: str, flags: str) -> tuple[str, list[str]]:
    """Returns the text, and the launcher's command up to the worker."""
    finished = finish([*place.enter, halftrip.resolve(), "run", *place.options, "as", name, *shlex.split(flags)])
    return finished.stdout, [*place.enter, *launcher_of(finished)]


def run_theirs(launcher: list[str], program: Path, flags: str) -> str:
    settings = SHMEM_SETTINGS if program.name.startswith("osu_oshm") else []
    if program.name == "osu_latency_mt":  # it ends without MPI_Finalize
        settings = ["OMPI_MCA_orte_allowed_exit_without_sync=1"]
    return finish(["env", *settings, *launcher, program, *shlex.split(flags)]).stdout
