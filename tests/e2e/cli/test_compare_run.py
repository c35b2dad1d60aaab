"""`halftrip compare --run`, with commands that print saved launches and with real jobs."""

import json
import os
import random
import re
import select
import shlex
import signal
import sys
import time
from pathlib import Path

import pytest
from harness.engines import MPI
from harness.faults import fault_variables
from harness.jobs import HALFTRIP, TINY, halftrip, launcher, run_command
from harness.launches import SIZES, launch, osu_log, save
from harness.processes import started
from harness.results import of_type, parse_records

COUNTING_LAUNCHER = f"""#!{sys.executable}
import pathlib, signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
with pathlib.Path(__file__).with_name("signals").open("w") as senders:
    got = signal.sigwaitinfo([signal.SIGTERM])
    while got:
        print(got.si_pid, file=senders)
        got = signal.sigtimedwait([signal.SIGTERM], 0.2)
"""


def line(words):
    return shlex.join(map(str, words))


@pytest.fixture
def printer(tmp_path):
    """A command that prints the next of those contents each time, and adds its name to the file `order`."""

    def make(name, contents):
        for number, one in enumerate(contents, 1):
            save(tmp_path / f"{name}{number}", one)
        return f"cd {shlex.quote(str(tmp_path))} && echo {name} >> order && cat {name}$(grep -c {name} order)"

    return make


def launches(count, **changes):
    return [[launch(**changes)] for _ in range(count)]


def test_logs_are_read_from_stdout_until_there_is_a_verdict_and_can_be_kept(printer, tmp_path):
    commands = [printer(name, [osu_log(factor) for _ in range(6)]) for name, factor in (("a", 1), ("b", 2))]

    finished = halftrip("compare", "--run", *commands, "--keep", tmp_path / "kept", "--format", "json")
    again = halftrip("compare", tmp_path / "kept" / "old", tmp_path / "kept" / "new", "--format", "json")

    assert (finished.status, again.status) == (5, 5), finished
    assert json.loads(finished.stdout)["counts"] == json.loads(again.stdout)["counts"]
    order = (tmp_path / "order").read_text().split()
    assert [sorted(order[i : i + 2]) for i in range(0, len(order), 2)] == [["a", "b"]] * 6
    assert order[::2].count("a") == 3

    refused = halftrip("compare", "--run", *commands, "--keep", tmp_path / "kept")
    assert refused.status == 1 and "exists" in refused.stderr and len(list(tmp_path.glob("kept/*/*"))) == 12


def test_records_are_picked_from_a_launchers_chatter_and_nothing_is_left_behind(printer, tmp_path):
    (tmp_path / "scratch").mkdir()
    commands = [f"echo queued; {printer(name, launches(2))} | sed 's/^/0: /'" for name in "ab"]

    finished = halftrip("compare", "--run", *commands, "--launches", 2, env={"TMPDIR": str(tmp_path / "scratch")})

    assert finished.status == 6 and "2 launches against 2" in finished.stdout, finished
    assert "budget of launches" in finished.stdout and not list(tmp_path.glob("scratch/*"))


def test_the_budget_of_time_ends_the_launches(printer):
    commands = [f"sleep 0.3; {printer(name, launches(5, noise=0.5))}" for name in "ab"]

    finished = halftrip("compare", "--run", *commands, "--time", "1s")

    # On a machine so busy that one launch outlasts the budget, that launch is ended.
    assert "budget of time" in finished.stdout or "--time of 1s" in finished.stdout + finished.stderr


def test_different_measurements_are_refused_after_one_round(printer):
    other = launches(1, test={"test": "exchange"})

    finished = halftrip("compare", "--run", printer("a", launches(1)), printer("b", other))

    assert finished.status == 2 and "latency against exchange" in finished.stderr


