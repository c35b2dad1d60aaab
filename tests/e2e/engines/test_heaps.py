"""The shared heaps of the PGAS runtimes."""

import re

import pytest
from harness.classic import stand_in
from harness.engines import SHMEM, UPC, UPCXX
from harness.jobs import launcher, run

ONCE = "--iterations 1 --warmup 1"
VARIABLES = ["SHMEM_SYMMETRIC_SIZE", "SHMEM_SYMMETRIC_HEAP_SIZE", "UPCXX_SHARED_HEAP_SIZE", "UPC_SHARED_HEAP_SIZE"]


def heap_of(mib):
    return {name: f"{mib}M" if name.startswith("SHMEM") else f"{mib}MB" for name in VARIABLES}


@pytest.mark.parametrize("engine", [SHMEM, UPCXX, UPC], ids=str)
def test_run_enlarges_a_heap_that_the_buffers_would_not_fit(engine):
    size = "40M" if "Berkeley" in launcher(engine).library else "70M" if engine == UPCXX else "130M"

    run(engine, f"latency --sizes {size} {ONCE}").passed()


@pytest.mark.parametrize("engine", [SHMEM, UPCXX], ids=str)
def test_a_heap_that_is_too_small_is_named_with_a_size_that_is_enough(engine):
    options = f"latency --sizes 24M {ONCE}"

    job = run(engine, options, env=heap_of(32))

    assert (job.status, len(job.messages)) == (1, 1), job
    assert "heap is too small" in job.stderr
    run(engine, options, env=heap_of(re.search(r"(\d+)M, or lower", job.stderr)[1])).passed()


def test_a_classic_program_with_too_small_a_heap_advises_only_what_works():
    job = stand_in(SHMEM, "osu_oshm_put_mr heap", rank_env=heap_of(32))

    assert job.status == 1 and not re.search("--(window|sizes)", job.stderr), job
    variable, size = re.search(r"set (SHMEM_\w+)=(\d+M)$", job.stderr, re.M).groups()
    advised = stand_in(SHMEM, "osu_oshm_put_mr heap", rank_env=heap_of(32) | {variable: size})
    assert advised.status == 0 and set(advised.column("verified")) == {"passed"}, advised
