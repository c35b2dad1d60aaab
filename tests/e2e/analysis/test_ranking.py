"""`halftrip compare` as a ranking, on saved launches. Its rates of false alarms are tested in unit/analysis."""

import json
import statistics

import pytest
from harness import reports
from harness.jobs import halftrip
from harness.launches import SIZES, launch, osu_log, save

pytestmark = pytest.mark.no_runtime

PUT = {"engine": "rma", "op": "put", "sync": "flush", "completion": "remote"}
SKIPPED = {"outcome": "skipped", "verified": "unchecked", "reason": "it needs more ranks"}


def side(factor=1, count=6, **changes):
    factors = factor if isinstance(factor, dict) else dict.fromkeys(SIZES, factor)
    return [launch(factors=factors, **changes) for _ in range(count)]


def labelled(label, factor=1, **changes):
    return side(factor, run={"label": label}, **changes)


@pytest.fixture
def compare(tmp_path):
    def run(*sides, options=()):
        return halftrip("compare", *(save(tmp_path / f"{i}.jsonl", each) for i, each in enumerate(sides)), *options)

    return run


@pytest.fixture
def rank(compare):
    def run(*sides, options=(), status=0):
        finished = compare(*sides, options=["--format", "json", *options])
        assert finished.status == status, finished
        return json.loads(finished.stdout)

    return run


def names(document):
    return [each["name"] for each in document["sides"]]


def points(document, index=0):
    return document["measurements"][index]["points"]


def orders(document):
    return [[(row["side"], row["verdict"]) for row in point["order"]] for point in points(document)]


def test_each_size_has_its_own_order_with_medians_and_their_ratios(rank):
    sides = {"a": labelled("a", {8: 2, 64: 1.5}), "b": labelled("b", {512: 3, 4096: 1}), "c": labelled("c", 4)}

    document = rank(*sides.values())

    assert orders(document)[1:3] == [
        [("b", "fastest"), ("a", "slower"), ("c", "slower")],
        [("a", "fastest"), ("b", "slower"), ("c", "slower")],
    ]
    assert [verdict for _, verdict in orders(document)[3]] == ["tied", "tied", "slower"]
    assert [point.get("fastest") for point in points(document)] == ["b", "b", "a", None]
    for row, ratio in zip(points(document)[1]["order"], [1, 1.5, 4], strict=True):
        times = [records[3]["time_ns"] for records in sides[row["side"]]]
        assert [row["low_ns"], row["time_ns"], row["high_ns"]] == pytest.approx(
            [min(times), statistics.median(times), max(times)]
        )
        assert row["ratio"] == pytest.approx(ratio, rel=0.01)
        assert ratio == 1 or row["low"] < ratio < row["high"]
    assert document["summary"] == (
        "Ranked: b is fastest at 2 of 4 sizes; a at 1. At 1 the leaders are tied, within 25%."
    )


def test_the_order_of_the_paths_does_not_change_the_answer(rank):
    sides = [labelled("a"), labelled("b", 1.5), labelled("c", 2)]

    forward, backward = (points(rank(*each)) for each in (sides, sides[::-1]))

    for one, other in zip(forward, backward, strict=True):
        for row, twin in zip(one["order"], other["order"], strict=True):
            assert row == pytest.approx(twin, rel=0.01)


@pytest.mark.parametrize(("threshold", "verdict"), [("5%", "fastest"), ("15%", "tied")])
def test_a_lead_below_the_threshold_is_a_tie(rank, threshold, verdict):
    document = rank(side(), side(1.1), side(2), options=["--threshold", threshold])

    assert {point["verdict"] for point in points(document)} == {verdict}


def test_too_few_or_too_noisy_launches_give_no_verdict(rank):
    few = rank(side(count=3), side(2, count=3), side(3, count=3), status=6)
    noisy = rank(side(noise=0.5), side(noise=0.5), side(noise=0.5), status=6)

    assert {row["verdict"] for point in points(few) for row in point["order"]} == {"indicative"}
    assert few["launches_needed"] == 5 and "at least 5 launches a side" in few["summary"]
    assert {point["verdict"] for point in points(noisy)} == {"inconclusive"}
    assert rank(side(count=5), side(2, count=5), side(3, count=5))["sides"][0]["fastest_at"] == 4


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ([{"run": {"label": "x"}}, {"run": {"label": "y"}}], ["x", "y"]),
        ([{"run": {"library": "MPICH"}}, {}], ["MPICH", "Open MPI"]),
        ([{"run": {"tuning": {"UCX_TLS": "tcp"}}}, {}], ["UCX_TLS=tcp", "no UCX_TLS"]),
        ([{"test": {"test": "pingpong", **PUT}}, {}], ["rma", "mpi"]),
        ([{"test": {"window": 1}}, {"test": {"window": 8}}], ["window 1", "window 8"]),
    ],
)
def test_sides_are_named_by_what_differs_whether_in_one_file_or_several(rank, changes, expected):
    fast, slow = side(**changes[0]), side(2, **changes[1])

    for document in (rank(fast + slow), rank(fast, slow, options=["--rank"])):
        assert names(document) == expected
        assert [point["fastest"] for point in points(document)] == [expected[0]] * 4