@pytest.mark.parametrize(
    ("command", "status", "phrases"),
    [
        ("echo the cause | tr a-z A-Z >&2; exit 2", 1, ["THE CAUSE", "exited with status 2"]),
        ("/no/such/program", 1, ["exited with status 127"]),
        ("true", 1, ["printed no results"]),
        ("echo hello | tr a-z A-Z", 1, ["HELLO", "cannot be read as results"]),
    ],
)
def test_a_mistyped_command_stops_the_comparison_with_its_own_words(printer, command, status, phrases):
    finished = halftrip("compare", "--run", printer("a", launches(1)), command)

    assert (finished.status, finished.stdout) == (status, ""), finished
    assert all(phrase in finished.stderr for phrase in ["NEW's command", *phrases]), finished


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize(("command", "phrase"), [("exit 1", "exited with status 1"), ("kill -KILL $$", "Killed")])
def test_a_command_that_fails_is_a_regression_in_new_and_an_error_in_old(printer, command, phrase, seed):
    in_new = halftrip("compare", "--run", printer("a", launches(1)), command, "--seed", seed)
    in_both = halftrip("compare", "--run", command, command, "--seed", seed)

    assert in_new.status == 5 and re.search(f"REGRESSION: NEW's command .*{phrase}", in_new.stdout), in_new
    assert (in_both.status, in_both.stdout) == (1, "") and "OLD's command" in in_both.stderr


@pytest.mark.parametrize("status", [5, 6])
def test_launches_with_a_verdict_of_their_own_count(printer, status):
    commands = [f"{printer(name, launches(6))}; exit {status}" for name in "ab"]

    assert halftrip("compare", "--run", *commands).status == 0


@pytest.mark.parametrize("style", ["table", "markdown", "json"])
@pytest.mark.parametrize("ending", ["", "; echo MY_TOKEN=hunter2 >&2; exit 1", "; exit 127", " >/dev/null"])
def test_a_secret_in_a_command_is_never_shown(printer, style, ending):
    old, new = (f"export MY_TOKEN=hunter2; {printer(name, launches(1))}" for name in "ab")

    finished = halftrip("compare", "--run", old, new + ending, "--launches", 1, "--format", style)

    assert "TOKEN=" in finished.stdout + finished.stderr and "hunter2" not in finished.stdout + finished.stderr


def test_a_command_that_hangs_is_ended():
    finished = halftrip("compare", "--run", "sleep 600", "sleep 600", "--time", "1s")

    assert finished.status == 4 and "longer than the whole --time" in finished.stderr


def test_ctrl_c_ends_the_command_and_shows_the_finished_rounds(printer, tmp_path):
    waits = f"{printer('b', launches(2))} || {{ sleep 600 & echo $! > p; mv p pid; wait; }}"
    words = [HALFTRIP, "compare", "--run", printer("a", launches(3)), waits, "--keep", tmp_path / "kept"]
    with started(words) as process:
        while not (tmp_path / "pid").exists() and process.poll() is None:
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGINT)
        stdout, stderr = process.communicate()

    assert process.returncode == 1 and b"Interrupt" in stderr and b"2 launches against 2" in stdout
    assert not Path("/proc", (tmp_path / "pid").read_text().strip()).exists()
    assert len(list(tmp_path.glob("kept/*/*"))) == 4


def test_a_launcher_under_halftrip_run_gets_one_signal_since_a_second_makes_it_leave_its_ranks(tmp_path):
    script = tmp_path / "launcher"
    script.write_text(COUNTING_LAUNCHER)
    script.chmod(0o755)
    command = line([*run_command(MPI, "latency"), "--launcher", script])
    with started([HALFTRIP, "compare", "--run", command, command]) as process:
        while not (tmp_path / "signals").exists() and process.poll() is None:
            time.sleep(0.01)
        process.terminate()
        process.communicate()

    assert (tmp_path / "signals").read_text().count("\n") == 1


