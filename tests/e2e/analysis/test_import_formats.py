"""What each tool's tables become."""

import pytest
from harness import logs
from harness.logs import LATENCIES, OVER_RANKS, PING_PONG, imb, imb_table, imported, mpi_ping, nccl, osu, osu_bw
from harness.osu import PROGRAMS
from pytest import approx

pytestmark = pytest.mark.no_runtime

MIB = 2**20


def test_every_mpi_program_of_osu_is_known_by_its_title():
    def row(program):
        size = "" if program.sizes == (None,) else "8"
        heads = program.heading.splitlines()[-1]
        return size + "      2.00" * (heads.count("(us)") + heads.count("/s") + heads.count("(%)")) + "\n"

    tables = imported("".join(program.heading + row(program) for program in PROGRAMS.values())).tables

    found = {
        table.test["program"]: (table.test.get("collective", table.test["test"]), table.test["op"]) for table in tables
    }
    assert found == {name: program.recorded for name, program in PROGRAMS.items()}
    assert all(len(table.points) == 1 for table in tables)


TIME, FENCE = "Latency (us)", "# Synchronization: MPI_Win_fence"
BUFFERS = "# Send Buffer on DEVICE (D) and Receive Buffer on HOST (H)"


@pytest.mark.parametrize(
    ("title", "version", "head", "line", "expected"),
    [
        ("One Sided MPI_Put Bi-directional Bandwidth", "3.1.1", "Bi-Bandwidth (MB/s)", "", "bibandwidth rma put host"),
        ("One Sided MPI_Put latency", "3.1.1", TIME, "", "pingpong rma put host"),
        ("MPI_Get latency", "5.8", TIME, FENCE, "pingpong rma get host"),
        ("OpenSHMEM Put", "5.8", TIME, "", "latency shmem put host"),
        ("OpenSHMEM Put Message Rate", "5.8", "Messages/s", "", "rate shmem put host"),
        ("OpenSHMEM Get Bandwidth", "7.5", "Bandwidth (MB/s)", "", "bandwidth shmem get host"),
        ("OpenSHMEM Put Non-Blocking Bandwidth", "7.5", "Bandwidth (MB/s)", "", "latency shmem put-nbi host"),
        ("UPC MEMGET", "5.8", TIME, "# [ pairs: 1 ]", "latency upc get host"),
        ("UPC++ Async Copy (Get)", "5.8", TIME, "# [ pairs: 1 ]", "bandwidth upcxx get host"),
        ("MPI-ROCM Latency", "5.8", TIME, BUFFERS, "latency mpi send rocm"),
        (
            "MPI-CUDA Latency",
            "7.4",
            TIME,
            BUFFERS.replace("DEVICE (D)", "MANAGED (MH)"),
            "latency mpi send managed-host",
        ),
        ("MPI-CUDA Latency", "7.4", TIME, "", "latency mpi send None"),
        ("MPI-CUDA MANAGED Allreduce Latency", "7.4", TIME, "", "allreduce mpi blocking managed"),
        ("NCCL-CUDA Allreduce Latency", "7.4", TIME, "", "allreduce nccl blocking cuda"),
        ("MPI Multi-threaded Latency", "5.8", TIME, "", "osu-mpi-multi-threaded-latency None None host"),
    ],
)
def test_an_osu_title_gives_the_test_and_no_more_than_it_says(title, version, head, line, expected):
    table = imported(osu(title, [head], [(8, 2.0)], version, [line])).table

    assert " ".join(map(str, table.says("test", "engine", "op", "origin_memory"))) == expected
    assert table.says("imported_from", "library", "started") == (f"OSU Micro-Benchmarks {version}", None, None)


def test_a_rate_becomes_the_time_per_message():
    heads = ["MB/s", "Messages/s"]
    rates = osu(
        "MPI Multiple Bandwidth / Message Rate",
        heads,
        [(1, 0.01, 8000.0)],
        lines=["# [ pairs: 4 ] [ window size: 32 ]"],
    )
    both_ways = osu("MPI Bi-Directional Bandwidth", ["Bandwidth (MB/s)"], [(1000, 500.0)])

    tables = imported(osu_bw([(1000, 500.0)]) + both_ways + rates).tables

    assert [table.times_us for table in tables] == [[(1000, 2)], [(1000, 4)], [(1, 500)]]
    assert tables[2].says("messages", "pair_count", "window") == (4, 4, 32)
    assert tables[2].points[0]["mb_per_s"] == approx(0.008)


