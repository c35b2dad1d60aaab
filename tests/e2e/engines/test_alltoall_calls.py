"""The all-to-all's visits, as a preloaded library sees them. All one-sided engines share the loops that make them."""

import pytest
from harness.engines import RMA, SHMEM
from harness.faults import traced
from harness.jobs import launcher

RANKS, SIZE, WORD = 4, 24, 8
DONE = "completion"
COMPLETIONS = {"MPI_Win_flush", "MPI_Win_flush_all", "shmem_quiet"}


def timed_calls(engine, options, ranks=RANKS):
    """Each rank's calls in the one timed iteration: the last transfers that share a reading of the clock."""
    _, calls = traced(engine, f"alltoall {options} --sizes {SIZE} --iterations 1 --warmup 1 --verify off", ranks)
    by_rank = []
    for rank in range(ranks):
        own = [call for call in calls if call.rank == rank]
        last = [call for call in own if call.name not in COMPLETIONS][-1]
        by_rank.append([call for call in own if call.clock_reads == last.clock_reads])
    return by_rank


def orders(engine, options, ranks):
    return [[call.peer for call in calls if call.bytes == SIZE] for calls in timed_calls(engine, options, ranks)]


@pytest.mark.parametrize(
    ("engine", "op", "granularity", "streams"),
    [
        (RMA, "put", "bulk", "serial"),
        (RMA, "get", "bulk", "concurrent"),
        (RMA, "get", "element", "serial"),
        (RMA, "put", "element", "concurrent"),
        (SHMEM, "put", "bulk", "serial"),
        (SHMEM, "put", "bulk", "concurrent"),
        (SHMEM, "get", "element", "concurrent"),
    ],
    ids=str,
)
def test_each_peer_is_visited_once_from_one_array_into_one_array(engine, op, granularity, streams):
    step = WORD if granularity == "element" else SIZE
    offsets = range(0, SIZE, step)
    flushes = RANKS - 1 if engine is RMA and launcher(engine).library.startswith("MPICH 4") else 1

    by_rank = timed_calls(engine, f"--op {op} --granularity {granularity} --streams {streams} --order shift")

    for rank, calls in enumerate(by_rank):
        peers = [(rank + distance) % RANKS for distance in range(1, RANKS)]
        if streams == "serial":
            expected = [event for peer in peers for event in [*((peer, at, at, step) for at in offsets), DONE]]
        else:
            expected = [*((peer, at, at, step) for at in offsets for peer in peers), *[DONE] * flushes]
        first = calls[0]
        assert [
            DONE
            if call.name in COMPLETIONS
            else (call.peer, call.local - first.local, call.remote - first.remote, call.bytes)
            for call in calls
        ] == expected


def test_each_rank_has_its_own_random_order_which_follows_from_the_seed():
    ranks = 5
    first, again, other = (orders(RMA, f"--order random --seed {seed}", ranks) for seed in (7, 7, 8))

    assert [sorted(peers) for peers in first] == [sorted(set(range(ranks)) - {rank}) for rank in range(ranks)]
    assert first == again != other
    assert len({tuple((peer - rank) % ranks for peer in peers) for rank, peers in enumerate(first)}) > 1
