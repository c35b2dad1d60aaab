"""halftrip's UPC++ and UPC engines beside hand-written loops on the same runtime."""

import json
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


def compare(setting: Setting, case: Case) -> list[str]:
    if not setting.worker(case.engine):
        return ["skipped: its worker is not built", "", "", ""]
    first = run_halftrip(setting, case)
    launch = json.loads(first.stdout.splitlines()[0])
    (template,) = (command for name, command in COMPILERS.items() if launch["library"].startswith(name))
    compiler = template.format(conduit=launch.get("conduit")).split()
    if not shutil.which(compiler[0]):
        return [f"skipped: {compiler[0]} is not on PATH", "", "", ""]
    program = setting.scratch / case.engine
    finish([*compiler, f"-I{BARE}", BARE / case.source, "-o", program])

    # A UPC program may be its own launcher, with options after its name.
    started = printed_command(first)
    same_launch = [
        program if word.endswith(f"halftrip-{case.engine}") else word for word in started[: started.index("latency")]
    ]
    starts = {
        "ours": lambda: 1000 * max(setting.times_us(run_halftrip(setting, case).stdout).values()),
        "bare": lambda: float(finish(["env", *same_launch]).stdout.split()[-1]),
    }
    ours, bare = in_turns(starts, lambda _: setting.launches).values()
    ratio = statistics.median(own / other for own, other in zip(ours, bare, strict=True))
    runtime = ", ".join(filter(None, [launch["library"], launch.get("conduit")]))
    return [runtime, f"{statistics.median(ours):.1f}", f"{statistics.median(bare):.1f}", f"{ratio:.2f}"]


def run(setting: Setting) -> None:
    def rows() -> Iterator[list[str]]:
        for case in CASES:
            yield [f"`{case.options}`", *compare(setting, case)]

    heads = ["Loop", "Runtime", "halftrip (ns)", "Bare (ns)", "Median ratio in a round"]
    print_table("UPC++ and UPC beside bare loops", heads, rows(), text_columns=2)
