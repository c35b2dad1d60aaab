"""`links` on real runtimes: among ranks, and among hosts whose links are really limited.

Who is blamed depends on speeds, so test_links_simulated.py checks that.
"""

import itertools

import pytest
from harness.combinations import every_combination
from harness.engines import MPI
from harness.faults import fault_variables, read_calls, with_fault, with_hang
from harness.jobs import halftrip, launch, launcher, require, run
from namespaces import NIC, SUBNET

# Ranks that share cores prove nothing of links, so these runs only look at what is measured.
LENIENT = "links --sizes 1000 --iterations 1 --tolerance 99%"

MBIT_PER_S = 200
MB_PER_S = MBIT_PER_S / 8 * 1448 / 1514


YIELDING = {"OMPI_MCA_mpi_yield_when_idle": "1"}


def open_mpi_hosts(make_hosts, count):
    require(MPI)
    if not launcher(MPI).library.startswith("Open MPI"):
        pytest.skip("several hosts on a few cores need a library that yields the CPU while it waits")
    return make_hosts(count)


@pytest.mark.parametrize(("engine", "chosen"), every_combination(lambda row: row["test"] == "links"))
def test_a_listed_combination_runs_and_its_data_arrives(engine, chosen):
    choices = " ".join(f"--{key} {value}" for key, value in chosen.items() if key != "test")

    job = run(engine, f"links {choices} --sizes 70001 --iterations 3 --tolerance 99%")

    assert job.status == 6, job
    assert job.only("test").items() >= {**chosen, "engine": engine.name}.items()
    assert (job.column("bytes"), job.column("verified")) == ([70001] * 2, ["passed"] * 2)


@pytest.mark.parametrize("ranks", [3, 4])
def test_on_one_host_every_directed_pair_of_ranks_is_measured_once(engine, ranks):
    job = run(engine, LENIENT, ranks)

    assert job.status in (5, 6), job
    pairs = sorted((point["from_rank"], point["to_rank"]) for point in job.points)
    assert pairs == list(itertools.permutations(range(ranks), 2))
    assert all(point["verified"] == "passed" and point["latency_ns"] > 0 for point in job.points)


def test_no_limited_direction_reads_faster_than_its_limit_and_the_scan_fails(make_hosts):
    hosts = open_mpi_hosts(make_hosts, 4)
    hosts.limit_sender("host1", MBIT_PER_S)
    hosts.limit_receiver("host0", MBIT_PER_S)
    hosts.limit_pair("host2", "host3", MBIT_PER_S)

    job = hosts.run(MPI, f"links --window 1 --min-bandwidth {2 * MBIT_PER_S}Mbit/s", YIELDING)

    assert job.status == 5, job
    rates = {(int(point["from"][-1]), int(point["to"][-1])): point["mb_per_s"] for point in job.points}
    assert max(rates[pair] for pair in [(1, 0), (1, 2), (1, 3), (2, 0), (3, 0), (2, 3)]) < 1.2 * MB_PER_S, job


def test_one_rank_of_each_host_takes_part_unless_all_are_asked_for(make_hosts):
    require(MPI)
    hosts = make_hosts(2)
    places = ["host0", "host0", "host1"]

    some, every = (hosts.run(MPI, f"{LENIENT} {more}", places=places) for more in ("", "--all-ranks"))

    assert sorted((point["from"], point["to"]) for point in some.points) == [("host0", "host1"), ("host1", "host0")]
    assert len(every.points) == 6


def test_a_link_that_corrupts_data_is_named():
    job = with_fault(MPI, LENIENT, 3, call="MPI_Isend", action="corrupt", rank=2, bytes=1000)

    assert job.status == 3, job
    assert "corrupts data" in job.only("finding")["message"]
    assert "from rank 2" in job.stderr
    assert "no fault" not in job.stdout


