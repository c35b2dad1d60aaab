"""`halftrip compare` of launches that timed their cores."""

import json

import pytest
from harness.jobs import halftrip
from harness.launches import SIZES, launch, save

pytestmark = pytest.mark.no_runtime

NEAR, FAR = 55, 230


def at(handoff_ns, factor=1, slowdown=1):
    """Times are 2.5 times as long between far cores."""
    records = launch(factors=dict.fromkeys(SIZES, factor * slowdown * (2.5 if handoff_ns == FAR else 1)))
    cores = {"handoff_ns": handoff_ns, "core_slowdown": slowdown} if handoff_ns else {}
    return [record | cores if record["type"] == "point" else record for record in records]


def several(count, *arguments, **options):
    return [at(*arguments, **options) for _ in range(count)]


@pytest.fixture
def compare(tmp_path):
    def run(old, new, *options):
        paths = save(tmp_path / "old.jsonl", old), save(tmp_path / "new.jsonl", new)
        answer = json.loads(halftrip("compare", *paths, *options, "--format", "json").stdout)
        return answer, answer["measurements"][0]

    return run


@pytest.mark.parametrize(("old", "new"), [(NEAR, FAR), (FAR, NEAR)])
def test_a_move_of_the_cores_is_neither_a_regression_nor_a_pass(compare, old, new):
    answer, series = compare(several(6, old), several(6, new))

    assert answer["status"] == 6 and all(point["cores_moved"] and point["indicative"] for point in series["points"])
    assert f"took {old} ns in OLD and {new} ns in NEW" in series["notes"][0]
    assert "--across-distances" in answer["summary"] and "launches_needed" not in answer


def test_a_move_is_judged_where_it_is_what_the_user_compares(compare):
    answer, series = compare(several(6, NEAR), several(6, FAR), "--across-distances")

    assert answer["status"] == 5 and series["points"][0]["ratio"] == pytest.approx(2.5, rel=0.01)


@pytest.mark.parametrize(("factor", "status"), [(1, 0), (1.3, 5)])
def test_only_launches_at_the_shared_distance_count(compare, factor, status):
    answer, series = compare(several(9, FAR) + several(5, NEAR), several(6, NEAR, factor) + several(1, FAR, factor))

    point = series["points"][0]
    assert answer["status"] == status and (point["old_launches"], point["new_launches"]) == (5, 6)
    assert point["ratio"] == pytest.approx(factor, rel=0.01)
    assert [note for note in series["notes"] if "another distance" in note or "no time" in note] == [
        "At 4 points, launches that found the cores at another distance, or did not time them, were left out."
    ]


def test_the_launches_asked_for_allow_for_those_at_another_distance(compare):
    answer, _ = compare(several(2, NEAR) + several(1, FAR), several(6, NEAR))

    assert answer["status"] == 6 and answer["old"]["more_launches"] == 3


def test_restless_cores_give_no_verdict_against_a_side_that_did_not_time_them(compare):
    restless, series = compare(several(6, None), several(6, FAR) + several(3, NEAR))
    steady, _ = compare(several(6, None), several(8, NEAR) + several(1, FAR))

    assert (restless["status"], steady["status"]) == (6, 0) and "OLD did not time them" in series["notes"][0]


def test_a_few_moves_in_many_launches_are_no_regression_of_the_side_that_did_not_time_them(compare):
    timed = several(64, NEAR) + several(16, FAR)

    answer, _ = compare(timed, several(64, None) + several(16, None, 2.5))

    assert (answer["status"], answer["counts"]["slower"]) == (6, 0)


@pytest.mark.parametrize(("factor", "status"), [(1, 0), (1.3, 5)])
def test_sides_that_took_turns_get_a_verdict_though_only_one_timed_its_restless_cores(compare, factor, status):
    old = several(20, None) + several(20, None, 2.5)

    answer, _ = compare(old, several(20, NEAR, factor) + several(20, FAR, factor), "--paired")

    assert answer["status"] == status


@pytest.mark.parametrize("added", [NEAR, FAR])
def test_one_timed_launch_does_not_vouch_for_those_that_were_not(compare, added):
    answer, _ = compare(several(8, None) + several(1, added), several(6, FAR))

    assert (answer["status"], answer["counts"]["slower"]) == (6, 0)


@pytest.mark.parametrize("options", [[], ["--paired"]])
def test_a_slowdown_at_the_rarer_distance_alone_is_not_ruled_out(compare, options):
    answer, series = compare(several(54, NEAR) + several(6, FAR), several(54, NEAR) + several(6, FAR, 2), *options)

    assert answer["status"] == 6 and series["points"][0]["high"] == pytest.approx(2, rel=0.01)
    assert f"a cache line's trip took {FAR} ns" in series["notes"][0]
    assert "longer at one distance" in answer["summary"] and "launches_needed" not in answer


def test_cores_that_other_work_slowed_are_no_regression(compare):
    slowed, series = compare(several(6, NEAR), several(6, NEAR, slowdown=1.3))
    worse, _ = compare(several(6, NEAR), several(6, NEAR, 1.5, slowdown=1.3))

    assert (slowed["status"], worse["status"]) == (6, 5) and "other work slowed the cores" in series["notes"][0]


def test_sizes_that_are_slower_only_taken_together_are_named(compare):
    def noisy(spared):
        """One size in turn is spared, and the other two bear its share."""
        return launch(factors={size: 0.7 if size == spared else 1.379 for size in SIZES[1:]})

    answer, series = compare([launch() for _ in range(30)], [noisy(size) for size in SIZES[1:] * 10], "--paired")

    (span,) = series["slower_together"]
    assert (answer["status"], answer["verdict"], answer["counts"]["slower"]) == (5, "slower", 0)
    assert (span["bytes"], span["last_bytes"]) == (64, 4096) and 1.09 < span["low"] <= span["high"] < 1.11
    assert answer["summary"].startswith("REGRESSION: NEW is slower from 64 B to 4 KiB, taken together")
