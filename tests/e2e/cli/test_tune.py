"""`halftrip tune` on the real library, whose own choice is made to look slow until a file of rules is in force."""

import json
import os
import re
import shlex
from pathlib import Path

import pytest
from harness.engines import MPI
from harness.faults import FOLDER, fault_variables
from harness.jobs import halftrip, launch, launcher
from harness.processes import execute

RANKS = 3
OPEN_MPI_FILE = "OMPI_MCA_coll_tuned_dynamic_rules_filename"
MPICH_FILE = "MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE"


def is_open_mpi():
    return launcher(MPI).library.startswith("Open MPI")


def tune(options, **fault):
    in_ranks = [f"{name}={value}" for name, value in fault_variables(MPI, **fault).items()]
    start = launcher(MPI, RANKS)
    # The launcher ends in a script that drops the count which `tune` adds, and puts the fault in the ranks alone.
    words = [*start.words, "sh", "-c", f'shift 2; exec env {shlex.join(in_ranks)} "$@"', "rank"]
    settings = dict(setting.split("=", 1) for setting in start.settings)
    arguments = ["-n", RANKS, "--launcher", shlex.join(words), "--start", "barrier", *shlex.split(options)]
    return halftrip("tune", *arguments, env=settings)


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("it's tuned")
    algorithms = "ring,basic_linear" if is_open_mpi() else "reduce_scatter_allgather"
    slow = {"call": "MPI_Allreduce", "comm": "auto", "action": "age"}
    paths = shlex.join(["-o", str(folder / "rules"), "--keep", str(folder / "kept")])
    options = f"allreduce --algorithm {algorithms} --sizes 8,16k --launches 6 --timeout 24h --time 1ms {paths}"
    done = tune(options, unless=OPEN_MPI_FILE if is_open_mpi() else MPICH_FILE, **slow)
    assert done.status == 0, done
    lines = [shlex.split(line) for line in done.stdout.splitlines() if line.startswith("    export ")]
    return done, folder, dict(words[1].split("=", 1) for words in lines)


def test_a_proved_gain_ends_in_rules_a_report_and_the_lines_that_switch_them_on(tuned):
    done, folder, switches = tuned
    assert re.findall(r"^ +(8 B|16 KiB) .* to .* rule$", done.stdout, re.MULTILINE) == ["8 B", "16 KiB"], done
    device = [] if is_open_mpi() else ["rules.ch4"]
    assert sorted(os.listdir(folder)) == ["kept", "rules", *device, "rules.html"]
    assert switches[OPEN_MPI_FILE if is_open_mpi() else MPICH_FILE] == str(folder / "rules")
    assert "Rule: allreduce by " in (folder / "rules.html").read_text()
    judged = halftrip("compare", folder / "kept/without.jsonl", folder / "kept/with.jsonl")
    assert judged.status == 0 and "faster at 2 of 2" in judged.stdout, judged
    assert "ring" not in (folder / "rules").read_text() or not is_open_mpi()


def test_calls_that_were_not_tuned_are_right_with_the_rules(tuned):
    for ranks in (RANKS, RANKS + 1):  # the larger job has a part of the tuned size
        program = FOLDER / "odd_calls"
        done = execute(launcher(MPI, ranks).command(1, 2, 3, 1001, 4096, 5000, rank_env=tuned[2], program=program))
        assert done.status == 0, done


def test_the_library_reaches_a_rule_at_its_sizes_and_ranks_and_nowhere_else(tuned, tmp_path):
    """The rule gets an algorithm that the library cannot run, so a call fails if and only if it reaches the rule."""
    variable = OPEN_MPI_FILE if is_open_mpi() else MPICH_FILE
    text = Path(tuned[2][variable]).read_text()
    if is_open_mpi():
        broken, count = re.subn(r"^(    8) 1( .* # basic_linear)$", r"\1 99\2", text, flags=re.MULTILINE)
    else:
        tree = json.loads(text)
        node = tree["collective=allreduce"]["comm_type=intra"][f"comm_size<={RANKS}"]["comm_hierarchy=parent"]
        sizes = node["is_op_built_in=yes"]["count=any"]
        # The library itself reduces a few hundred bytes, to make a communicator.
        barrier = {"algorithm=MPIR_Barrier_intra_smp": {}}
        sizes["avg_msg_size<=16384"] = {"avg_msg_size<=4096": sizes["avg_msg_size<=16384"], "avg_msg_size=any": barrier}
        broken, count = json.dumps(tree), 1
    assert count == 1, text
    (tmp_path / "broken").write_text(broken)
    switches = {**tuned[2], variable: str(tmp_path / "broken")}
    # halftrip's own reductions would reach the rule too, so these are an application's calls.
    for ranks, ints, fails in ((RANKS, [1, 4097], False), (RANKS, [3000], True), (RANKS - 1, [3000], False)):
        done = execute(launcher(MPI, ranks).command(*ints, rank_env=switches, program=FOLDER / "odd_calls"))
        assert (done.status != 0) == fails, done


@pytest.mark.parametrize(("action", "said"), [("corrupt", "delivered wrong data"), ("crash", "crashed")])
def test_an_algorithm_that_fails_is_left_out_and_without_a_gain_there_is_no_file(tmp_path, action, said):
    other = "pipeline" if is_open_mpi() else "scatter_ring_allgather"
    options = (
        f"bcast --algorithm binomial,{other} --sizes 64 --threshold 10000% --launches 6 --time 1ms -o {tmp_path}/rules"
    )
    done = tune(options, call="MPI_Bcast", comm="binomial", action=action, rank=1)
    assert done.status == 0 and f"Left out: binomial {said}" in done.stdout, done
    assert "raced 1 algorithm " in done.stdout and done.stdout.endswith("No gain was found. No file was written.\n")
    assert not os.listdir(tmp_path)


def test_open_mpi_4_refuses_to_force_an_algorithm_under_rules_that_would_outrank_it(tuned):
    if not launcher(MPI).library.startswith("Open MPI v4"):
        pytest.skip("only in Open MPI 4 do rules outrank a forced algorithm")
    job = launch(MPI, "allreduce --algorithm ring --sizes 8", rank_env=tuned[2])
    assert job.status == 1 and "outrank a forced algorithm" in job.stderr, job


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("bcast", 2, "needs a file"),
        ("gather -o new", 2, "need not pass one size"),
        ("bcats -o new", 2, "unknown collective"),
        ("--sizes 8:4 -o new", 2, "--sizes"),
        ("--assume nothing -o new", 2, "same-types"),
        ("-o notes", 1, "notes"),
        ("-o notes --force", 1, "left as it is"),
        ("-o missing/new", 1, "missing/new"),
    ],
)
def test_a_bad_request_is_refused_before_anything_runs(tmp_path, monkeypatch, words, status, cause):
    launcher(MPI)
    monkeypatch.chdir(tmp_path)
    Path("notes").write_text("mine")
    done = halftrip("tune", *words.split())
    assert done.status == status and cause in done.stderr, done
    assert os.listdir() == ["notes"] and Path("notes").read_text() == "mine"
