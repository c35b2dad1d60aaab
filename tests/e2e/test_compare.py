"""`halftrip compare` on saved launches. Its rates of false alarms and of detection are tested in unit/compare."""

import itertools
import json
import math
import os
import random
import re
import shutil

import numpy as np
import pytest
from harness.jobs import halftrip
from harness.launches import SIZES, launch, osu_log, save
from scipy import stats

pytestmark = pytest.mark.no_runtime

IMB_PINGPONG = """\
#    Intel(R) MPI Benchmarks 2019 Update 5, MPI-1 part
# Benchmarking PingPong
# #processes = 2
       #bytes #repetitions      t[usec]   Mbytes/sec
            8         1000         2.00         4.00
           64         1000         4.00        16.00
"""


@pytest.fixture
def compare(tmp_path):
    """Each side is a list of launches or a log's text."""

    def run(old, new, *options):
        return halftrip("compare", save(tmp_path / "old", old), save(tmp_path / "new", new), *options)

    return run


@pytest.fixture
def answer(compare):
    def run(old, new, *options, status=0):
        finished = compare(old, new, "--format", "json", *options)
        assert finished.status == status, finished
        return json.loads(finished.stdout)

    return run


def six(**changes):
    return [launch(**changes) for _ in range(6)]


def verdicts(document, index=0):
    return [point["verdict"] for point in document["measurements"][index]["points"]]


def differences(document):
    return {row["name"]: (row["old"], row["new"]) for row in document["differences"]}


def test_each_size_gets_its_own_verdict_and_a_regression_exits_5(answer):
    document = answer(six(), six(factors={8: 1.5, 64: 0.5, 512: 1.02}), status=5)

    assert verdicts(document) == ["slower", "faster", "same", "same"]
    ratios = [point["ratio"] for point in document["measurements"][0]["points"]]
    assert ratios == pytest.approx([1.5, 0.5, 1.02, 1], rel=0.01)
    assert (document["verdict"], document["differences"], document["notes"]) == ("slower", [], [])


def test_the_threshold_says_which_changes_matter(answer):
    old, new = six(), six(factors={8: 1.1})

    assert verdicts(answer(old, new, status=5))[0] == "slower"
    assert verdicts(answer(old, new, "--threshold", "15%"))[0] == "same"


def test_noisy_launches_are_inconclusive_and_never_the_same(answer):
    old, new = ([launch(factors=dict.fromkeys(SIZES, 1 + step / 10)) for step in range(6)] for _ in range(2))

    assert set(verdicts(answer(old, new))) == {"inconclusive"}


@pytest.mark.parametrize("spread", [0.01, 0.05])
def test_one_points_interval_is_the_wider_of_students_and_the_permutation_tests(answer, spread):
    logs = np.random.default_rng(1).normal(0, [spread] * 4 + [0.03] * 5) + ([0] * 4 + [0.3] * 5)
    old, new = ([launch(sizes=[8], factors={8: math.exp(x)}, noise=0) for x in part] for part in (logs[:4], logs[4:]))
    deals = [(logs[list(chosen)], np.delete(logs, chosen)) for chosen in itertools.combinations(range(9), 4)]
    shuffled = sorted(abs(stats.ttest_ind(*deal, equal_var=False).statistic) for deal in deals)
    limit = max(shuffled[-1 - int(0.04 * len(deals))], stats.t.isf(0.02, 3))
    shift, error = logs[4:].mean() - logs[:4].mean(), math.hypot(stats.sem(logs[:4]), stats.sem(logs[4:]))

    (point,) = answer(old, new, status=5)["measurements"][0]["points"]

    expected = np.exp([shift - limit * error, shift, shift + limit * error])
    assert [point["low"], point["ratio"], point["high"]] == pytest.approx(expected, abs=0.001)


def test_too_few_launches_give_indicative_ratios_and_the_number_that_is_needed(answer, compare):
    old, new = six(), six(factors={8: 3})
    document = answer(old[:3], new[:3])
    point = document["measurements"][0]["points"][0]

    assert point["indicative"] and "low" not in point and point["ratio"] == pytest.approx(3, rel=0.02)
    assert "needs at least 4 launches" in compare(old[:1], new[:1]).stdout
    needed = document["launches_needed"]
    assert verdicts(answer(old[:needed], new[:needed], status=5))[0] == "slower"


def test_measurements_from_separate_launches_need_more_of_them(answer):
    def side(count, **changes):
        return [launch(test={"test": name}, **changes) for name in ("latency", "exchange") for _ in range(count)]

    # One of the 35 ways to halve 8 launches is a chance of 2.9%, which two measurements cannot both have.
    assert answer(side(4), side(4, factors={8: 3}))["launches_needed"] == 5
    assert answer(side(5), side(5, factors={8: 3}), status=5)["counts"]["slower"] == 2


