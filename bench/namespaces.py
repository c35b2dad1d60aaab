"""Several hosts on one machine: network namespaces on a bridge, which reach nothing else."""

import contextlib
import os
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

SUBNET = "10.77.0"
NIC = "eth0"  # each host's interface, and the bridge on which the launcher listens
SECOND_SUBNET = "10.77.1"
SECOND_NIC = "eth1"


# Only root has ip and tc on PATH.
TOOLS = {"PATH": os.environ["PATH"] + ":/usr/sbin:/sbin"}

OVER_TCP = {
    "OMPI_MCA_btl_tcp_if_include": NIC,
    "OMPI_MCA_oob_tcp_if_include": NIC,
    "PRTE_MCA_prte_if_include": NIC,
    "HYDRA_IFACE": NIC,
    "UCX_NET_DEVICES": NIC,
    "UCX_TLS": "tcp,self",
    "FI_SOCKETS_IFACE": NIC,
    "FI_TCP_IFACE": NIC,
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "tcp,self",
    # Debian turns off both of the one-sided components that work over TCP.
    "OMPI_MCA_osc": "^ucx",
}

# In place of ssh: it skips ssh's options, and runs the command in the host's namespaces.
AGENT = """#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
pid=$(cat "$(dirname "$0")/$1.pid")
shift
exec nsenter --target "$pid" --net --uts --mount --wd="$PWD" sh -c "$*"
"""

# UCX finds interfaces in sysfs, which shows the network of whoever mounted it.
PREPARE = "mount -t sysfs sysfs /sys; ip link set lo up"


class UnavailableError(Exception):
    """This machine, or this launcher, cannot have such hosts."""


