"""Logs that other projects have published. They are not in this repository: HALFTRIP_LOGS names their folder."""

import functools
import os
from pathlib import Path

import pytest
from harness.logs import imported

LOGS = Path(os.environ.get("HALFTRIP_LOGS", Path(__file__).parents[4] / "shared" / "logs"))
pytestmark = pytest.mark.no_runtime

# The counts of tables and of points. A line of nccl-tests is a point of two tables.
COUNTS = {
    "imb-2019u5-pingpong": (1, 24),
    "imb-2019u5-uniband-rank-sweep": (4, 96),
    "imb-rma-one-put-all-no-banner": (1, 2),
    "nccl-2.17.6-alltoall-and-sendrecv": (4, 40),
    "nccl-allreduce-old-layout": (2, 68),
    "nccl-allreduce-rank-tags": (2, 60),
    "netpipe-np-out-cut-short": (1, 8),
    "netpipe-np-out": (1, 124),
    "osu-v5.6.2-latency": (1, 24),
    "osu-v5.6.3-bibw": (1, 23),
    "osu-v5.6.3-mbw-mr": (1, 23),
    "osu-v5.7.1-allreduce-full": (1, 2),
    "osu-v5.7.1-barrier-full": (1, 1),
    "osu-v5.7.1-iallreduce-full": (1, 2),
    "osu-v5.7.1-put-bw-impi-debug": (1, 2),
    "osu-v5.8-22-tests-one-log": (22, 371),
    "osu-v5.8-cuda-slurm-six-node-pairs": (17, 377),
    "osu-v7.5-bw-validation": (1, 23),
    "osu-v7.5-cuda-alltoall-validation": (1, 21),
}

# The log, the table and the size; and what its point, test or run holds.
FACTS = [
    (
        "imb-2019u5-pingpong",
        0,
        8,
        {"time_ns": 1050, "test": "latency", "imported_from": "Intel MPI Benchmarks 2019 Update 5"},
    ),
    ("imb-2019u5-pingpong", 0, 4194304, {"time_ns": 352680, "mb_per_s": 11892.60}),
    ("imb-2019u5-uniband-rank-sweep", 0, 8, {"mb_per_s": 35.12, "msgs_per_s": 4390299, "ranks": 2}),
    ("imb-2019u5-uniband-rank-sweep", 3, 8, {"test": "rate", "ranks": 16, "pair_count": 8}),
    ("imb-rma-one-put-all-no-banner", 0, 1, {"time_ns": 10010, "program": "IMB-RMA One_put_all"}),
    ("nccl-2.17.6-alltoall-and-sendrecv", 0, 33554432, {"time_ns": 1282930, "test": "alltoall", "verified": "passed"}),
    ("nccl-2.17.6-alltoall-and-sendrecv", 1, 17179869184, {"mean_bus_mb_per_s": 13468.9, "verified": "unchecked"}),
    ("nccl-2.17.6-alltoall-and-sendrecv", 2, 17179869184, {"mean_bus_mb_per_s": 13540.5, "library": "NCCL 2.28.7"}),
    (
        "nccl-allreduce-old-layout",
        0,
        8589934592,
        {"time_ns": 63896000, "bus_mb_per_s": 235260, "verified": "unchecked"},
    ),
    ("nccl-allreduce-old-layout", 0, 0, {"time_ns": 35200, "mean_bus_mb_per_s": 68404.8, "test": "allreduce"}),
    ("nccl-allreduce-rank-tags", 0, 8, {"time_ns": 179100, "mean_bus_mb_per_s": 11243.2, "ranks": 16}),
    ("netpipe-np-out-cut-short", 0, 8, {"time_ns": 24740}),
    ("netpipe-np-out-cut-short", 0, 1, {"time_ns": 137120}),
    ("netpipe-np-out", 0, 8, {"time_ns": 27580, "mb_per_s": 2.213085 * 2**20 / 8e6}),
    ("netpipe-np-out", 0, 8388608, {"mb_per_s": 4604.210638 * 2**20 / 8e6}),
    ("osu-v5.6.2-latency", 0, 8, {"time_ns": 1500, "imported_from": "OSU Micro-Benchmarks 5.6.2"}),
    ("osu-v5.6.2-latency", 0, 4194304, {"time_ns": 642530}),
    ("osu-v5.6.3-bibw", 0, 8, {"mb_per_s": 83.88, "time_ns": 2 * 8e3 / 83.88}),
    ("osu-v5.6.3-bibw", 0, 4194304, {"mb_per_s": 24601.60}),
    ("osu-v5.6.3-mbw-mr", 0, 8, {"mb_per_s": 788.19, "msgs_per_s": 98524005.34, "pair_count": 16, "window": 64}),
    ("osu-v5.7.1-allreduce-full", 0, 8, {"time_ns": 118950, "min_ns": 101250, "max_ns": 130890, "iterations": 1000}),
    ("osu-v5.7.1-barrier-full", 0, 0, {"time_ns": 41140, "min_ns": 41110, "max_ns": 41150}),
    ("osu-v5.7.1-iallreduce-full", 0, 8, {"time_ns": 131960, "percent": 7.42, "collective": "allreduce"}),
    ("osu-v5.7.1-put-bw-impi-debug", 0, 8, {"mb_per_s": 0.12, "alloc": "win-allocate", "sync": "flush"}),
    ("osu-v5.8-22-tests-one-log", 5, 8, {"time_ns": 32460, "program": "osu_latency"}),
    ("osu-v5.8-22-tests-one-log", 2, 8, {"time_ns": 95510, "op": "fetch-add"}),
    ("osu-v5.8-cuda-slurm-six-node-pairs", 0, 8, {"time_ns": 1700, "origin_memory": "host"}),
    ("osu-v5.8-cuda-slurm-six-node-pairs", 1, 4194304, {"mb_per_s": 9972.22}),
    ("osu-v7.5-bw-validation", 0, 8, {"mb_per_s": 7.61, "verified": "passed"}),
    ("osu-v7.5-bw-validation", 0, 4194304, {"mb_per_s": 23982.18}),
    ("osu-v7.5-cuda-alltoall-validation", 0, 8, {"time_ns": 22190, "origin_memory": "cuda", "verified": "passed"}),
    ("osu-v7.5-cuda-alltoall-validation", 0, 1048576, {"time_ns": 486890}),
]


@functools.cache
def read(name):
    if not LOGS.is_dir():
        pytest.skip(f"there is no {LOGS}; set HALFTRIP_LOGS to the published logs")
    return imported(LOGS / f"{name}.txt")


@pytest.mark.parametrize("name", COUNTS)
def test_every_row_of_a_published_log_is_a_point(name):
    log = read(name)

    assert (len(log.tables), len(log.points)) == COUNTS[name]
    assert set(log.column("outcome")) == {"imported"}
    assert not log.notes("unread-row")
    assert all(log.complete) == ("cut-short" not in name) == (not log.notes("cut-short"))


@pytest.mark.parametrize(("name", "index", "size", "facts"), FACTS)
def test_a_published_log_gives_its_numbers(name, index, size, facts):
    table = read(name).tables[index]
    point = table.at(size)

    found = point | point.get("over_ranks", {}) | point.get("overlap", {}) | table.run | table.test

    assert {key: found.get(key) for key in facts} == pytest.approx(facts, rel=1e-8)
