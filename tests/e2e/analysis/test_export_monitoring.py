"""`halftrip export` for Prometheus, JUnit and Bencher. Every output here also goes through its format's own check."""

import json
import re
import shutil

import jsonschema
import pytest
from harness.jobs import halftrip
from harness.launches import osu_log, save
from harness.nights import HOSTS, adapter, scan, sweep
from harness.processes import execute
from harness.reports import MARKUP, finding, gap, launch, point
from harness.results import SAMPLES, VALIDATOR, csv_rows

pytestmark = pytest.mark.no_runtime

SLOW = finding("slow-sender", "n2 sends slowly", host="n2", adapter="eth1", action="Replace its cable.")
DOWN = adapter("n1", "eth2", tested=False, up=False, reason="it is down")
ODD_TEXT = f'{MARKUP} \\ " }} \n # é'
SAMPLE = re.compile(r'halftrip_(\w+)(?:\{((?:\w+="(?:[^"\\]|\\[\\"n])*",?)+)\})? (\S+)')

# As https://bencher.dev/bmf.json has it, with the lengths of names from its reference; version 1 as its source has it.
METRIC = {
    "type": "object",
    "required": ["value"],
    "propertyNames": {"enum": ["value", "lower_value", "upper_value"]},
    "additionalProperties": {"type": "number"},
}
MEASURES = {"type": "object", "propertyNames": {"pattern": "^[a-z-]{1,64}$"}, "additionalProperties": METRIC}
VARIANTS = {"type": "array", "items": {"required": ["measures"], "properties": {"measures": MEASURES}}}


def two_rails():
    return [scan(adapters=[DOWN], noise=0), scan(rail="eth1", senders={"n2": 0.5}, findings=[SLOW], noise=0)]


def pooled(name, *times_ns):
    return [launch(point(8, time_ns), run={"pool": name}) for time_ns in times_ns]


@pytest.fixture
def exported(tmp_path):
    def run(launches, form, *options):
        done = halftrip("export", save(tmp_path / "input", launches), "--format", form, *options)
        assert done.status == 0, done
        return done.stdout

    return run


class Metrics(list):
    def of(self, name, *keys, **wanted):
        """The family's values by those labels, of the samples that have the wanted ones."""
        found = [(labels, value) for own, labels, value in self if own == name and wanted.items() <= labels.items()]
        values = {" ".join(labels.get(key, "") for key in keys): value for labels, value in found}
        assert len(values) == len(found)
        return values


@pytest.fixture
def prometheus(exported, tmp_path):
    if not shutil.which("promtool"):
        pytest.skip("there is no promtool; `scripts/install-packages.sh promtool` installs it")

    def run(launches, *options):
        text = exported(launches, "prometheus", *options)
        with save(tmp_path / "metrics.prom", text).open() as file:
            checked = execute(["promtool", "check", "metrics"], stdin=file)
        assert (checked.status, checked.stdout, checked.stderr) == (0, "", ""), checked
        # promtool lets a repeated series and a time stamp pass, and node_exporter takes neither.
        samples = [SAMPLE.fullmatch(line).groups() for line in text.split("\n") if line and line[0] != "#"]
        assert len({sample[:2] for sample in samples}) == len(samples)
        return Metrics(
            (name, {k: json.loads(v) for k, v in re.findall(r'(\w+)=("(?:[^"\\]|\\.)*")', labels or "")}, float(value))
            for name, labels, value in samples
        )

    return run


@pytest.fixture
def junit(exported):
    reader = pytest.importorskip("junitparser", reason="`scripts/install-packages.sh test` installs junitparser")

    def run(launches, *options):
        """For each suite, its cases' results by their names; None is a pass."""
        document = reader.JUnitXml.fromstring(exported(launches, "junit", *options).encode())

        def counts():
            return [(one.tests, one.failures, one.errors, one.skipped) for one in (document, *document)]

        stated = counts()
        document.update_statistics()
        assert counts() == stated
        suites = [{case.name: next(iter(case.result), None) for case in suite} for suite in document]
        assert sum(map(len, suites)) == document.tests
        return suites

    return run


