"""The workers under AddressSanitizer, with its leak check, and UndefinedBehaviorSanitizer, on their real runtimes."""

import re
from pathlib import Path

import pytest
from harness.engines import MPI, RMA, SHMEM
from harness.faults import fault_variables
from harness.jobs import BIN, launcher, require
from harness.processes import execute

# The quick unwinder loses the callers of libc. Leaks are judged here, so they leave the status alone.
OPTIONS = (
    "detect_leaks=1:fast_unwind_on_malloc=0:malloc_context_size=8:symbolize=0:exitcode=0"
    ":verify_asan_link_order=0:protect_shadow_gap=0"
)
ALLOCATORS = re.compile(r"/(libasan|libclang_rt|libc)[.-]")
SHORT = "--sizes 0,8,70k --iterations 3 --warmup 1"


def own_leaks(report: str) -> list[str]:
    """Those that halftrip allocated, itself or through libc. A library's own are not ours to mend."""
    leaks = [block for block in report.split("\n\n") if re.search(r"^(Direct|Indirect) leak", block, re.MULTILINE)]

    def owner(leak: str) -> str:
        return next((line for line in re.findall(r"^ +#\d+ .*", leak, re.MULTILINE) if not ALLOCATORS.search(line)), "")

    return [leak for leak in leaks if f"({BIN}/" in owner(leak)]


@pytest.fixture
def sanitized(tmp_path: Path):
    def run(engine, arguments: str, status: int = 0, **fault: object) -> str:
        require(engine)
        if b"libasan" not in (BIN / engine.worker).read_bytes():
            pytest.skip("this needs a build by GCC with HALFTRIP_SANITIZE=address,undefined")
        variables = fault_variables(engine, **fault) if fault else {}
        variables["ASAN_OPTIONS"] = f"{OPTIONS}:log_path={tmp_path}/report"
        variables["LSAN_OPTIONS"] = "log_threads=1"  # shows that the check ran
        # Open MPI would end the other rank, in the middle of its leak check, when the first exits with a failure.
        patient = {"OMPI_MCA_orte_abort_on_non_zero_status": "0"} if status else {}
        words = launcher(engine).command(*arguments.split(), "--engine", engine, rank_env=variables)
        job = execute(words, patient)

        reports = [path.read_text() for path in tmp_path.glob("report.*")]
        for text in (job.stderr, *reports):
            assert not re.search("ERROR: AddressSanitizer|runtime error:|fatal error", text), text
        assert sum("Processing thread" in text for text in reports) == 2, f"a rank was not checked for leaks: {job}"
        assert not [leak for text in reports for leak in own_leaks(text)], "addr2line -fe names the offsets"
        assert bool(job.messages) == bool(status) and job.status in (0, status), job
        return job.stdout + job.stderr

    return run


@pytest.fixture(scope="module", autouse=True)
def other_jobs_ignore_leaks():
    """For the jobs that only find the launcher."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASAN_OPTIONS", "detect_leaks=0:protect_shadow_gap=0")
        yield


@pytest.mark.parametrize(
    ("engine", "test"),
    [(MPI, "bandwidth --op isend --verify all"), (RMA, "pingpong --tails"), (SHMEM, "alltoall")],
    ids=str,
)
def test_a_measurement_is_clean(sanitized, engine, test, tmp_path):
    assert len(re.findall(r" ok\*?$", sanitized(engine, f"{test} {SHORT} -o {tmp_path}/r.jsonl"), re.MULTILINE)) == 3


def test_a_collective_is_clean(sanitized):
    assert len(re.findall(r" ok\*?$", sanitized(MPI, f"allreduce --op nonblocking {SHORT}"), re.MULTILINE)) == 3


def test_a_classic_program_is_clean(sanitized):
    assert sanitized(MPI, "as mpi-ping -W -C -r 3 1 4").count("pinged") == 3


def test_a_run_whose_data_arrives_wrong_is_clean(sanitized):
    output = sanitized(MPI, "latency --sizes 64 --iterations 2", status=3, call="MPI_Send", action="corrupt", bytes=64)

    assert "data arrived wrong" in output