def test_a_launch_that_is_given_again_is_no_more_evidence(answer, tmp_path):
    old, new = launch(), launch(factors={8: 3})
    document = answer([old] * 6, [new] * 6)
    assert (document["old"]["launches"], document["launches_needed"]) == (1, 4)
    assert "repeats 5 launches" in document["notes"][0]

    (tmp_path / "copies").mkdir()
    log = save(tmp_path / "log", osu_log(3))
    for name in "abcdef":
        shutil.copy(log, tmp_path / "copies" / name)
    copied = halftrip("compare", save(tmp_path / "old", six()), tmp_path / "copies")
    assert copied.status == 0 and "6 launches against 1" in copied.stdout


def test_a_launch_that_repeats_a_test_is_still_one_launch(answer):
    def repeated(**changes):
        parts = [launch(**changes) for _ in range(6)]
        return [[parts[0][0], *(record for part in parts for record in part[1:-1]), parts[0][-1]]]

    assert answer(repeated(), repeated(factors={8: 3}))["measurements"][0]["points"][0]["new_launches"] == 1


def test_launches_on_both_sides_count_on_one(answer):
    old = six()
    assert "the very same launches" in answer(old, old)["summary"]

    appended = answer(old, old + six(factors={8: 2}), status=5)
    assert appended["new"]["launches"] == 6
    assert appended["measurements"][0]["points"][0]["ratio"] == pytest.approx(2, rel=0.01)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"test": "exchange"}, "test (latency against exchange)"),
        ({"op": "isend"}, "op (send against isend)"),
        ({"buffers": "rotate"}, "buffers (reuse against rotate)"),
        ({"pair_count": 4}, "pairs at once (1 against 4)"),
        ({"verify": "all"}, "timed checking (no against yes)"),
    ],
)
def test_different_measurements_are_refused_with_what_differs(compare, change, named):
    finished = compare(six(), six(test=change))

    assert (finished.status, finished.stdout) == (2, "") and named in finished.stderr


def test_sampling_the_seed_and_the_name_pingpong_do_not_make_another_measurement(answer):
    other = {"test": "pingpong", "iterations": 5, "seed": 9, "verify": "off", "pairs": "neighbours"}

    assert set(verdicts(answer(six(), six(test=other)))) == {"same"}


def test_imb_pingpong_is_refused_against_osu_bw_and_matches_osu_latency(compare, answer):
    bandwidth = "# OSU MPI Bandwidth Test v5.8\n# Size      Bandwidth (MB/s)\n8    4.00\n64    16.00\n"
    refused = compare(IMB_PINGPONG, bandwidth)
    assert refused.status == 2 and "test (latency against bandwidth)" in refused.stderr

    assert "PingPong" in differences(answer(IMB_PINGPONG, osu_log(1)))["program"][0]


def test_what_a_log_does_not_state_matches_the_usual_value_and_is_listed(answer):
    document = answer(osu_log(1), [launch(test={"buffers": "rotate"}), launch()])

    (matched,) = document["measurements"]
    assert re.search(r"OLD does not state .*buffers \(reuse\)", matched["notes"][0])
    assert "All of OLD's data was not checked." in matched["notes"]
    assert ["rotate" in label for label in document["new"]["only_here"]] == [True]
    assert re.search("OLD does not state .*library.*hosts.*tuning", document["notes"][0])


def test_set_ups_are_compared_between_the_sides_and_within_each(answer):
    changed = {"hosts": ["n1", "n10", "n9"], "binding": "none", "tuning": {"UCX_TLS": "tcp"}, "version": "0.2.0"}
    new = [
        launch(run=changed | {"library": "MPICH" if i < 2 else "Open MPI"}, test={"transport": "tcp"}) for i in range(6)
    ]

    assert differences(answer(six(), new)) == {
        "library": ("Open MPI", "MPICH (2 of 6 launches); Open MPI (4 of 6 launches)"),
        "halftrip version": ("0.1.0", "0.2.0"),
        "binding": ("core", "none"),
        "hosts, besides 1 in common": ("n2", "n9; n10"),
        "transport": ("not-tcp", "tcp"),
        "UCX_TLS": ("not set", "tcp"),
    }


def test_what_only_one_side_has_is_reported(compare):
    old = [*six(sizes=[8, 64, 128]), launch(test={"test": "exchange"})]
    new = six(sizes=[8, 64, 256], points={64: {"outcome": "skipped", "reason": "no room"}})
    new[0].pop()

    finished = compare(old, new)

    assert finished.status == 0
    for phrase in ("64 B (skipped in NEW: no room)", "128 B (only in OLD)", "256 B (only in NEW)", "1 incomplete"):
        assert phrase in finished.stdout
    assert "Only in OLD\n  exchange" in finished.stdout
    assert finished.stdout.endswith("3 points could not be compared. 1 measurement is on one side only.\n")


