"""Importing the text of real jobs."""

import pytest
from harness.classic import stand_in
from harness.engines import MPI
from harness.logs import imported


@pytest.mark.parametrize("command", ["mpi-ping -O -r 20 1k 2k", "osu_put_latency -s pscw -i 20 -x 1 -m 1024:2048"])
def test_a_stand_ins_text_imports_as_its_own_result_file_has_it(command):
    job = stand_in(MPI, command)

    table = imported(job.stdout).table

    keys = ("test", "engine", "op", "sync", "messages", "pair_count")
    assert table.says(*keys) == tuple(job.only("test").get(key) for key in keys)
    # The text has one rank's time, where the record has the slower rank's.
    for point, own in zip(table.points, job.points, strict=True):
        least = own.get("over_ranks", {}).get("min_ns", own["mean_ns"])
        assert least - 11 <= point["time_ns"] <= own["mean_ns"] + 11