def test_a_number_of_few_digits_says_how_far_it_may_be_off_and_one_of_none_is_skipped():
    log = imported(osu_bw([(1, 0.0), (2, "inf"), (4, 0.1), (8, 100.0)]))

    assert log.column("outcome") == ["skipped", "skipped", "imported", "imported"]
    assert log.column("rounding") == [None, None, approx(0.05), approx(0.00005)]
    assert "by up to 5%" in log.notes("few-digits")[0]


@pytest.mark.parametrize("failure", [(2, 1.5, "Fail"), (2, "", "Fail"), (2, 1.5, "failed"), (2, 1.5, 3)])
def test_a_row_that_failed_its_validation_has_no_result(failure):
    log = imported(osu(heads=["Latency (us)", "Validation"], rows=[(1, 1.5, "Pass"), failure]))

    assert log.column("verified") == ["passed", "failed"]
    assert log.table.times_us == [(1, 1.5), (2, None)]
    assert log.notes("corrupt-data")


def test_each_datatype_is_a_table_and_percentiles_are_kept():
    heads = ["Avg Latency(us)", "P50 Tail Lat(us)", "P90 Tail Lat(us)", "P99 Tail Lat(us)"]
    one = osu(heads=heads, rows=[(4, 2.0, 1.5, 3.0, 9.0)], lines=["# Datatype: MPI_CHAR."])

    log = imported(one + one.split("\n", 1)[1].replace("CHAR", "FLOAT"))

    assert [table.test["datatype"] for table in log.tables] == ["char", "float"]
    assert log.column("tails") == [{"p50_ns": 1500, "p99_ns": 9000}] * 2
    assert log.complete == [True]


@pytest.mark.parametrize(
    ("title", "head", "number", "time_us"),
    [
        ("MPI Bandwidth", "Bandwidth (MB/s)", 32.0, 1),
        ("MPI Bi-Directional Bandwidth", "Bandwidth (MB/s)", 32.0, 2),
        ("MPI Latency", "Avg Latency(us)", 1.0, 1),
    ],
)
def test_a_derived_datatypes_rate_counts_the_bytes_that_are_sent(title, head, number, time_us):
    half, quarter = imported("".join(osu(title, [head, "Transmit Size"], [(64, number, n)]) for n in (32, 16))).tables

    assert (half.times_us, half.at(64)["mb_per_s"]) == ([(64, time_us)], 32)
    assert half.test["test"].startswith("osu-") and half.test["datatype"] != quarter.test["datatype"]


@pytest.mark.parametrize("last", [(), ("Transmit Size",)])
def test_osu_multi_lats_tails_are_headed_and_never_filled(last):
    heads = ["Avg Latency(us)", *(f"P{n} Tail Lat(us)" for n in (50, 90, 99)), *last]
    rows = [(size, time, *[size] * len(last)) for size, time in LATENCIES]

    log = imported(osu("MPI Multi Latency", heads, rows, "7.4"))

    assert (log.table.times_us, log.complete) == (LATENCIES, [True])
    assert not any(log.column("tails"))


def test_columns_are_known_by_their_heads_behind_one_that_is_not():
    log = imported(
        osu(heads=["Best Latency (us)", "Avg Latency(us)", "Validation"], rows=[(8, 1.0, 2.0, "Pass")])
        + imb(imb_table("PingPong", "#bytes #repetitions t_50%[usec] t[usec] Mbytes/sec", [(8, 10, 1.0, 2.0, 4.0)]))
    )

    assert (log.column("time_ns"), log.column("verified")) == ([2000, 2000], ["passed", "unchecked"])


