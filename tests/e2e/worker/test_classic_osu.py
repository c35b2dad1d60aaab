"""The stand-ins for OSU's programs: their text, their calls and their estimators."""

import itertools
import mmap
import re

import pytest
from harness.classic import assert_corrupt, stand_in, stand_in_traced
from harness.engines import RMA, SHMEM, UPCXX
from harness.faults import fault_variables
from harness.gpu import driver_variables
from harness.jobs import TINY, run
from harness.osu import as_printed
from harness.results import of_type

TO_4_MIB = [2**power for power in range(23)]
CHECKS = 2  # untimed passes at each size

PUT_BW = """\
# OSU MPI_Put Bandwidth Test v7.4
# Window creation: MPI_Win_{}
# Synchronization: MPI_Win_{}
# Datatype: MPI_CHAR.
# Size      Bandwidth (MB/s){}
"""
PLAIN_PUT_BW = PUT_BW.format("allocate", "flush", "")
PUT_BW_CUDA = "# OSU MPI2 MPI_Put Bandwidth Test (Version 2.2)\n# Size\t\tBandwidth (MillionBytes/s) \n"
PUT_MR = "# OSU OpenSHMEM Put Message Rate Test v7.4\n# Size            Messages/s\n"
COPY_GET = "# OSU UPC++ Async Copy (Get) Test v7.4\n# [ pairs: {} ]\n# Size          Latency (us)\n"


def printed_values(job, heading, sizes, row_end="", last=""):
    """Asserts the whole of stdout, and returns the first number of each row."""
    rows = "".join(rf"{size:<10}([ \d]{{14}}\d\.\d\d){row_end}\n" for size in sizes)
    match = re.fullmatch(re.escape(heading) + rows + re.escape(last), job.stdout)
    assert match, job
    return [float(number) for number in match.groups()]


def mean_bandwidths(job):
    return as_printed(point["bytes"] / point["mean_ns"] * 1e3 for point in job.points)


def timed_and_untimed(calls, point, warmup):
    """The calls that the counts lead to. A batch of 8 iterations or more follows an untimed one."""
    each, longer = divmod(point["iterations"], point["samples"])
    least = (CHECKS + warmup + point["iterations"]) * point["window"]
    lead_ins = point["samples"] if each + bool(longer) >= 8 else 0
    return least <= len(calls) <= least + lead_ins * point["window"]


