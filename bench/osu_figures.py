#!/usr/bin/env python3
"""Compares the figures of OSU's programs with those of halftrip's stand-ins, over interleaved launches."""

import re
import statistics
from collections import defaultdict
from pathlib import Path

from launching import LaunchError
from osu_launch import NEIGHBOURHOOD, PAIR_GRAPH, argument_parser, installed, place_for, run_ours, run_theirs

PROGRAMS = ["osu_latency", "osu_bw", "osu_bibw", "osu_put_bw", "osu_put_latency", "osu_allreduce", "osu_alltoall"]
PROGRAMS_OF_7_5 = [
    "osu_latency_mp",
    "osu_latency_mt",
    "osu_partitioned_latency",
    "osu_bw_fan_in",
    "osu_bw_fan_out",
    *(f"osu_oshm_{name}" for name in ("put_bw", "get_bw", "put_nb_bw", "get_nb_bw", "get_overlap")),
    *NEIGHBOURHOOD,
]
SIZES = {8: "8 B", 2**16: "64 KiB", 2**20: "1 MiB"}
LEAST_LAUNCHES = 15
LAST_DIGIT = 0.01  # figures have two decimals

Figures = dict[int, list[float]]


def flag_sets(name: str) -> list[str]:
    """One launch with each gives all sizes."""
    if name.startswith("osu_oshm"):
        return ["heap"]
    if name in NEIGHBOURHOOD:
        return [f"-m {min(SIZES)}:{max(SIZES)} -N {PAIR_GRAPH}"]
    if name == "osu_partitioned_latency":  # OSU carries each size's time over into the next
        return [f"-m {size}:{size}" for size in SIZES]
    return [f"-m {min(SIZES)}:{max(SIZES)}" + (" -W 4 -i 8 -x 1" if name.startswith("osu_bw_fan") else "")]


def add_rows(figures: Figures, text: str) -> None:
    """A row's first figure; of the overlap programs, whose first holds computation, `Pure Comm.`."""
    skipped = 3 if re.search(r"# Size +Compute", text) else 2 if re.search(r"# Size +Overall", text) else 0
    found = re.findall(rf"^(\d+)(?: +\S+){{{skipped}}} +(\d+\.\d+)", text, re.MULTILINE)
    rows = {int(size): float(figure) for size, figure in found}
    if not SIZES.keys() <= rows.keys():
        raise LaunchError(f"a size is missing from:\n{text}")
    for size in SIZES:
        figures[size].append(rows[size])


def measure(halftrip: Path, program: Path, launches: int, more: str) -> tuple[Figures, Figures]:
    """The two take turns at going first, so that a drift favours neither."""
    ours: Figures = defaultdict(list)
    theirs: Figures = defaultdict(list)
    sets = [f"{flags} {more}" for flags in flag_sets(program.name)]
    launcher: list[str] = []
    with place_for(halftrip, program.name, sets[0]) as place:
        for turn in range(2 * launches):
            if turn % 4 in (0, 3):
                runs = [run_ours(halftrip, place, program.name, flags) for flags in sets]
                launcher = runs[0][1]
                add_rows(ours, "".join(text for text, _ in runs))
            else:
                add_rows(theirs, "".join(run_theirs(launcher, program, flags) for flags in sets))
    return ours, theirs


def noise(figures: list[float]) -> float:
    """The width of the middle half of the launches, over their median; at least one printed digit."""
    low, median, high = statistics.quantiles(figures, method="inclusive")
    return max(high - low, LAST_DIGIT) / median


def report(name: str, size: int, ours: list[float], theirs: list[float]) -> bool:
    """They agree where the ratio of the medians is no further from 1 than the larger of the two noises."""
    own, other = statistics.median(ours), statistics.median(theirs)
    agrees = abs(own / other - 1) <= max(noise(ours), noise(theirs)) + 1e-9
    verdict = "agrees" if agrees else "HIGHER" if own > other else "LOWER"
    print(
        f"{name:<26}{SIZES[size]:>7}{own:12.2f}{other:12.2f}{own / other:8.3f}"
        f"{noise(ours):11.1%}{noise(theirs):11.1%}  {verdict}",
        flush=True,
    )
    return agrees


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--launches", type=int, default=LEAST_LAUNCHES, help="of each, at least 2")
    parser.add_argument("--flags", default="", help="more for both programs, as in --flags='-D vect:8:4'")
    arguments = parser.parse_args()
    programs = installed(arguments.osu)
    # OSU builds its partitioned test only with MPI 4.
    built_of_7_5 = [name for name in PROGRAMS_OF_7_5 if name in programs or name != "osu_partitioned_latency"]
    names = arguments.programs or (built_of_7_5 if "osu_oshm_get_bw" in programs else PROGRAMS)
    if arguments.launches < 2:
        parser.error("noise takes at least 2 launches")
    if absent := [name for name in names if name not in programs]:
        parser.error(f"this OSU lacks {', '.join(absent)}")

    print(f"{'program':<26}{'size':>7}{'halftrip':>12}{'OSU':>12}{'ratio':>8}{'own noise':>11}{'OSU noise':>11}")
    verdicts = []
    for name in names:
        try:
            ours, theirs = measure(arguments.halftrip, programs[name], arguments.launches, arguments.flags)
        except LaunchError as error:
            raise SystemExit(error) from None
        verdicts += [report(name, size, ours[size], theirs[size]) for size in SIZES]

    print(f"{sum(verdicts)} of {len(verdicts)} agree within the noise, over {arguments.launches} launches of each")
    if arguments.launches < LEAST_LAUNCHES:
        print(f"that is too few to trust: use {LEAST_LAUNCHES} or more")
    raise SystemExit(0 if all(verdicts) else 1)


if __name__ == "__main__":
    main()