@pytest.mark.parametrize(
    ("command", "test"),
    [("", "osu-bw-fan"), ("+ srun osu_bw_fan_in -z", "osu-bw-fan-in"), ("osu_bw_fan_out", "osu-bw-fan-out")],
)
def test_a_fans_values_are_bandwidths_although_their_heads_say_latency(command, test):
    heads = ["Avg Latency(us)", "P50 Tail Lat(us)"]
    log = imported(f"{command}\n" + osu("MPI Bandwidth", heads, [(MIB, 2000.0, 2100.0)], "7.5"))

    point = log.table.at(MIB)
    assert (log.table.test["test"], point["mb_per_s"], point["time_ns"]) == (test, 2000, approx(MIB / 2))
    assert "tails" not in point and bool(log.notes("unknown-test")) == (not command)


@pytest.mark.parametrize(
    ("version", "command", "op"),
    [
        ("7.4", "", "put-nbi"),
        ("7.5", "", None),
        ("7.5", "osu_oshm_put_overlap", "put-nbi"),
        ("7.5", "osu_oshm_get_overlap", "get-nbi"),
    ],
)
def test_from_7_5_only_the_command_tells_openshmems_overlap_programs_apart(version, command, op):
    heads = ["Compute(us)", "Coll. Init(us)", "MPI_Wait(us)", "Pure Comm.(us)", "Overlap(%)"]
    log = imported(f"{command}\n" + osu("OpenSHMEM Put_nbi", heads, [(8, 2.0, 1.0, 1.0, 2.0, 5.0)], version))

    assert (log.table.says("op"), bool(log.notes("unknown-test"))) == ((op,), op is None)
    assert log.table.at(8)["overlap"]["communication_ns"] == 2000


@pytest.mark.parametrize("prefix", ["", "[1,0]<stdout>:"])
def test_the_counts_of_forks_belong_to_the_title_below_them(prefix):
    forks = "# Number of forked processes in sender: {}\n# Number of forked processes in receiver: 4\n\n"
    text = osu() + "".join(forks.format(senders) + osu("MPI Multi-process Latency") for senders in (1, 2)) + osu()

    log = imported("".join(prefix + line for line in text.splitlines(keepends=True)))

    assert [table.test.get("streams") for table in log.tables] == [None, "1 to 4", "2 to 4", None]
    assert log.complete == [True] * 4


def test_osus_threads_tell_its_tables_apart():
    lines = ["# Number of Sender threads: 2 ", "# Number of Receiver threads: 4"]

    assert imported(osu("MPI Multi-threaded Latency", lines=lines)).table.test["streams"] == "2 to 4"


def test_each_window_of_osu_mbw_mr_is_a_table():
    log = imported(
        "# OSU MPI Multiple Bandwidth / Message Rate Test v7.4\n# [ pairs: 2 ] [ window size: varied ]\n"
        "# Uni-directional Bandwidth (MB/sec)\n#      1       8\n1   0.00    4.00\n2   0.00    8.00\n"
        "# Message Rate Profile\n#      1       8\n1   2000.00  4000000.00\n2   1000.00  4000000.00\n"
    )

    assert [(table.test["window"], table.times_us) for table in log.tables] == [
        (1, [(1, 1000), (2, 2000)]),
        (8, [(1, 0.5), (2, 0.5)]),
    ]


def test_a_derived_datatype_shows_in_the_two_rates_of_varied_windows():
    log = imported(
        "# OSU MPI Multiple Bandwidth / Message Rate Test v7.4\n# [ pairs: 1 ] [ window size: varied ]\n"
        "#      1       8\n64   32.00    64.00\n#      1       8\n64   1000000.00  2000000.00\n"
    )

    assert [(table.test["datatype"], table.times_us[0][1]) for table in log.tables] == [
        ("0.5 of char", 1),
        ("0.5 of char", 0.5),
    ]


