"""How fast halftrip fills and checks a buffer, beside memcpy."""

from collections.abc import Iterator

from launching import finish
from setting import Setting, print_table

SIZES = {"64 KiB": 2**16, "256 KiB": 2**18, "1 MiB": 2**20, "4 MiB": 2**22, "16 MiB": 2**24, "64 MiB": 2**26}
OFFSETS = [0, 3]


def rows(setting: Setting) -> Iterator[list[object]]:
    for label, size in SIZES.items():
        for offset in OFFSETS:
            printed = finish([setting.program("payload-speed"), setting.launches, size, offset]).stdout
            copy, fill, check = map(float, printed.split())
            speeds = [f"{speed:.1f}" for speed in (copy, fill, check)]
            yield [label, offset, *speeds, f"{fill / copy:.2f}", f"{check / copy:.2f}"]


def run(setting: Setting) -> None:
    heads = ["Size", "Offset", "`memcpy` (GB/s)", "Fill (GB/s)", "Check (GB/s)", "Fill / `memcpy`", "Check / `memcpy`"]
    print_table("Filling and checking a buffer", heads, rows(setting))
