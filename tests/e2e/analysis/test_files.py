"""What the commands that read results refuse to read, and to replace."""

import json
import random
import resource

import pytest
from harness.jobs import HALFTRIP, halftrip
from harness.processes import execute
from harness.results import SAMPLES, csv_rows

pytestmark = pytest.mark.no_runtime

LOG = "# OSU MPI Latency Test v7.4\n# Size Latency (us)\n8 1.50\n"
SIZES = [1, 2, 4, 8]


def launch(test, time_ns, tag=None):
    """Its records, with a time that tells whose a point is."""
    window = 64 if test == "bandwidth" else 1
    records = [
        {"type": "run", "schema": 1, "ranks": 2},
        {"type": "test", "id": 0, "test": test, "sizes": SIZES, **({"window": window} if window > 1 else {})},
        *({"type": "point", "test": 0, "bytes": size, "time_ns": time_ns, "window": window} for size in SIZES),
        {"type": "end", "complete": True},
    ]
    return [{"type": record["type"], **({"launch": tag} if tag else {}), **record} for record in records]


def shuffled_together(launches, rng):
    turns = [number for number, records in enumerate(launches) for _ in records]
    rng.shuffle(turns)
    rest = [iter(records) for records in launches]
    return [next(rest[number]) for number in turns]


def times_by_test(done):
    found = {}
    for row in csv_rows(done.stdout):
        found.setdefault(row["test"], []).append(float(row["time_us"]))
    return found


def test_tagged_launches_are_read_apart_however_they_interleave(export):
    rng = random.Random(1)
    tests = {"latency": 1, "bandwidth": 2, "pingpong": 3}
    for _ in range(25):
        launches = [launch(test, us * 1000, f"{us:016x}")[: rng.choice([3, 5, 7, 7])] for test, us in tests.items()]

        done = export(shuffled_together(launches, rng))

        assert done.status == 0, done
        points = [sum(record["type"] == "point" for record in records) for records in launches]
        assert times_by_test(done) == {test: [us] * n for (test, us), n in zip(tests.items(), points, strict=True)}


def test_where_jobs_of_the_first_release_interleave_no_point_goes_to_the_wrong_test(export):
    rng = random.Random(2)
    statuses = set()
    for _ in range(60):
        launches = [launch("latency", 1000)[: rng.randint(2, 7)], launch("bandwidth", 2000)[: rng.randint(2, 7)]]

        done = export(shuffled_together(launches, rng))

        statuses.add(done.status)
        found = times_by_test(done)
        assert set(found.get("latency", [])) <= {1} and set(found.get("bandwidth", [])) <= {2}, done
    assert statuses == {0, 1}


def test_a_launch_after_a_killed_one_is_read_whole(export):
    done = export(launch("bandwidth", 2000)[:4] + launch("latency", 1000))

    assert (done.status, times_by_test(done)) == (0, {"bandwidth": [2, 2], "latency": [1, 1, 1, 1]}), done


@pytest.mark.parametrize(("index", "phrase"), [(1, "test 0 twice"), (3, "this size twice")])
def test_a_record_that_is_there_twice_is_refused_with_its_line(export, index, phrase):
    records = launch("latency", 1000)

    done = export([*records[:5], records[index], *records[5:]])

    assert done.status == 1 and "line 6" in done.messages[0] and phrase in done.messages[0], done


@pytest.mark.parametrize("reached", ["by name", "in a folder", "through a link", "as standard input"])
@pytest.mark.parametrize("command", ["report", "import"])
def test_an_input_is_never_replaced(tmp_path, command, reached):
    log, link = tmp_path / "a.log", tmp_path / ".link"
    log.write_text(LOG)
    link.symlink_to(log)
    given = {"by name": log, "in a folder": tmp_path, "through a link": link, "as standard input": "-"}[reached]

    with log.open() as stdin:
        done = execute([HALFTRIP, command, given, "-o", log, "--force"], stdin=stdin)

    assert done.status in (1, 2) and "a.log" in done.messages[0] and log.read_text() == LOG, done


@pytest.mark.parametrize("command", ["report", "import"])
@pytest.mark.parametrize("text", ["my notes\n", "<!DOCTYPE html>\n<title>mine</title>\n", '{"type":"module"}\n'])
def test_force_replaces_no_file_of_another_kind(tmp_path, command, text):
    (tmp_path / "mine").write_text(text)

    done = halftrip(command, SAMPLES / "version-1.jsonl", "-o", tmp_path / "mine", "--force")

    assert done.status == 1 and "is not a" in done.messages[0] and (tmp_path / "mine").read_text() == text, done


def test_a_reader_that_runs_out_of_memory_says_so(tmp_path):
    path = tmp_path / "large.jsonl"
    path.write_text(json.dumps({"type": "run", "schema": 1, "later": [[]] * 1_000_000}) + "\n")

    def limit_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (32 << 20, 32 << 20))

    if execute([HALFTRIP, "--version"], preexec_fn=limit_memory).status != 0:
        pytest.skip("a sanitizer's own memory does not fit in the limit")
    done = execute([HALFTRIP, "export", path], preexec_fn=limit_memory)

    assert (done.status, done.messages) == (1, ["halftrip: out of memory"]), done


def test_secrets_in_a_file_of_the_first_release_are_not_passed_on(tmp_path):
    run, *rest = launch("latency", 1000)
    run["command"] = "env MY_TOKEN=hunter2 halftrip-mpi latency"
    run["tuning"] = {"OMPI_MCA_mca_base_env_list": "A=1;MY_TOKEN=hunter2", "FI_PSM2_UUID": "hunter2"}
    path = tmp_path / "old.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in [run, *rest]))

    for words in (["export", "--format", "json"], ["report", "-o", "-"], ["import"]):
        done = halftrip(*words, path)
        assert done.status == 0 and ";MY_TOKEN=***" in done.stdout and "hunter2" not in done.stdout, done


def test_a_test_that_counts_its_pairs_and_does_not_name_them_is_shown(export):
    run, test, *rest = launch("bandwidth", 1000)

    done = export([run, {**test, "pair_count": 2}, *rest], "table")

    assert done.status == 0 and "2 at once" in done.stdout, done