def test_osu_tables_that_have_no_sizes_are_one_point_each():
    log = imported(
        "# OSU MPI Barrier Latency Test v5.8\n# Avg Latency(us)\n             7.25\n"
        "# OSU MPI Init Test v5.8\nnprocs: 4, min: 200 ms, max: 300 ms, avg: 250 ms\n"
        "# OSU OpenSHMEM Atomic Operation Rate Test v5.8\n# Operation     Million ops/s    Latency (us)\n"
        "shmem_int_fadd        2.50     0.40\nshmem_longlong_swap   1.25     0.80\n"
        "# OSU MPI Hello World Test v5.8\nThis is a test with 6 processes\n"
    )

    assert log.column("time_ns") == [7250, 250e6, 400, 800]
    assert [table.says("op", "ranks") for table in log.tables] == [
        ("blocking", None), (None, 4), ("fetch-add", None), ("swap", None), (None, 6),
    ]  # fmt: skip
    assert log.complete == [True] * 4


@pytest.mark.parametrize(("version", "printed"), [("4.1", 108.26), ("2019", 113.52), ("2019", 108.26), ("4.1", 113.52)])
def test_imbs_rate_is_in_decimal_mb_whatever_its_column_holds(version, printed):
    log = imported(imb(imb_table("PingPong", PING_PONG, [(4 * MIB, 10, 36946.39, printed)]), version=version))

    assert log.column("mb_per_s") == [approx(4 * MIB / 36946.39, rel=1e-4)]


def test_imbs_version_gives_the_unit_where_no_time_does():
    table = imb_table("Uniband", "#bytes #repetitions Mbytes/sec Msg/sec", [(4 * MIB, 10, 4.1, 1)])

    assert imported(imb(table, version="4.1")).column("mb_per_s") == [approx(4.1 * MIB / 1e6, rel=1e-6)]


@pytest.mark.parametrize("text", ["time-out.; Time limit is over", "out-of-mem.; needed X= 2.001 GB"])
def test_a_size_that_imb_gave_up_is_skipped_with_its_reason(text):
    log = imported(imb(imb_table("PingPong", PING_PONG, [(8, 1000, 2.0, 4.0), f"{16:13} {text}"])))

    assert [(point["bytes"], point["outcome"], point.get("reason")) for point in log.points] == [
        (8, "imported", None),
        (16, "skipped", text),
    ]


def test_imbs_collectives_are_timed_on_the_slowest_rank_and_kept_apart_by_their_ranks():
    tables = [imb_table("Allgather", f"#bytes {OVER_RANKS}", [(1000, 10, 1.0, 4.0, 2.0)], ranks) for ranks in (2, 4)]

    two, four, barrier = imported(imb(*tables, imb_table("Barrier", OVER_RANKS, [(10, 5.0, 7.0, 6.0)], 4))).tables

    assert [table.says("test", "ranks") for table in (two, four, barrier)] == [
        ("allgather", 2),
        ("allgather", 4),
        ("barrier", 4),
    ]
    assert four.points[0]["over_ranks"] == {"min_ns": 1000, "mean_ns": 2000, "max_ns": 4000}
    assert (four.times_us, four.points[0]["mb_per_s"], barrier.times_us) == ([(1000, 4)], 1000, [(0, 7)])


@pytest.mark.parametrize(
    ("part", "name", "mode", "printed", "expected"),
    [
        ("MPI-1", "PingPing", None, 500.0, ("exchange", "isend", 1000)),
        ("MPI-1", "Exchange", None, 2000.0, ("imb-exchange", None, 2000)),
        ("MPI-RMA", "Unidir_put", "NON-AGGREGATE", 500.0, ("latency", "put", 500)),
        ("MPI-RMA", "Unidir_get", "AGGREGATE", 500.0, ("bandwidth", "get", 500)),
        ("MPI-2", "Unidir_Put", "AGGREGATE", 500.0, ("imb-ext-unidir-put-aggregate", None, 500)),
    ],
)
def test_an_imb_benchmark_has_halftrips_name_only_where_it_is_that_test(part, name, mode, printed, expected):
    table = imported(imb(imb_table(name, PING_PONG, [(1000, 10, 2.0, printed)], mode=mode), part=part)).table

    assert (*table.says("test", "op"), table.points[0]["mb_per_s"]) == expected