def test_sides_with_no_size_in_common_are_refused(compare):
    finished = compare(six(sizes=[8]), six(sizes=[16]))

    assert finished.status == 2 and "8 B: only in OLD" in finished.stderr


@pytest.mark.parametrize("sizes", [SIZES, [8]])
def test_data_that_arrived_wrong_in_new_exits_3_and_in_old_is_noted(answer, sizes):
    broken = launch(sizes=sizes, points={8: {"verified": "failed"}})

    assert answer(six(), [broken], status=3)["summary"].startswith("DATA ARRIVED WRONG in NEW")
    assert answer(six(), [*six(), broken], status=3)["verdict"] == "corrupt-data"
    assert "DATA ARRIVED WRONG in OLD" in answer([*six(), broken], six())["notes"][0]


def scan(hosts, slow_sender=None):
    order = random.Random(len(hosts) + bool(slow_sender)).sample(hosts, len(hosts))
    pairs = list(itertools.permutations(order, 2))
    run, test, *points, end = launch(sizes=[8] * len(pairs), test={"test": "links", "pairs": "hosts", "window": 4})
    for point, (sender, receiver) in zip(points, pairs, strict=True):
        point.update(
            {"from": sender, "to": receiver, "from_rank": order.index(sender), "to_rank": order.index(receiver)}
        )
        point["time_ns"] *= 2 if sender == slow_sender else 1
    return [run, test, *points, end]


def test_link_scans_are_matched_by_whole_host_names_and_shown_worst_first(answer, compare):
    hosts = ["ab1-1026.x", "ab1-1027.x", *(f"n{number}" for number in range(1, 11))]
    old, new = [scan(hosts) for _ in range(6)], [scan(hosts, "ab1-1027.x") for _ in range(6)]

    points = answer(old, new, status=5)["measurements"][0]["points"]
    assert [(point["from"], point["to"]) for point in points] == list(itertools.permutations(hosts, 2))
    assert [point["from"] for point in points if point["verdict"] == "slower"] == ["ab1-1027.x"] * 11

    table = compare(old, new).stdout
    assert re.findall(r"(\S+) -> .* (?:slower|same)\n", table)[:11] == ["ab1-1027.x"] * 11
    assert "Of the 11 slower pairs, 11 are from ab1-1027.x" in table
    assert table.count("\n") < 40


def test_all_formats_show_the_same_figures_and_keep_text_as_text(answer, compare):
    nasty = "<b>|*x*\x1b[2J\n# y"
    old, new = six(), six(factors={8: 1.5}, run={"library": nasty})
    document = answer(old, new, status=5)
    table, markdown = compare(old, new).stdout, compare(old, new, "--format", "markdown").stdout

    figures = "{ratio:.3f}@{low:.3f} to {high:.3f}@slower".format(**document["measurements"][0]["points"][0])
    assert figures.replace("@", "  ") in table and figures.replace("@", " | ") in markdown
    assert differences(document)["library"][1] == nasty
    assert "<b>|*x*?[2J?# y" in table and r"\<b\>\|\*x\*?\[2J?\# y" in markdown


@pytest.mark.parametrize(
    ("words", "status", "phrase"),
    [
        (["a"], 2, "two sides"),
        (["--run", "halftrip", "run", "latency"], 2, "in quotes"),
        (["a", "b", "--keep", "c"], 2, "only with --run"),
        (["a", "b", "--threshold", "much"], 2, "--threshold"),
        (["-", "-"], 2, "only one side"),
        (["/no/such/file", "b"], 1, "cannot read /no/such/file"),
    ],
)
def test_bad_arguments_are_refused_with_the_cause(words, status, phrase):
    finished = halftrip("compare", *words)

    assert finished.status == status and phrase in finished.stderr


@pytest.fixture
def folder(tmp_path):
    """Six slow launches, a file each."""
    (tmp_path / "runs").mkdir()
    for number in range(6):
        save(tmp_path / "runs" / f"{number}.out", osu_log(2))
    return tmp_path / "runs"


