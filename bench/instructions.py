"""Has callgrind count what a worker, and a bare loop, do between two readings of the clock: see empty/count.h."""

import functools
import json
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from launching import finish

WINDOW = 64
BARE_BATCHES = 2
CALLGRIND = ["valgrind", "-q", "--tool=callgrind", "--instr-atstart=no", "--combine-dumps=yes", "--vgdb=no"]


@dataclass(frozen=True)
class Kernel:
    engine: str
    pattern: str
    test: str

    def __str__(self) -> str:
        return f"{self.engine} {self.pattern}"

    @property
    def runtime(self) -> str:
        return "shmem" if self.engine == "shmem" else "mpi"

    @property
    def window(self) -> int:
        return WINDOW if self.pattern.endswith("stream") else 1

    @property
    def timed_alone(self) -> bool:
        """Each call lies between readings of its own, so what a batch pays once, it pays every time."""
        return self.pattern == "collective"


TESTS = {
    "single": "latency",
    "round trip": "pingpong",
    "exchange": "exchange",
    "stream": f"bandwidth --window {WINDOW}",
    "bistream": f"bibandwidth --window {WINDOW}",
    "all-to-all": "alltoall",
    "collective": "allreduce",
    "overlap": "overlap",
}
LACKS: dict[str, list[str]] = {"mpi": ["single", "all-to-all"], "rma": ["collective"], "shmem": []}
KERNELS = [Kernel(engine, *row) for engine, lacks in LACKS.items() for row in TESTS.items() if row[0] not in lacks]


@dataclass(frozen=True)
class Count:
    calls: float  # of the library
    instructions: float

    def per(self, operations: int) -> "Count":
        return Count(self.calls / operations, self.instructions / operations)


def why_not(build: Path, kernel: Kernel) -> str | None:
    if absent := [program for program in ("valgrind", "strip") if not shutil.which(program)]:
        return f"{absent[0]} is not installed"
    if not (build / "bin" / f"halftrip-{kernel.runtime}").exists():
        return f"halftrip-{kernel.runtime} is not built"
    if not _library(build, kernel.runtime).exists():
        return "counts need valgrind's headers, and a Release or RelWithDebInfo build with no sanitizer"
    return None


def _library(build: Path, runtime: str) -> Path:
    return build / "bench" / f"libempty-{runtime}.so"


def _stripped(path: Path, folder: str) -> Path:
    """Valgrind 3.19 gives up on the debugging information that clang writes."""
    copy = Path(folder) / path.name
    finish(["strip", "--strip-debug", "-o", copy, path])
    return copy


def _stretches(library: Path, program: Path, words: Sequence[object]) -> tuple[str, list[Count]]:
    """What the program printed, and each stretch between two readings of the clock in which it called the library."""
    with tempfile.TemporaryDirectory(prefix="halftrip-") as folder:
        dumps = Path(folder) / "dumps"
        counting = ["env", f"LD_PRELOAD={_stripped(library, folder)}", *CALLGRIND, f"--callgrind-out-file={dumps}"]
        printed = finish([*counting, _stripped(program, folder), *words]).stdout
        found = re.findall(
            r"Client Request: (\d+) calls$.*?^summary: (\d+)", dumps.read_text(), re.MULTILINE | re.DOTALL
        )
    return printed, [Count(int(calls), int(instructions)) for calls, instructions in found]


def of_halftrip(build: Path, kernel: Kernel, more_options: str = "") -> Count:
    """For one operation, over all the timed batches."""
    iterations = 8 if kernel.timed_alone else 240 if kernel.window > 1 else 16800  # which visits share evenly
    options = f"{kernel.test} --engine {kernel.engine} --sizes 8 --iterations {iterations} --warmup 1 --verify off"
    options += f" {more_options} --format jsonl"
    worker = build / "bin" / f"halftrip-{kernel.runtime}"
    printed, stretches = _stretches(_library(build, kernel.runtime), worker, options.split())
    (point,) = (record for record in map(json.loads, printed.splitlines()) if record["type"] == "point")
    # A visit has one batch. Its warm-up and lead-in are shorter, but for a call that is timed alone, where the warm-up
    # is one call too. Overlap times its operation both with work and with none.
    samples, frequency = point["samples"], Counter(count.calls for count in stretches)
    calls = max(calls for calls, times in frequency.items() if times >= samples)
    alike = [count.instructions for count in stretches if count.calls == calls]
    latest_first = alike[:: -2 if kernel.timed_alone else -1]
    timed = (sorted(alike) if kernel.pattern == "overlap" else latest_first)[:samples]
    return Count(calls * samples, sum(timed)).per(iterations * kernel.window)


@functools.cache
def _bare_counts(build: Path, runtime: str, timed_alone: bool) -> dict[Kernel, Count]:
    kernels = [kernel for kernel in KERNELS if (kernel.runtime, kernel.timed_alone) == (runtime, timed_alone)]
    iterations = 1 if timed_alone else 2000
    program, words = build / "bench" / f"patterns-{runtime}", [BARE_BATCHES, iterations, *kernels]
    last_batches = _stretches(_library(build, runtime), program, words)[1][BARE_BATCHES - 1 :: BARE_BATCHES]
    return {kernel: count.per(iterations * kernel.window) for kernel, count in zip(kernels, last_batches, strict=True)}


def of_bare_loop(build: Path, kernel: Kernel) -> Count:
    return _bare_counts(build, kernel.runtime, kernel.timed_alone)[kernel]