def test_imbs_nonblocking_collectives_are_overlap():
    heads = "#bytes #repetitions t_ovrl[usec] t_pure[usec] t_CPU[usec] overlap[%]"

    table = imported(imb(imb_table("Ibcast", heads, [(8, 10, 15.0, 10.0, 9.0, 40.0)]), part="MPI-NBC")).table

    assert (table.says("test", "collective"), table.times_us) == (("overlap", "bcast"), [(8, 15)])
    assert table.points[0]["overlap"] == {"communication_ns": 10000, "computation_ns": 9000, "percent": 40}


def test_each_stencil_of_imb_p2p_is_a_table_and_one_that_cannot_run_is_no_cut():
    names = ["PingPong", "Stencil2D (2 x 2)", "Stencil3D (2 x 2 x 2)"]
    tables = [imb_table(name, f"{PING_PONG} Msg/sec", [(1000, 10, 2.0, 2000.0, 2000000)], 4) for name in names]
    invalid = "# Benchmarking Birandom\n# !! Benchmark Birandom is invalid for 1 processes !!\n"

    log = imported(imb(*tables, invalid, part="IMB-P2P"))

    assert [(table.test["test"], table.times_us) for table in log.tables] == [
        (f"imb-p2p-{name}", [(1000, 2)]) for name in ("pingpong", "stencil2d-2-x-2", "stencil3d-2-x-2-x-2")
    ]
    assert log.complete == [True]


def test_imb_mt_names_its_threads_and_has_no_closing_line():
    table = imb_table("BcastMT", f"#bytes {OVER_RANKS}", [(16, 10, 1.0, 3.0, 2.0)], "2 (threads: 4)")

    log = imported(imb(table, part="MT", end=False))

    assert (log.table.says("streams", "ranks"), log.complete) == (("4 threads", 2), [True])


@pytest.mark.parametrize(
    ("option", "name", "key", "value"),
    [
        ("-off_cache -1", "Bcast", "buffers", "rotate"),
        ("-root_shift on", "Bcast", "root", "rotate"),
        ("-contig_type resize", "Bcast", "datatype", "resize of byte"),
        ("-window_size 32", "Uniband", "window", 32),
    ],
)
def test_an_option_of_imb_that_changes_the_measurement_is_recorded(option, name, key, value):
    command = f"# Calling sequence was:\n# IMB-MPI1 {option}\n# Minimum message length in bytes: 0\n"

    table = imported(imb(command, imb_table(name, PING_PONG, [(1000, 10, 2.0, 500.0)]))).table

    assert table.test[key] == value


def test_netpipes_file_and_screen_agree_and_count_2_to_the_20_bits():
    screen = "  0: 4194304 bytes      3 times -->    866.12 Mbps in   36946.39 usec\n"

    tables = imported(logs.np_out([(4 * MIB, 0.03694639)]) + screen).tables

    assert [table.points[0]["mb_per_s"] for table in tables] == [approx(113.524, rel=1e-5)] * 2
    assert [table.says("test", "engine") for table in tables] == [("latency", None)] * 2


@pytest.mark.parametrize(
    ("before", "mbps", "test"), [("Streaming in one direction only.\n", 8.0, "bandwidth"), ("", 16.0, "exchange")]
)
def test_netpipes_other_modes_are_not_taken_for_ping_pong(before, mbps, test):
    assert (
        imported(f"{before}  0: 1048576 bytes 3 times --> {mbps:.2f} Mbps in 1000000.00 usec\n").table.test["test"]
        == test
    )


def np_out_5(rows, pairs=1):
    """Each row is a size and a mean time in us. The best trial counts as at least 1 us."""
    rates = [[pairs * size * 8e-3 / time for time in (us, us * 1.1, max(us * 0.9, 1))] for size, us in rows]
    return "".join(
        f"{size:9} {mean:9.3f} {least:9.3f} {most:9.3f} {us:7.2f}\n"
        for (size, us), (mean, least, most) in zip(rows, rates, strict=True)
    )


@pytest.mark.parametrize("pairs", [1, 4])
@pytest.mark.parametrize("small_us", [0.214, 48.317])
def test_netpipe_5s_file_counts_10_to_the_9_bits_of_all_pairs(pairs, small_us):
    rows = [(1, small_us), (2, small_us), (1024, 2 * small_us), (4 * MIB, 36946.39)]

    table = imported(np_out_5(rows, pairs)).table

    assert table.says("test", "pair_count") == ("latency", pairs)
    assert table.times_us == [(size, approx(us, abs=0.005)) for size, us in rows]
    assert table.at(4 * MIB)["mb_per_s"] == approx(113.524, rel=1e-3)