@pytest.fixture
def bencher(exported):
    def distinct(members):
        assert len(dict(members)) == len(members)
        return dict(members)

    def run(launches, form="bencher"):
        document = json.loads(exported(launches, form), object_pairs_hook=distinct)
        names = {"type": "object", "propertyNames": {"minLength": 1, "maxLength": 1024}}
        jsonschema.validate(document, {**names, "additionalProperties": MEASURES if form == "bencher" else VARIANTS})
        return document

    return run


def outcomes(suite):
    return {name: type(result).__name__ for name, result in suite.items() if result is not None}


def test_the_made_up_launches_fit_the_schema():
    for record in [*two_rails()[0], *two_rails()[1], *sweep(0, {8: 100})]:
        VALIDATOR.validate(record)


def test_prometheus_gets_a_sweep_in_base_units_pooled_as_the_csv_is(prometheus, exported):
    launches = pooled("a", 1000, 4000, 2000)
    (row,) = csv_rows(exported(launches, "csv"))

    metrics = prometheus(launches)

    assert [metrics.of(f"time{end}_seconds", "size")["8"] for end in ("_low", "", "_high")] == [1e-6, 2e-6, 4e-6]
    assert metrics.of("bandwidth_bytes_per_second")[""] == float(row["mb_per_s"]) * 1e6 == 4e6
    assert metrics.of("launches", "test") == {"latency": 3}


@pytest.mark.parametrize(("pool", "expected"), [("runs", 5e-6), ("all", 3e-6), ("none", 6e-6)])
def test_prometheus_gets_the_newest_run_wherever_it_stands(prometheus, pool, expected):
    older, newer = pooled("a", 1000, 2000, 3000), pooled("b", 4000, 6000)

    assert prometheus([*newer, *older], "--pool", pool).of("time_seconds") == {"": expected}


def test_measurements_that_read_alike_are_still_different_series(prometheus):
    metrics = prometheus([launch(point(8, 1000)), launch(point(8, 2000), alloc="malloc")])

    assert sorted(metrics.of("time_seconds", "measurement").values()) == [1e-6, 2e-6]


def test_prometheus_gets_each_hosts_adapters_with_the_verdict_findings_and_time(prometheus):
    metrics = prometheus(two_rails())

    each = {f"{host} {rail}": 0 for host in HOSTS for rail in ("eth0", "eth1")}
    assert metrics.of("adapter_fault", "host", "adapter") == {**each, "n2 eth1": 1}
    assert metrics.of("adapter_tested", "host", "adapter") == {**dict.fromkeys(each, 1), "n1 eth2": 0}
    assert metrics.of("adapter_send_bytes_per_second", "host", "adapter") == {
        **dict.fromkeys(each, 1e10),
        "n2 eth1": 5e9,
    }
    assert set(metrics.of("adapter_receive_bytes_per_second", "host", "adapter").values()) == {1e10}
    assert metrics.of("adapter_latency_seconds", host="n1", adapter="eth0") == {"": 1.5e-6}
    assert metrics.of("adapter_findings", "host", "adapter", "kind") == {"n2 eth1 slow-sender": 1}
    assert list(metrics.of("scan_verdict", "measurement", verdict="fault").values()) == [0, 1]
    assert list(metrics.of("findings", "measurement", kind="slow-sender").values()) == [0, 1]
    assert list(metrics.of("timestamp_seconds", "measurement").values()) == [1772330400, 1772330401]  # date -d ... +%s


def test_prometheus_gets_an_adapters_limit_firmware_and_new_errors(prometheus):
    counters = [{"name": "rx_errors", "before": 5, "after": 12}, {"name": "was_reset", "before": 9, "after": 1}]

    metrics = prometheus([scan(adapters=[adapter("n3", "eth0", limit_mb_per_s=12000, counters=counters)])])

    assert metrics.of("adapter_errors", "host") == {**dict.fromkeys(HOSTS, 0), "n3": 7}
    assert metrics.of("adapter_limit_bytes_per_second", "host") == {"n3": 1.2e10}
    assert metrics.of("adapter_info", "firmware", host="n3") == {"1.0": 1}


