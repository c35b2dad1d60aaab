"""The peak memory of a rank in a default sweep, beside OSU's."""

from collections.abc import Iterator

from launching import finish
from setting import Setting, print_table

CASES = [
    ("mpi", "bandwidth --engine rma", ["osu_put_bw"]),
    ("shmem", "rate --op put", ["osu_oshm_put_mr", "heap"]),
]


def rows(setting: Setting) -> Iterator[list[object]]:
    """A launcher waits for its ranks, so the peak that it reports is that of the largest."""
    for name, options, (program, *flags) in CASES:
        worker, osu = setting.worker(name), setting.peer(program)
        if not worker:
            continue
        ours = finish([*setting.launcher(name), worker, *options.split()]).peak_kib
        theirs = finish([*setting.launcher(name), osu, *flags]).peak_kib if osu else None
        beside = [f"{theirs * 1024 / 1e6:.0f}", f"{ours / theirs:.2f}"] if theirs else ["not found", ""]
        yield [f"`{worker.name} {options}`", f"`{program}`", f"{ours * 1024 / 1e6:.0f}", *beside]


def run(setting: Setting) -> None:
    heads = ["Sweep", "Peer", "halftrip (MB)", "Peer (MB)", "Ratio"]
    print_table("Peak memory of a rank", heads, rows(setting), text_columns=2)