def test_each_netpipe_file_in_a_log_is_a_launch_whatever_its_version():
    rows = [(8, 2.5), (1024, 4.0)]

    tables = imported(np_out_5(rows) * 2 + logs.np_out([(4096, 0.00001)])).tables

    assert [table.times_us for table in tables] == [rows, rows, [(4096, 10)]]


def test_five_columns_whose_rate_does_not_follow_from_the_time_are_not_netpipes():
    table = imported("1024 3.000 2.900 3.100 4.00\n" + np_out_5([(4096, 4.0)])).table

    assert table.times_us == [(4096, 4)]


def test_a_line_of_nccl_tests_is_a_point_out_of_place_and_one_in_place():
    apart, in_place = imported(nccl([(8, 20.0, 0), (100 * MIB, 1000.0, 0)])).tables

    assert apart.says("test", "engine", "ranks", "hosts", "in_place") == ("allreduce", "nccl", 4, list("abcd"), False)
    assert (apart.times_us[0], in_place.times_us[0], in_place.test["in_place"]) == ((8, 20), (8, 40), True)
    assert (apart.at(8)["mb_per_s"], apart.at(8)["bus_mb_per_s"]) == approx((0.4, 0.6), rel=1e-3)


@pytest.mark.parametrize(
    ("validation", "check", "cells", "summary", "expected"),
    [
        (1, "#wrong", (0, 0), "0 OK", ["passed", "passed"]),
        (0, "#wrong", ("N/A", "N/A"), "0 OK", ["unchecked", "unchecked"]),
        (0, "#wrong", (0, 0), "0 OK", ["unchecked", "unchecked"]),
        (1, "#wrong", (0, 12), "2 FAILED", ["passed", "failed"]),
        (1, "error", ("2e-07", "0e+00"), "0 OK", ["passed", "passed"]),
        (1, "error", ("2e-07", "3e+01"), "1 FAILED", ["failed", "failed"]),
        (1, "error", ("2e-07", "3e+01"), None, ["unchecked", "unchecked"]),
    ],
)
def test_nccl_tests_data_is_right_only_where_it_was_checked(validation, check, cells, summary, expected):
    log = imported(nccl([(8, 20.0, cells[0]), (16, 20.0, cells[1])], validation, check, summary))

    assert [point["verified"] for point in log.tables[0].points] == expected
    assert [time is None for _, time in log.tables[0].times_us] == [word == "failed" for word in expected]


def test_an_unnamed_nccl_test_is_named_only_by_what_the_log_shows():
    rows = [(100 * MIB, 1000.0, 0)]
    plain = nccl(rows, name=None).replace("sum", "none")

    log = imported(nccl(rows, name=None) + plain + "$ mpirun build/all_gather_perf\n" + plain)

    assert [table.test["test"] for table in log.tables[::2]] == ["allreduce", "nccl-unnamed", "allgather"]
    assert len(log.notes("unknown-test")) == 1


PLAIN = "time algbw busbw #wrong"
PER_ITERATION = f"{PLAIN} i_min i_max i_p99 i_cv%"


def nccl_columns(heads, cells, last_head="", last_cell=""):
    """One row of 1 MiB, with the same cells out of place and in place."""
    lines = nccl([]).splitlines(True)
    lines[-3] = "#  " + "  ".join(f"size count type redop root {heads} {heads} {last_head}".split()) + "\n"
    lines.insert(-2, f"{MIB} {MIB // 4} float sum -1 {cells} {cells} {last_cell}\n")
    return "".join(lines)


