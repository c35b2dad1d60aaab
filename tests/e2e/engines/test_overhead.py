"""What a worker executes between its readings of the clock, beside a bare loop, as bench/instructions.py counts it."""

import pytest
from harness.jobs import BIN
from instructions import KERNELS, Kernel, of_bare_loop, of_halftrip, why_not

BUILD = BIN.parent
MOST_ADDED = 4
# The way through the driver and into the loop, which a batch takes once.
MOST_ADDED_TO_A_CALL_TIMED_ALONE = 100


def added(kernel: Kernel, options: str = "") -> float:
    if reason := why_not(BUILD, kernel):
        pytest.skip(reason)
    ours, bare = of_halftrip(BUILD, kernel, options), of_bare_loop(BUILD, kernel)
    assert ours.calls == pytest.approx(bare.calls), "the two loops do not make the same calls"
    return round(ours.instructions - bare.instructions, 1)


@pytest.mark.parametrize("kernel", [kernel for kernel in KERNELS if not kernel.timed_alone], ids=str)
def test_an_operation_takes_at_most_four_instructions_more_than_in_a_bare_loop(kernel):
    assert added(kernel) <= MOST_ADDED


@pytest.mark.parametrize("kernel", [kernel for kernel in KERNELS if kernel.timed_alone], ids=str)
def test_a_call_that_is_timed_alone_pays_for_little_but_the_way_into_its_loop(kernel):
    assert added(kernel) <= MOST_ADDED_TO_A_CALL_TIMED_ALONE


def test_work_that_the_driver_does_around_a_kernel_is_counted():
    assert added(KERNELS[0], "--buffers touch") > MOST_ADDED
