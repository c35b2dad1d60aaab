"""Launches with different labels are never pooled, and every command shows the label."""

import json
import re
from xml.etree import ElementTree

import pytest
from harness import reports
from harness.jobs import halftrip
from harness.launches import SIZES, launch, osu_log, save
from harness.results import csv_rows, of_type

pytestmark = pytest.mark.no_runtime

ODD = 'a, "b" <i>&'


def labelled(label, factor, day=1):
    run = {"pool": f"p{day}", "started": f"2026-03-{day:02}T02:00:00Z"} | ({"label": label} if label else {})
    return [launch(factors=dict.fromkeys(SIZES, factor), run=run) for _ in range(6)]


@pytest.fixture
def mixed(tmp_path):
    """At 8 B, about 1, 2 and 4 us."""
    return save(tmp_path / "mixed.jsonl", labelled(ODD, 1) + labelled("tuned", 2) + labelled(None, 4))


def exported(path, name):
    finished = halftrip("export", path, "--format", name, "--pool", "all")
    assert finished.status == 0, finished
    return finished.stdout


def test_the_table_and_the_csv_pool_each_label_by_itself(mixed):
    rows = [row for row in csv_rows(exported(mixed, "csv")) if row["bytes"] == "8"]

    assert [(row["label"], round(float(row["time_us"])), row["launches"]) for row in rows] == [
        (ODD, 1, "6"),
        ("tuned", 2, "6"),
        ("", 4, "6"),
    ]
    assert re.findall(r"Label +(.*)", exported(mixed, "table")) == [ODD, "tuned"]


def test_the_formats_for_monitoring_have_a_measurement_for_each_label(mixed):
    names = [f"latency, mpi send, label {ODD}", "latency, mpi send, label tuned", "latency, mpi send"]

    bencher = json.loads(exported(mixed, "bencher"))
    suites = ElementTree.fromstring(exported(mixed, "junit"))
    samples = re.findall(
        r'^halftrip_time_seconds\{.*?(?:,label="(.*)")?,size="8"\} (.*)', exported(mixed, "prometheus"), re.M
    )

    assert [round(bencher[f"{name}: 8 B"]["latency"]["value"] / 1000) for name in names] == [1, 2, 4]
    assert [suite.get("name") for suite in suites] == names
    assert [(label, round(float(time) * 1e6)) for label, time in samples] == [
        (ODD.replace('"', r"\""), 1),
        ("tuned", 2),
        ("", 4),
    ]


def test_a_report_has_a_curve_and_a_set_up_for_each_label(mixed, tmp_path):
    page = reports.parse(reports.write_report(tmp_path, mixed))

    legend = reports.text_of(reports.of_class(page, "legend")[0])
    assert legend == f"{ODD}: mpi send tuned: mpi send mpi send"
    assert "median of 6 launches" in reports.text_of(page)
    assert [ODD in reports.text_of(card) for card in reports.of_class(page, "card")] == [True, False, False]


def test_history_follows_each_label_by_itself(tmp_path):
    nights = [labelled("steady", 1, day) + labelled("tuned", 2 if day < 12 else 4, day) for day in range(1, 17)]

    finished = halftrip("history", save(tmp_path / "nights", [each for night in nights for each in night]))

    assert finished.status == 5 and "4 slowdowns" in finished.stdout, finished
    assert "label tuned" in finished.stdout and "label steady" not in finished.stdout


@pytest.fixture
def compare(tmp_path):
    return lambda old, new: halftrip("compare", save(tmp_path / "old", old), save(tmp_path / "new", new))


def test_old_and_new_are_compared_whatever_their_labels_are(compare):
    finished = compare(labelled("v1", 1), labelled("v2", 2))

    assert finished.status == 5 and "label: v1 in OLD, v2 in NEW" in finished.stdout
    assert "old (label v1), 6 launches" in finished.stdout


def test_sides_that_mix_labels_are_matched_by_label_or_refused(compare):
    old = labelled("a", 1) + labelled("b", 2)

    matched = compare(old, labelled("b", 2) + labelled("a", 1))
    refused = compare(old, labelled("c", 1))

    assert matched.status == 0 and "label a (6 launches against 6)" in matched.stdout
    assert refused.status == 2 and "OLD mixes labels" in refused.stderr


@pytest.mark.parametrize("contents", [osu_log(1), labelled("earlier", 1)[:1]], ids=["log", "results"])
def test_import_gives_its_label_to_every_launch(tmp_path, contents):
    finished = halftrip("import", save(tmp_path / "input", contents), "--label", ODD)

    assert [run["label"] for run in of_type([*map(json.loads, finished.stdout.splitlines())], "run")] == [ODD]


@pytest.mark.parametrize("command", [["import", "log"], ["run", "latency"]])
@pytest.mark.parametrize(("label", "phrase"), [("", "empty"), (" ", "empty"), ("x" * 101, "at most 100 bytes")])
def test_an_empty_or_very_long_label_is_refused(command, label, phrase):
    finished = halftrip(*command, "--label", label)

    assert finished.status == 2 and phrase in finished.stderr
