"""`halftrip run` pools launches. Most are played here by a launcher that prints records and starts nothing."""

import json
import os
import re
import shlex
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness.engines import MPI
from harness.faults import fault_variables
from harness.jobs import HALFTRIP, TINY, halftrip, launcher, record, require
from harness.live import ENDLESS, LiveJob
from harness.processes import execute, on_terminal, started
from harness.reports import gap, launch, point, warning
from harness.results import csv_rows, of_type, parse_records, read_records, table_rows

PLENTY = ["--budget", "1h"]


def printing(records):
    """As a worker writes them."""
    return "".join(f"echo {shlex.quote(json.dumps(one, separators=(',', ':')))}\n" for one in records)


def timed(time_ns, *notes, **more):
    return launch(point(8, time_ns, **more), *notes, run={"pool": "p"}, precision=0.02, times_handoff=bool(more))


STEADY = [timed(time_ns) for time_ns in (1000, 1004, 996, 1002, 998, 1000)]


@pytest.fixture
def playing(tmp_path):
    """`playing(launches)` is a command whose launches print those records, or run that text in a shell, in turn."""
    require(MPI)

    def command(launches, *options):
        for number, played in enumerate(launches, 1):
            (tmp_path / str(number)).write_text(played if isinstance(played, str) else printing(played))
        start = tmp_path / "start"
        start.write_text(f"#!/bin/sh\ncd {tmp_path}\necho >>log\n. ./$(($(wc -l <log)))\n")
        start.chmod(0o755)
        return [HALFTRIP, "run", "--launcher", start, "-n", 2, "latency", *options]

    return command


def cells(finished):
    (row,) = table_rows(finished.stdout).values()
    return row


def test_it_stops_at_six_launches_that_agree_and_prints_one_table(playing):
    done = execute(playing(STEADY, *PLENTY))

    assert done.status == 0 and done.stdout.count("Size") == 1, done
    assert cells(done)[:3] == ["1.000", "0.9960", "1.004"] and cells(done)[-2:] == ["ok", "6"]
    assert "median of 6 launches, with its 95% interval over launches" in done.stdout
    assert re.search(r"Stopped after 6 launches in [\d.]+ s: every interval is within 2%\.", done.stdout)


def test_one_odd_launch_takes_nine_to_leave_out(playing):
    done = execute(playing([timed(2000), *STEADY, timed(1001), timed(999)], *PLENTY))

    assert "Stopped after 9 launches" in done.stdout and cells(done)[:3] == ["1.000", "0.9980", "1.004"], done


def test_six_launches_that_disagree_are_enough_once_the_default_budget_is_spent(playing):
    done = execute(playing([*STEADY[:5], f"sleep 2.5\n{printing(timed(1495))}"]))

    assert done.status == 0 and "Stopped after 6 launches" in done.stdout, done
    assert "at the time budget (--budget). Half of the intervals are within 50%, and all within 50%." in done.stdout


def test_a_slow_launcher_gets_fewer_launches_and_says_how_to_get_an_interval_over_them(playing):
    done = execute(playing([f"sleep 0.01\n{printing(STEADY[0])}"], "--budget", "1ms"))

    assert done.status == 0 and "Stopped after 1 launch in" in done.stdout, done
    assert "launches are too slow for more within the budget of 1ms" in done.stdout
    assert re.search(r"needs 6, and so --budget \d+s", done.stdout)
    assert "of this launch alone" in done.stdout and cells(done)[:3] == ["1.000", "0.9000", "1.100"]


def test_a_launch_without_any_time_is_not_called_precise(playing):
    done = execute(playing([launch(gap(8))] * 6, *PLENTY))

    assert "no size has a time" in done.stdout and "every interval" not in done.stdout, done


def test_launches_that_found_the_cores_at_two_distances_give_two_figures_in_one_line(playing):
    near, far = [timed(160, handoff_ns=55) for _ in range(3)], [timed(410, handoff_ns=235) for _ in range(6)]

    done = execute(playing([*far[:2], *near, *far[2:]], *PLENTY))

    assert "Stopped after 9 launches" in done.stdout and "cores moved" in done.stdout, done
    assert cells(done)[:3] == ["0.4100"] * 3 and " ".join(cells(done)).endswith("ok 6 (0.1600 at floor 0.055)")


def test_a_launch_that_fell_back_to_a_barrier_does_not_speak_for_the_others(playing):
    def begun(start, time_ns):
        return launch(point(8, time_ns), run={"pool": "p"}, precision=0.02, collective="bcast", start=start)

    done = execute(playing([begun("barrier", 3000), *(begun("clock", 1000 + n) for n in range(6))], *PLENTY))

    assert done.status == 0 and done.stdout.count("Size") == 2 and "Stopped after 7 launches" in done.stdout, done
    assert "within 2%.\n  That is of 6 launches. The others had another --start" in done.stdout


def test_a_launch_that_fails_ends_the_run_with_its_status_and_the_earlier_ones_are_shown(playing):
    done = execute(playing([*STEADY[:3], "exit 4", *STEADY], *PLENTY))

    assert done.status == 4 and "Stopped in launch 4, which did not succeed" in done.stdout, done
    assert "median of 3 launches, with their range" in done.stdout and cells(done)[:3] == ["1.000", "0.9960", "1.004"]


def test_a_launcher_that_passes_no_output_on_is_said_to(playing):
    done = execute(playing(["true"]))

    assert done.status == 1 and "give --launches 1" in done.stderr, done


