"""OSU's MPI programs: their estimators, what each flag does, and what they do with bad data and bad arguments."""

import itertools
import mmap
import re
import shlex

import pytest
from harness.classic import assert_corrupt, stand_in, stand_in_traced
from harness.engines import MPI
from harness.faults import fault_variables
from harness.gpu import driver_variables
from harness.jobs import halftrip
from harness.osu import MBW_MR, as_printed, rows_of
from harness.results import of_type

FEW = "-m 8:8 -i 4 -x 1"


def only_row(job):
    (row,) = rows_of(job.stdout)
    return row


def over_ranks_us(job, *keys):
    return [job.only("point")["over_ranks"][f"{key}_ns"] / 1e3 for key in keys]


def test_latency_is_the_mean_half_round_trip_of_ranks_0_and_1_while_others_idle():
    job = stand_in_traced(MPI, "osu_latency -m 8:8 -i 1000 -z50,99", 3).passed()

    point = job.only("point")
    times = [point["mean_ns"], point["tails"]["p50_ns"], point["tails"]["p99_ns"]]
    assert only_row(job) == [8, *as_printed(time / 1e3 for time in times)]
    assert "half" in job.only("test")["time_means"]
    assert {(call.rank, call.peer) for call in job.calls if call.name == "MPI_Send"} == {(0, 1), (1, 0)}


def test_multi_lat_is_the_mean_over_the_pairs():
    job = stand_in(MPI, f"osu_multi_lat {FEW}", 4).passed()

    assert job.only("test")["pair_count"] == 2
    assert only_row(job) == [8, *as_printed([sum(over_ranks_us(job, "min", "max")) / 2])]


@pytest.mark.parametrize(("name", "directions"), [("osu_bw", 1), ("osu_bibw", 2), ("osu_put_bibw", 2)])
def test_a_bandwidth_comes_from_the_mean_time_and_counts_each_direction(name, directions):
    job = stand_in(MPI, f"{name} -m 4096:4096 -i 4 -W 3").passed()

    assert only_row(job) == [4096, *as_printed([directions * 4096 / job.only("point")["mean_ns"] * 1e3])]


@pytest.mark.parametrize(("flags", "buffers"), [("", 1), ("-b single", 1), ("--buffer-num multiple", 6)])
def test_bw_times_one_buffer_for_the_whole_window_unless_told_otherwise(flags, buffers):
    job = stand_in_traced(MPI, f"osu_bw -m 64:64 -i 4 -x 1 -W 6 {flags}").passed()

    timed = job.made("MPI_Isend", 64)[12:18]
    assert (len(timed), len({send.local for send in timed})) == (6, buffers)


def test_mbw_mr_divides_all_pairs_messages_by_their_mean_time():
    job = stand_in_traced(MPI, f"osu_mbw_mr {FEW} -W 3 -p 2", 6).passed()

    assert job.stdout.startswith(MBW_MR.format(2, 3))
    assert {(call.rank, call.peer) for call in job.calls if call.name == "MPI_Isend"} == {(0, 2), (1, 3)}
    (mean_us,) = over_ranks_us(job, "mean")
    assert only_row(job) == [8, *as_printed([2 * 8 / mean_us, 2e6 / mean_us])]


def test_mbw_mr_can_leave_the_rate_out():
    job = stand_in(MPI, f"osu_mbw_mr {FEW} --num-pairs 1 --print-rate 0").passed()

    assert (len(only_row(job)), "Messages/s" in job.stdout) == (2, False), job


@pytest.mark.parametrize(("sync", "callers"), [("flush", {0}), ("lock", {0}), ("pscw", {0, 1}), ("fence", {0, 1})])
def test_rma_latency_is_half_a_ping_pong_only_with_active_synchronisation(sync, callers):
    job = stand_in_traced(MPI, f"osu_put_latency {FEW} -s {sync}").passed()

    assert {call.rank for call in job.calls if (call.name, call.bytes) == ("MPI_Put", 8)} == callers
    assert ("half" in job.only("test")["time_means"]) == (len(callers) == 2)
    assert only_row(job) == [8, *as_printed([job.only("point")["mean_ns"] / 1e3])]


