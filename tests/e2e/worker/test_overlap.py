"""`overlap` finds the share of a transfer that leaves the CPU free, and reports it with its three times."""

import pytest
from harness.classic import record_classic
from harness.engines import MPI, RMA
from harness.jobs import run
from harness.osu import rows_of
from harness.results import csv_rows
from harness.simulation import needs_simgrid, plain_command, simulate
from simulated import Cluster

FEW = "--sizes 70000 --iterations 8 --warmup 1"

# At 1 Gbit/s, 125,000 bytes are on the wire for 1 ms, in which a simulated CPU is free.
LINK = Cluster(2, senders={0: 0.01, 1: 0.01})


def busy_start(milliseconds):
    """Starting a send of that size keeps the CPU for so long. None of that can hide."""
    return f"--cfg=smpi/ois:0:0:0;100000:{milliseconds / 1000}:0"


@needs_simgrid
@pytest.mark.parametrize(("busy_ms", "percent"), [(0, 100), (1, 50), (3, 25)])
@pytest.mark.parametrize("choice", ["--op isend", "--engine rma --op put", "--engine rma --op get"])
def test_the_time_on_the_wire_hides_and_the_time_in_the_call_does_not(tmp_path, choice, busy_ms, percent):
    options = f"overlap {choice} --sizes 125000 --iterations 8 --warmup 1"

    point = simulate(LINK, tmp_path, options, busy_start(busy_ms)).passed().only("point")

    overlap = point["overlap"]
    times_ms = [time / 1e6 for time in (overlap["communication_ns"], overlap["computation_ns"], point["time_ns"])]
    assert times_ms == pytest.approx([busy_ms + 1, busy_ms + 1, 2 * busy_ms + 1], rel=0.01)
    assert [overlap[key] for key in ("low_percent", "percent", "high_percent")] == pytest.approx([percent] * 3, abs=1)


@needs_simgrid
def test_osus_columns_tell_the_same_parts_apart(tmp_path):
    command = "as osu_ialltoall -m 131072:131072 -i 4 -x 1 -f"
    wire_us = 131072 * 8 / 1000

    job = record_classic(plain_command(LINK, tmp_path, command, busy_start(3 * wire_us / 1000))).passed()

    ((_, *times_us, percent),) = rows_of(job.stdout)
    # Overall, compute, init, test, wait, and the mean, minimum and maximum of pure communication.
    assert [time / wire_us for time in times_us] == pytest.approx([7, 4, 3, 0, 0, 4, 4, 4], abs=0.02), job
    assert percent == pytest.approx(25, abs=1)


@pytest.mark.parametrize(("engine", "op"), [(MPI, "isend"), (RMA, "put"), (RMA, "get")], ids=str)
def test_on_a_real_runtime_the_share_lies_in_its_range_and_there_is_no_bandwidth(engine, op):
    point = run(engine, f"overlap --op {op} {FEW}").passed().only("point")

    overlap = point["overlap"]
    assert overlap["communication_ns"] > 0 and overlap["computation_ns"] > 0
    assert 0 <= overlap["low_percent"] <= overlap["percent"] <= overlap["high_percent"] <= 100
    assert not point.keys() & {"mb_per_s", "msgs_per_s"}


def test_a_collectives_overlap_is_in_the_table_and_the_csv(export):
    job = run(MPI, f"overlap --collective reduce --root rotate --in-place {FEW}").passed()

    (row,) = csv_rows(export(job.records).stdout)
    overlap = job.only("point")["overlap"]
    assert (row["collective"], row["op"], row["root"], row["in_place"]) == ("reduce", "nonblocking", "rotate", "true")
    assert float(row["communication_us"]) == pytest.approx(overlap["communication_ns"] / 1000, rel=1e-4)
    assert float(row["overlap_percent"]) == pytest.approx(overlap["percent"], abs=0.01)
    assert "Overlap % (range)" in job.stdout
    assert export(job.records, "table").stdout == job.stdout
