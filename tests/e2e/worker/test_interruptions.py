"""Signals and failed writes: what was measured survives, and what is left does not look whole."""

import resource
import shlex
import signal

from harness.jobs import TINY, halftrip, run_command
from harness.live import under_way
from harness.processes import execute
from harness.results import csv_rows, of_type, table_rows

# It fills its page, so that nothing more fits on a full disk.
OLD = '{"type":"run","schema":1}'.ljust(resource.getpagesize() - 1) + "\n"


def assert_kept_and_incomplete(job, path):
    assert job.status != 0, job
    assert not of_type(job.records, "end")
    exported = halftrip("export", path, "--format", "csv")
    assert exported.status == 0 and "incomplete" in exported.stderr, exported
    rows = csv_rows(exported.stdout)
    measured = dict.fromkeys(record["bytes"] for record in of_type(job.records, "partial"))
    assert sorted(int(row["bytes"]) for row in rows) == list(measured) != []
    assert all(row["outcome"] == "cut-short" and float(row["time_us"]) > 0 for row in rows)
    assert len(rows) >= len(table_rows(job.stdout))


def test_sigterm_to_the_ranks_prints_what_was_measured_and_marks_the_table(engine, tmp_path):
    with under_way(engine, tmp_path) as live:
        for rank in (0, 1):
            live.signal(rank, signal.SIGTERM)
        job = live.wait()

    assert_kept_and_incomplete(job, live.result)
    assert job.stdout.count("INCOMPLETE") == job.stderr.count("halftrip: stopped by a signal") == 1, job
    assert "pingpong at " in job.stderr
    assert "8 B" in table_rows(job.stdout) and job.column("bytes")[0] == 8


def test_sigterm_to_halftrip_run_ends_the_job_and_keeps_what_was_measured(any_engine, tmp_path):
    with under_way(any_engine, tmp_path) as live:
        live.process.terminate()
        job = live.wait()

    assert_kept_and_incomplete(job, live.result)


def test_sigkill_to_the_rank_that_writes_keeps_what_was_measured(engine, tmp_path):
    with under_way(engine, tmp_path) as live:
        live.signal(0, signal.SIGKILL)
        job = live.wait()

    assert_kept_and_incomplete(job, live.result)


def test_a_report_shows_what_a_killed_job_had_measured_and_says_that_it_is_incomplete(any_engine, tmp_path):
    with under_way(any_engine, tmp_path) as live:
        live.signal(0, signal.SIGKILL)
        live.wait()

    reported = halftrip("report", live.result, "-o", tmp_path / "report.html")

    page = (tmp_path / "report.html").read_text()
    assert reported.status == 0 and "16 B" in page and "incomplete" in page.lower(), reported


def test_a_limit_on_the_files_size_exits_1_naming_the_file(any_engine, tmp_path):
    # Set on the running rank, since libraries start by making large files.
    with under_way(any_engine, tmp_path) as live:
        resource.prlimit(live.pids[0], resource.RLIMIT_FSIZE, (live.result.stat().st_size + 100,) * 2)
        job = live.wait()

    assert job.status == 1, job
    assert job.stderr.count(f"halftrip: cannot write the result file {live.result}: File too large") == 1, job
    assert of_type(job.records, "partial") and "INCOMPLETE" in job.stdout


def on_small_disk(private_mounts, folder, prepare, command):
    """Runs `prepare` and the command with 16 KiB at folder/disk. What that then holds is left in folder/after."""
    (folder / "disk").mkdir()
    script = f'mount -t tmpfs -o size=16k none disk && {prepare} && "$@"; status=$?; cp -r disk after; exit $status'
    return execute([*private_mounts, "sh", "-c", script, "sh", *command], {"TMPDIR": str(folder)}, cwd=folder)


def test_a_disk_that_fills_up_exits_1_naming_the_file_and_keeps_what_was_written(any_engine, private_mounts, tmp_path):
    command = run_command(any_engine, "latency --sizes 8:8000:+8 --iterations 8 --warmup 1 -o disk/new.jsonl")

    job = on_small_disk(private_mounts, tmp_path, "true", command)

    assert job.status == 1, job
    assert job.messages == ["halftrip: cannot write the result file disk/new.jsonl: No space left on device"]
    exported = halftrip("export", tmp_path / "after" / "new.jsonl", "--format", "csv")
    assert len(csv_rows(exported.stdout)) > 1
    assert "incomplete" in exported.stderr


def test_an_old_file_survives_force_on_a_full_disk(any_engine, private_mounts, tmp_path):
    command = run_command(any_engine, f"latency {TINY} -o disk/old.jsonl --force")
    fill = f"printf %s {shlex.quote(OLD)} >disk/old.jsonl && ! cp /dev/zero disk/filler"

    job = on_small_disk(private_mounts, tmp_path, fill, command)

    assert (job.status, len(job.messages)) == (1, 1), job
    assert "disk/old.jsonl: No space left on device" in job.messages[0]
    assert sorted(path.name for path in (tmp_path / "after").iterdir()) == ["filler", "old.jsonl"]
    assert (tmp_path / "after" / "old.jsonl").read_text() == OLD


def test_an_old_file_survives_force_when_nothing_could_be_measured(any_engine, tmp_path):
    (tmp_path / "old.jsonl").write_text(OLD)

    job = execute([*run_command(any_engine, "bandwidth --sizes 1G --window 1M --force"), "-o", tmp_path / "old.jsonl"])

    assert (job.status, len(job.messages)) == (1, 1), job
    assert "no size could be measured" in job.messages[0]
    assert (tmp_path / "old.jsonl").read_text() == OLD