def _run(words: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(words, env=os.environ | TOOLS, capture_output=True, text=True, timeout=60, check=False)


def _hold(stack: contextlib.ExitStack, words: list[str], script: str) -> int:
    """Starts a process that keeps new namespaces alive until its input ends: when the stack closes, or we die."""
    command = ["env", *words, "--net", "--uts", "--mount", "sh", "-c", f"{script} && echo ready && exec cat"]
    pipe = subprocess.PIPE
    process = stack.enter_context(
        subprocess.Popen(command, env=os.environ | TOOLS, stdin=pipe, stdout=pipe, stderr=pipe)
    )
    assert process.stdout and process.stderr
    if process.stdout.readline() != b"ready\n":
        raise UnavailableError(f"cannot make network namespaces here: {process.stderr.read().decode().strip()}")
    return process.pid


@dataclass
class Cluster:
    names: list[str]
    folder: Path
    enter: list[str]  # runs a command beside the bridge, where the launcher runs

    def shell(self, script: str, host: str | None = None) -> None:
        """Runs set-up commands on a host, or beside the bridge, whose port for each host has that host's name."""
        words = [str(self.folder / "agent"), host, script] if host else ["sh", "-ec", script]
        done = _run([*self.enter, *words])
        if done.returncode != 0:
            missing = ("not found", "Operation not permitted", "not supported", "Unknown device type", "is unknown")
            assert any(cause in done.stderr for cause in missing), done
            raise UnavailableError(f"cannot set up the hosts here: {done.stderr.strip()}")

    def add_rail(self) -> None:
        """Gives each host a second adapter, on a bridge that does not reach the first. Its port there is HOST-1."""
        self.shell(f"ip link add {SECOND_NIC} type bridge; ip link set {SECOND_NIC} up")
        for number, name in enumerate(self.names, start=1):
            pid = (self.folder / f"{name}.pid").read_text()
            self.shell(
                f"ip link add {name}-1 type veth peer name {SECOND_NIC} netns {pid};"
                f"ip link set {name}-1 master {SECOND_NIC} up"
            )
            self.shell(
                f"ip address add {SECOND_SUBNET}.{number}/24 dev {SECOND_NIC}; ip link set {SECOND_NIC} up", name
            )

    def move_behind_uplink(self, hosts: list[str], mbit_per_s: int) -> None:
        """Puts their first adapters on a second switch."""
        self.shell("ip link add leaf type bridge; ip link set leaf up; ip link add above type veth peer name below")
        self.shell(f"ip link set above master {NIC} up; ip link set below master leaf up")
        for end in ("above", "below"):
            self.shell(f"tc qdisc replace dev {end} root tbf rate {mbit_per_s}mbit burst 64kb latency 400ms")
        for host in hosts:
            self.shell(f"ip link set {host} master leaf")

    def cut_pair(self, one: str, other: str, nic: str = NIC) -> None:
        """A wrong hardware address drops packets in silence, as a firewall does."""
        address = f"{SUBNET if nic == NIC else SECOND_SUBNET}.{self.names.index(other) + 1}"
        self.shell(f"ip neighbour replace {address} lladdr 02:00:00:00:00:01 dev {nic}", one)

    def limit_sender(self, host: str, mbit_per_s: int, burst_kib: int = 64, nic: str = NIC) -> None:
        """After a pause, up to `burst_kib` pass at once."""
        limit = f"rate {mbit_per_s}mbit burst {burst_kib}kb latency 400ms"
        self.shell(f"tc qdisc replace dev {nic} root tbf {limit}", host)

    def limit_receiver(self, host: str, mbit_per_s: int) -> None:
        self.shell(f"tc qdisc replace dev {host} root tbf rate {mbit_per_s}mbit burst 64kb latency 400ms")

    def limit_pair(self, sender: str, receiver: str, mbit_per_s: int) -> None:
        """One direction only. What the filter does not match passes unshaped."""
        address = f"{SUBNET}.{self.names.index(receiver) + 1}"
        self.shell(
            f"tc qdisc replace dev {NIC} root handle 1: htb && "
            f"tc class add dev {NIC} parent 1: classid 1:1 htb rate {mbit_per_s}mbit "
            "burst 64kb cburst 64kb quantum 60000 && "
            f"tc filter add dev {NIC} parent 1: protocol ip u32 match ip dst {address}/32 flowid 1:1",
            sender,
        )

    def launcher(self, program: str, places: list[str]) -> list[str]:
        """The words that make this launcher start a rank on each of `places`. It is to run after `enter`."""
        version = _run([program, "--version"]).stdout
        agent, hosts = str(self.folder / "agent"), ",".join(places)
        if "HYDRA" in version:
            return [program, "-launcher", "ssh", "-launcher-exec", agent, "-hosts", hosts]
        if "Open MPI" in version or "OpenRTE" in version:
            remote = ["--mca", "plm_rsh_agent", agent, "--mca", "plm_rsh_no_tree_spawn", "1"]
            return [program, *remote, "--bind-to", "none", "-H", hosts]
        raise UnavailableError("the launcher is neither Open MPI's nor Hydra")

    def variables(self) -> dict[str, str]:
        """In a user namespace the job is root, and must keep out of the real root's files in /tmp."""
        return {**OVER_TCP, "TMPDIR": str(self.folder)}


@contextlib.contextmanager
def cluster(count: int, folder: Path) -> Iterator[Cluster]:
    (folder / "agent").write_text(AGENT)
    (folder / "agent").chmod(0o755)
    privileged = os.geteuid() == 0
    with contextlib.ExitStack() as stack:
        hub = _hold(stack, ["unshare"] if privileged else ["unshare", "--map-root-user"], PREPARE)
        enter = ["nsenter", f"--target={hub}", "--net", "--uts", "--mount", f"--wd={folder}"]
        enter += [] if privileged else ["--user", "--preserve-credentials"]
        made = Cluster([f"host{number}" for number in range(count)], folder, enter)
        made.shell(f"ip link add {NIC} type bridge; ip address add {SUBNET}.254/24 dev {NIC}; ip link set {NIC} up")

        for number, name in enumerate(made.names, start=1):
            pid = _hold(stack, [*enter, "unshare"], f"{PREPARE} && hostname {name}")
            (folder / f"{name}.pid").write_text(str(pid))
            made.shell(f"ip link add {name} type veth peer name {NIC} netns {pid}; ip link set {name} master {NIC} up")
            made.shell(f"ip address add {SUBNET}.{number}/24 dev {NIC} && ip link set {NIC} up", name)
        yield made
