"""osu_neighbor_NAME and osu_ineighbor_NAME. Their graphs have unit tests."""

import re

import pytest
from harness.classic import assert_corrupt, stand_in
from harness.engines import MPI
from harness.faults import fault_variables
from harness.logs import imported
from harness.osu import AVERAGE, CHAR, OVERALL, OVERLAP, SIZE, as_printed, rows_of

CREATION = r"Time took to create topology graph:(\d+\.\d\d) us\.\n"
KEYS = ("test", "collective", "op", "comm", "dims")


def test_the_default_is_a_ring_and_its_log_reads_as_its_result_file():
    job = stand_in(MPI, "osu_neighbor_alltoallw -m 8:8 -i 4 -x 1", ranks=3).passed()

    heading = f"\n# OSU MPI All-to-Allw Personalized Exchange Latency Test v7.5\n{CHAR}{SIZE}{AVERAGE}\n"
    text = re.fullmatch(f"Dimensions size = 3 \n{CREATION}{re.escape(heading)}8 [ .\\d]{{26}}\n", job.stdout)
    assert text and float(text[1]) > 0, job
    assert [rows_of(job.stdout)[-1][1]] == as_printed([job.only("point")["over_ranks"]["mean_ns"] / 1e3])
    expected = ("neighbor-alltoallw", "neighbor-alltoallw", "blocking", "graph", "3")
    assert tuple(map(job.only("test").get, KEYS)) == imported(job.stdout).table.says(*KEYS) == expected
    assert job.only("test")["pairs"] == "cart:1:1"


def test_a_graph_may_be_one_way_and_leave_a_rank_out():
    files = {"edges": "\ufeff# a star\r\n0, 1\r\n\r\n0,2\r\n1,2"}

    job = stand_in(MPI, "osu_ineighbor_alltoallv -N graph:edges -m 8:8 -i 4 -x 1", ranks=4, files=files).passed()

    title = "# OSU MPI Non-blocking Neighborhood Alltoallv Latency Test v7.5"
    assert re.match(CREATION + re.escape(f"\n{title}\n{OVERALL}{CHAR}{SIZE}{OVERLAP}\n8 "), job.stdout), job
    assert job.only("point")["verified"] == "passed"
    expected = ("overlap", "neighbor-alltoallv", "nonblocking", "graph", None)
    assert tuple(map(job.only("test").get, KEYS)) == imported(job.stdout).table.says(*KEYS) == expected


@pytest.mark.parametrize(
    ("name", "action"),
    [("neighbor_allgatherv", "corrupt"), ("ineighbor_alltoall", "drop"), ("neighbor_allgather", "swap")],
)
def test_wrong_data_is_found(name, action):
    fault = fault_variables(MPI, call=f"MPI_{name.capitalize()}", action=action, rank=1, bytes=16)
    files = {"edges": "0,1\n1,1\n"}

    job = stand_in(MPI, f"osu_{name} -N graph:edges -m 16:16", rank_env=fault, files=files)

    assert_corrupt(job, 16)
    assert not re.search("^16 ", job.stdout, re.MULTILINE)


@pytest.mark.no_runtime
@pytest.mark.parametrize("prefix", ["", "[1,0]<stdout>:"])
def test_import_tells_the_two_alltoallw_apart_by_the_lines_above_the_title(prefix):
    table = f"\n# OSU MPI All-to-Allw Personalized Exchange Latency Test v7.5\n{CHAR}{SIZE}{AVERAGE}\n1048576 2.00\n"
    grid, made = "Dimensions size = 4 3 \n", "Time took to create topology graph:81.25 us.\n"
    refused = "Dimensions size = 2 \n"  # all that a job prints whose grid is too small
    log = grid + made + table + table + made + table + refused + table

    tables = imported("".join(prefix + line for line in log.splitlines(keepends=True))).tables

    assert [table.says("program", "dims", "ranks") for table in tables] == [
        ("osu_neighbor_alltoallw", "4x3", 12),
        ("osu_alltoallw", None, None),
        ("osu_neighbor_alltoallw", None, None),
        ("osu_alltoallw", None, None),
    ]
    assert "mb_per_s" not in tables[0].at(1048576)  # the log lacks the radius
