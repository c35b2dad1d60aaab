"""The heading of a table."""

import pytest
from harness.results import SAMPLES, read_records

pytestmark = pytest.mark.no_runtime


def test_one_line_names_the_variables_that_differ_between_ranks(export):
    records = read_records(SAMPLES / "version-1.jsonl")[:6]
    assert "differs" not in export(records, "table").stdout
    records[0]["tuning_differences"] = [
        {"name": "UCX_TLS", "value": "tcp", "ranks": "1"},
        {"name": "UCX_TLS", "ranks": "2-3"},
        {"name": "FI_PROVIDER", "value": "verbs", "ranks": "1"},
    ]

    assert "  Tuning   differs between ranks: UCX_TLS, FI_PROVIDER" in export(records, "table").stdout.splitlines()