def test_series_grow_with_the_hosts_and_not_with_the_pairs(prometheus):
    def count(size):
        hosts = [f"n{number}" for number in range(size)]
        slow = [finding("slow-link", "slow", to=b, **{"from": a}) for a in hosts for b in hosts if a != b]
        return len(prometheus([scan(hosts=hosts, findings=slow)]))

    assert count(15) - count(10) == count(10) - count(5)


def test_figures_of_an_adapter_that_may_not_have_carried_them_are_left_out(prometheus):
    metrics = prometheus([scan(adapters=[adapter("n4", "eth0", tested=False, reason="no bytes")])])

    for family in ("adapter_send_bytes_per_second", "adapter_fault"):
        assert set(metrics.of(family, "host")) == set(HOSTS) - {"n4"}


@pytest.mark.parametrize("records", [scan(verdict="none"), scan()[:-1]], ids=["no verdict", "killed"])
def test_prometheus_calls_no_adapter_healthy_without_a_verdict(prometheus, records):
    metrics = prometheus([records])

    assert metrics.of("scan_verdict", "verdict") == {"fault": 0, "no-fault": 0, "none": 1}
    assert metrics.of("adapter_fault") == {}
    assert metrics.of("last_run_complete") == metrics.of("complete") == {"": records[-1]["type"] == "end"}


def test_wrong_data_in_one_launch_leaves_a_size_no_time(prometheus, junit, bencher):
    launches = [*pooled("a", 1000), launch(point(8, 1000, verified="failed"), run={"pool": "a"})]

    assert (prometheus(launches).of("wrong_data"), prometheus(launches).of("time_seconds")) == ({"": 1}, {})
    assert outcomes(*junit(launches)) == {"8 B": "Failure"}
    assert bencher(launches) == {}


def test_text_from_a_file_stays_text(prometheus, junit, bencher):
    found = finding(ODD_TEXT, ODD_TEXT, host=ODD_TEXT)
    launches = [scan(rail=ODD_TEXT, hosts=[ODD_TEXT, "b", "c"], findings=[found], run={"library": ODD_TEXT})]

    assert prometheus(launches).of("adapter_findings", "host", "adapter", "kind") == {" ".join([ODD_TEXT] * 3): 1}
    assert junit(launches)[0]["verdict"].text == f"{ODD_TEXT}: {ODD_TEXT}\n"
    assert any(name.endswith(f": {ODD_TEXT} {ODD_TEXT}") for name in bencher(launches))


@pytest.mark.parametrize("text", [(SAMPLES / "version-1.jsonl").read_text(), osu_log(1)], ids=["old file", "log"])
def test_older_files_and_other_tools_logs_are_exported_too(prometheus, junit, bencher, exported, text):
    timed = [row for row in csv_rows(exported(text, "csv")) if row["time_us"] and not row["from"]]

    assert len(prometheus(text).of("time_seconds", "measurement", "size")) == len(timed) > 0
    assert sum(name.endswith("B") for name in bencher(text)) == len(timed)
    assert sum(name.endswith("B") and result is None for suite in junit(text) for name, result in suite.items()) == len(
        timed
    )


def test_junit_has_a_case_for_each_host_and_adapter(junit):
    first, second = junit(two_rails())

    assert set(first) == {"verdict", "n1 eth2", *(f"{host} eth0" for host in HOSTS)}
    assert outcomes(first) == {"n1 eth2": "Skipped"} and first["n1 eth2"].message == "not tested: it is down"
    assert outcomes(second) == {"verdict": "Failure", "n2 eth1": "Failure"}
    failure = second["n2 eth1"]
    assert (failure.type, failure.message, failure.text) == ("slow-sender", SLOW["message"], SLOW["action"])


@pytest.mark.parametrize(
    ("found", "failed", "skipped"),
    [
        (finding("slow-link", "m", to="n2", **{"from": "n1"}), ["n1", "n2"], []),
        (finding("below-link-rate", "m", hosts=["n3", "n4"]), ["n3", "n4"], []),
        (finding("a-later-kind", "m", host="n5"), ["n5"], []),
        (finding("slow-uplink", "m", hosts=["n1", "n2"]), [], ["n1", "n2"]),
        (finding("slow-fabric", "m"), [], HOSTS),
    ],
    ids=lambda value: value["kind"] if isinstance(value, dict) else "",
)
def test_a_fault_that_one_rail_reports_for_all_fails_its_hosts_on_each(junit, found, failed, skipped):
    suites = junit([scan(findings=[found]), scan(rail="eth1", verdict="fault")])

    for rail, suite in zip(("eth0", "eth1"), suites, strict=True):
        named = {f"{host} {rail}": "Failure" for host in failed} | {f"{host} {rail}": "Skipped" for host in skipped}
        assert outcomes(suite) == {"verdict": "Failure", **named}


