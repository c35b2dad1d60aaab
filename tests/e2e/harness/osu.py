"""What OSU 7.4's MPI programs print, and how to read it."""

import re
from dataclasses import dataclass

import pytest

from harness.engines import MPI
from harness.jobs import combinations, require

SIZE = "# Size    "
AVERAGE = "   Avg Latency(us)"
LATENCY = "      Latency (us)"
BANDWIDTH = "  Bandwidth (MB/s)"
OVERLAP = "       Overall(us)       Compute(us)    Pure Comm.(us)        Overlap(%)"
CHAR = "# Datatype: MPI_CHAR.\n"
OVERALL = "# Overall = Coll. Init + Compute + MPI_Test + MPI_Wait\n\n"


@dataclass(frozen=True)
class Program:
    folder: str
    heading: str
    sizes: tuple[int | None, ...] = (1, 2, 4, 8)  # with -m 8; None for a row that has no size
    recorded: tuple[str, ...] = ()  # its test, or the collective in it, and its operation


def two_sided(title: str, column: str, test: str, op: str) -> Program:
    folder = "pt2pt/persistent" if op == "persistent" else "pt2pt"
    return Program(folder, f"\n# OSU MPI {title} Test v7.4\n{CHAR}{SIZE}{column}\n", recorded=(test, op))


def one_sided(title: str, test: str, op: str, sync: str = "flush") -> Program:
    window, datatype = ("create", "") if op == "get-accumulate" else ("allocate", CHAR)
    heading = (
        f"# OSU MPI_{title} Test v7.4\n# Window creation: MPI_Win_{window}\n# Synchronization: MPI_Win_{sync}\n"
        f"{datatype}{SIZE}{LATENCY if test == 'latency' else BANDWIDTH}\n"
    )
    return Program("one-sided", heading, (1,) if op in ("fetch-add", "compare-swap") else (1, 2, 4, 8), (test, op))


def collective(name: str, op: str) -> Program:
    title = "Broadcast" if name == "bcast" else name.capitalize()
    if name.startswith("alltoall"):
        title = f"All-to-All{name[8:]}" + (
            "" if (name, op) == ("alltoall", "nonblocking") else " Personalized Exchange"
        )
    if op == "nonblocking":
        title = f"Non-{'B' if name == 'bcast' else 'b'}locking {title}"
    heading = f"\n# OSU MPI {title}{' Persistent' * (op == 'persistent')} Latency Test v7.4\n"
    heading += OVERALL if op == "nonblocking" else ""
    columns = OVERLAP if op == "nonblocking" else AVERAGE
    recorded = (name.replace("_", "-"), op)
    if name == "barrier":
        return Program("collective", f"{heading}# {columns.lstrip()}\n", (None,), recorded)
    datatype, sizes = CHAR, (1, 2, 4, 8)
    return Program("collective", f"{heading}{datatype}{SIZE}{columns}\n", sizes, recorded)


COLLECTIVES = (
    "barrier bcast reduce allreduce gather gatherv scatter scatterv allgather allgatherv alltoall alltoallv alltoallw "
    "reduce_scatter reduce_scatter_block"
)
MBW_MR = "# OSU MPI Multiple Bandwidth / Message Rate Test v7.4\n# [ pairs: {} ] [ window size: {} ]\n" + CHAR + SIZE

PROGRAMS = {
    "osu_latency": two_sided("Latency", AVERAGE, "latency", "send"),
    "osu_multi_lat": two_sided("Multi Latency", AVERAGE, "latency", "send"),
    "osu_bw": two_sided("Bandwidth", BANDWIDTH, "bandwidth", "isend"),
    "osu_bibw": two_sided("Bi-Directional Bandwidth", BANDWIDTH, "bibandwidth", "isend"),
    "osu_mbw_mr": Program(
        "pt2pt", f"{MBW_MR.format(1, 64)}{'MB/s':>18}{'Messages/s':>18}\n", recorded=("rate", "isend")
    ),
    "osu_latency_persistent": two_sided("Latency Persistent", AVERAGE, "latency", "persistent"),
    "osu_bw_persistent": two_sided("Bandwidth Persistent", BANDWIDTH, "bandwidth", "persistent"),
    "osu_bibw_persistent": two_sided("Bi-Directional Bandwidth Persistent", BANDWIDTH, "bibandwidth", "persistent"),
    "osu_put_latency": one_sided("Put Latency", "latency", "put"),
    "osu_get_latency": one_sided("Get latency", "latency", "get"),
    "osu_acc_latency": one_sided("Accumulate latency", "latency", "accumulate"),
    "osu_get_acc_latency": one_sided("Get_accumulate latency", "latency", "get-accumulate", "lock/unlock"),
    "osu_fop_latency": one_sided("Fetch_and_op latency", "latency", "fetch-add"),
    "osu_cas_latency": one_sided("Compare_and_swap latency", "latency", "compare-swap"),
    "osu_put_bw": one_sided("Put Bandwidth", "bandwidth", "put"),
    "osu_get_bw": one_sided("Get Bandwidth", "bandwidth", "get"),
    "osu_put_bibw": one_sided("Put Bi-directional Bandwidth", "bibandwidth", "put", "post/start/complete/wait"),
    **{f"osu_{name}": collective(name, "blocking") for name in COLLECTIVES.split()},
    **{f"osu_i{name}": collective(name, "nonblocking") for name in COLLECTIVES.split()},
    **{f"osu_{name}_persistent": collective(name, "persistent") for name in COLLECTIVES.split()[:-1]},
}
FOLDERS = {name: program.folder for name, program in PROGRAMS.items()} | {"osu_hello": "startup", "osu_init": "startup"}
FOLDERS |= {"osu_latency_mp": "pt2pt", "osu_bw_fan_in": "congestion", "osu_bw_fan_out": "congestion"}
NEIGHBOURHOOD = ("allgather", "allgatherv", "alltoall", "alltoallv", "alltoallw")
FOLDERS |= {f"osu_{way}neighbor_{name}": "collective" for way in ("", "i") for name in NEIGHBOURHOOD}
FOLDERS |= {"osu_latency_mt": "pt2pt", "osu_partitioned_latency": "pt2pt"}


def has_persistent_collectives() -> bool:
    require(MPI)
    return any((row["test"], row["op"]) == ("barrier", "persistent") for row in combinations(MPI))


def rows_of(text: str) -> list[list[float | str]]:
    """The words of each line that is no comment, with numbers as numbers."""
    lines = (line.split() for line in text.splitlines() if line and not line.startswith("#"))
    return [[float(word) if re.fullmatch(r"[\d.]+", word) else word for word in line] for line in lines]


def as_printed(values):
    """Two decimals, of values that the result file has rounded too."""
    return [pytest.approx(value, abs=0.0051 + value * 1e-4) for value in values]