def test_sigkill_ends_the_launcher_and_its_workers(tmp_path):
    command = line(run_command(MPI, f"latency {TINY} --attach 100s"))
    with started([HALFTRIP, "compare", "--run", *[f"{command} >{tmp_path}/said 2>&1; true"] * 2]) as process:
        pids = []
        while len(pids) < 2 and process.poll() is None:
            time.sleep(0.01)
            pids = re.findall(r"pid (\d+)\D", (tmp_path / "said").read_text()) if (tmp_path / "said").exists() else []
        workers = [os.pidfd_open(int(pid)) for pid in pids]
        os.killpg(process.pid, signal.SIGKILL)

    ended = [bool(select.select([worker], [], [], 15)[0]) for worker in workers]
    for worker, gone in zip(workers, ended, strict=True):
        if not gone:
            signal.pidfd_send_signal(worker, signal.SIGKILL)
        os.close(worker)
    assert ended == [True, True]


def test_real_launches_that_deliver_wrong_data_are_a_regression():
    options = shlex.split("latency --sizes 8,64 --iterations 5 --warmup 1")
    fault = fault_variables(MPI, call="MPI_Send", action="corrupt", bytes=64, rank=0)
    commands = [line(launcher(MPI).command(*options, rank_env=variables)) for variables in (None, fault)]

    finished = halftrip("compare", "--run", *commands, "--format", "json")

    assert finished.status == 5 and "wrong data at 1 point that OLD measured, at 64 B" in finished.stdout, finished


def test_a_worker_that_cannot_see_the_file_prints_its_records(tmp_path):
    words = run_command(MPI, f"latency {TINY}")[1:]

    finished = halftrip(*words, env={"HALFTRIP_RESULT_FILE": str(tmp_path / "elsewhere")})

    assert len(of_type(parse_records(finished.stdout), "point")) == 1 and not (tmp_path / "elsewhere").exists()


def test_a_delay_in_real_launches_is_found():
    # Single round trips, so that their median is a matter of microseconds even on a busy machine.
    options = shlex.split("latency --sizes 64 --iterations 5 --warmup 1")
    delay = fault_variables(MPI, call="MPI_Send", action="delay", ms=20, bytes=64, rank=0)
    commands = [line(launcher(MPI).command(*options, rank_env=variables)) for variables in (None, delay)]

    finished = halftrip("compare", "--run", *commands, "--launches", 20, "--format", "json")

    assert finished.status == 5, finished
    (point,) = json.loads(finished.stdout)["measurements"][0]["points"]
    assert point["new_ns"] >= 10e6


def drifting(rounds, factors, seed):
    """Both sides of each round share a level, which the rounds do not."""
    draw = random.Random(seed)
    levels = [draw.uniform(1, 2) for _ in range(rounds)]
    return [[launch(factors={size: level * factors.get(size, 1) for size in SIZES})] for level in levels]


def test_launches_of_one_round_are_paired_and_kept_ones_can_be_paired_again(printer, tmp_path):
    commands = [printer("a", drifting(40, {}, 1)), printer("b", drifting(40, {64: 1.1}, 1))]
    kept = [tmp_path / "kept" / side for side in ("old", "new")]

    finished = halftrip("compare", "--run", *commands, "--keep", tmp_path / "kept", "--format", "json")

    answer = json.loads(finished.stdout)
    points = answer["measurements"][0]["points"]
    assert finished.status == 5 and [point["verdict"] for point in points] == ["same", "slower", "same", "same"]
    assert points[1]["pairs"] == answer["new"]["launches"] and points[1]["ratio"] == pytest.approx(1.1, abs=0.005)
    assert [halftrip("compare", *kept, *flag).status for flag in ([], ["--paired"])] == [6, 5]

    (kept[0] / "launch-1").unlink()
    refused = halftrip("compare", *kept, "--paired")
    assert refused.status == 2 and "as many launches on each side" in refused.stderr


def test_several_launches_of_one_turn_are_not_taken_for_pairs(printer):
    commands = [printer(name, [[launch(noise=0.3) for _ in range(8)] for _ in range(6)]) for name in "ab"]

    finished = halftrip("compare", "--run", *commands, "--launches", 6, "--format", "json")

    points = json.loads(finished.stdout)["measurements"][0]["points"]
    assert all(point["new_launches"] == 48 and "pairs" not in point for point in points)


