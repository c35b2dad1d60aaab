"""The checkout, the build that is under test, and ways to run the build's tools."""

import os
import shutil
from pathlib import Path

import pytest
from harness.processes import Finished, Variables, execute

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HALFTRIP_BUILD", SOURCE / "build")).resolve()

# Optimising is half the time of a build, and changes nothing that is tested here.
QUICK = {"CMAKE_BUILD_TYPE": "None", "CMAKE_BUILD_PARALLEL_LEVEL": str(os.cpu_count())}


def succeed(*words: object, env: Variables | None = None, cwd: Path | None = None) -> Finished:
    # Where builds go through ccache, two copies of the source then share their objects.
    relative = {"CCACHE_BASEDIR": str(cwd)} if cwd else {}
    finished = execute(words, {**QUICK, **relative, **(env or {})}, limit_s=600, cwd=cwd)
    assert finished.status == 0, finished
    return finished


def require(*programs: str) -> None:
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not on PATH")


def cached(name: str) -> str:
    """A variable of the build under test."""
    lines = (BUILD / "CMakeCache.txt").read_text().splitlines()
    return next(line.partition("=")[2] for line in lines if line.startswith(f"{name}:"))


def write_script(path: Path, body: str) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
