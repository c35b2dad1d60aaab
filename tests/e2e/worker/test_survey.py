"""`survey`, in a worker and through `halftrip run`."""

import re
import shutil
from pathlib import Path

import pytest
from harness.engines import MPI
from harness.faults import with_fault
from harness.jobs import BIN, HALFTRIP, TINY, built_engines, halftrip, launch, launcher, record, require, run
from harness.processes import execute
from harness.results import csv_rows, of_type, read_records, undescribed

TESTS = ("pingpong", "bandwidth", "rate")
BRIEF = "survey --iterations 6 --warmup 1"


def survey_in(folder, *options):
    return execute(["env", "-C", folder, HALFTRIP, "run", *options])


def findings(job, kind):
    return [finding for finding in of_type(job.records, "finding") if finding["kind"] == kind]


def test_with_no_arguments_every_engine_is_on_one_screen_and_both_files_are_named(any_engine, tmp_path):
    done = survey_in(tmp_path, "--launches", "1")

    assert done.status == 0, done
    lines = done.stdout.splitlines()
    further_tables = (len(built_engines()) - 1) // 3
    assert len(lines) <= 24 + 12 * further_tables, done
    result, report = (tmp_path / line.split()[-1] for line in lines[-2:])
    assert sorted(tmp_path.iterdir()) == sorted([result, report])
    assert "Ping-pong 8 B (us)" in report.read_text()
    records = read_records(result)
    assert not undescribed(records)
    assert [(test["engine"], test["test"]) for test in of_type(records, "test")] == [
        (engine.name, test) for engine in built_engines() for test in TESTS
    ]
    assert {point["verified"] for point in of_type(records, "point")} == {"passed"}
    heading = " ".join(line for line in lines if line.startswith("  Engine, ")).split()
    assert all(engine.name in heading for engine in built_engines()), done
    assert "fastest" not in done.stdout and "Stopped" not in done.stdout, done


def test_the_data_of_the_test_that_ranks_the_engines_is_written_and_read_and_the_screen_says_so():
    require(MPI)

    job = record(launcher(MPI).command(*BRIEF.split(), "--sizes", "8,8k,16k"))

    assert job.status == 0, job
    assert [test["buffers"] for test in of_type(job.records, "test")] == ["touch", "reuse", "reuse"] * 2
    assert "Ping-pong reads all its data, and ranks the engines" in job.stdout
    assert re.findall(r"^  Ping-pong (.*?) \(us\)", job.stdout, re.M) == ["8 B", "8 KiB", "16 KiB"], job
    assert re.search("^Ranking +none: it takes 4 launches of each engine, which `halftrip run` makes", job.stdout, re.M)


@pytest.mark.parametrize(("sizes", "streamed"), [("128k,8,64k", [8, 65536]), ("256k,128k", [131072])])
def test_short_streams_end_at_64_kib_or_else_at_the_smallest_size(sizes, streamed):
    job = launch(MPI, f"{BRIEF} --sizes {sizes} --short-streams")

    assert job.status == 0, job
    pingpong, bandwidth, _ = of_type(job.records, "test")
    assert len(pingpong["sizes"]) == len(sizes.split(",")) and bandwidth["sizes"] == streamed


def test_data_that_nobody_read_ranks_no_engine():
    require(MPI)

    job = record(launcher(MPI).command(*BRIEF.split(), "--sizes", "8", "--buffers", "reuse"))

    assert job.status == 0 and "no engine is ranked" in job.stdout, job
    assert not re.search("fastest|Ranking", job.stdout), job


def test_the_screen_has_this_surveys_launches_and_not_those_already_in_the_file(any_engine, tmp_path):
    path = tmp_path / "all.jsonl"
    options = ["--engine", any_engine, *TINY.split(), "-o", path, "--append"]
    assert halftrip("run", *options, "--launches", "1").status == 0

    done = halftrip("run", *options, "--launches", "3")

    assert done.status == 0 and "(3 launches)" in done.stdout, done
    assert " · 4 launches" in path.with_suffix(".html").read_text()


def test_as_csv_each_built_engine_goes_into_one_file_and_one_table(any_engine, tmp_path):
    path = tmp_path / "all.jsonl"
    path.write_text('{"type":"run","schema":1}\n')

    swept = halftrip("run", *TINY.split(), "--format", "csv", "-o", path, "--force")

    assert swept.status == 0, swept
    expected = [(engine.name, test) for engine in built_engines() for test in TESTS]
    assert [(row["engine"], row["test"]) for row in csv_rows(swept.stdout)] == expected
    assert halftrip("export", path, "--format", "csv").stdout == swept.stdout


@pytest.mark.parametrize("name", ["old.jsonl", "old.html"])
def test_an_earlier_result_or_report_is_kept_and_nothing_is_measured(any_engine, tmp_path, name):
    (tmp_path / name).write_text("precious")

    refused = halftrip("run", "-o", tmp_path / "old.jsonl")

    assert refused.status == 1 and name in refused.stderr and "--force" in refused.stderr, refused
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "precious")]


def test_a_page_with_no_result_file_beside_it_is_not_the_report_that_append_renews(any_engine, tmp_path):
    (tmp_path / "old.html").write_text("precious")

    refused = halftrip("run", "-o", tmp_path / "old.jsonl", "--append")

    assert refused.status == 1 and (tmp_path / "old.html").read_text() == "precious", refused


