"""`halftrip history` on made-up nights. Its rates of false alarms and of detection are tested in unit/analysis."""

import json
import random

import pytest
from harness.jobs import HALFTRIP, halftrip
from harness.launches import osu_log, save
from harness.nights import HOSTS, adapter, scan, started, sweep
from harness.processes import execute
from harness.reports import finding

pytestmark = pytest.mark.no_runtime

SLOW = finding("slow-sender", "n2 sends slowly", host="n2", adapter="eth0")
NEAR, FAR = {"handoff_ns": 55}, {"handoff_ns": 235}


@pytest.fixture
def history(tmp_path):
    def run(launches, *options, status):
        done = halftrip("history", save(tmp_path / "nights.jsonl", launches), "--format", "json", *options)
        assert done.status == status, done
        return json.loads(done.stdout)

    return run


def events(document, *keys):
    """Each event's night and type, and these of its keys."""
    nights = {started(night)[:10]: night for night in range(100)}
    return [(nights[one["night"][:10]], one["event"], *map(one.get, keys)) for one in document["events"]]


def sweeps(*times_ns, **more):
    """A night for each time, which is that of 8 bytes. Another size stays as it is."""
    return [sweep(night, {8: time_ns, 64: 2000}, **more) for night, time_ns in enumerate(times_ns)]


def slow_from(first, nights=30, **changes):
    return [scan(night, **(changes if night >= first else {})) for night in range(nights)]


def test_steady_nights_are_an_all_clear(history):
    document = history([*slow_from(30), *sweeps(*[1000] * 30)], status=0)

    assert (document["nights"], document["figures"], document["events"]) == (30, 3 * len(HOSTS) + 2 + 2, [])


def test_a_step_is_given_with_its_night_and_both_levels_in_whatever_order_the_launches_come(history):
    launches = sweeps(*[1000] * 20, *[1100] * 10)
    random.Random(1).shuffle(launches)

    document = history(launches, status=5)

    levels = (pytest.approx(1.0, rel=0.01), pytest.approx(1.1, rel=0.01))
    assert events(document, "bytes", "before", "after", "unit", "state") == [(20, "slower", 8, *levels, "us", "holds")]


@pytest.mark.parametrize(
    ("times_ns", "expected", "status"),
    [
        ([1000] * 7 + [1500], [(7, "slower", "holds")], 5),
        ([1000] * 20 + [1500] * 2, [(20, "slower", "holds")], 5),
        ([1000] * 20 + [800] * 10, [(20, "faster", None)], 0),
        ([1000] * 20 + [1300] * 10 + [1000] * 10, [(20, "slower", "over"), (30, "faster", None)], 0),
        ([1000] * 20 + [1300] * 10 + [1000], [(20, "slower", "over"), (30, "faster", None)], 0),
        ([1000] * 20 + [1600] * 10 + [1300] * 10, [(20, "slower", "holds"), (30, "faster", None)], 5),
        ([1000] * 20 + [1030] * 20, [], 0),
        ([1000] * 10 + [3000] + [1000] * 10, [], 0),
        ([1000] * 10 + [3000] + [1000] * 10 + [1500], [], 6),
        ([1000] * 3 + [2000] * 5, [], 6),
    ],
    ids=[
        *("last night", "last two", "faster", "mended", "just mended", "half mended", "small", "one bad night"),
        *("within earlier noise", "too short to show"),
    ],
)
def test_the_status_says_whether_a_slowdown_holds(history, times_ns, expected, status):
    assert events(history(sweeps(*times_ns), status=status), "state") == expected


def test_the_threshold_and_the_first_date_can_be_set(history):
    launches = sweeps(*[1000] * 20, *[1100] * 10)

    assert history(launches, "--threshold", "15%", status=0)["events"] == []
    assert history(launches, "--since", "2026-03-21", status=0)["nights"] == 10


@pytest.mark.parametrize("launches", [sweeps(*[1000] * 7), slow_from(7, 7)], ids=["sweeps", "scans"])
def test_seven_nights_are_too_few(history, launches):
    assert "too few nights: 7, where 8 are needed" in history(launches, status=6)["summary"]


def test_the_launches_of_a_run_are_one_night_whose_value_is_their_median(history):
    def run(night, *times_ns):
        # An hour apart, so that only their name joins them. It is the same each night, as `--pool` can make it.
        return [sweep(night, {8: time_ns}, 3600 * i, {"pool": "mine"}) for i, time_ns in enumerate(times_ns)]

    steady = [one for night in range(11) for one in run(night, 1000, 1000, 1000)]

    assert history([*steady, *run(11, 1000, 1000, 5000)], status=0)["nights"] == 12
    assert events(history([*steady, *run(11, 5000, 5000, 1000)], status=5)) == [(11, "slower")]


