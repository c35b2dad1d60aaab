"""Jobs on the hosts of bench/namespaces.py. Where those cannot be made, the test is skipped."""

import contextlib
import shlex
from collections.abc import Iterator
from pathlib import Path

import namespaces
import pytest

from harness.engines import Engine
from harness.jobs import BIN, Job, launcher, record, run_command
from harness.processes import Variables, Words


@contextlib.contextmanager
def _or_skip() -> Iterator[None]:
    try:
        yield
    except namespaces.UnavailableError as cause:
        pytest.skip(str(cause))


class Cluster(namespaces.Cluster):
    def shell(self, script: str, host: str | None = None) -> None:
        with _or_skip():
            super().shell(script, host)

    def start(self, engine: Engine, places: list[str]) -> list[str]:
        """The words with which the engine's launcher puts a rank on each of `places`."""
        with _or_skip():
            return self.launcher(next(iter(launcher(engine).words), "true"), places)

    def record(self, engine: Engine, command: Words, env: Variables | None = None) -> Job:
        # Over UCX's TCP, a rank of MPICH 4.0 at times waits in MPI_Finalize for a peer that has stopped polling.
        racy = launcher(engine).library.startswith("MPICH 4.0")
        return record([*self.enter, *command], {**self.variables(), **(env or {})}, finalize_may_hang=racy)

    def run(self, engine: Engine, options: str, env: Variables | None = None, places: list[str] | None = None) -> Job:
        """One rank on each host, unless `places` names each rank's."""
        places = places or self.names
        start = shlex.join(self.start(engine, places))
        return self.record(engine, [*run_command(engine, options, len(places)), "--launcher", start], env)

    def launch(self, engine: Engine, options: str, env: Variables | None = None) -> Job:
        """The worker by itself, with one rank on each host."""
        as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
        words = [*self.start(engine, self.names), BIN / engine.worker, *shlex.split(options)]
        return self.record(engine, words, {**as_root, **(env or {})})


@contextlib.contextmanager
def cluster(count: int, folder: Path) -> Iterator[Cluster]:
    with _or_skip(), namespaces.cluster(count, folder) as made:
        yield Cluster(made.names, made.folder, made.enter)
