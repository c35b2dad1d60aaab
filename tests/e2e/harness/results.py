"""Reads what halftrip writes, with no help from halftrip."""

import csv
import io
import json
import re
from pathlib import Path
from typing import Any

import jsonschema

Record = dict[str, Any]

SCHEMA = json.loads((Path(__file__).parents[3] / "schema" / "result.schema.json").read_text())
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)
SAMPLES = Path(__file__).parents[1] / "samples"


def _not_json(constant: str) -> None:
    raise AssertionError(f"{constant} is not JSON")


def parse_records(text: str) -> list[Record]:
    """Every line must fit the published schema."""
    records = [json.loads(line, parse_constant=_not_json) for line in text.split("\n") if line]
    for record in records:
        VALIDATOR.validate(record)
    return records


def read_records(path: Path) -> list[Record]:
    return parse_records(path.read_text(encoding="utf-8"))


def undescribed(records: list[Record]) -> set[str]:
    """The keys that the schema allows only because it is open to additions."""
    known = {
        (kind, key)
        for kind, shape in SCHEMA["definitions"].items()
        for key in [*SCHEMA["properties"], *shape["properties"]]
    }
    return {f"{record['type']}.{key}" for record in records for key in record if (record["type"], key) not in known}


def of_type(records: list[Record], kind: str) -> list[Record]:
    return [record for record in records if record["type"] == kind]


def csv_rows(text: str) -> list[dict[str, str]]:
    rows = list(csv.DictReader(io.StringIO(text, newline=""), strict=True))
    assert all(None not in row and None not in row.values() for row in rows), f"rows differ in length:\n{text}"
    return rows


def table_rows(text: str) -> dict[str, list[str]]:
    """The cells of each row, by its size as the table spells it."""
    return {size: cells.split() for size, cells in re.findall(r"^ +([\d.]+ (?:[KMG]i)?B) +(.*)$", text, re.MULTILINE)}
