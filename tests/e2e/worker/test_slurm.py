"""What a worker makes of srun. test_allocations.py has a real one; here are only its variables."""

import os
import socket

import pytest
from harness.engines import MPI
from harness.jobs import BIN, TINY, launcher, record
from harness.processes import execute

STEP = {"SLURM_STEP_NUM_TASKS": "2", "SLURM_PROCID": "0"}
# With these too, Open MPI 4 looks for Slurm's process manager, and aborts where there is none.
JOB = {"SLURM_JOBID": "7", "SLURM_STEPID": "0", "SLURM_STEP_ID": "0", "SLURM_NODELIST": socket.gethostname()}


def alone(variables: dict[str, str]):
    return execute([BIN / MPI.worker, "latency", *TINY.split()], variables)


def plugin() -> str:
    return "--mpi=pmix" if "Open MPI" in launcher(MPI).library else "--mpi=pmi2"


def test_tasks_that_each_become_a_job_are_told_their_librarys_plugin():
    job = alone(STEP)

    assert (job.status, len(job.messages), job.stdout) == (2, 1, ""), job
    assert "Slurm's srun" in job.stderr and plugin() in job.stderr


@pytest.mark.parametrize(("rank", "messages"), [(0, 1), (1, 0)])
def test_without_a_plugin_rank_0_alone_names_one_even_if_the_library_aborts(rank, messages):
    job = alone({**STEP, **JOB, "SLURM_PROCID": str(rank)})

    assert job.status != 0 and not job.stdout, job
    assert len(job.messages) == job.stderr.count(plugin()) == messages, job


def test_the_variables_of_an_enclosing_step_do_not_disturb_the_librarys_own_launcher():
    stale = {"SLURM_STEP_NUM_TASKS": "1", "SLURM_PROCID": "0"}

    job = record(launcher(MPI).command("latency", *TINY.split(), rank_env=stale)).passed()

    assert not job.messages, job


def test_unbound_tasks_are_told_sruns_flag():
    if len(os.sched_getaffinity(0)) < max(os.cpu_count(), 2):
        pytest.skip("this needs all of a machine's several CPUs")
    start = launcher(MPI)
    as_task = ["env", "-uOMPI_COMM_WORLD_SIZE", "-uMPI_LOCALNRANKS", "SLURM_STEP_NUM_TASKS=2"]
    unbind = ["taskset", "-c", ",".join(map(str, os.sched_getaffinity(0)))]

    job = record(["env", *start.settings, *start.words, *as_task, *unbind, *start.worker, "latency", *TINY.split()])

    if job.passed().only("run")["binding"] == "core":
        pytest.skip("this needs two cores")
    assert "srun --cpu-bind=cores" in job.stderr, job
