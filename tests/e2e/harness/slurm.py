"""A private Slurm cluster, with a slurmd on each host of a Cluster. It reaches nothing outside their namespaces."""

import contextlib
import os
import shutil
import subprocess
from collections.abc import Iterator

import namespaces
import pytest

from harness.hosts import Cluster
from harness.processes import execute, started

# The hosts share this machine's CPUs, so each claims more than it has, and Slurm binds no task.
CONFIGURATION = """
ClusterName=test
SlurmctldHost={controller}({subnet}.254)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
SlurmdSpoolDir={folder}/spool-%n
TmpFS={folder}/spool-%n
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SchedulerParameters=sched_min_interval=0,batch_sched_delay=0
ReturnToService=2
NodeName=host[0-{last}] NodeAddr={subnet}.[1-{count}] CPUs=4
PartitionName=all Nodes=ALL Default=YES
"""


@contextlib.contextmanager
def slurm(hosts: Cluster) -> Iterator[dict[str, str]]:
    """Gives the variables with which Slurm's commands, run after `hosts.enter`, find the cluster."""
    for program in ("munged", "slurmctld", "slurmd", "salloc"):
        if not shutil.which(program, path=namespaces.TOOLS["PATH"]):
            pytest.skip(f"there is no {program}; `scripts/install-packages.sh slurm` installs Slurm")
    if os.geteuid() != 0:
        pytest.skip("slurmd needs root to start a job")

    folder, count = hosts.folder, len(hosts.names)
    facts = {"controller": os.uname().nodename.split(".")[0], "subnet": namespaces.SUBNET, "folder": folder}
    (folder / "slurm.conf").write_text(CONFIGURATION.format(**facts, count=count, last=count - 1))
    (folder / "munge.key").write_bytes(os.urandom(32))
    (folder / "munge.key").chmod(0o600)
    folder.chmod(0o755)  # munged wants a socket that all can reach
    # No cgroup is used, but slurmd fails where it has to detect their version and the hosts' /sys shows none.
    (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
    variables = {**hosts.variables(), **namespaces.TOOLS, "SLURM_CONF": str(folder / "slurm.conf")}
    files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]

    with contextlib.ExitStack() as stack, (folder / "slurm.log").open("wb") as log:

        def start(*words: object) -> None:
            stack.enter_context(started([*hosts.enter, *words], variables, 600, stdout=log, stderr=subprocess.STDOUT))

        def wait_until(condition: str) -> None:
            waited = execute(
                [*hosts.enter, "timeout", 30, "sh", "-c", f"until {condition}; do sleep .1; done"], variables
            )
            assert waited.status == 0, (folder / "slurm.log").read_text()

        start("munged", "--foreground", f"--socket={folder}/munge.socket", *files)
        wait_until("test -S munge.socket")
        start("slurmctld", "-D", "-c")
        wait_until("scontrol ping")
        for name in hosts.names:
            start(folder / "agent", name, f"exec slurmd -D -N {name}")
        wait_until(f'test "$(sinfo --noheader --states=idle --format=%D)" = {count}')
        yield variables