def steered(printer, tmp_path, name, heard):
    """Only 512 B is noisy. The command notes the sizes that it was told of, and from round 7 says that it heard."""
    contents = [
        [launch(factors={512: 1 + number % 3}, test={"visits": 3, "focused": heard and number >= 6})]
        for number in range(8)
    ]
    return f'echo "[$HALFTRIP_OPEN_SIZES]" >> {shlex.quote(str(tmp_path / name))}.told; {printer(name, contents)}'


@pytest.mark.parametrize(("new_hears", "last"), [(True, "[512]"), (False, "[]")])
def test_workers_are_told_the_open_sizes_while_both_sides_hear_it(printer, tmp_path, new_hears, last):
    commands = [steered(printer, tmp_path, "a", True), steered(printer, tmp_path, "b", new_hears)]

    halftrip("compare", "--run", *commands, "--launches", 8)

    for name in "ab":
        assert (tmp_path / f"{name}.told").read_text().split() == ["[]"] * 6 + ["[512]", last]


def test_a_worker_spends_its_rounds_on_the_open_sizes_and_still_checks_the_others():
    words = launcher(MPI).command(
        *shlex.split("latency --sizes 8,64,512 --pool p --format jsonl"), rank_env={"HALFTRIP_OPEN_SIZES": "64"}
    )
    with started(words) as process:
        records = parse_records(process.communicate()[0].decode())

    ((test,), points) = of_type(records, "test"), of_type(records, "point")
    assert test["focused"] and [point["verified"] for point in points] == ["passed"] * 3
    assert [points[0]["samples"], points[2]["samples"]] == [1, 1]
    assert points[1]["iterations"] >= 7 and points[1]["samples"] > 1


def test_three_commands_take_turns_until_they_are_ranked_and_can_be_kept(printer, tmp_path):
    factors = {"a": 2, "b": 1, "c": 3}
    commands = [printer(name, launches(6, factors=dict.fromkeys(SIZES, by))) for name, by in factors.items()]

    finished = halftrip("compare", "--run", *commands, "--keep", tmp_path / "kept", "--launches", 6)
    again = halftrip("compare", *(tmp_path / "kept" / name for name in "123"), "--paired")

    assert finished.status == 0 and finished.stdout.endswith("command 2 is fastest at 4 of 4 sizes.\n"), finished
    assert again.status == 0 and again.stdout.endswith("/2 is fastest at 4 of 4 sizes.\n")
    order = (tmp_path / "order").read_text().split()
    rounds = [tuple(order[i : i + 3]) for i in range(0, len(order), 3)]
    assert [sorted(each) for each in rounds] == [["a", "b", "c"]] * 6 and len(set(rounds)) > 2


def test_a_ranking_stops_at_the_first_look_that_decides_it(printer):
    commands = [printer(f"c{by}", launches(11, factors=dict.fromkeys(SIZES, by))) for by in (1, 2, 3)]

    finished = halftrip("compare", "--run", *commands, "--format", "json")

    assert finished.status == 0 and json.loads(finished.stdout)["sides"][0]["launches"] <= 11, finished


@pytest.mark.parametrize(
    ("records", "code", "status", "phrase"),
    [
        ({8: {"verified": "failed"}}, 3, 3, "DATA ARRIVED WRONG in command 3"),
        ({}, 3, 3, "exited with status 3"),
        ({}, 7, 1, "exited with status 7"),
    ],
)
def test_a_command_that_fails_ends_a_ranking_and_is_named(printer, records, code, status, phrase):
    failing = f"{printer('c', launches(1, points=records))}; exit {code}"

    finished = halftrip("compare", "--run", printer("a", launches(1)), printer("b", launches(1)), failing)

    said = finished.stdout + finished.stderr
    assert finished.status == status and phrase in said and "command 3" in said, finished


def test_three_real_jobs_are_ranked_under_their_labels():
    commands = [line(run_command(MPI, f"latency {TINY} --label {label}")) for label in "abc"]

    finished = halftrip("compare", "--run", *commands, "--launches", 1, "--format", "json")

    (point,) = json.loads(finished.stdout)["measurements"][0]["points"]
    assert finished.status == 6 and sorted(row["side"] for row in point["order"]) == ["a", "b", "c"], finished
