"""Nightly scans and sweeps that were never run. They fit the published schema."""

import datetime
import itertools
import random
from collections.abc import Mapping, Sequence

from harness.results import Record

HOSTS = [f"n{number}" for number in range(1, 7)]
BYTES = 2**19


def started(night: int, second: int = 0) -> str:
    """Night 0 is 1 March 2026, at 02:00."""
    return f"{datetime.datetime(2026, 3, 1, 2) + datetime.timedelta(night, second):%Y-%m-%dT%H:%M:%SZ}"


def _head(night: int, second: int, run: Record, test: Record) -> list[Record]:
    common = {"type": "run", "schema": 1, "version": "0.1.0", "started": started(night, second), "library": "MPI 1"}
    common |= {"command": "halftrip-mpi", "ranks": max(2, len(run["hosts"]))}
    return [{**common, **run}, {"type": "test", "id": 0, "engine": "mpi", "time_means": "a time", **test}]


def adapter(host: str, name: str, **more: object) -> Record:
    return {"host": host, "name": name, "up": True, "tested": True, "firmware": "1.0", **more}


def scan(
    night: int = 0,
    rail: str | None = "eth0",
    hosts: Sequence[str] = HOSTS,
    senders: Mapping[str, float] | None = None,
    findings: Sequence[Record] = (),
    adapters: Sequence[Record] = (),
    verdict: str | None = None,
    mb_per_s: float = 10_000,
    noise: float = 0.01,
    run: Record | None = None,
) -> list[Record]:
    """`senders` scale what some hosts send, and `adapters` replace or add to those of the rail."""
    draw = random.Random(f"{night} {rail}")
    test = {"test": "links", "op": "isend", "pairs": "hosts", "endpoints": len(hosts), "sizes": [BYTES]}
    second = int(rail[-1]) if rail and rail[-1].isdigit() else 0
    records = _head(night, second, {"hosts": list(hosts), **(run or {})}, test | ({"adapter": rail} if rail else {}))
    for sender, receiver in itertools.permutations(hosts, 2):
        rate = mb_per_s * (senders or {}).get(sender, 1) * draw.uniform(1 - noise, 1 + noise)
        figures = {"time_ns": BYTES * 1e3 / rate, "mb_per_s": rate, "latency_ns": 1500, "samples": 6}
        pair = {"from": sender, "to": receiver, "verified": "passed", "outcome": "counted"}
        records.append({"type": "point", "test": 0, "bytes": BYTES, **figures, **pair})
    listed = {(one["host"], one["name"]): one for one in [*(adapter(host, rail) for host in hosts if rail), *adapters]}
    summary = {"verdict": verdict or ("fault" if findings else "no-fault"), "adapters": list(listed.values())}
    return [*records, *findings, {"type": "end", "complete": True, "scan": summary}]


def sweep(night: int, times_ns: Mapping[int, float], second: int = 0, run: Record | None = None, **more: object):
    """Each time is within 1% of the one given. `more` goes into every point."""
    draw = random.Random(f"{night} {second}")
    records = _head(night, second, {"hosts": ["a"], **(run or {})}, {"test": "latency", "op": "send"})
    for size, time_ns in times_ns.items():
        state = {"verified": "passed", "outcome": "converged", "samples": 6, **more}
        records.append(
            {"type": "point", "test": 0, "bytes": size, "time_ns": time_ns * draw.uniform(0.99, 1.01)} | state
        )
    return [*records, {"type": "end", "complete": True}]
