"""`halftrip export`, on a file from format version 1 and on what people and crashes do to such files."""

import codecs
import json
import re

import jsonschema
import pytest
from harness.jobs import HALFTRIP, halftrip
from harness.processes import execute
from harness.results import SAMPLES, SCHEMA, VALIDATOR, csv_rows, of_type, read_records, table_rows

pytestmark = pytest.mark.no_runtime

SAMPLE = SAMPLES / "version-1.jsonl"
WHOLE = SAMPLE.read_bytes()
LINES = WHOLE.splitlines(keepends=True)
# The sample's first launch: run, test, three points and end.
FIRST = LINES[:6]
FIRST_SIZES = ["0", "8", "65536"]


@pytest.fixture
def records():
    return read_records(SAMPLE)


@pytest.fixture(scope="module")
def sample_csv():
    return halftrip("export", SAMPLE, "--format", "csv").stdout


def sizes(exported):
    assert exported.status == 0, exported
    return [row["bytes"] for row in csv_rows(exported.stdout)]


def assert_refused(exported, line, phrase):
    assert (exported.status, len(exported.messages)) == (1, 1), exported
    assert f"input.jsonl, line {line}: " in exported.messages[0] and phrase in exported.messages[0], exported


def test_a_version_1_file_opens_whole_as_json(records):
    exported = halftrip("export", SAMPLE, "--format", "json")

    assert (exported.status, exported.stderr) == (0, "")
    found = []
    for launch in json.loads(exported.stdout)["launches"]:
        found.append({"type": "run", **launch["run"]})
        for test in launch["tests"]:
            points = test.pop("points")
            found += [{"type": "test", **test}, *({"type": "point", **point} for point in points)]
        found += [{"type": "warning", **warning} for warning in launch["warnings"]]
        found.append({"type": "end", "complete": launch["complete"]})
    assert sorted(found, key=lambda record: record["type"]) == sorted(records, key=lambda record: record["type"])


def test_a_version_1_file_opens_whole_as_csv_and_as_tables(records, sample_csv):
    points, rows = of_type(records, "point"), csv_rows(sample_csv)

    assert [(int(row["bytes"]), row["outcome"]) for row in rows] == [(p["bytes"], p["outcome"]) for p in points]
    for row, point in zip(rows, points, strict=True):
        for column, key, unit in [("time_us", "time_ns", 1e3), ("low_us", "low_ns", 1e3), ("mb_per_s", "mb_per_s", 1)]:
            shown = float(row[column]) * unit if row[column] else None
            assert shown == pytest.approx(point.get(key), rel=1e-5)
    assert halftrip("export", SAMPLE).stdout.count("Time (us)") == len(of_type(records, "test"))


def test_the_table_has_digits_for_a_50_ns_operation_and_marks_only_what_did_not_converge(records, export):
    records[3].update(time_ns=50.12, low_ns=49.87, high_ns=50.33, outcome="converged")
    records[4].update(outcome="out-of-time")

    rows = table_rows(export(records[:6], "table").stdout)

    assert rows["8 B"][:3] == ["0.05012", "0.04987", "0.05033"]
    assert (rows["8 B"][-1], rows["64 KiB"][-1]) == ("ok", "*")


def test_files_joined_by_cat_named_in_turn_or_piped_read_alike(export, sample_csv):
    twice = sample_csv + sample_csv.split("\r\n", 1)[1]

    assert export(WHOLE + WHOLE).stdout == twice
    assert export(WHOLE.rstrip() + WHOLE).stdout == twice
    with SAMPLE.open() as piped:
        assert execute([HALFTRIP, "export", SAMPLE, "-", "--format", "csv"], stdin=piped).stdout == twice


@pytest.mark.parametrize(
    "contents",
    [
        pytest.param(codecs.BOM_UTF8 + WHOLE, id="BOM"),
        pytest.param(WHOLE.replace(b"\n", b"\r\n"), id="CRLF"),
        pytest.param(b"\n" + WHOLE.replace(b"\n", b" \n\n"), id="blank lines"),
        pytest.param(WHOLE.replace(b'"bytes":8,', b'"bytes":8.0,'), id="whole numbers as reals"),
        pytest.param(WHOLE.replace(b"}\n", b',"later":{"a":[1]}}\n'), id="unknown keys"),
        pytest.param(WHOLE.replace(b"\n", b'\n{"type":"later","bytes":"many"}\n'), id="unknown types"),
    ],
)
def test_a_harmless_difference_changes_nothing(export, sample_csv, contents):
    assert contents != WHOLE

    exported = export(contents)

    assert (exported.status, exported.stdout) == (0, sample_csv)
    assert "input.jsonl" not in exported.stderr