def test_what_is_no_fault_fails_nothing(junit):
    notes = [finding("odd-host", "m", host="n1"), finding("contention", "m")]

    assert outcomes(*junit([scan(findings=notes, verdict="no-fault")])) == {}


@pytest.mark.parametrize(
    "records",
    [scan(verdict="none"), scan()[:-1], [*scan()[:2], scan(verdict="none")[-1]], [*scan()[:-1], sweep(0, {})[-1]]],
    ids=["no verdict", "killed", "no points", "older file"],
)
def test_nothing_passes_in_a_scan_without_a_verdict(junit, records):
    (suite,) = junit([records])

    assert outcomes(suite) == {"verdict": "Error", **{f"{host} eth0": "Skipped" for host in HOSTS}}


def test_junit_has_a_case_for_each_size_and_one_for_the_launches(junit):
    killed = launch(point(8, 1000), point(16, 1000, outcome="cut-short"), gap(32), complete=False)

    (suite,) = junit([killed])

    assert suite["8 B"] is None and outcomes(suite) == {"launches": "Error", "16 B": "Error", "32 B": "Skipped"}


def test_a_launch_that_ended_before_its_first_test_is_an_error(junit, prometheus):
    launches = [sweep(0, {8: 1000}), sweep(1, {})[:1]]

    assert [outcomes(suite) for suite in junit(launches)] == [{}, {"launches": "Error"}]
    assert prometheus(launches).of("last_run_complete") == {"": 0}


def test_a_survey_gives_its_sweeps_and_its_scan_and_needs_no_verdict(junit, prometheus):
    *sweeps, _ = launch(point(8, 1000), finding("eager-limit", "a step"), part_of="survey")
    _, *scanned = scan(rail=None, verdict="none")
    scanned[0] |= {"id": 1, "part_of": "survey"}
    survey = [*sweeps, *(record | {"test": 1} if record["type"] == "point" else record for record in scanned)]

    measured, links = junit([survey])

    assert outcomes(measured) == {} and set(outcomes(links).values()) == {"Skipped"} and set(HOSTS) < set(links)
    assert prometheus([survey]).of("complete", "test") == {"latency": 1, "links": 1}


def test_bencher_gets_each_size_with_its_interval_and_each_adapter(bencher):
    launches = [*pooled("a", 1000, 4000, 2000), *two_rails()]

    document = bencher(launches)

    assert document["latency, mpi send: 8 B"] == {
        "latency": {"value": 2000, "lower_value": 1000, "upper_value": 4000},
        "throughput": {"value": 5e5, "lower_value": 2.5e5, "upper_value": 1e6},
        "bandwidth": {"value": 4, "lower_value": 2, "upper_value": 8},
    }
    assert document["links, mpi isend, pairs of hosts, on eth1, 512 KiB: n2 eth1"]["send-bandwidth"] == {"value": 5000}
    assert len(document) == 1 + 2 * (len(HOSTS) + 1)
    assert bencher(launches, "bencher-v1") == {name: [{"measures": one}] for name, one in document.items()}


def test_a_name_too_long_for_bencher_is_refused(tmp_path):
    done = halftrip("export", save(tmp_path / "input", [scan(hosts=["a" * 1024, "b"])]), "--format", "bencher")

    assert (done.status, done.stdout) == (1, "") and "at most 1024 bytes" in done.stderr, done


@pytest.mark.parametrize("form", ["prometheus", "junit", "bencher"])
def test_a_damaged_file_prints_nothing(tmp_path, form):
    done = halftrip("export", save(tmp_path / "input", [scan(), [{"type": "point"}]]), "--format", form)

    assert (done.status, done.stdout, len(done.messages)) == (1, "", 1), done
