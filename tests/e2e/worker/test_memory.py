"""Sizes that do not fit are skipped by all ranks together, with the amount and the remedy."""

import os
import re

import pytest
from harness.engines import MPI, RMA, SHMEM, UPCXX
from harness.jobs import launch, launcher, record, run, run_command
from harness.processes import execute
from harness.results import table_rows

ONCE = "--iterations 1 --warmup 1"


def reason_for_the_middle_size(job):
    assert job.status == 0 and job.only("end")["complete"], job
    assert job.column("outcome") == ["counted", "skipped", "counted"], job
    assert job.column("verified")[::2] == ["passed", "passed"]
    return job.points[1]["reason"]


def test_a_size_far_past_the_nodes_memory_is_skipped_with_the_amount(engine):
    job = run(engine, f"bandwidth --sizes 8,1G,16 --window 512 {ONCE}")

    assert re.match(r"it needs 1025 GiB on each rank; \S+ has [\d.]+ .iB of ", reason_for_the_middle_size(job))
    assert "lower --window or --sizes" in job.warning("no-room")


@pytest.mark.parametrize("engine", [MPI, RMA, SHMEM], ids=str)
def test_a_size_past_the_address_space_limit_is_skipped(engine):
    job = launch(engine, f"bandwidth --sizes 8,16M,16 --window 64 {ONCE}", through=["prlimit", f"--as={2**31}"])

    assert re.search(r"needs 2049 MiB .* address space left.*ulimit -v", reason_for_the_middle_size(job))


def test_ranks_of_one_host_share_what_their_cgroup_has_left(private_mounts, tmp_path):
    # The files of both versions. One rank's 64 MiB would fit in the 100 MiB that are left; both ranks' do not.
    script = f"""
        mount -t tmpfs none /sys/fs/cgroup
        (cd /sys/fs/cgroup; mkdir memory
         echo {300 * 2**20} | tee memory.max >memory/memory.limit_in_bytes
         echo {200 * 2**20} | tee memory.current >memory/memory.usage_in_bytes)
        exec "$@"
    """
    command = run_command(RMA, f"alltoall --sizes 8,32M,1M {ONCE}")

    job = record([*private_mounts, "sh", "-ec", script, "sh", *command], {"TMPDIR": str(tmp_path)})

    assert re.search(r"needs 65 MiB .* 100 MiB of memory left in the job's cgroup", reason_for_the_middle_size(job))


@pytest.mark.parametrize("engine", [SHMEM, UPCXX], ids=str)
def test_a_size_past_the_runtimes_heap_is_skipped(engine):
    job = launch(engine, f"latency --sizes 8,300M,16 {ONCE}")

    assert re.match(r"it needs 601 MiB on each rank; the \w+ heap is too small", reason_for_the_middle_size(job))


def test_a_size_past_the_global_array_is_skipped():
    job = run(SHMEM, f"latency --alloc global --sizes 8,128M,16 {ONCE}")

    assert re.search("global array is too small.*--alloc heap", reason_for_the_middle_size(job))


def test_a_dry_run_prints_the_plan_and_its_memory_and_writes_no_file(engine, tmp_path):
    command = run_command(engine, "bandwidth --sizes 4k,1G --window 512 --iterations 1G --dry-run")

    job = execute([*command, "-o", tmp_path / "result"])

    assert job.status == 0 and not job.messages, job
    small, large = (" ".join(cells) for cells in table_rows(job.stdout).values())
    assert re.fullmatch(r"512 4\d{3} KiB 1000000000 iterations", small)
    assert re.match(r"512 1025 GiB skipped: it needs", large)
    # With 4 MiB in which the buffers move.
    assert re.search(r"nothing was measured.* 8\d{3} KiB on each rank, and 17 MiB on rank 0's host", job.stdout)
    assert not list(tmp_path.iterdir())


def lacks_large_counts(engine):
    return re.match(r"Open MPI v[45]\.|MPICH 3\.", launcher(engine).library)


@pytest.mark.parametrize("engine", [MPI, RMA], ids=str)
def test_2_gib_is_skipped_with_the_reason_where_the_library_has_no_large_counts(engine):
    planned = run(engine, "latency --sizes 2147483647,2G --dry-run")

    refused = ["large counts" in row for row in planned.stdout.splitlines() if re.match(" *(2147483647 B|2 GiB) ", row)]
    assert refused == [False, bool(lacks_large_counts(engine))], planned


def test_a_sweep_goes_on_past_a_size_that_the_library_cannot_count():
    if not lacks_large_counts(MPI):
        pytest.skip("this library has large counts")

    assert "large counts" in reason_for_the_middle_size(run(MPI, f"latency --sizes 8,2G,16 {ONCE}"))


@pytest.mark.skipif("HALFTRIP_LARGE" not in os.environ, reason="it takes 9 GiB and a minute; set HALFTRIP_LARGE=1")
@pytest.mark.parametrize("engine", [MPI, RMA], ids=str)
def test_messages_on_both_sides_of_2_gib_are_measured_and_checked(engine):
    sizes = [2**31 - 1] if lacks_large_counts(engine) else [2**31 - 1, 2**31]

    job = run(engine, f"latency --sizes {','.join(map(str, sizes))} {ONCE}").passed()

    assert job.column("bytes") == sizes
