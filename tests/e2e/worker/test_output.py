"""What a live job prints, and the file that it writes."""

import re
import socket

import pytest
from harness.jobs import TINY, run, run_command
from harness.processes import execute, on_terminal, started
from harness.results import csv_rows, of_type, parse_records, read_records, table_rows

SWEEP = "bibandwidth --sizes 1,1000,4k,1M --window 2 --iterations 8 --warmup 1"
REQUIRED_COLUMNS = "test,engine,op,ranks,bytes,time_us,low_us,high_us,mb_per_s,msgs_per_s,samples,verified,outcome"


def significant_digits(number):
    return len(number.replace(".", "").lstrip("0"))


@pytest.fixture(scope="module")
def table(any_engine):
    return run(any_engine, SWEEP).passed()


@pytest.fixture(scope="module")
def csv(any_engine):
    return run(any_engine, f"{SWEEP} --format csv").passed()


def test_the_heading_names_library_hosts_binding_and_what_the_time_means(table):
    heading = table.stdout[: table.stdout.index("Size")]

    assert table.only("run")["library"] in heading
    assert f"2 ranks on 1 host: {socket.gethostname().split('.')[0]}" in heading
    assert re.search(rf"Binding +{table.only('run')['binding']}", heading)
    assert "the window's time per message" in heading
    assert "MB is 10^6 bytes" in heading


def test_the_table_shows_each_point_with_a_human_size_and_its_interval(table):
    rows = table_rows(table.stdout)

    assert list(rows) == ["1 B", "1000 B", "4 KiB", "1 MiB"]
    for cells, point in zip(rows.values(), table.points, strict=True):
        times_us = [point[key] / 1000 for key in ("time_ns", "low_ns", "high_ns")]
        assert [float(cell) for cell in cells[:3]] == pytest.approx(times_us, rel=1e-3)
        assert cells[-1] == "ok"


def test_csv_has_one_header_with_the_required_columns_and_crlf_line_ends(csv):
    lines = csv.stdout.split("\r\n")

    assert lines[0].startswith(REQUIRED_COLUMNS)
    assert len(lines) == 1 + 4 + 1 and lines[-1] == ""
    assert "\n" not in "".join(lines)


def test_csv_numbers_have_four_digits_and_follow_from_each_other(csv):
    for row, point in zip(csv_rows(csv.stdout), csv.points, strict=True):
        numbers = {key: row[key] for key in ("time_us", "low_us", "high_us", "mb_per_s", "msgs_per_s")}
        assert min(map(significant_digits, numbers.values())) >= 4, row
        time_us, low_us, high_us, mb_per_s, msgs_per_s = map(float, numbers.values())

        assert low_us <= time_us <= high_us
        assert time_us == pytest.approx(point["time_ns"] / 1000, rel=1e-4)
        assert msgs_per_s == pytest.approx(2e6 / time_us, rel=1e-4)  # both directions count
        assert mb_per_s == pytest.approx(2 * int(row["bytes"]) / time_us, rel=1e-4)
        assert (row["test"], row["ranks"], row["verified"], row["outcome"]) == ("bibandwidth", "2", "passed", "counted")


@pytest.mark.parametrize("form", ["table", "csv"])
def test_export_prints_what_the_live_job_printed(request, form, export):
    job = request.getfixturevalue(form)

    assert export(job.records, form).stdout == job.stdout


def test_jsonl_on_stdout_is_the_result_file(engine):
    job = run(engine, f"latency {TINY} --format jsonl").passed()

    assert parse_records(job.stdout) == job.records
    assert [record["type"] for record in job.records if record["type"] != "warning"] == [
        "run",
        "test",
        "partial",
        "point",
        "end",
    ]


def test_tuning_variables_are_recorded_but_secrets_are_not(any_engine):
    variables = {"I_MPI_EXAMPLE": 'a "b"\t\udcff', "I_MPI_EXAMPLE_TOKEN": "hidden", "UNRELATED": "hidden"}

    job = run(any_engine, f"latency {TINY}", env=variables).passed()

    assert job.only("run")["tuning"]["I_MPI_EXAMPLE"] == 'a "b"\t\N{REPLACEMENT CHARACTER}'
    assert "hidden" not in str(job.records)


def test_a_size_comes_through_a_pipe_and_is_saved_while_later_sizes_run(any_engine, tmp_path):
    # The second size has terabytes to move, so the job cannot end by itself before the first is read.
    path = tmp_path / "result.jsonl"
    command = run_command(any_engine, "pingpong --sizes 8,32M --iterations 50000 --warmup 1 --format jsonl")

    with started([*command, "-o", path]) as job:
        assert any(b'"type":"partial"' in line for line in job.stdout)
        assert job.poll() is None
        assert of_type(read_records(path), "partial")[0]["bytes"] == 8


def test_a_terminal_shows_the_round_and_the_times_so_far_and_is_left_clean(any_engine):
    job = on_terminal(run_command(any_engine, f"{SWEEP} --no-warnings"))

    assert re.search(r"round 1 of 8; times so far, in us\s+1 B +\d[\d.]* +4 KiB", job.stderr), job
    assert job.stderr.endswith("\x1b[J"), job
    assert "so far" not in job.stdout


def test_a_pipe_gets_no_progress_and_no_escape_codes(table):
    assert not re.search(r"so far|\x1b|\r", table.stdout + table.stderr)


def test_an_existing_result_file_is_kept_unless_forced_or_appended_to(any_engine, tmp_path):
    path = tmp_path / "result.jsonl"

    def measure(size, *flags):
        return execute([*run_command(any_engine, f"latency --sizes {size} --iterations 1"), "-o", path, *flags])

    def sizes():
        return [point["bytes"] for point in of_type(read_records(path), "point")]

    assert (measure(1).status, sizes()) == (0, [1])
    refused = measure(2)
    assert (refused.status, len(refused.messages), sizes()) == (1, 1, [1])
    assert "--force" in refused.stderr
    assert (measure(3, "--append").status, sizes()) == (0, [1, 3])
    assert (measure(4, "--force").status, sizes()) == (0, [4])


@pytest.mark.parametrize("path", ["no/such/folder.jsonl", ".", "/dev/full"])
def test_an_unwritable_result_file_exits_1_before_anything_is_measured(any_engine, tmp_path, path):
    job = execute([*run_command(any_engine, f"latency {TINY}"), "-o", tmp_path / path])

    assert (job.status, len(job.messages)) == (1, 1), job
    assert f"cannot write the result file {tmp_path / path}" in job.messages[0]
    assert not table_rows(job.stdout)
