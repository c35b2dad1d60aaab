"""`overlap` reports its three times and the share that follows from them."""

import pytest
from harness.engines import MPI, RMA
from harness.jobs import run
from harness.results import csv_rows

FEW = "--sizes 70000 --iterations 8 --warmup 1"


@pytest.mark.parametrize(("engine", "op"), [(MPI, "isend"), (RMA, "put"), (RMA, "get")], ids=str)
def test_the_share_follows_from_the_three_times(engine, op):
    point = run(engine, f"overlap --op {op} {FEW}").passed().only("point")

    overlap = point["overlap"]
    parts = overlap["communication_ns"], overlap["computation_ns"]
    hidden = 100 * (sum(parts) - point["time_ns"]) / min(parts)
    assert overlap["percent"] == pytest.approx(min(max(hidden, 0), 100), abs=0.01)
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