def test_launches_within_the_gap_and_copies_add_no_nights(history):
    launches = [sweep(night, {8: 1000}, second) for night in range(3) for second in (0, 60, 120)]

    assert history(launches, status=6)["nights"] == 3
    assert history(launches * 2, "--gap", "0", status=0)["nights"] == 9


def at_distances(*stretches):
    nights = [(time_ns, cores) for count, time_ns, cores in stretches for _ in range(count)]
    return [sweep(night, {8: time_ns}, **cores) for night, (time_ns, cores) in enumerate(nights)]


@pytest.mark.parametrize(
    ("stretches", "status"),
    [
        ([(20, 170, NEAR), (10, 410, FAR)], 0),
        ([(20, 170, NEAR), (1, 410, FAR)], 6),
        ([(20, 170, NEAR), (10, 200, {"handoff_ns": 72})], 0),
        ([(20, 170, {**NEAR, "core_slowdown": 1}), (10, 250, {**NEAR, "core_slowdown": 1.5})], 6),
    ],
    ids=["long ago", "last night", "a little", "busy"],
)
def test_a_move_of_the_cores_is_no_change(history, stretches, status):
    assert history(at_distances(*stretches), status=status)["events"] == []


def test_a_change_shows_while_the_cores_move(history):
    before, after = [(1, 170, NEAR), (1, 410, FAR)] * 15, [(1, 200, NEAR), (1, 480, FAR)] * 8

    document = history(at_distances(*before, *after), status=5)

    assert events(document, "handoff_ns", "state") == [(30, "slower", 55, "not-measured"), (31, "slower", 235, "holds")]


@pytest.mark.parametrize("first", [20, 29])
def test_a_host_is_named_with_its_rail_and_direction_among_noisy_nights(history, first):
    draw = random.Random(2)
    launches = [
        scan(night, rail, senders={"n2": 0.6} if (rail, night >= first) == ("eth1", True) else {}, mb_per_s=rate)
        for night, rate in enumerate(10_000 * draw.uniform(0.9, 1.1) for _ in range(30))
        for rail in ("eth0", "eth1")
    ]

    document = history(launches, status=5)

    assert events(document, "host", "adapter", "figure", "unit") == [(first, "slower", "n2", "eth1", "sending", "MB/s")]
    assert document["events"][0]["after"] == pytest.approx(6000, rel=0.1)


def test_a_slowdown_of_all_hosts_is_one_event_with_the_set_up_that_changed(history):
    flashed = [adapter(host, "eth0", firmware="2.0") for host in HOSTS]
    run = {"library": "MPI 2", "tuning": {"UCX_TLS": "tcp"}}

    (event,) = history(slow_from(20, mb_per_s=8000, adapters=flashed, run=run), status=5)["events"]

    assert (event["figure"], event.get("host"), event["after"]) == ("bandwidth", None, pytest.approx(8000, rel=0.01))
    assert [(one["name"], one.get("before"), one["after"], one.get("hosts")) for one in event["set_up"]] == [
        ("library", "MPI 1", "MPI 2", None),
        ("UCX_TLS", None, "tcp", None),
        ("firmware", "1.0", "2.0", len(HOSTS)),
    ]


def test_a_hosts_change_has_only_its_own_set_up(history):
    adapters = [adapter("n2", "eth0", firmware="2.0"), adapter("n3", "eth0", firmware="3.0")]

    (event,) = history(slow_from(20, senders={"n2": 0.9}, adapters=adapters), status=5)["events"]

    assert [one["after"] for one in event["set_up"]] == ["2.0"]


def test_a_host_that_stays_as_it_was_while_the_others_slow_down_has_not_changed(history):
    others = dict.fromkeys(HOSTS[1:], 0.7)

    assert events(history(slow_from(20, senders=others), status=5), "host") == [(20, "slower", None)]


def test_slower_hosts_that_join_change_nothing(history):
    joined = [f"old{number}" for number in range(5)]

    document = history(slow_from(25, hosts=[*HOSTS, *joined], senders=dict.fromkeys(joined, 0.5)), status=0)

    assert document["events"] == []
    assert "not judged yet: 5" in document["notes"][0]


def test_a_fault_holds_from_the_first_night_on(history):
    assert events(history([scan(findings=[SLOW])], status=5), "kind", "state") == [(0, "found", "slow-sender", "holds")]


@pytest.mark.parametrize(
    ("last", "expected", "status"),
    [
        (scan(12), [(10, "found", "over"), (12, "gone", None)], 0),
        (scan(12, hosts=HOSTS[2:]), [(10, "found", "not-measured")], 0),
        (scan(12)[:-1], [(10, "found", "not-measured")], 6),
        (scan(12, verdict="none"), [(10, "found", "not-measured")], 6),
    ],
    ids=["mended", "drained", "killed", "no verdict"],
)
def test_a_finding_is_gone_only_when_a_scan_could_have_shown_it(history, last, expected, status):
    assert events(history([*slow_from(10, 12, findings=[SLOW]), last], status=status), "state") == expected


