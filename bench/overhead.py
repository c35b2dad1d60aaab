"""What each benchmark adds to an operation, with the library's calls made empty: in time, and in instructions."""

import functools
import statistics
from collections.abc import Callable, Iterator

import instructions
from launching import finish, in_turns
from setting import Setting, print_table

BYTES = 8
BATCHES, BATCH_PUTS = 100, 64000
BARE = "bare loop"

Contender = tuple[list[object], Callable[[str], float]]  # a command, and the nanoseconds per put in what it prints


def last_figure(output: str) -> float:
    return float(output.split()[-1])


def contenders(setting: Setting, window: int) -> dict[str, Contender]:
    loop, test = ("rma single", "latency") if window == 1 else ("rma stream", f"bandwidth --window {window}")
    options = f"{test} --engine rma --sizes {BYTES} --verify off --format jsonl"
    found: dict[str, Contender] = {
        BARE: (
            [setting.program("patterns-mpi"), BATCHES, BATCH_PUTS // window, loop],
            lambda output: last_figure(output) / window,
        ),
        "halftrip": ([setting.worker("mpi"), *options.split()], lambda output: setting.times_us(output)[BYTES] * 1000),
    }
    counts = ["-m", f"{BYTES}:{BYTES}", "-i", 10 * BATCH_PUTS // window]
    # A bandwidth has more digits than a latency, and with a window of 1 the two programs' loops are alike.
    if osu := setting.peer("osu_put_bw"):
        found[f"`osu_put_bw -W {window}`"] = (
            [osu, *counts, "-W", window],
            lambda output: BYTES * 1000 / last_figure(output),
        )
    if window == 1 and (osu := setting.peer("osu_put_latency")):
        found["`osu_put_latency`, to the nearest 10 ns"] = ([osu, *counts], lambda output: last_figure(output) * 1000)
    return found


def time_rows(setting: Setting) -> Iterator[list[object]]:
    def launch(words: list[object], read: Callable[[str], float]) -> float:
        preload = ["env", f"LD_PRELOAD={setting.program('libempty-put.so')}"]
        return read(finish([*setting.launcher(), *preload, *words]).stdout)

    for window, operation in [(1, "put and flush"), (instructions.WINDOW, f"put, {instructions.WINDOW} to a flush")]:
        starts = {name: functools.partial(launch, *each) for name, each in contenders(setting, window).items()}
        times = in_turns(starts, lambda _: setting.launches)
        for name, each in times.items():
            added = statistics.median(each) - statistics.median(times[BARE])
            figures = [f"{statistics.median(each):.2f}", f"{min(each):.2f} to {max(each):.2f}"]
            yield [operation, name, *figures, "" if name == BARE else f"{added:+.2f}"]


def count_rows(setting: Setting) -> Iterator[list[object]]:
    for kernel in instructions.KERNELS:
        pattern = kernel.pattern + (", each call timed alone" if kernel.timed_alone else "")
        if reason := instructions.why_not(setting.build, kernel):
            yield [kernel.engine, pattern, reason, "", ""]
            continue
        bare = instructions.of_bare_loop(setting.build, kernel).instructions
        ours = instructions.of_halftrip(setting.build, kernel).instructions
        yield [kernel.engine, pattern, f"{bare:.1f}", f"{ours:.1f}", f"{round(ours - bare, 1) + 0:+.1f}"]


def run(setting: Setting) -> None:
    heads = ["Operation", "Tool", "Median (ns)", "Launches (ns)", "Added (ns)"]
    print_table("Time of an operation whose calls are empty", heads, time_rows(setting), text_columns=2)
    heads = ["Engine", "Pattern", "Bare loop", "halftrip", "Added"]
    print_table("Instructions of an operation whose calls are empty", heads, count_rows(setting), text_columns=2)
