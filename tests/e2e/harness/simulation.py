"""Jobs on the simulated clusters of bench/simulated.py, where every time follows from the platform's description."""

import shlex
from pathlib import Path

import pytest
from simulated import Cluster, name

from harness.jobs import BIN, Job, record

WORKER = BIN / "halftrip-smpi"

needs_simgrid = pytest.mark.skipif(not WORKER.exists(), reason="halftrip-smpi is not built: it needs SimGrid's smpicc")

# Without SimGrid's corrections, which imitate TCP, a message takes its links' latency and its bytes over their rate.
PLAIN = ["--cfg=smpi/bw-factor:0:1", "--cfg=smpi/lat-factor:0:1", "--cfg=network/crosstraffic:0"]


def plain_command(cluster: Cluster, folder: Path, options: str, *settings: str) -> list[object]:
    """`settings` are smpirun's."""
    return [*cluster.launcher(folder), *PLAIN, *settings, WORKER, *shlex.split(options)]


def simulate_on(cluster: Cluster, hosts: list[int], folder: Path, options: str, *settings: str) -> Job:
    """With a rank on each of `hosts`, which may repeat."""
    command = plain_command(cluster, folder, options, *settings)
    command[command.index("-np") + 1] = len(hosts)
    (folder / "hosts").write_text("".join(f"{name(host)}\n" for host in hosts))
    return record(command)


def simulate(cluster: Cluster, folder: Path, options: str, *settings: str) -> Job:
    return record(plain_command(cluster, folder, options, *settings))