def test_put_bw_has_osus_text_and_counts_and_puts_end_to_end():
    job = stand_in_traced(RMA, "osu_put_bw -m 2048:16384").passed()

    assert printed_values(job, PLAIN_PUT_BW, [2048, 4096, 8192, 16384]) == mean_bandwidths(job)
    assert job.only("test")["stands_in_for"] == "osu_put_bw"
    assert (job.column("iterations"), job.column("window")) == ([100, 100, 100, 20], [64] * 4)
    for point, warmup in zip(job.points, [10, 10, 10, 2], strict=True):
        size = point["bytes"]
        puts = job.made("MPI_Put", size)
        assert timed_and_untimed(puts, point, warmup)
        assert puts[0].local % mmap.PAGESIZE == 0
        offsets = [(put.local - puts[0].local, put.remote - puts[0].remote) for put in puts]
        assert offsets == [(slot * size,) * 2 for slot in range(64)] * (len(puts) // 64)


@pytest.mark.parametrize("ranks", [3, 4])
def test_put_bw_takes_counts_for_all_sizes_and_leaves_further_ranks_idle(ranks):
    job = stand_in_traced(RMA, "osu_put_bw -w create -s pscw -W 3 -i 5 -x 4 -c -m 8192:16384", ranks).passed()

    heading = PUT_BW.format("create", "post/start/complete/wait", "        Validation")
    assert printed_values(job, heading, [8192, 16384], row_end=" {14}Pass") == mean_bandwidths(job)
    assert {(call.rank, call.peer) for call in job.calls if call.name == "MPI_Put"} == {(0, 1)}
    assert [len(job.made("MPI_Put", size)) for size in (8192, 16384)] == [(CHECKS + 4 + 5) * 3] * 2


@pytest.mark.parametrize(
    ("flags", "window", "sync", "recorded"),
    [
        ("--win-options dynamic --sync-option=lock", "create_dynamic", "lock/unlock", ("win-dynamic", "lock")),
        ("-w allocate -s flush_local", "allocate", "flush_local", ("win-allocate", "flush-local")),
        ("-s lock_all", "allocate", "lock_all/unlock_all", ("win-allocate", "lock-all")),
        ("-sfence H H", "allocate", "fence", ("win-allocate", "fence")),
    ],
)
def test_put_bw_uses_the_window_and_the_synchronisation_that_it_names(flags, window, sync, recorded):
    job = stand_in(RMA, f"osu_put_bw --message-size 2 --iterations 2 --warmup 0 --window-size 2 {flags}").passed()

    printed_values(job, PUT_BW.format(window, sync, ""), [1, 2])
    assert (job.only("test")["alloc"], job.only("test")["sync"]) == recorded


def test_put_bw_gives_percentiles_of_the_bandwidth():
    job = stand_in(RMA, "osu_put_bw -m 4194304: -W 1 -i 20 -z").passed()

    heading = PUT_BW.format("allocate", "flush", " P50 Tail BW(MB/s) P90 Tail BW(MB/s) P99 Tail BW(MB/s)")
    _, p50, p90, p99 = printed_values(job, heading, [4194304], row_end=r"([ \d.]{18})" * 3)
    assert p50 <= p90 <= p99
    assert [p50] == as_printed([4194304 / job.only("point")["tails"]["p50_ns"] * 1e3])


@pytest.mark.parametrize(
    ("command", "heading", "row_end", "last"),
    [
        ("osu_put_bw -m 4096", PLAIN_PUT_BW, "", ""),
        (
            "osu_put_bw -c -m 4096",
            PUT_BW.format("allocate", "flush", "        Validation"),
            " +Pass",
            f"4{'Fail':>45}\n",
        ),
        ("osu_put_bw_cuda -c", PUT_BW_CUDA, "", ""),
    ],
    ids=["plain", "validation", "cuda"],
)
def test_a_bad_put_gets_no_result_and_no_pass(command, heading, row_end, last):
    fault = fault_variables(RMA, call="MPI_Put", bytes=4, action="corrupt", first=20, every=32)
    job = stand_in(RMA, command, rank_env=fault)

    assert_corrupt(job, 4)
    printed_values(job, heading, [1, 2], row_end, last)


def memories(job):
    return job.only("test")["origin_memory"], job.only("test")["target_memory"]


def without_a_device():
    return driver_variables(TEST_CUDA_DEVICES=0)


@pytest.mark.parametrize(
    ("flags", "kinds", "line"),
    [
        ("-d cuda", ("cuda", "cuda"), "DEVICE (D) and Rank 1 Memory on DEVICE (D)"),
        ("D D", ("cuda", "cuda"), "DEVICE (D) and Rank 1 Memory on DEVICE (D)"),
        ("-d cuda H D", ("host", "cuda"), "HOST (H) and Rank 1 Memory on DEVICE (D)"),
        ("--accelerator managed M H", ("managed", "host"), "MANAGED (M) and Rank 1 Memory on HOST (H)"),
    ],
)
def test_put_bw_places_each_ranks_buffers_and_says_where(flags, kinds, line):
    job = stand_in(RMA, f"osu_put_bw -m 2 -i 2 -W 2 {flags}", rank_env=driver_variables()).passed()

    heading = PUT_BW.format("create", "flush", "").replace("MPI_Put", "MPI_Put-CUDA")
    printed_values(job, heading.replace("# Size", f"# Rank 0 Memory on {line}\n# Size"), [1, 2])
    assert memories(job) == kinds


@pytest.mark.parametrize("letters", ["D D", "H D"])
def test_with_no_device_letters_alone_give_the_plain_run_and_a_warning(letters):
    job = stand_in(RMA, f"osu_put_bw -m 2 -i 2 -W 2 {letters}", rank_env=without_a_device()).passed()

    printed_values(job, PLAIN_PUT_BW, [1, 2])
    assert (memories(job), job.stderr.count("HOST memory")) == (("host", "host"), 1), job


def test_with_no_device_the_accelerator_flag_is_a_failure():
    job = stand_in(RMA, "osu_put_bw -m 2 -d cuda D D", rank_env=without_a_device())

    assert (job.status, job.stdout, len(job.messages)) == (1, "", 1), job


@pytest.mark.parametrize(("devices", "memory", "ranks"), [(2, "cuda", 2), (0, "host", 3)])
def test_put_bw_cuda_uses_a_device_where_it_can_and_ends_with_its_pass(devices, memory, ranks):
    job = stand_in(RMA, "osu_put_bw_cuda -c", ranks, driver_variables(TEST_CUDA_DEVICES=devices)).passed()

    assert printed_values(job, PUT_BW_CUDA, TO_4_MIB, last="MPITEST_results: PASSED\n") == mean_bandwidths(job)
    assert (memories(job), "HOST memory" in job.stderr) == ((memory, memory), devices == 0)
    assert [job.only("test")[key] for key in ("alloc", "sync", "window")] == ["win-create", "pscw", 32]
    assert job.column("iterations") == [100] * 14 + [20] * 9


@pytest.mark.parametrize(("word", "ranks"), [("global", 3), ("heap", 4)])
def test_put_mr_adds_up_the_rates_of_the_first_half_at_advancing_offsets(word, ranks):
    job = stand_in_traced(SHMEM, f"osu_oshm_put_mr {word}", ranks)

    pairs = ranks // 2
    warm_up, *points = job.points
    assert warm_up["bytes"] == 2**22 and set(job.column("verified")) == {"passed"}
    times = [[p["over_ranks"]["min_ns"], p["over_ranks"]["max_ns"]] if pairs == 2 else [p["mean_ns"]] for p in points]
    assert printed_values(job, PUT_MR, TO_4_MIB) == as_printed(sum(1e9 / time for time in each) for each in times)
    assert {test["alloc"] for test in of_type(job.records, "test")} == {word}
    assert {(call.rank, call.peer) for call in job.calls if call.name == "shmem_putmem" and call.bytes == 4096} == {
        (rank, rank + pairs) for rank in range(pairs)
    }

    for size, window in [(4096, 500), (8192, 50)]:
        puts = job.made("shmem_putmem", size)
        assert all(put.local == put.remote for put in puts)
        starts = [put.remote for put in puts[::window]]
        assert len(starts) == CHECKS + 1 + 8
        assert [put.remote for put in puts] == [start + slot * size for start in starts for slot in range(window)]
        assert abs(starts[3] - starts[2]) >= window * size, "a window must not find its memory in the cache"

    # Fifteen of these fit in 64 MiB beside the guards, and the check fills each of those once.
    size, slots = 2**22, [*range(15)]
    window = [*itertools.islice(itertools.cycle(slots), 50)]
    expected = slots + window * (1 + 8) + slots
    puts = job.made("shmem_putmem", size)[-len(expected) :]
    assert [(put.remote - puts[0].remote) / size for put in puts] == expected


def test_put_mr_stops_at_a_bad_put():
    fault = fault_variables(SHMEM, call="shmem_putmem", bytes=32, action="corrupt", first=499, every=500)
    job = stand_in(SHMEM, "osu_oshm_put_mr global", rank_env=fault)

    assert_corrupt(job, 32)
    printed_values(job, PUT_MR, [1, 2, 4, 8, 16])


@pytest.mark.parametrize("ranks", [3, 4])
def test_copy_get_prints_rank_0s_time_for_each_get(ranks):
    job = stand_in(UPCXX, "osu_upcxx_async_copy_get", ranks).passed()

    printed = printed_values(job, COPY_GET.format(ranks // 2), TO_4_MIB)
    assert (job.only("test")["op"], job.only("test")["pairs"]) == ("get", "halves")
    assert job.column("window") == [10000] * 14 + [100] * 9
    for number, point in zip(printed, job.points, strict=True):
        spread = point.get("over_ranks")
        own_times = [spread["min_ns"], spread["max_ns"]] if spread else [point["mean_ns"]]
        assert number in as_printed(time / 1e3 for time in own_times)


@pytest.fixture(scope="module")
def shared_memory():
    if run(UPCXX, f"latency {TINY}").only("run")["conduit"] != "smp":
        pytest.skip("only the smp conduit's gets are sure to be seen, as calls of memcpy")


@pytest.mark.parametrize(("size", "gets"), [(8192, 1000 + 10000), (2**20, 10 + 100)])
def test_copy_gets_share_one_destination_but_for_the_checks(shared_memory, size, gets):
    job = stand_in_traced(UPCXX, "osu_upcxx_async_copy_get", bytes=size).passed()

    printed_values(job, COPY_GET.format(1), TO_4_MIB)
    before, between, after = job.calls[:4], job.calls[4:-4], job.calls[-4:]
    assert len({copy.local for copy in before}) == len({copy.local for copy in after}) == 4
    assert (len(between), len({copy.local for copy in between})) == (gets, 1)


def test_copy_get_stops_at_a_bad_get(shared_memory):
    fault = fault_variables(UPCXX, call="memcpy", bytes=2**17, action="corrupt")
    job = stand_in(UPCXX, "osu_upcxx_async_copy_get", rank_env=fault)

    assert_corrupt(job, 2**17)
    printed_values(job, COPY_GET.format(1), TO_4_MIB[:17])
