"""The stand-in for upc-alltoall."""

import mmap
import re

import pytest
from harness.classic import assert_corrupt, stand_in, stand_in_traced
from harness.engines import RMA, SHMEM, UPC, UPCXX
from harness.faults import fault_variables
from harness.results import of_type

VARIANTS = {"G": ("get", "serial"), "P": ("put", "serial"), "GM": ("get", "concurrent"), "PM": ("put", "concurrent")}

# 100 bytes to 1000, through 316: each to the nearest double.
RANGE, SIZES = "0.0001 0.001 3", [104, 320, 1000]
HEADING = "MINIMUM MB ARRAY SIZE: 0.000100\nMAXIMUM MB ARRAY SIZE: 0.001000\nNUMBER OF TESTS: 3\n"
ROW = re.compile("  ".join([r"([ \d]{5}\d\.\d{13})"] * 3) + "\n")


def assert_rows(job, files, ranks, sizes=SIZES):
    assert files.keys() == {f"outUPC-{variant}-00{ranks}.txt" for variant in VARIANTS}, job
    for (variant, method), test in zip(VARIANTS.items(), of_type(job.records, "test"), strict=True):
        assert (test["op"], test["streams"], test["granularity"], test["order"]) == (*method, "element", "random")
        seconds = [point["over_ranks"]["mean_ns"] / 1e9 for point in job.points if point["test"] == test["id"]]
        lines = files[f"outUPC-{variant}-00{ranks}.txt"].splitlines(keepends=True)
        for line, size, time in zip(lines, sizes, seconds, strict=True):
            row = [float(number) for number in ROW.fullmatch(line).groups()]
            assert row[0] == size / 1e6
            assert row[1:] == pytest.approx([time, time / (ranks - 1)], rel=1e-4)
    assert set(job.column("verified")) == {"passed"}


@pytest.mark.parametrize(
    ("engine", "ranks"), [(UPC, 2), (UPC, 3), (UPC, 4), (SHMEM, 3), (RMA, 2), (RMA, 4), (UPCXX, 3)], ids=str
)
def test_each_variant_replaces_its_file_with_the_mean_over_threads(engine, ranks):
    job = stand_in(engine, f"upc-alltoall {RANGE}", ranks, files={f"outUPC-P-00{ranks}.txt": "an earlier job's\n"})

    assert (job.status, job.stdout) == (0, HEADING + "done.\n"), job
    assert {test["engine"] for test in of_type(job.records, "test")} == {engine.name}
    assert_rows(job, job.files, ranks)


@pytest.mark.parametrize("engine", [UPC, SHMEM, RMA], ids=str)
def test_it_reads_standard_input_and_prints_its_files_on_request(engine):
    job = stand_in(engine, "upc-alltoall --stdout -", stdin="0.0001\n0.001 3\n")

    assert (job.status, job.files) == (0, {}), job
    parts = "".join(rf"(outUPC-{variant}-002\.txt)\n([ \d.\n]*)" for variant in VARIANTS)
    names_and_rows = re.fullmatch(re.escape(HEADING) + parts + r"done\.\n", job.stdout).groups()
    assert_rows(job, dict(zip(names_and_rows[::2], names_and_rows[1::2], strict=True)), ranks=2)


def test_there_are_50_tests_by_default_even_where_they_round_to_one_size():
    job = stand_in(UPC, "upc-alltoall 0.00008 0.00008")

    assert "NUMBER OF TESTS: 50\n" in job.stdout, job
    assert_rows(job, job.files, ranks=2, sizes=[80] * 50)


def test_from_1_mb_one_pass_is_timed():
    job = stand_in(UPC, "upc-alltoall 1 2 2")

    assert_rows(job, job.files, ranks=2, sizes=[1000000, 2000000])
    assert set(job.column("iterations")) == {1}


def test_every_thread_moves_doubles_singly_to_and_from_every_other():
    job = stand_in_traced(RMA, "upc-alltoall 0.000024 0.000024 1", ranks=3)

    for name in ("MPI_Get", "MPI_Put"):
        calls = [call for call in job.calls if call.name == name]
        assert {call.bytes for call in calls} == {8}
        assert {(call.rank, call.peer) for call in calls} == {(a, b) for a in range(3) for b in range(3) if a != b}
        assert {call.local % mmap.PAGESIZE for call in calls} == {0, 8, 16}


def test_bad_data_leaves_no_row_of_this_job_or_an_earlier_one_and_is_not_done():
    fault = fault_variables(RMA, call="MPI_Put", bytes=8, action="corrupt")
    job = stand_in(RMA, f"upc-alltoall {RANGE}", rank_env=fault, files={"outUPC-P-002.txt": "an earlier job's\n"})

    assert_corrupt(job, 104)
    assert job.stdout == HEADING
    assert {name: text.count("\n") for name, text in job.files.items()} == {
        "outUPC-G-002.txt": 3,
        "outUPC-P-002.txt": 0,
    }


def test_too_little_on_standard_input_is_a_usage_error():
    job = stand_in(RMA, "upc-alltoall -", stdin="1 2\n")

    assert (job.status, job.stdout, job.files) == (2, "", {}), job
    assert job.messages == ["halftrip: standard input must hold MIN_MB, MAX_MB and TESTS"]