def test_a_collective_gives_the_mean_minimum_and_maximum_of_the_ranks_own_means():
    job = stand_in(MPI, f"osu_reduce {FEW} -f -c", 3).passed()

    assert only_row(job) == [8, *as_printed(over_ranks_us(job, "mean", "min", "max")), 4, "Pass"]


def test_a_nonblocking_collective_prints_each_part_of_its_time():
    job = stand_in(MPI, "osu_ialltoall -m 262144:262144 -i 4 -x 1 -f").passed()

    _, overall, compute, start, test, wait, alone, least, most, overlap = only_row(job)
    assert [overall] == as_printed(over_ranks_us(job, "mean"))
    assert least <= alone <= most and start + wait > 0 and test == 0
    assert compute > 0 and 0 <= overlap <= 100  # test_overlap.py has exact values


@pytest.mark.parametrize(
    ("command", "recorded"),
    [
        ("osu_gather -l -k fixed:1", {"in_place": True, "root": "1", "datatype": "char"}),
        ("osu_ireduce --in-place --root-rank rotate", {"in_place": True, "root": "rotate", "datatype": "int8"}),
        ("osu_allreduce --type MPI_FLOAT", {"datatype": "float"}),
        ("osu_acc_latency -T mpi_int -s fence", {"datatype": "int", "sync": "fence"}),
    ],
)
def test_flags_reach_the_call(command, recorded):
    test = stand_in(MPI, f"{command} {FEW}").passed().only("test")

    assert {key: test.get(key) for key in recorded} == recorded


def test_a_reduction_is_of_characters_from_one_byte_as_in_the_version_in_its_heading():
    job = stand_in(MPI, "osu_allreduce -f -m 1:16 -i 2").passed()

    assert "v7.4\n# Datatype: MPI_CHAR.\n" in job.stdout, job
    assert [row[0] for row in rows_of(job.stdout)] == [1, 2, 4, 8, 16]


@pytest.mark.parametrize("name", ["osu_bibw", "osu_bibw_persistent"])
def test_bibw_sends_nothing_between_its_windows(name):
    job = stand_in_traced(MPI, f"{name} -m 64:64 -i 4 -x 1 -W 2").passed()

    assert not job.made("MPI_Sendrecv", 0)
    assert job.column("iterations") == [4]


@pytest.mark.parametrize(("name", "call"), [("osu_put_latency", "MPI_Put"), ("osu_get_bw -W 1", "MPI_Get")])
def test_one_sided_programs_time_two_readings_of_the_clock_in_each_iteration_as_osu_does(name, call):
    # There are at most 1,024 batches, so on any machine some iterations follow each other within one.
    job = stand_in_traced(MPI, f"{name} -m 64:64 -i 1100 -x 1").passed()

    timed = job.made(call, 64)[2:-1]  # but for the checks and the warm-up
    between = [later.clock_reads - earlier.clock_reads for earlier, later in itertools.pairwise(timed)]
    assert (job.column("iterations"), min(between)) == ([1100], 2)
    assert 1100 <= len(timed) <= 1100 + 1100 // 8  # an untimed one leads each batch of 8 or more in


@pytest.mark.parametrize(("name", "call"), [("osu_put_bw", "MPI_Put"), ("osu_get_bw", "MPI_Get")])
def test_an_allocated_window_is_used_from_the_page_offset_that_the_library_gave_it_as_in_osu(name, call):
    """OSU's displacements count from the window's start, and its own buffer starts on a page."""
    calls = stand_in_traced(MPI, f"{name} -m 4096:4096 -i 2 -W 2").passed().made(call, 4096)

    assert {(each.local % mmap.PAGESIZE, each.remote % mmap.PAGESIZE) for each in calls} == {(0, 0)}


def test_advice_on_memory_names_the_programs_own_flags():
    job = stand_in(MPI, "osu_bw -m 1G:1G -b multiple -W 1000000")

    assert job.status == 1 and ", or lower -W or -m" in job.stderr and "--window" not in job.stderr, job