def test_a_librarys_own_lines_are_passed_on_and_a_launchers_tags_are_not_in_the_way(playing):
    tagged = printing(STEADY[0]).replace("echo ", "echo '[1,0]<stdout>:'")

    done = execute(playing([f"echo a word from the library\n{tagged}", *STEADY[1:]], *PLENTY))

    assert "a word from the library\n" in done.stdout and cells(done)[-1] == "6", done


def test_a_warning_of_every_launch_is_printed_once(playing):
    done = execute(playing([timed(1000, warning("unbound", "it may move")) for _ in range(6)], *PLENTY))

    assert done.stderr.count("warning [unbound]: it may move") == 1, done


def test_csv_is_one_row_for_each_size_and_nothing_else(playing):
    done = execute(playing(STEADY, *PLENTY, "--format", "csv"))

    (row,) = csv_rows(done.stdout)
    assert [float(row[key]) for key in ("time_us", "low_us", "high_us", "launches")] == [1, 0.996, 1.004, 6]
    assert row["outcome"] == "converged" and "halftrip: Stopped after 6 launches" in done.stderr


@pytest.mark.parametrize("options", ["--format jsonl", "-o -", "-o /dev/stdout --quiet"])
def test_records_on_standard_output_are_every_launch_once_and_nothing_else(playing, options):
    done = execute(playing(STEADY, *PLENTY, *options.split()))

    assert [json.loads(line) for line in done.stdout.splitlines()] == [one for played in STEADY for one in played], done


def test_a_named_pipe_gets_every_launch(playing, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with ThreadPoolExecutor() as reader:
        piped = reader.submit(execute, ["cat", tmp_path / "pipe"])
        done = execute(playing(STEADY, *PLENTY, "-o", tmp_path / "pipe"))

    assert piped.result().stdout.count('"end"') == 6 and cells(done)[-1] == "6", done


def test_a_terminal_shows_the_pooled_times_so_far_and_is_left_clean(playing):
    done = on_terminal(playing(STEADY, *PLENTY))

    assert re.search(r"launch 3; times so far, in us\s+8 B +1\.00 \+-1%", done.stderr), done
    assert done.stderr.endswith("\x1b[J") and "so far" not in done.stdout


@pytest.mark.parametrize("options", ["links", "latency --launches 2", "latency --dry-run", "as osu_latency"])
def test_a_budget_is_refused_where_nothing_is_pooled(options):
    require(MPI)

    refused = halftrip("run", "--budget", "1s", *options.split())

    assert refused.status == 2 and "--budget is for launches that are pooled" in refused.stderr, refused


def test_real_launches_share_one_file_from_which_export_prints_the_same_table(engine, tmp_path):
    path = tmp_path / "result.jsonl"
    path.write_text('{"type":"run","schema":1}\n')
    options = ["--engine", engine, "--sizes", "64,8", "--time", "100us", "-o", path]

    done = halftrip("run", "latency", *options, "--force")

    runs = of_type(read_records(path), "run")
    assert done.status == 0 and list(table_rows(done.stdout)) == ["64 B", "8 B"], done
    assert f"Stopped after {len(runs)} launch" in done.stdout and len({run["pool"] for run in runs}) == 1
    assert done.stdout.startswith(halftrip("export", path).stdout + "\n  Stopped after")


def test_a_run_that_appends_is_pooled_by_itself(any_engine, tmp_path):
    options = ["latency", "--engine", any_engine, *TINY.split(), "--budget", "1ms", "-o", tmp_path / "all.jsonl"]

    printed = [halftrip("run", *options, "--append", "--format", "csv").stdout for _ in range(2)]

    exported = halftrip("export", tmp_path / "all.jsonl", "--format", "csv")
    assert csv_rows(exported.stdout) == csv_rows(printed[0]) + csv_rows(printed[1]) != []


def test_dev_stdout_gets_a_real_launchs_records_once(any_engine):
    options = ["latency", "--engine", any_engine, *TINY.split(), "--budget", "1ms"]

    done = halftrip("run", *options, "-o", "/dev/stdout", "--quiet")

    assert done.status == 0 and len(of_type(parse_records(done.stdout), "point")) == 1, done


def test_wrong_data_in_a_later_launch_fails_the_size_and_the_run(tmp_path):
    fault = fault_variables(MPI, call="MPI_Send", action="corrupt", bytes=64)
    first, later = (shlex.join(launcher(MPI).command(rank_env=env)[:-1]) for env in (None, fault))
    start = tmp_path / "start"
    start.write_text(f'#!/bin/sh\nshift 2\nmkdir {tmp_path}/once && exec {first} "$@"\nexec {later} "$@"\n')
    start.chmod(0o755)

    job = record(
        [HALFTRIP, "run", "--launcher", start, "-n", 2, *PLENTY, "latency", "--sizes", "8,64", "--time", "1ms"]
    )

    assert job.status == 3 and job.column("verified") == ["passed", "passed", "passed", "failed"], job
    assert table_rows(job.stdout)["64 B"][0] == "FAILED:" and "INCOMPLETE" in job.stdout
    assert "data arrived wrong on rank" in job.stderr


def test_sigterm_shows_what_the_launch_under_way_had_measured(any_engine, tmp_path):
    options = ENDLESS.partition(" --attach")[0].split()  # which would launch once

    with started([HALFTRIP, "run", *options, "--engine", any_engine, "-o", tmp_path / "result.jsonl"]) as process:
        LiveJob(process, tmp_path).await_measurement()
        process.send_signal(signal.SIGTERM)
        printed = process.communicate()[0].decode()

    assert process.returncode == 1 and "8 B" in table_rows(printed) and "INCOMPLETE" in printed, printed
