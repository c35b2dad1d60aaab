"""Makes the veth of a namespace host look, in that host's /sys, like a physical Ethernet adapter."""

import shlex
from dataclasses import dataclass
from pathlib import Path

import namespaces

REAL = Path("/sys/devices/virtual/net")  # as the host sees it
LIVE = "addr_len address carrier flags ifindex iflink mtu operstate type uevent"
LIVE_STATISTICS = "rx_bytes tx_bytes rx_packets tx_packets"
STATISTICS = "rx_crc_errors rx_frame_errors tx_carrier_errors rx_errors tx_errors rx_dropped tx_dropped"

Link = tuple[float, int]  # GT/s and lanes


def _write(folder: Path, **files: object) -> None:
    """Each file changes at once, since a job may be reading it."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, value in files.items():
        (folder / ".new").write_text(f"{value}\n")
        (folder / ".new").replace(folder / name)


def _link(which: str, link: Link) -> dict[str, object]:
    return {f"{which}_link_speed": f"{link[0]:.1f} GT/s PCIe", f"{which}_link_width": link[1]}


@dataclass
class Adapter:
    """Its state, MTU and bytes are the veth's own. The rest may be set at any time."""

    folder: Path

    def set_counter(self, name: str, value: int) -> None:
        """One of statistics/, such as rx_crc_errors. Setting tx_bytes or rx_bytes stops it at that value."""
        _write(self.folder / "statistics", **{name: value})

    def set_speed(self, mbit_per_s: int) -> None:
        _write(self.folder, speed=mbit_per_s)

    def set_pcie(self, link: Link) -> None:
        _write(self.folder / "device", **_link("current", link))


def _cover(cluster: namespaces.Cluster, host: str, net: Path) -> None:
    """Puts `net` in place of /sys/class/net, and hides that the tests may run in a virtual machine."""
    net.mkdir(parents=True)
    (net.parent / "empty").mkdir()
    cluster.shell(
        f"cd {shlex.quote(str(net.parent))} && ln -s {REAL}/* net && mount --bind net /sys/class/net && "
        "{ [ ! -d /sys/class/dmi ] || mount --bind empty /sys/class/dmi; }",
        host,
    )


def make_physical(
    cluster: namespaces.Cluster,
    host: str,
    name: str = namespaces.NIC,
    *,
    mbit_per_s: int = 1000,
    pcie: Link = (8, 8),
    best_pcie: Link | None = None,
    driver: str = "ixgbe",
    numa: int = -1,
) -> Adapter:
    """Call it once all of the host's interfaces exist. With an MTU of 1500, 1000 Mbit/s carry 117.7 MB/s."""
    root = cluster.folder / f"{host}.sys"
    if not root.exists():
        _cover(cluster, host, root / "net")

    bus = root / "pci0000:00"
    device = bus / f"0000:{1 + len(list(bus.glob('*'))):02x}:00.0"
    _write(device, numa_node=numa, **_link("current", pcie), **_link("max", best_pcie or pcie))
    (root / "drivers" / driver).mkdir(parents=True, exist_ok=True)
    (device / "driver").symlink_to(root / "drivers" / driver)

    folder = device / "net" / name
    (root / "net" / name).unlink()
    (root / "net" / name).symlink_to(folder)  # UCX passes over an interface that is no link
    _write(folder, speed=mbit_per_s)
    _write(folder / "statistics", **dict.fromkeys(STATISTICS.split(), 0))
    (folder / "device").symlink_to(device)
    for file in [*LIVE.split(), *(f"statistics/{file}" for file in LIVE_STATISTICS.split())]:
        (folder / file).symlink_to(REAL / name / file)
    return Adapter(folder)
