"""What a worker executes between its readings of the clock, beside a bare loop, as bench/instructions.py counts it."""

import pytest
from harness.jobs import BIN
from instructions import KERNELS, Kernel, of_bare_loop, of_halftrip, why_not

BUILD = BIN.parent
MAX_ADDED = 4
# The way from the timer into the loop and back, which a batch takes once.
MAX_ADDED_TO_A_CALL_TIMED_ALONE = 15


def added(kernel: Kernel, options: str = "") -> float:
    if reason := why_not(BUILD, kernel):
        pytest.skip(reason)
    ours, bare = of_halftrip(BUILD, kernel, options), of_bare_loop(BUILD, kernel)
    assert ours.calls == pytest.approx(bare.calls), "the two loops do not make the same calls"
    return round(ours.instructions - bare.instructions, 1)


@pytest.mark.parametrize("kernel", [kernel for kernel in KERNELS if not kernel.timed_alone], ids=str)
def test_an_operation_takes_at_most_four_instructions_more_than_in_a_bare_loop(kernel):
    assert added(kernel) <= MAX_ADDED


@pytest.mark.parametrize("kernel", [kernel for kernel in KERNELS if kernel.timed_alone], ids=str)
@pytest.mark.parametrize("options", ["", "--start barrier", "--buffers rotate"])
def test_a_collective_takes_at_most_fifteen_instructions_more_than_a_bare_call(kernel, options):
    assert added(kernel, options) <= MAX_ADDED_TO_A_CALL_TIMED_ALONE


def test_work_that_the_driver_does_around_a_kernel_is_counted():
    assert added(KERNELS[0], "--buffers touch") > MAX_ADDED
