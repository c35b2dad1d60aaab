"""Starts an installed OSU program and halftrip's stand-in for it, with the same launcher and settings."""

import argparse
from pathlib import Path

from launching import finish, launcher_of
from setting import SHMEM_SETTINGS


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("osu", type=Path, help="the prefix of an OSU 7.4 that was built with halftrip's libraries")
    parser.add_argument("--halftrip", type=Path, default=Path("build/bin/halftrip"))
    parser.add_argument("--programs", nargs="+", metavar="NAME", help="only these")
    return parser


def installed(prefix: Path) -> dict[str, Path]:
    found = {path.name: path.resolve() for path in sorted(prefix.rglob("osu_*")) if path.is_file() and not path.suffix}
    if not found:
        raise SystemExit(f"there are no OSU programs under {prefix}")
    return found


def run_ours(halftrip: Path, name: str, flags: str) -> tuple[str, list[str]]:
    """Returns the text, and the launcher's command up to the worker."""
    finished = finish([halftrip, "run", "as", name, *flags.split()])
    return finished.stdout, launcher_of(finished)


def run_theirs(launcher: list[str], program: Path, flags: str) -> str:
    settings = SHMEM_SETTINGS if program.name.startswith("osu_oshm") else []
    return finish(["env", *settings, *launcher, program, *flags.split()]).stdout
