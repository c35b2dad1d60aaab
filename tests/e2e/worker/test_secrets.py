"""What a job records of its environment: all that tunes, and no secret."""

import json

from harness.engines import MPI
from harness.jobs import TINY, launch, run

TUNING = ["UCX_IB_PKEY", "UCC_TLS", "HCOLL_MAIN_IB", "PSM2_MTU", "PSM3_RDMA", "NCCL_ALGO"]


def test_tuning_is_recorded_and_a_secret_leaves_only_its_name(any_engine):
    secrets = {"OMPI_MCA_mca_base_env_list": "MY_TOKEN=hunter2", "FI_PSM2_UUID": "hunter2", "UCX_PASSWORD": "hunter2"}

    job = launch(any_engine, f"latency {TINY}", rank_env={**secrets, **dict.fromkeys(TUNING, "0x1")}).passed()

    tuning = job.only("run")["tuning"]
    assert "hunter2" not in json.dumps(job.records) + job.stdout
    assert [tuning[name] for name in secrets] == ["MY_TOKEN=***", "***", "***"]
    assert [tuning[name] for name in TUNING] == ["0x1"] * len(TUNING)


def test_ranks_that_were_started_alike_do_not_differ(engine):
    assert "tuning_differences" not in run(engine, f"latency {TINY}", 3).passed().only("run")


def test_a_rank_with_another_value_is_named_and_its_secret_is_not():
    on_rank_1 = 'case $OMPI_COMM_WORLD_RANK$PMI_RANK in 1) export NCCL_ALGO="ring TOKEN=hunter2";; esac; exec "$@"'

    job = launch(MPI, f"latency {TINY}", 3, through=["sh", "-c", on_rank_1, "sh"]).passed()

    assert job.only("run")["tuning_differences"] == [{"name": "NCCL_ALGO", "value": "ring TOKEN=***", "ranks": "1"}]
