"""halftrip's UPC++ and UPC engines beside hand-written loops on the same runtime."""

import itertools
import json
import math
import platform
import shutil
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from launching import Finished, finish, in_turns, printed_command
from setting import Setting, print_table

BARE = Path(__file__).parent / "bare"


@dataclass(frozen=True)
class Case:
    engine: str
    source: str
    options: str


CASES = [
    Case("upcxx", "rget.cpp", "latency --op get --sizes 8"),
    Case("upc", "element_get.upc", "latency --op get --granularity element --sizes 8k"),
]

# As in the worker's build. Without it, where the linker happens to put a loop can change its time by half.
PADDING = "-fno-integrated-as -Wa,-mbranches-within-32B-boundaries" if platform.machine() == "x86_64" else ""

# By how the name of halftrip's library starts.
COMPILERS = {
    "UPC++": "upcxx -O3 -network={conduit}",
    "Berkeley UPC": "upcc -O -network={conduit}",
    "Clang UPC": f"clang-upc -O2 {PADDING}",
    "GNU UPC": "gupc -O2",
}


def run_halftrip(setting: Setting, case: Case) -> Finished:
    options = [*case.options.split(), "--engine", case.engine, "--format", "jsonl"]
    return finish([setting.halftrip, "run", "--launches", 1, *options])


def interval_of_median(values: list[float]) -> str:
    """Of 95% or more, by the sign test. Fewer than six values give none."""
    ordered, count = sorted(values), len(values)
    tails = itertools.accumulate(math.comb(count, below) / 2**count for below in range(count))
    rank = sum(tail <= 0.025 for tail in tails)
    return f"{ordered[rank - 1]:.2f} to {ordered[-rank]:.2f}" if rank else ""


def compare(setting: Setting, case: Case) -> list[str]:
    if not setting.worker(case.engine):
        return ["skipped: its worker is not built", "", "", "", ""]
    first = run_halftrip(setting, case)
    launch = json.loads(first.stdout.splitlines()[0])
    (template,) = (command for name, command in COMPILERS.items() if launch["library"].startswith(name))
    compiler = template.format(conduit=launch.get("conduit")).split()
    if not shutil.which(compiler[0]):
        return [f"skipped: {compiler[0]} is not on PATH", "", "", "", ""]
    program, common = setting.scratch / case.engine, setting.scratch / "bare.o"
    finish(["cc", "-O2", "-c", BARE / "bare.c", "-o", common])
    finish([*compiler, f"-I{BARE}", BARE / case.source, common, "-o", program])

    # A UPC program may be its own launcher, with options after its name.
    started = printed_command(first)
    same_launch = [
        program if word.endswith(f"halftrip-{case.engine}") else word for word in started[: started.index("latency")]
    ]
    # The worker binds itself, so the launcher's words alone would leave the bare loop's ranks free to share a core.
    same_cpus = [place["cpus"] for place in launch["placement"]]
    starts = {
        "ours": lambda: 1000 * max(setting.times_us(run_halftrip(setting, case).stdout).values()),
        "bare": lambda: float(finish(["env", *same_launch, *same_cpus]).stdout.split()[-1]),
    }
    ours, bare = in_turns(starts, lambda _: setting.launches).values()
    ratios = [own / other for own, other in zip(ours, bare, strict=True)]
    runtime = ", ".join(filter(None, [launch["library"], launch.get("conduit")]))
    times = [f"{statistics.median(side):.1f}" for side in (ours, bare)]
    return [runtime, *times, f"{statistics.median(ratios):.2f}", interval_of_median(ratios)]


def run(setting: Setting) -> None:
    def rows() -> Iterator[list[str]]:
        for case in CASES:
            yield [f"`{case.options}`", *compare(setting, case)]

    heads = ["Loop", "Runtime", "halftrip (ns)", "Bare (ns)", "Median ratio in a round", "Its 95% interval"]
    print_table("UPC++ and UPC beside bare loops", heads, rows(), text_columns=2)
