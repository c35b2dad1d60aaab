"""Writes logs as other tools print them, and imports logs."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.jobs import Job, halftrip
from harness.results import Record, of_type, parse_records, undescribed

LADDER = [2**power for power in range(23)]
LATENCIES = [(size, round(1.25 + size / 8000, 2)) for size in LADDER]


def osu(title="MPI Latency", heads=("Latency (us)",), rows=LATENCIES, version="5.8", lines=()) -> str:
    def cell(value):
        return f"{value:18.2f}" if isinstance(value, float) else f"{value:>18}"

    table = [f"{first:<10}" + "".join(map(cell, rest)) for first, *rest in [("# Size", *heads), *rows]]
    return "".join(f"{line}\n" for line in [f"# OSU {title} Test v{version}", *lines, *table])


def osu_bw(rows) -> str:
    return osu("MPI Bandwidth", ["Bandwidth (MB/s)"], rows)


def imb_table(name, heads, rows, processes=2, mode=None) -> str:
    def cell(value):
        return f"{value:13.2f}" if isinstance(value, float) else f"{value:>13}"

    lines = ["", "#" + "-" * 51, f"# Benchmarking {name} ", f"# #processes = {processes} ", "#" + "-" * 51]
    lines += ["#", f"#    MODE: {mode} ", "#"] if mode else []
    lines += [row if isinstance(row, str) else "".join(map(cell, row)) for row in [heads.split(), *rows]]
    return "".join(f"{line}\n" for line in lines)


def imb(*tables, version="2019 Update 5", part="MPI-1", end=True) -> str:
    return (
        f"#{'-' * 60}\n#    Intel(R) MPI Benchmarks {version}, {part} part\n#{'-' * 60}\n"
        "# MPI_Datatype                   :   MPI_BYTE \n# MPI_Datatype for reductions    :   MPI_FLOAT \n"
        + "".join(tables)
        + "\n\n# All processes entering MPI_Finalize\n\n" * end
    )


PING_PONG = "#bytes #repetitions t[usec] Mbytes/sec"
OVER_RANKS = "#repetitions t_min[usec] t_max[usec] t_avg[usec]"


def nccl(rows, validation=1, check="#wrong", summary="0 OK", name="all_reduce_perf", hosts=("a", "b", "c", "d")) -> str:
    """Each row is a size, a time and the check's cell. In place, it takes twice as long."""
    lines = [f"# Collective test starting: {name}"] if name else []
    lines += [f"# nThread 1 nGpus 1 minBytes 8 step: 2(factor) warmup iters: 5 iters: 20 validation: {validation}"]
    lines += ["# Using devices"]
    lines += [f"#  Rank {rank:2} Pid 77 on {host} device  0 [0x10] GPU" for rank, host in enumerate(hosts)]
    lines += ["#       size         count      type   redop    root" + f"     time   algbw   busbw {check}" * 2]
    for size, time_us, cell in rows:
        times = (time_us, 2 * time_us)
        numbers = "".join(f" {us:8.2f} {size / us / 1e3:7.2f} {1.5 * size / us / 1e3:7.2f} {cell:>6}" for us in times)
        lines += [f"{size:12} {size // 4:13}     float     sum      -1{numbers}"]
    lines += [f"# Out of bounds values : {summary}", "# Avg bus bandwidth    : 1.5 "] if summary else []
    return "".join(f"{line}\n" for line in lines)


def np_out(rows) -> str:
    return "".join(f"{size:8} {size * 8 / seconds / 2**20:f} {seconds:12.8f}\n" for size, seconds in rows)


def mpi_ping(rows, title="ping-pong", ranks=2, largest=None) -> str:
    """Each row is a rank, a size and a time."""
    text = f"mpi-ping: {title}\nnprocs={ranks}, reps=100, min bytes=1, max bytes={largest or rows[-1][1]} inc bytes=0\n"
    text += "".join(f"{rank} pings {rank + 1}\n" for rank in range(0, ranks - 1, 2))
    return text + "".join(
        f"{rank:3} pinged {rank + 1:3}: {size:8} bytes {us:9.2f} uSec {size / us:8.2f} MB/s\n"
        for rank, size, us in rows
    )


@dataclass
class Table:
    run: Record
    test: Record
    points: list[Record]

    def at(self, size: int) -> Record:
        return next(point for point in self.points if point["bytes"] == size)

    def says(self, *keys: str) -> tuple[object, ...]:
        return tuple(self.test.get(key, self.run.get(key)) for key in keys)

    @property
    def times_us(self) -> list[tuple[int, float | None]]:
        return [
            (point["bytes"], round(point["time_ns"] / 1000, 6) if "time_ns" in point else None) for point in self.points
        ]


class Imported(Job):
    @property
    def tables(self) -> list[Table]:
        assert self.status == 0, self
        tables: list[Table] = []
        for record in self.records:
            if record["type"] == "run":
                run = record
            elif record["type"] == "test":
                tables.append(Table(run, record, []))
            elif record["type"] == "point":
                assert record["test"] == tables[-1].test["id"]
                tables[-1].points.append(record)
        return tables

    @property
    def table(self) -> Table:
        (only,) = self.tables
        return only

    @property
    def complete(self) -> list[bool]:
        return [end["complete"] for end in of_type(self.records, "end")]

    def notes(self, code: str) -> Sequence[str]:
        """Their messages, each of which must be on standard error too, once."""
        found = [record["message"] for record in self.records if code in (record.get("code"), record.get("kind"))]
        assert all(self.stderr.count(message) == found.count(message) for message in found), self
        return found

    def assert_refused(self, line: int, phrase: str) -> None:
        assert (self.status, len(self.messages), self.stdout) == (1, 1, ""), self
        assert f", line {line}: " in self.messages[0] and phrase in self.stderr, self


def imported(log: str | bytes | Path) -> Imported:
    with tempfile.TemporaryDirectory(prefix="halftrip-") as folder:
        path = log if isinstance(log, Path) else Path(folder) / "job.out"
        if path is not log:
            path.write_bytes(log.encode() if isinstance(log, str) else log)
        finished = halftrip("import", path)
    records = parse_records(finished.stdout)
    assert not undescribed(records), "the schema has not kept up with what halftrip writes"
    return Imported(**vars(finished), records=records)