@pytest.mark.parametrize(
    ("options", "cause"), [(["-o", "page.html"], "NAME.jsonl"), (["--launcher", "no-such-launcher"], "no program")]
)
def test_a_mistake_is_told_once_and_leaves_no_file(any_engine, tmp_path, options, cause):
    refused = survey_in(tmp_path, *options)

    assert refused.status == 2 and refused.stderr.count("halftrip:") == 1 and cause in refused.stderr, refused
    assert not list(tmp_path.iterdir())


def test_an_op_that_one_of_a_workers_engines_has_surveys_that_one():
    require(MPI)

    job = record(launcher(MPI).command(*BRIEF.split(), "--sizes", "8", "--op", "get"))

    assert job.status == 0, job
    assert [(test["engine"], test["op"]) for test in of_type(job.records, "test")] == [("rma", "get")] * 3


@pytest.mark.parametrize(
    ("library", "variables", "limit"),
    [
        ("Open MPI v4.1", {}, 4040),
        ("Open MPI v4.1", {"OMPI_MCA_btl_vader_eager_limit": "16384"}, 16328),
        ("Open MPI v4.1", {"OMPI_MCA_btl": "tcp,self", "OMPI_MCA_btl_tcp_if_include": "lo"}, 65480),
        ("MPICH 4.0", {}, 8255),
    ],
    ids=["open-mpi", "open-mpi-tuned", "open-mpi-tcp", "mpich"],
)
def test_the_largest_eager_message_is_found_to_the_byte(library, variables, limit):
    require(MPI)
    if not launcher(MPI).library.startswith(library):
        pytest.skip(f"this limit is that of {library}")

    job = launch(MPI, f"{BRIEF} --sizes 64k,128k", rank_env=variables)

    assert job.status == 0, job
    assert [finding["bytes"] for finding in findings(job, "eager-limit")] == [limit]
    assert re.search(rf"Largest eager message +mpi: {limit} B", job.stdout), job


def test_a_step_that_is_planted_in_the_library_is_found_to_the_byte():
    """A real delay would have to outlast a busy scheduler's time slices. A send is half of the origin's round trip."""
    job = with_fault(MPI, f"{BRIEF} --sizes 1k,2k", call="MPI_Send", action="age", over=1234)

    assert job.status == 0, job
    (step,) = findings(job, "step")
    assert step["bytes"] == 1234 and step["below_ns"] < 5e9 and step["above_ns"] == pytest.approx(50e9, rel=0.1)
    assert re.search(r"Other steps in time +mpi: after 1234 B", job.stdout), job


def test_with_every_transfer_checked_the_eager_limit_is_still_found_and_steps_are_not_denied():
    job = launch(MPI, f"{BRIEF} --sizes 128k --verify all")

    assert job.status == 0 and len(findings(job, "eager-limit")) == 1, job
    assert re.search("Other steps in time +not looked for", job.stdout), job


def test_wrong_data_ends_the_survey_with_no_result():
    job = with_fault(MPI, f"{BRIEF} --sizes 64", call="MPI_Send", action="corrupt", bytes=64)

    assert job.status == 3 and "Ping-pong" not in job.stdout, job


def test_a_worker_that_fails_is_named_and_the_others_are_still_shown(tmp_path):
    require(MPI)
    for name in ("halftrip", MPI.worker):
        shutil.copy(BIN / name, tmp_path)
    Path(tmp_path / "halftrip-upc").write_text("#!/bin/sh\nexit 1\n")
    Path(tmp_path / "halftrip-upc").chmod(0o755)

    done = execute([tmp_path / "halftrip", "run", *TINY.split(), "--launches", "1", "-o", tmp_path / "r.jsonl"])

    assert done.status == 1 and done.stderr.count("halftrip-upc did not finish") == 1, done
    assert re.search("^  Engine, .* mpi isend +rma put", done.stdout, re.M), done


def test_with_several_hosts_the_pair_is_between_two_of_them_and_a_slow_sender_is_named(make_hosts):
    require(MPI)
    if not launcher(MPI).library.startswith("Open MPI"):
        pytest.skip("four hosts on a few cores need a library that yields the CPU while it waits")
    hosts = make_hosts(4)
    hosts.limit_sender("host2", 200)
    places = ["host0", *hosts.names]

    job = hosts.run(MPI, f"{BRIEF} --sizes 8 --launches 1", {"OMPI_MCA_mpi_yield_when_idle": "1"}, places)

    assert job.status == 5, job
    assert [(test["test"], test.get("pairs")) for test in of_type(job.records, "test")] == [
        ("pingpong", "0:2"),
        ("bandwidth", "0:2"),
        ("rate", "halves"),
        *[("halo", None)] * 4,
        ("links", "hosts"),
    ]
    assert "from host0 to host1" in job.stdout and "slow-sender: host2" in job.stdout, job


def test_launches_go_into_one_file_and_one_csv(any_engine):
    job = run(any_engine, f"latency {TINY} --launches 3 --format csv")

    assert job.status == 0, job
    assert [end["complete"] for end in of_type(job.records, "end")] == [True] * 3
    assert len(csv_rows(job.stdout)) == 3


def test_a_quiet_launch_prints_nothing_and_saves_all():
    job = with_fault(MPI, "latency --sizes 1M --iterations 2 --warmup 1 --quiet", tick_ns=4000).passed()

    assert job.stdout == "" and "warning" not in job.stderr
    assert "coarse-clock" in [note["code"] for note in of_type(job.records, "warning")]