@pytest.mark.parametrize(("name", "first"), [("osu_bw", "char"), ("osu_allreduce", "int8")])
def test_all_types_give_a_table_each_under_one_title(name, first):
    job = stand_in(MPI, f"{name} -m 4 -i 2 -T all")

    assert (job.status, job.stdout.count("# OSU"), job.stdout.count("# Size")) == (0, 1, 3), job
    assert re.findall(r"MPI_[A-Z]+|^\d+", job.stdout, re.MULTILINE) == [
        *("MPI_CHAR", "1", "2", "4"),
        *("MPI_INT", "4", "MPI_FLOAT", "4"),
    ]
    assert [test["datatype"] for test in of_type(job.records, "test")] == [first, "int", "float"]


@pytest.mark.parametrize(("name", "largest"), [("osu_alltoall", 2**18), ("osu_bcast", 2**20)])
def test_the_memory_limit_ends_the_sweep_by_the_largest_buffer(name, largest):
    job = stand_in(MPI, f"{name} -m 262144:2097152 -i 1 -x 0 -M 1048576", 3).passed()

    assert (rows_of(job.stdout)[-1][0], job.stderr.count("are left out")) == (largest, 1), job


@pytest.mark.parametrize("command", ["osu_latency -d cuda D D", "osu_bibw --accelerator cuda"])
def test_device_buffers_are_named_in_the_title(command):
    job = stand_in(MPI, f"{command} {FEW}", rank_env=driver_variables()).passed()

    assert job.stdout.startswith("\n# OSU MPI-CUDA ") and job.only("test")["origin_memory"] == "cuda", job


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("osu_latency", "MPI_Send"),
        ("osu_mbw_mr", "MPI_Isend"),
        ("osu_get_bw", "MPI_Get"),
        ("osu_acc_latency", "MPI_Accumulate"),
    ],
)
def test_bad_data_exits_3_with_no_result_and_no_pass(name, call):
    fault = fault_variables(MPI, call=call, bytes=32, action="corrupt")
    job = stand_in(MPI, f"{name} -m 32:128 -i 2 -c", rank_env=fault)

    assert_corrupt(job, 32)
    assert rows_of(job.stdout) == [[32, "Fail"]], job


@pytest.mark.parametrize(("flags", "rows"), [("", []), ("-f -c", [[32, "Fail"]])])
def test_a_wrong_result_of_a_collective_on_one_rank_exits_3_with_no_result_and_no_pass(flags, rows):
    fault = fault_variables(MPI, call="MPI_Allreduce", rank=2, action="corrupt")
    job = stand_in(MPI, f"osu_allreduce -m 32:128 -i 2 {flags}", 3, fault)

    assert_corrupt(job, 32)
    assert rows_of(job.stdout) == rows, job


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("osu_latency -W 4", "no flag -W "),
        ("osu_allreduce -D cont", "no flag -D "),
        ("osu_latency --validation-warmup 2", "no flag --validation-warmup "),
        ("osu_latency -T mpi_double", "'mpi_double'"),
        ("osu_bw -b some", "'some'"),
        ("osu_mbw_mr -V", "no flag -V "),
        ("osu_mbw_mr -R 2", "-R: "),
        ("osu_mbw_mr -p 0", "-p: "),
        ("osu_fop_latency -T mpi_float", "not on mpi_float"),
        ("osu_ibcast -t 100", "no flag -t "),
        ("osu_bcast -l", "no flag -l "),
        ("osu_allreduce -k rotate", "no flag -k "),
        ("osu_allreduce -T mpi_int -m 2", "below the smallest, 4"),
        ("osu_barrier -T all", "no flag -T "),
        ("osu_gather -k 1", "fixed:RANK or rotate"),
        ("osu_gather_persistent -k rotate", "cannot rotate"),
        ("osu_init -I", "no flag -I "),
    ],
)
def test_what_a_program_lacks_is_refused_by_name(command, words):
    refused = halftrip("run", "as", *shlex.split(command))

    assert (refused.status, refused.stdout, len(refused.messages)) == (2, "", 1), refused
    assert words in refused.messages[0]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("osu_mbw_mr -p 2", "2 pairs need 4 ranks"),
        ("osu_reduce -k fixed:2", "this job lacks"),
        ("osu_alltoall -m 1048576: -M 1048576", "raise -M"),
    ],
)
def test_what_the_job_is_too_small_for_is_refused_once(command, words):
    job = stand_in(MPI, command)

    assert (job.status, job.stdout, len(job.messages)) == (2, "", 1), job
    assert words in job.stderr