@pytest.mark.parametrize(
    "columns",
    [
        ("cputime algbw busbw #wrong", "5.00 20.97 31.46 0"),
        (PLAIN, "50.00 20.97 31.46 0", "timestamp", "2026-03-01 10:00:00"),
        (PER_ITERATION, "50.00 20.97 31.46 0 48.00 61.00 60.00 2.50", "timestamp", "2026-03-01 10:00:00"),
        (PLAIN, "50.00 20.97 31.46 0", "algo proto nchannels", "RING LL 4"),
        ("busbw skew #wrong time algbw", "31.46 7.00 0 50.00 20.97"),
    ],
    ids=["-C", "-S", "-I", "RCCL's", "another order"],
)
def test_a_column_of_nccl_tests_is_known_by_its_head(columns):
    log = imported(nccl_columns(*columns))

    assert log.column("time_ns") == approx([50e3] * 2, rel=1e-3)
    assert (log.column("bus_mb_per_s"), log.column("verified")) == ([31460] * 2, ["passed"] * 2)


def test_a_rate_that_nccl_tests_prints_without_decimals_is_read():
    assert imported(nccl_columns(PLAIN, "0.10 10486 15729 0")).column("mb_per_s") == [10486e3] * 2


def test_columns_that_older_nccl_tests_leave_blank_shift_no_result():
    log = imported(nccl([(8, 20.0, 0)], name="alltoall_perf").replace("sum      -1", " " * 11))

    assert [(table.says("datatype", "root"), table.times_us) for table in log.tables] == [
        (("float", None), [(8, 20)]),
        (("float", None), [(8, 40)]),
    ]


def test_groups_of_nccl_tests_that_run_at_once_are_not_one_collective():
    log = nccl([(8, 20.0, 0)])
    for rank in range(4):
        log = log.replace(f"Rank  {rank}", f"Rank  {rank} Group  {rank % 2}")

    assert imported(log).tables[0].says("test", "ranks") == ("allreduce-in-2-groups-of-2", 4)


@pytest.mark.parametrize(
    ("option", "key", "value"),
    [("agg iters: 4", "window", 4), ("graph: 10", "op", "graph"), ("\n# Blocking Enabled: wait", "op", "blocking")],
)
def test_an_option_of_nccl_tests_that_changes_the_measurement_is_recorded(option, key, value):
    log = imported(nccl([(8, 20.0, 0)]).replace("validation: 1", f"validation: 1 {option}"))

    assert log.tables[0].test[key] == value


def test_the_oldest_layout_of_nccl_tests_is_in_milliseconds():
    log = imported(
        "#      bytes             N    type      op     time  algbw  busbw      res     time  algbw  busbw      res\n"
        "    10000000      10000000    char     sum    2.000   5.00   7.50    0e+00    2.500   4.00   6.00    0e+00\n"
        "    10000000      10000000    char     max    4.000   2.50   3.75    0e+00    5.000   2.00   3.00    0e+00\n"
    )

    assert [(table.test["reduction"], table.times_us[0][1]) for table in log.tables] == [
        ("sum", 2000), ("sum", 2500), ("max", 4000), ("max", 5000),
    ]  # fmt: skip


def test_a_row_that_nccl_has_split_with_a_message_is_whole():
    clean = nccl([(8, 20.0, 0), (16, 21.0, 0)])

    split = clean.replace(" -1", " -1node7:12:12 [0] NCCL INFO Launch mode Parallel\n", 1)

    assert imported(split).records == imported(clean).records


def test_mpi_pings_pairs_make_one_point_with_the_slowest_ones_time():
    table = imported(mpi_ping([(2, 1, 6.0), (0, 1, 2.0), (0, 2, 3.0), (2, 2, 1.0)], ranks=5)).table

    assert table.says("test", "op", "ranks", "pair_count") == ("pingpong", "isend", 5, 2)
    assert table.times_us == [(1, 6), (2, 3)]
    assert table.at(1)["over_ranks"] == {"min_ns": 2000, "mean_ns": 4000, "max_ns": 6000}


def test_the_library_is_recorded_where_the_log_names_it():
    named = "[0] MPI startup(): Intel(R) MPI Library, Version 2021.5\n"

    tables = imported(named + osu() + osu()).tables

    assert [table.says("library") for table in tables] == [("Intel(R) MPI Library, Version 2021.5",), (None,)]
    assert tables[0].times_us == LATENCIES
