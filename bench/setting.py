"""What every part of `make bench` works with: the build, the peers that were found, and how to print a table."""

import csv
import functools
import io
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from launching import finish, launcher_of

# Without this, Open MPI 4's OpenSHMEM crashes at its end. halftrip's worker sets it for itself.
SHMEM_SETTINGS = ["OMPI_MCA_memory=^patcher"]


@dataclass(frozen=True)
class Setting:
    build: Path
    peers: tuple[Path, ...]  # programs, and folders to search
    launches: int
    slow_peers: bool
    scratch: Path

    @property
    def halftrip(self) -> Path:
        return self.build / "bin" / "halftrip"

    def worker(self, name: str) -> Path | None:
        """`name` is what follows halftrip-, as in shmem."""
        path = self.build / "bin" / f"halftrip-{name}"
        return path if path.exists() else None

    def program(self, name: str) -> Path:
        """One that bench/CMakeLists.txt builds."""
        return self.build / "bench" / name

    def peer(self, *names: str) -> Path | None:
        """The first of these that is in a place that was given, or else on PATH."""
        for name in names:
            for place in self.peers:
                for path in [place] if place.is_file() else sorted(place.rglob(name)):
                    if path.name == name and path.is_file():
                        return path.resolve()
        return next((Path(found) for found in map(shutil.which, names) if found), None)

    def launcher(self, engine: str = "mpi") -> list[str]:
        """Starts a program on two bound ranks, as `halftrip run` starts that engine's worker."""
        return [*(["env", *SHMEM_SETTINGS] if engine == "shmem" else []), *_launcher(self.halftrip, engine)]

    def times_us(self, output: str) -> dict[int, float]:
        """The time at each size, from halftrip's JSON Lines or from a peer's own text."""
        exported = finish([self.halftrip, "export", "-", "--format", "csv"], output).stdout
        return {
            int(row["bytes"]): float(row["time_us"]) for row in csv.DictReader(io.StringIO(exported)) if row["time_us"]
        }


@functools.cache
def _launcher(halftrip: Path, engine: str) -> list[str]:
    tiny = ["latency", "--engine", engine, "--sizes", 8, "--iterations", 1]
    return launcher_of(finish([halftrip, "run", "--launches", 1, *tiny]))


def bare_times_us(output: str) -> dict[int, float]:
    """Of bare/sweep.c."""
    return {int(size): float(time_ns) / 1000 for size, time_ns in map(str.split, output.splitlines())}


def print_table(title: str, heads: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1) -> None:
    """As Markdown, a row at a time."""
    print(f"\n### {title}\n\n| {' | '.join(heads)} |\n|{'---|' * text_columns}{'--:|' * (len(heads) - text_columns)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