def test_other_files_in_a_folder_are_left_out_and_named(folder, tmp_path):
    old = save(tmp_path / "old", "".join(osu_log(1) for _ in range(6)))
    others = {
        "README.md": "# Runs\nOf the new build.\n",
        "job.err": "",
        "job.sh": "#!/bin/sh\n# OSU latency on two nodes\nsrun osu_latency\n",
        "verdict.json": halftrip("compare", old, folder, "--format", "json").stdout,
        "rows.csv": halftrip("export", folder, "--format", "csv").stdout,
    }
    assert halftrip("report", folder, "-o", folder / "report.html").status == 0
    for name, text in others.items():
        save(folder / name, text)
    (folder / "plots").mkdir()
    os.mkfifo(folder / "pipe")

    finished = halftrip("compare", old, folder)

    assert finished.status == 5 and "6 launches against 6" in finished.stdout, finished
    assert "README.md, like others, is no result file or log" in finished.stdout
    assert set(re.findall(r"runs/(\S+) is left out", finished.stderr)) == {*others, "plots", "pipe"}
    assert others["rows.csv"].count(",imported,") == 6 * len(SIZES)


@pytest.mark.parametrize("text", ['{"type":"run","schema":1}\nnoise\n', '{"type":"run","sch', "\x1f\x8b\x08"])
def test_a_damaged_or_packed_file_in_a_folder_is_an_error(folder, text):
    (folder / "more").write_bytes(text.encode("latin-1"))

    finished = halftrip("compare", folder, folder)

    assert finished.status == 1 and "runs/more" in finished.stderr


def test_a_files_name_stays_text_in_warnings_and_errors(folder):
    save(folder / "a\x1b[2J", "notes\n")
    torn = save(folder / "b\x1b[2J", [launch()[:-1]])
    save(folder / "c\x1b[2J", '{"type":"point"}\n')

    said = halftrip("compare", folder, folder).stderr + halftrip("import", torn).stderr

    assert "\x1b" not in said and all(f"{name}?[2J" in said for name in "abc")


def one_row_logs(times_us):
    return "".join(f"# OSU MPI Latency Test v5.8\n# Size  Latency (us)\n8 {time:18.2f}\n" for time in times_us)


def test_short_logs_that_are_equal_by_chance_are_separate_launches(answer):
    old = one_row_logs([0.25, 0.25, 0.26, 0.25, 0.24, 0.25])

    slower = answer(old, one_row_logs([0.50, 0.50, 0.51, 0.50, 0.50, 0.49]), status=5)
    alike = answer(old, one_row_logs([0.25, 0.26, 0.25, 0.25, 0.24, 0.27]))

    assert [each[side]["launches"] for each in (slower, alike) for side in ("old", "new")] == [6] * 4
    assert "rounding" not in str(slower["measurements"][0]["notes"])


def test_a_change_of_one_last_digit_is_no_regression(answer):
    document = answer(one_row_logs([0.15] * 6), one_row_logs([0.16] * 6))

    assert verdicts(document) == ["inconclusive"]
    assert "may be rounding" in document["measurements"][0]["notes"][-1]


def test_engines_that_each_keep_their_own_library_are_no_difference(answer):
    def both(shmem_library):
        other = six(run={"library": shmem_library, "tuning": {"SHMEM_X": "1"}})
        for records in other:
            records[1] = {**records[1], "engine": "shmem", "op": "put"}
        return six() + other

    assert differences(answer(both("one"), both("one"))) == {}
    assert list(differences(answer(both("one"), both("another")))) == ["library"]


def minimal(test, ranks=2, **changes):
    """With no parameter but those given."""
    records = six(run={"ranks": ranks})
    for one in records:
        one[1] = {"type": "test", "id": 0, "test": test, "engine": "mpi", "op": "send", **changes}
    return records


@pytest.mark.parametrize(
    ("test", "named"),
    [
        ("allreduce", "ranks (4 against 64)"),
        ("alltoall", "ranks (4 against 64)"),
        ("rate", "pairs at once (2 against 32)"),
    ],
)
def test_other_ranks_make_another_measurement_even_in_a_file_with_few_keys(compare, test, named):
    finished = compare(minimal(test, 4), minimal(test, 64))

    assert finished.status == 2 and named in finished.stderr


def test_files_that_have_no_rates_get_no_empty_columns(compare):
    finished = compare(minimal("bandwidth", window=64), minimal("bandwidth", window=64))

    assert "OLD (us)" in finished.stdout and "MB/s" not in finished.stdout


def test_halftrips_bandwidth_against_osu_bw_is_told_which_operation_matches(compare):
    log = "# OSU MPI Bandwidth Test v5.8\n# Size      Bandwidth (MB/s)\n8    4.00\n64    16.00\n"

    refused = compare(log, minimal("bandwidth"))

    assert refused.status == 2 and "give halftrip --op isend" in refused.stderr
    assert compare(log, minimal("bandwidth", op="isend")).status == 0


def test_a_side_whose_launch_died_before_its_first_test_is_refused(compare):
    finished = compare(six(), [launch()[:1]])

    assert finished.status == 2 and "NEW holds no test" in finished.stderr