def test_sides_that_differ_in_nothing_are_named_by_their_paths_and_what_differs_is_said(rank, tmp_path):
    document = rank(side(), side(2), side(3, run={"hosts": ["n3", "n4"]}))

    assert names(document) == [str(tmp_path / f"{i}.jsonl") for i in range(3)]
    assert [each["set_up"] for each in document["sides"]] == [{"hosts": "n1,n2"}] * 2 + [{"hosts": "n3,n4"}]
    assert "different hosts" in document["summary"]


def algorithms(factors, **points_by_name):
    """One launch, with a table for each."""
    records = []
    for number, (name, factor) in enumerate(factors.items()):
        test = {"id": number, "test": "bcast", "collective": "bcast", "algorithm": name}
        run, table, *found, end = side(factor, 1, test=test, points=points_by_name.get(name))[0]
        records += [table, *({**point, "test": number} for point in found)]
    return [run, *records, end]


def test_an_algorithm_that_was_skipped_is_named_and_does_not_win_there(rank):
    document = rank([algorithms({"auto": 2, "ring": 1, "tree": 3}, ring={8: SKIPPED}) for _ in range(6)])

    assert [point["fastest"] for point in points(document)] == ["auto", "ring", "ring", "ring"]
    assert points(document)[0]["left_out"] == [{"side": "ring", "verdict": "missing", "reason": SKIPPED["reason"]}]
    assert "ring lacks 1 size" in document["summary"]


def test_a_side_with_wrong_data_in_one_launch_wins_nowhere(rank):
    factors = {"auto": 2, "ring": 1, "tree": 3}
    failed = algorithms(factors, ring={8: {"verified": "failed"}})
    failed.insert(-1, reports.finding("corrupt-data", "byte 3 is wrong"))

    document = rank([*(algorithms(factors) for _ in range(6)), failed], status=3)

    assert [point["fastest"] for point in points(document)] == ["auto"] * 4
    assert document["summary"].startswith("DATA ARRIVED WRONG in ring.")


def test_sizes_that_a_crash_left_out_give_no_verdict_and_a_lone_side_is_no_winner(rank):
    crashed = [records[:-1] for records in labelled("c", sizes=[8])]

    document = rank(labelled("a", 2), labelled("b", 3, sizes=[8, 64]), crashed, status=6)

    assert [point["verdict"] for point in points(document)] == ["fastest", "fastest", "alone", "alone"]
    assert "c lacks 3 sizes, and ended early" in document["summary"]


@pytest.mark.parametrize(
    "unlike",
    [PUT, {"pair_count": 2}, {"completion": "local"}, {"verify": "all"}, {"test": "exchange"}],
    ids=lambda unlike: next(iter(unlike)),
)
def test_a_side_that_did_another_job_is_kept_apart(rank, unlike):
    document = rank(labelled("a", 2), labelled("b", 3), labelled("unlike", test=unlike), status=6)

    assert names(document) == ["a", "b"] and "Not ranked: unlike" in document["summary"]


@pytest.mark.parametrize(
    ("one", "like", "unlike"), [({}, {"threads": 1}, {"threads": 4}), ({"dims": "4x2"}, {"dims": "8x1"}, {"dims": "8"})]
)
def test_more_threads_or_fewer_faces_are_another_job(rank, one, like, unlike):
    document = rank(labelled("a", 2, test=one), labelled("b", 3, test=like), labelled("c", test=unlike), status=6)

    assert names(document) == ["a", "b"]


def test_collectives_are_ranked_on_each_number_of_ranks_by_itself(rank):
    def both(label, on_4, on_8):
        test = {"test": "bcast", "collective": "bcast"}
        return [
            each for n, by in ((4, on_4), (8, on_8)) for each in side(by, run={"label": label, "ranks": n}, test=test)
        ]

    document = rank(both("a", 1, 8) + both("b", 2, 4))

    assert [(each["label"][-8:], each["points"][0]["fastest"]) for each in document["measurements"]] == [
        ("ranks: 4", "a"),
        ("ranks: 8", "b"),
    ]