@pytest.mark.parametrize("damaged", ["Point", "point "])
def test_a_point_whose_type_is_damaged_is_not_dropped_in_silence(export, records, damaged):
    records[2]["type"] = damaged

    exported = export(records[:6])

    assert sizes(exported) == FIRST_SIZES[1:]
    assert "line 3: this line is left out" in exported.stderr


@pytest.mark.parametrize("rest", [b"", b"\n", b"\0" * 100], ids=["nothing", "a newline", "zeros"])
@pytest.mark.parametrize("next_file", [False, True], ids=["last", "then another file"])
def test_a_torn_line_is_dropped_with_a_warning(export, rest, next_file):
    exported = export(b"".join(FIRST[:4]) + FIRST[4][:60] + rest + b"".join(FIRST) * next_file)

    assert sizes(exported) == FIRST_SIZES[:2] + FIRST_SIZES * next_file
    assert re.search(r"warning: .*line 5: .*cut short", exported.stderr), exported


def test_a_launch_with_no_end_is_incomplete_in_every_format(export):
    cut = b"".join(FIRST[:-1])

    assert sizes(export(cut)) == FIRST_SIZES
    assert "incomplete" in export(cut).stderr
    assert "INCOMPLETE" in export(cut, "table").stdout
    launches = json.loads(export(cut + b"".join(FIRST), "json").stdout)["launches"]
    assert [launch["complete"] for launch in launches] == [False, True]


@pytest.mark.parametrize(
    ("line", "key", "value"),
    [
        (1, "schema", 2),
        (1, "hosts", "node01"),
        (2, "test", 7),
        (4, "time_ns", "250"),
        (4, "time_ns", -1),
        (4, "time_ns", 0),
        (4, "bytes", 8.5),
        (4, "samples_ns", [1, "2"]),
        (4, "verified", "FAILED"),
        (6, "complete", "yes"),
    ],
)
def test_a_value_that_the_schema_forbids_is_refused_with_its_line_and_key(export, records, line, key, value):
    records[line - 1][key] = value

    assert not VALIDATOR.is_valid(records[line - 1])
    assert_refused(export(records), line, key)


@pytest.mark.parametrize(
    ("line", "text", "phrase"),
    [
        (1, b"Loading modules", "not a line of JSON"),
        (3, b"\xff\xfe\x00garbage", "not a line of JSON"),
        (3, b'{"type":"point","test":0,"by', "not a line of JSON"),
        (3, b'{"type":"point","test":0,"time_ns":NaN}', "not a line of JSON"),
        (3, b'{"type":"point","test":0,"bytes":1,"bytes":2}', "duplicate"),
        (3, b"[1, 2]", '"type"'),
        (3, b'{"type":"point","test":9}', "test 9"),
        (1, b'{"type":"point","test":0}', "outside any launch"),
    ],
)
def test_a_line_that_does_not_belong_is_refused_with_its_number(export, line, text, phrase):
    assert_refused(export(b"".join([*FIRST[: line - 1], text + b"\n", *FIRST[line - 1 :]])), line, phrase)


def test_a_file_that_is_empty_or_absent_is_named(export, tmp_path):
    for exported in (export(b""), halftrip("export", tmp_path / "absent"), halftrip("export", tmp_path)):
        assert (exported.status, len(exported.messages), exported.stdout) == (1, 1, ""), exported
        assert str(tmp_path) in exported.messages[0]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@A1", '=A1,"b"'])
def test_a_cell_that_looks_like_a_formula_is_marked_as_text(export, records, text):
    records[0]["library"] = text

    assert csv_rows(export(records).stdout)[0]["library"] == "'" + text


def test_commas_quotes_and_line_breaks_survive_csv(export, records):
    records[0]["library"] = 'one, "two"\r\nthré'

    assert csv_rows(export(records).stdout)[0]["library"] == records[0]["library"]


def test_control_characters_in_a_file_do_not_reach_the_terminal(export, records):
    text = "a\x1b[2J\x07\r\x9bz"
    records[0].update(library=text, hosts=[text], binding=text)
    records[1].update(op=text, time_means=text)
    records[2] = {"type": "point", "test": 0, "bytes": 1, "outcome": "skipped", "reason": text}
    records.insert(3, {"type": "warning", "code": text, "message": text})

    exported = export(records, "table")

    assert exported.stdout.count("a?[2J???z") == 6, exported
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", exported.stdout + exported.stderr)


def test_the_schema_is_well_formed_and_open_to_additions(records):
    jsonschema.Draft7Validator.check_schema(SCHEMA)

    assert VALIDATOR.is_valid({"type": "later", "bytes": "many"})
    assert all(VALIDATOR.is_valid({**record, "later": [1]}) for record in records)
