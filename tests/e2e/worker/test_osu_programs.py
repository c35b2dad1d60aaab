"""Each of OSU's MPI programs: its text, and what the harnesses that read it need."""

import re

import pytest
from harness.classic import stand_in
from harness.engines import MPI
from harness.gpu import driver_variables
from harness.osu import PROGRAMS, has_persistent_collectives, rows_of


def row_pattern(size, heads):
    """A number ends under the end of each head."""
    ends = [head.end() for head in re.finditer(r"\)(?= |$)|MB/s(?= )|Messages/s", heads)]
    start = "" if size is None else f"{size:<10}"
    widths = (end - before for before, end in zip([len(start), *ends], ends, strict=False))
    return start + "".join(rf"[ \d]{{{width - 4}}}\d\.\d\d" for width in widths) + "\n"


@pytest.mark.parametrize("name", PROGRAMS)
def test_each_program_runs_its_operation_and_prints_osus_title_heads_and_rows(name):
    program = PROGRAMS[name]
    if program.folder == "collective" and name.endswith("_persistent") and not has_persistent_collectives():
        pytest.skip("persistent collectives need MPI 4")
    job = stand_in(MPI, f"{name} -m 8 -i 3 -x 1").passed()

    rows = "".join(row_pattern(size, program.heading.splitlines()[-1]) for size in program.sizes)
    assert re.fullmatch(re.escape(program.heading) + rows, job.stdout), job
    test = job.only("test")
    assert (test.get("collective", test["test"]), test["op"]) == program.recorded


def test_a_persistent_collective_says_that_it_needs_mpi_4():
    if has_persistent_collectives():
        pytest.skip("this library has MPI 4")
    job = stand_in(MPI, "osu_allreduce_persistent")

    assert (job.status, job.stdout, len(job.messages)) == (2, "", 1), job
    assert "needs MPI 4" in job.messages[0]


@pytest.mark.parametrize("ranks", [1, 3])
def test_hello_counts_the_ranks(ranks):
    job = stand_in(MPI, "osu_hello", ranks)

    assert (job.status, job.stdout) == (0, f"# OSU MPI Hello World Test v7.4\nThis is a test with {ranks} processes\n")


def test_init_gives_the_spread_of_the_start_up_times():
    job = stand_in(MPI, "osu_init", 3)

    match = re.fullmatch(
        r"# OSU MPI Init Test v7.4\nnprocs: 3, min: (\d+) ms, max: (\d+) ms, avg: (\d+) ms\n", job.stdout
    )
    assert job.status == 0 and match, job
    least, most, mean = map(int, match.groups())
    assert least <= mean <= most and most > 0


@pytest.mark.parametrize("name", ["osu_latency", "osu_bw", "osu_alltoall", "osu_allreduce"])
def test_reframe_and_eessi_find_a_row_that_starts_with_the_size_and_passes_without_a_gpu(name):
    job = stand_in(MPI, f"{name} -m 8 -x 10 -i 1000 -c D D", rank_env=driver_variables(TEST_CUDA_DEVICES=0)).passed()

    assert re.search(r"^8\s+\d+\.\d+\s+Pass$", job.stdout, re.MULTILINE), job
    assert "HOST memory" in job.stderr and "CUDA" not in job.stdout, job


@pytest.mark.parametrize(
    ("name", "head", "tail"),
    [
        ("osu_latency", "Avg Latency(us)", "Lat(us)"),
        ("osu_bibw", "Bandwidth (MB/s)", "BW(MB/s)"),
        ("osu_allgather", "Avg Latency(us)", "Lat(us)"),
    ],
)
def test_ramble_and_benchpark_find_the_title_and_the_heads_of_the_tails(name, head, tail):
    job = stand_in(MPI, f"{name} -z -m 2 -i 20").passed()

    assert re.search(r"^# OSU MPI .* Test v\d+\.\d+$", job.stdout, re.MULTILINE), job
    heads = f"# Size {head} P50 Tail {tail} P90 Tail {tail} P99 Tail {tail}"
    assert heads.split() in map(str.split, job.stdout.splitlines()), job
    assert [(len(row), row[2:] == sorted(row[2:])) for row in rows_of(job.stdout)] == [(5, True)] * 2


@pytest.mark.parametrize(
    ("command", "rows", "numbers"),
    [
        ("osu_mbw_mr --message-size 4:8", 2, 3),
        ("osu_get_latency --message-size 4:8 --sync-option lock", 2, 2),
        ("osu_gather --message-size 4:8 --mem-limit 2000000 --full", 2, 5),
        ("osu_iallreduce --message-size 4:8 --full", 2, 10),
        ("osu_barrier --full", 1, 4),
        ("osu_ibarrier --full", 1, 9),
    ],
)
def test_perfkit_finds_only_numbers_in_an_exact_count_after_the_title(command, rows, numbers):
    job = stand_in(MPI, f"{command} --iterations 3").passed()

    assert [[type(word) for word in row] for row in rows_of(job.stdout)] == [[float] * numbers] * rows, job


@pytest.mark.parametrize(
    ("name", "title", "powers", "small", "large"),
    [
        ("osu_latency", "# OSU MPI Latency Test v7.4", range(23), (10000, 100), 1000),
        ("osu_bw", "# OSU MPI Bandwidth Test v7.4", range(23), (100, 10), 20),
        ("osu_allreduce", "# OSU MPI Allreduce Latency Test v7.4", range(21), (1000, 100), 100),
    ],
    ids=["latency", "bw", "allreduce"],
)
def test_with_no_flags_parallelcluster_cscs_and_excalibur_find_the_title_and_each_row_once(
    name, title, powers, small, large
):
    job = stand_in(MPI, name).passed()

    sizes = [2**power for power in powers]
    assert title in job.stdout.splitlines(), job
    assert [int(size) for size in re.findall(r"(\d+)\s+\d", job.stdout.replace("\n", ";"))] == sizes, job
    assert (job.only("test")["iterations"], job.only("test")["warmup"]) == small
    assert job.column("iterations") == [small[0] if size <= 8192 else large for size in sizes]
