"""A job that would run for minutes, and that a test disturbs once it has measured a size."""

import contextlib
import os
import re
import signal
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness.engines import Engine
from harness.jobs import Job, run_command
from harness.processes import Variables, started
from harness.results import parse_records

# --attach has the ranks' pids printed.
ENDLESS = "pingpong --sizes 8:80000:+8 --time 50ms --precision 0% --attach 1ms"


@dataclass
class LiveJob:
    process: subprocess.Popen[bytes]
    folder: Path

    @property
    def result(self) -> Path:
        return self.folder / "result.jsonl"

    def await_measurement(self) -> None:
        """Until two sizes are in the file, by when the first is also ready to be printed."""
        while self.process.poll() is None and not (
            self.result.exists() and self.result.read_bytes().count(b'"type":"partial"') >= 2
        ):
            time.sleep(0.02)

    def printed(self, stream: str) -> str:
        return (self.folder / stream).read_text(errors="replace")

    @property
    def pids(self) -> list[int]:
        """By rank."""
        return [int(pid) for pid in re.findall(r"rank \d+ is pid (\d+)", self.printed("stderr"))]

    def signal(self, rank: int, number: int) -> None:
        """Does nothing to a job that has ended, whose status then tells."""
        if self.process.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pids[rank], number)

    def wait(self) -> Job:
        """Its records are those of the file's whole lines."""
        status = self.process.wait()
        whole_lines = self.result.read_text().rpartition("\n")[0] if self.result.exists() else ""
        command = " ".join(self.process.args)
        return Job(command, status, self.printed("stdout"), self.printed("stderr"), parse_records(whole_lines))


@contextlib.contextmanager
def under_way(engine: Engine, folder: Path, more: str = "", env: Variables | None = None) -> Iterator[LiveJob]:
    command = run_command(engine, f"{ENDLESS} {more} -o {folder / 'result.jsonl'}")
    with (
        (folder / "stdout").open("w") as stdout,
        (folder / "stderr").open("w") as stderr,
        started(command, env, stdout=stdout, stderr=stderr) as process,
    ):
        job = LiveJob(process, folder)
        job.await_measurement()
        while process.poll() is None and len(job.pids) < 2:
            time.sleep(0.02)
        try:
            yield job
        finally:
            for rank in range(len(job.pids)):
                job.signal(rank, signal.SIGKILL)
            # UPC++'s smp conduit leaves a stopped rank behind.
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
