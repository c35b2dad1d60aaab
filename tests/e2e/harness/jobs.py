"""Starts halftrip's programs, alone and as parallel jobs."""

import functools
import itertools
import os
import re
import shlex
import tempfile
import time
import warnings
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness.engines import ENGINES, Engine
from harness.processes import Finished, Variables, Words, execute
from harness.results import Record, csv_rows, of_type, read_records, undescribed

BIN = Path(os.environ.get("HALFTRIP_BIN", Path(__file__).parents[3] / "build" / "bin")).resolve()
HALFTRIP = BIN / "halftrip"

# The least that a job can do.
TINY = "--sizes 8 --iterations 2 --warmup 1"


def is_built(engine: Engine) -> bool:
    return (BIN / engine.worker).exists()


def built_engines() -> list[Engine]:
    return [engine for engine in ENGINES if is_built(engine)]


def require(engine: Engine) -> None:
    if not is_built(engine):
        pytest.skip(f"engine {engine}: {engine.worker} is not built")


def halftrip(*words: object, env: Variables | None = None) -> Finished:
    return execute([HALFTRIP, *words], env)


@functools.cache
def combinations(engine: Engine) -> list[dict[str, str]]:
    """The rows of `halftrip list`: test, engine, op, sync and alloc."""
    listed = halftrip("list", "--engine", engine, "--format", "csv")
    assert listed.status == 0, listed
    return csv_rows(listed.stdout)


@dataclass(repr=False)
class Job(Finished):
    """A finished job, with the records of its result file."""

    records: list[Record]

    def only(self, kind: str) -> Record:
        found = of_type(self.records, kind)
        assert len(found) == 1, f"{len(found)} {kind} records from {self}"
        return found[0]

    @property
    def points(self) -> list[Record]:
        return of_type(self.records, "point")

    def column(self, key: str) -> list[object]:
        return [point.get(key) for point in self.points]

    def warning(self, code: str) -> str | None:
        """Its message. Asserts that it is both stored and printed, once, or neither."""
        stored = [note["message"] for note in of_type(self.records, "warning") if note["code"] == code]
        assert self.stderr.count(f"warning [{code}]") == len(stored) <= 1, self
        assert all(message in self.stderr for message in stored), self
        return stored[0] if stored else None

    def assert_refused_once(self, *phrases: str) -> None:
        assert self.status == 2, self
        assert len(self.messages) == 1, self
        assert all(self.stderr.count(phrase) == 1 for phrase in phrases), self
        assert "Size" not in self.stdout and not self.records

    def passed(self) -> "Job":
        """Asserts that the job measured every size that it planned, and that the data was right."""
        assert self.status == 0, self
        assert self.only("end")["complete"], self
        test = self.only("test")
        pairs = test["endpoints"] * (test["endpoints"] - 1) if test["test"] == "links" else 1
        assert self.column("bytes") == test["sizes"] * pairs, self
        assert set(self.column("verified")) == {"passed"}, self
        return self


def _stuck_in_finalize(path: Path) -> bool:
    """A job whose result file has long been complete has only its runtime's finalize left."""
    return path.exists() and b'"complete":true' in path.read_bytes() and time.time() - path.stat().st_mtime > 3


def record(words: Words, env: Variables | None = None, finalize_may_hang: bool = False) -> Job:
    """Runs the command with a result file, which must fit the schema whatever became of the job."""
    with tempfile.TemporaryDirectory(prefix="halftrip-") as folder:
        path = Path(folder) / "result.jsonl"
        stuck = functools.partial(_stuck_in_finalize, path) if finalize_may_hang else None
        finished = execute([*words, "-o", path], env, end_when=stuck)
        if finished.status != 0 and stuck and stuck():
            warnings.warn("the runtime hung in finalize, after a complete measurement", stacklevel=2)
            finished.status = 0
        records = read_records(path) if path.exists() else []
    assert not undescribed(records), "the schema has not kept up with what halftrip writes"
    return Job(**vars(finished), records=records)


def run_command(engine: Engine, options: str, ranks: int = 2) -> list[object]:
    """It launches once, unless the options give --launches or --budget."""
    require(engine)
    words = shlex.split(options)
    once = [] if {"--launches", "--budget"} & set(words) else ["--launches", 1]
    return [HALFTRIP, "run", "-n", ranks, *once, *words, "--engine", engine]


def run(engine: Engine, options: str, ranks: int = 2, env: Variables | None = None) -> Job:
    """The usual way to start a job: `run(RMA, "latency --sizes 8")`."""
    return record(run_command(engine, options, ranks), env)


def printed_commands(finished: Finished) -> list[list[str]]:
    """What `halftrip run` says that it starts, with its leading NAME=value words."""
    return [shlex.split(line[2:]) for line in finished.stderr.splitlines() if line.startswith("+ ")]


@dataclass(frozen=True)
class Launcher:
    """The command that `halftrip run` uses, taken apart, for a job that is launched by hand."""

    settings: tuple[str, ...]  # NAME=value
    words: tuple[str, ...]  # the launcher and its flags; none where the worker starts its own ranks
    worker: tuple[str, ...]  # the worker and its runtime's own flags
    library: str
    conduit: str | None

    def command(
        self, *arguments: object, rank_env: Variables | None = None, program: Path | None = None, through: Words = ()
    ) -> Words:
        """`rank_env` is for the ranks alone, as is the command `through`. `program` stands in for the worker."""
        in_ranks = ["env", *(f"{name}={value}" for name, value in rank_env.items())] if rank_env else []
        worker = [program or self.worker[0], *self.worker[1:]]
        return ["env", *self.settings, *self.words, *through, *in_ranks, *worker, *arguments]


@functools.cache
def launcher(engine: Engine, ranks: int = 2) -> Launcher:
    job = run(engine, f"latency {TINY}", max(ranks, 2)).passed()
    (printed,) = printed_commands(job)
    settings = tuple(itertools.takewhile(re.compile(r"\w+=").match, printed))
    words = printed[len(settings) : printed.index("latency")]
    words[words.index("-n") + 1] = str(ranks)  # `halftrip run` itself refuses one rank
    worker = words.index(str(BIN / engine.worker))
    described = job.only("run")
    return Launcher(
        settings, tuple(words[:worker]), tuple(words[worker:]), described["library"], described.get("conduit")
    )


def launch(engine: Engine, options: str, ranks: int = 2, rank_env: Variables | None = None, through: Words = ()) -> Job:
    """Starts the worker straight from its launcher."""
    arguments = [*shlex.split(options), "--engine", engine]
    return record(launcher(engine, ranks).command(*arguments, rank_env=rank_env, through=through))