@pytest.mark.parametrize("message", [1, 3, 5], ids=["first-visit", "second-visit", "third-visit"])
def test_data_that_goes_bad_only_in_the_timed_transfers_is_found(message):
    # So short a --time leaves each visit one untimed message, and one timed.
    options = "links --sizes 8M --window 1 --time 1us"

    job = with_fault(MPI, options, 2, call="MPI_Isend", action="corrupt", rank=1, bytes=2**23, first=message, every=0)

    assert job.status == 3, job
    assert job.only("finding")["kind"] == "corrupt-data"
    assert [(point["outcome"], point["samples"]) for point in job.points] == [("cut-short", message // 2)] * (
        2 if message > 1 else 0
    )


def test_a_pair_is_visited_in_three_passes_each_in_a_new_order_and_on_new_pages(tmp_path):
    # No machine is so slow that this --time would not afford new pages.
    options = "links --sizes 1000 --window 1 --time 100s --tolerance 99% --seed 1"
    # On one host the status is 6, for which a launcher would end the ranks before they have written their traces.
    succeeding = ["sh", "-c", '"$@"; true', "sh"]

    job = launch(MPI, options, 6, fault_variables(MPI, trace=tmp_path), succeeding)

    assert set(job.column("samples")) == {6}, job
    sends = [call for call in read_calls(tmp_path) if (call.rank, call.name, call.bytes) == (0, "MPI_Isend", 1000)]
    visits = [visit for visit, _ in itertools.groupby((call.peer, call.local) for call in sends)][:15]
    passes = [tuple(peer for peer, _ in visits[first : first + 5]) for first in (0, 5, 10)]
    assert [sorted(peers) for peers in passes] == [[1, 2, 3, 4, 5]] * 3
    assert len(set(passes)) == 3
    assert len(set(visits)) == 15


def stall_lines(job):
    return [line for line in job.stderr.splitlines() if "stalled" in line]


def test_a_link_that_hangs_is_named_once():
    job = with_hang(MPI, LENIENT, 3, call="MPI_Isend", rank=2, bytes=1000)

    assert job.status == 4, job
    (line,) = stall_lines(job)
    assert "(rank 2) and" in line and "(rank 1)" in line
    assert job.only("finding")["kind"] == "unreachable"


def test_a_rank_that_is_never_heard_from_brings_no_blame_on_rank_0(make_hosts, tmp_path):
    hosts = open_mpi_hosts(make_hosts, 3)
    for peer in (1, 2):
        hosts.shell(f"ip neighbour replace {SUBNET}.{peer} lladdr 02:00:00:00:00:01 dev {NIC}", "host2")
    (tmp_path / "bad").write_text("other9\n")

    job = hosts.launch(MPI, f"{LENIENT} --timeout 2 --exclude-file {tmp_path}/bad", YIELDING)

    assert (job.status, (tmp_path / "bad").read_text()) == (4, "other9\n"), job
    assert "heard from rank 2" in job.only("finding")["message"] and "from" not in job.only("finding")


@pytest.mark.parametrize("first", [1, 0], ids=["in-the-scan", "in-set-up"])
def test_hosts_that_cannot_reach_each_other_are_named_and_join_the_list(make_hosts, tmp_path, first):
    hosts = open_mpi_hosts(make_hosts, 3)
    pair = (f"host{first}", "host2")
    # A wrong hardware address drops packets in silence, as a firewall does.
    hosts.shell(f"ip neighbour replace {SUBNET}.{first + 1} lladdr 02:00:00:00:00:01 dev {NIC}", "host2")
    (tmp_path / "bad").write_text("other9\n")

    job = hosts.launch(MPI, f"{LENIENT} --timeout 2 --exclude-file {tmp_path}/bad", YIELDING)

    assert job.status == 4, job
    (line,) = stall_lines(job)
    assert [name for name in hosts.names if name in line] == list(pair)
    finding = job.only("finding")
    assert (finding["kind"], {finding["from"], finding["to"]}) == ("unreachable", set(pair))
    assert (tmp_path / "bad").read_text() == ",".join([*pair, "other9"]) + "\n"


@pytest.mark.parametrize(
    "options",
    ["links --tails", "links --pairs 0:1", "latency --quick", "links --min-bandwidth 10gb/s", "links --max-latency 5"],
)
def test_an_option_that_cannot_be_followed_is_refused(options):
    refused = halftrip("run", *options.split())

    assert refused.status == 2
    assert options.split()[1] in refused.stderr


def test_a_list_of_hosts_that_cannot_be_written_fails_before_the_scan(any_engine, tmp_path):
    job = run(any_engine, f"{LENIENT} --exclude-file {tmp_path}/absent/bad")

    assert job.status == 1
    assert not job.points
