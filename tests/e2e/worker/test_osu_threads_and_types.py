"""osu_latency_mt, osu_partitioned_latency, and -D."""

import re

import pytest
from harness.classic import assert_corrupt, stand_in, stand_in_traced
from harness.engines import MPI
from harness.faults import CONTACT, fault_variables
from harness.jobs import BIN, combinations, require
from harness.logs import imported, osu
from harness.osu import AVERAGE, BANDWIDTH, CHAR, OVERLAP, SIZE, as_printed, rows_of
from harness.processes import execute

SENT = "     Transmit Size"
FEW = "-i 2 -x 1"


def has_partitions() -> bool:
    require(MPI)
    return any(row["op"] == "partitioned" for row in combinations(MPI))


def test_latency_mt_shares_the_round_trips_among_unequal_numbers_of_threads():
    job = stand_in(MPI, "osu_latency_mt -m 16:16 -i 6 -x 1 -t 2:3").passed()

    threads = "# Number of Sender threads: 2 \n# Number of Receiver threads: 3\n"
    heading = f"{threads}\n# OSU MPI Multi-threaded Latency Test v7.5\n" + f"{CHAR}{SIZE}{AVERAGE}\n" * 2
    assert re.fullmatch(re.escape(heading) + r"16 +\d+\.\d\d\n", job.stdout), job
    assert job.only("point")["iterations"] == 3
    keys = ("test", "streams", "threads", "messages")
    log = imported(job.stdout)
    assert log.table.says(*keys) == tuple(job.only("test")[key] for key in keys) == ("latency", "2 to 3", 3, 2)


def test_latency_mt_finds_a_message_that_another_thread_should_have_got():
    fault = fault_variables(MPI, call="MPI_Send", action="swap", rank=0, bytes=16)

    job = stand_in(MPI, f"osu_latency_mt -m 16:16 {FEW}", rank_env=fault)

    assert job.status == 3 and "data arrived wrong on rank 1" in job.stderr and not rows_of(job.stdout), job


def test_a_row_belongs_to_the_datatype_that_all_senders_have_announced():
    char, word = (f"# Datatype: MPI_{name}.\n{SIZE}{AVERAGE}\n" for name in ("CHAR", "INT"))
    first, second, third = (f"{size:<10}{time:18.2f}\n" for size, time in [(2, 1), (4, 2), (4, 3)])
    title = "# Number of Sender threads: 2 \n# Number of Receiver threads: 2\n"
    title += "\n# OSU MPI Multi-threaded Latency Test v7.5\n"

    log = imported(title + char + char + first + word + second + word + third)

    assert [(table.test["datatype"], table.times_us) for table in log.tables] == [
        ("char", [(2, 1), (4, 2)]),
        ("int", [(4, 3)]),
    ]


def test_partitioned_latency_sends_whole_partitions_or_names_the_library_that_cannot():
    job = stand_in(MPI, f"osu_partitioned_latency -m 8 -q 3 {FEW}")

    if not has_partitions():
        assert job.status == 2 and re.search(r"osu_partitioned_latency needs MPI 4, which \D+\d.* lacks", job.stderr), (
            job
        )
        return
    heading = f"\n# OSU MPI Partitioned Latency Test v7.5\n# Partitions: 3\t\n{CHAR}{SIZE}{OVERLAP}\n"
    assert job.passed().stdout.startswith(heading) and [row[0] for row in rows_of(job.stdout)] == [4, 8], job
    assert job.only("test")["sizes"] == [3, 6]
    keys = ("test", "op", "partitions")
    assert imported(job.stdout).table.says(*keys) == tuple(job.only("test")[key] for key in keys)

    fault = fault_variables(MPI, call="MPI_Psend_init", action="corrupt", rank=1, offset=15)
    assert_corrupt(stand_in(MPI, f"osu_partitioned_latency -m 16:16 {FEW}", rank_env=fault), 16)


def test_a_vector_counts_elements_and_its_bandwidth_counts_what_is_sent():
    job = stand_in_traced(MPI, f"osu_bw -m 8:64 -D vect:8:3 -T mpi_int -W 2 {FEW}")

    assert f"{SIZE}{BANDWIDTH}{SENT}\n" in job.stdout
    sizes, rates, sent = zip(*rows_of(job.stdout), strict=True)
    assert (sizes, sent) == ((8, 16, 32, 64), (0, 0, 12, 24))
    assert {call.bytes for call in job.calls if call.name == "MPI_Isend"} == {0, 12, 24}
    last = [record for record in job.records if record["type"] == "point"][-1]
    assert [rates[-1]] == as_printed([24e3 / last["mean_ns"]])
    assert job.only("test")["layout"] == "vector:12:32"
    assert imported(job.stdout).table.test["layout"] == "derived"


def test_an_index_file_from_a_spreadsheet_is_sent_whole_and_its_gaps_are_checked():
    files = {"blocks.csv": '\ufeffDisplacement,Length\r\n"8", 4 # last in memory\r\n\r\n3,0\r\n0;2,'}
    command = f"-m 2 -D indx:blocks.csv {FEW}"

    job = stand_in(MPI, f"osu_alltoallv {command} -l", files=files).passed()
    assert [(row[0], row[-1]) for row in rows_of(job.stdout)] == [(1, 6), (2, 6)]

    fault = fault_variables(MPI, call="MPI_Recv", action="corrupt", rank=1, bytes=6, offset=5, first=CONTACT, every=0)
    job = stand_in(MPI, f"osu_latency {command}", rank_env=fault, files=files)
    assert_corrupt(job, 6)
    assert "offset 5" in job.stderr and "in a gap" in job.stderr, job


def test_a_fan_that_sent_nothing_of_a_derived_type_is_still_told_from_a_contiguous_one():
    log = imported(osu("MPI Bandwidth", ["Avg Latency(us)", "Transmit Size"], [(1, 0.0, 0)], "7.5"))

    assert log.table.test["layout"] == "derived"


@pytest.mark.parametrize(
    ("flags", "index", "words"),
    [
        ("-D cont -c", b"", "-c does not go with -D"),
        ("-D vect:4:8", b"", "the stride comes first"),
        ("-D indx:absent", b"", "cannot read the index file absent"),
        ("-D indx:index", b"# none\n", "index has no blocks"),
        ("-D indx:index", b"0,4\r\n\r\n8,-1\r\n", "index, line 3: '8,-1' is not"),
        ("-D indx:index", "4,4\n#\n0,5\n".encode("utf-16"), "index, line 3: this block overlaps that of line 1"),
    ],
)
def test_a_bad_derived_type_is_refused_before_a_launch(tmp_path, flags, index, words):
    (tmp_path / "index").write_bytes(index)

    job = execute([BIN / "halftrip", "run", "as", "osu_latency", *flags.split()], cwd=tmp_path)

    assert job.status == 2 and words in job.stderr, job
