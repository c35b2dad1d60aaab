"""Starts halftrip and other programs with the same launcher and settings, in turns, and says what each start cost."""

import os
import random
import shlex
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

TIMEOUT_S = 900

Key = TypeVar("Key")
Result = TypeVar("Result")


class LaunchError(Exception):
    pass


@dataclass(frozen=True)
class Finished:
    stdout: str
    stderr: str
    wall_s: float
    peak_kib: int  # of the largest process that the command waited for


def finish(words: Sequence[object], stdin: str = "") -> Finished:
    command = [str(word) for word in words]
    with (
        tempfile.TemporaryFile("w+") as given,
        tempfile.TemporaryFile("w+") as out,
        tempfile.TemporaryFile("w+") as err,
    ):
        given.write(stdin)
        given.seek(0)
        started = time.monotonic()
        process = subprocess.Popen(command, stdin=given, stdout=out, stderr=err)
        timer = threading.Timer(TIMEOUT_S, process.terminate)  # a launcher that is killed leaves its ranks behind
        timer.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
        finally:
            timer.cancel()
        wall_s = time.monotonic() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode != 0:
            raise LaunchError(f"{shlex.join(command)} exited with {process.returncode}:\n{err.read()}")
        return Finished(out.read(), err.read(), wall_s, usage.ru_maxrss)


def printed_command(finished: Finished) -> list[str]:
    """What `halftrip run` said that it started."""
    (started,) = (shlex.split(line[2:]) for line in finished.stderr.splitlines() if line.startswith("+ "))
    return started


def launcher_of(finished: Finished) -> list[str]:
    """The command that `halftrip run` printed, up to the worker."""
    started = printed_command(finished)
    worker = next(i for i, word in enumerate(started) if Path(word).name.startswith("halftrip-"))
    return ["env", *started[:worker]]


def in_turns(starts: Mapping[Key, Callable[[], Result]], counts: Callable[[Key], int]) -> dict[Key, list[Result]]:
    """Every round has each once, in a new order, so that a change in the machine's speed favours none."""
    results: dict[Key, list[Result]] = {key: [] for key in starts}
    shuffler = random.Random(1)
    while due := [key for key in starts if len(results[key]) < counts(key)]:
        shuffler.shuffle(due)
        for key in due:
            results[key].append(starts[key]())
    return results