def test_a_log_is_ranked_with_halftrips_launches(rank):
    document = rank("".join(osu_log(1) for _ in range(6)), labelled("a"), labelled("b", 2))

    assert [name for name, _ in orders(document)[0]][:2] == ["a", "b"] and len(document["sides"]) == 3


def at_distance(label, time_ns, handoff_ns, count=6):
    def timed(number):
        return {8: {"time_ns": time_ns + number, "handoff_ns": handoff_ns, "verified": "passed"}}

    return [launch([8], run={"label": label}, points=timed(number)) for number in range(count)]


def test_only_launches_at_one_distance_between_the_cores_are_ranked(rank):
    mostly_near = at_distance("lucky", 400, 50, 9) + at_distance("lucky", 2000, 230)

    shared = rank(mostly_near, at_distance("a", 1000, 230), at_distance("b", 3000, 230))
    moved = [at_distance("lucky", 400, 50), at_distance("a", 1000, 230), at_distance("b", 3000, 230)]

    assert orders(shared) == [[("a", "fastest"), ("lucky", "slower"), ("b", "slower")]]
    assert orders(rank(*moved, status=6)) == [[("a", "indicative"), ("b", "slower"), ("lucky", "indicative")]]
    assert points(rank(*moved, options=["--across-distances"]))[0]["fastest"] == "lucky"


@pytest.mark.parametrize("step", [1, -1])
def test_a_lead_that_turns_round_at_a_rarer_distance_is_no_win(rank, step):
    near = at_distance("near", 400, 50, 9) + at_distance("near", 3000, 230)
    far = at_distance("far", 800, 50, 9) + at_distance("far", 1500, 230)

    document = rank(*[near, far][::step], options=["--rank"], status=6)

    assert orders(document) == [[("near", "inconclusive"), ("far", "inconclusive")]]
    assert "depends on the distance" in document["summary"] and "add more" not in document["summary"]


def test_a_file_that_is_given_twice_is_no_tie(rank):
    same = side()

    document = rank(same, same, side(2), status=6)

    assert len(document["sides"]) == 2 and "no measurement of its own" in document["not_ranked"][0]


@pytest.mark.parametrize(
    ("sides", "options", "phrase"),
    [
        ([side()], [], "only one side"),
        ([side(), side(test=PUT)], ["--rank"], "pingpong is the same job on every engine"),
        ([side(test={"test": "pingpong"}), side(test={"test": "pingpong", **PUT})], [], "give compare --rank"),
        ([[algorithms({"ring": 1})], [algorithms({"tree": 1})]], [], "give compare --rank"),
        ([[launch(run={"label": str(number)}) for number in range(33)]], [], "at most 32 sides"),
        ([[algorithms({str(number): 1 for number in range(33)})]], [], "at most 32 sides"),
    ],
)
def test_what_cannot_be_ranked_is_refused_with_what_to_do(compare, sides, options, phrase):
    finished = compare(*sides, options=options)

    assert finished.status == 2 and phrase in finished.stderr, finished


def test_the_table_and_markdown_end_in_the_answer_and_keep_a_label_as_text(compare):
    sides = labelled("a|*\x1b[2J") + labelled("b", 2) + labelled("c", 3)

    table, markdown = (compare(sides, options=["--format", name]).stdout for name in ("table", "markdown"))

    assert table.splitlines()[-1] == "Ranked: a|*?[2J is fastest at 4 of 4 sizes." and "\x1b" not in table
    assert "8 B to 4 KiB: a|*?[2J is fastest." in table
    assert markdown.splitlines()[-1] == r"Ranked: a\|\*?\[2J is fastest at 4 of 4 sizes."


def test_a_report_ranks_three_sides_but_not_two(tmp_path):
    sides = [labelled(reports.MARKUP, 2), labelled("b"), labelled("c", 3)]

    three, two = (
        reports.parse(reports.write_report(tmp_path, save(tmp_path / "all", [each for one in some for each in one])))
        for some in (sides, sides[:2])
    )

    heading, first, *_ = reports.rows_of(*reports.of_class(three, "ranking"))
    assert heading == ["Size", reports.MARKUP, "b", "c"]
    assert [cell.split()[-1] for cell in first[1:]] == ["slower", "fastest", "slower"]
    assert not reports.of_class(two, "ranking")