def test_an_odd_host_is_shown_and_is_no_fault(history):
    odd = finding("odd-host", "n1 has another MTU", host="n1", setting="mtu")

    assert events(history(slow_from(10, 12, findings=[odd], verdict="no-fault"), status=0), "fault") == [
        (10, "found", False)
    ]


@pytest.mark.parametrize(("first", "status"), [(11, 6), (5, 0)])
def test_an_adapter_that_is_no_longer_tested_is_told(history, first, status):
    down = adapter("n3", "eth0", tested=False, reason="it is down")

    document = history(slow_from(first, 12, adapters=[down]), status=status)

    assert events(document, "kind", "host", "state") == [(first, "found", "untested", "n3", "holds")]
    assert "adapters that the last night did not test: 1" in document["notes"]


def test_wrong_data_in_the_last_night_is_a_fault(history):
    document = history([*sweeps(*[1000] * 10), sweep(10, {8: 1000}, verified="failed")], status=5)

    assert events(document, "kind") == [(10, "found", "corrupt-data")]


def test_a_rail_that_the_last_night_lacks_is_no_all_clear_but_a_weekly_sweep_is_not_due(history):
    second_rail = [scan(night, "eth1") for night in range(11)]
    weekly = [sweep(night, {8: 1000}) for night in range(0, 56, 7)]

    assert (
        "eth1, 512 KiB was last measured on 2026-03-11"
        in history([*slow_from(12, 12), *second_rail], status=6)["summary"]
    )
    assert history([*slow_from(56, 56), *weekly], status=0)["notes"] == []


def test_a_rail_on_which_nothing_got_through_is_still_that_rail(history):
    run, test, *_, end = scan(10, verdict="none")
    bare = {key: test[key] for key in ("type", "id", "test", "adapter", "time_means")}
    steady = slow_from(12, 12)

    assert "had no verdict" in history([*steady[:10], [run, bare, end]], status=6)["summary"]
    assert history([*steady[:10], [run, bare, end], steady[11]], status=0)["notes"] == []


def test_the_table_tells_the_story_and_keeps_text_from_a_file_harmless(tmp_path):
    changes = {"senders": {"n2": 0.5}, "findings": [SLOW], "noise": 0, "run": {"library": "MPI\x1b[2J"}}
    for night in range(12):
        save(tmp_path / f"{night}.jsonl", [scan(night, **(changes if night >= 10 else {"noise": 0}))])

    done = halftrip("history", tmp_path)

    assert (done.status, done.stderr) == (5, ""), done
    assert done.stdout.splitlines()[2:6] == [
        "links, mpi isend, pairs of hosts, on eth0, 512 KiB",
        "  2026-03-11  slow-sender: n2 sends slowly  STILL SO",
        "              n2 eth0 sending: slower, from 10000 to 5000 MB/s (-50%)  STILL SO",
        "              on that night, library went from MPI 1 to MPI?[2J",
    ]
    assert done.stdout.endswith("Verdict: 1 slowdown and 1 fault hold in the last night\n")


@pytest.mark.parametrize(
    ("contents", "options", "status", "says"),
    [
        (osu_log(1), [], 1, "does not say when it started"),
        (sweeps(1000), ["--since", "2026-02-30"], 2, "is no date"),
        (sweeps(1000), ["--since", "2027-01-01"], 6, "no launch started on or after 2027-01-01"),
        (sweeps(1000), ["missing.jsonl"], 1, "cannot read missing.jsonl"),
    ],
    ids=["no time", "no date", "no launch", "no file"],
)
def test_what_makes_no_history_is_refused_with_its_cause(tmp_path, contents, options, status, says):
    done = halftrip("history", save(tmp_path / "input", contents), *options)

    assert (done.status, done.stdout) == (status, "") and says in done.stderr, done


def test_memory_does_not_grow_with_the_pairs_of_earlier_nights(tmp_path):
    if b"__asan_init" in HALFTRIP.read_bytes():
        pytest.skip("the address sanitizer needs more address space than any limit leaves")
    text = save(tmp_path / "one", [scan(hosts=[f"n{number}" for number in range(100)])]).read_text()
    save(tmp_path / "all", "".join(text.replace(started(0), started(night)) for night in range(10)))

    def within_8_mib(*words):
        return execute(["prlimit", f"--data={8 * 2**20}", HALFTRIP, *words])

    # `export --pool all` holds all 99,000 pairs, which shows that the limit is low enough to tell.
    assert (
        within_8_mib("history", tmp_path / "all").status,
        within_8_mib("export", "--pool=all", tmp_path / "all").status,
    ) == (0, 1)
