"""What docs/architecture.md says of the code is true."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGE = (ROOT / "docs" / "architecture.md").read_text()
EXAMPLES = re.findall(r"```c\n(.*?)```", PAGE, re.DOTALL)


def test_the_page_has_its_examples():
    assert len(EXAMPLES) == 2


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.split('"')[1])
def test_an_example_compiles(example):
    needs_mpi = "engines/mpi/" in example
    if needs_mpi and not os.environ.get("HALFTRIP_MPICC"):
        pytest.skip("no MPI compiler was found")
    compiler = shlex.split(os.environ["HALFTRIP_MPICC" if needs_mpi else "HALFTRIP_CC"])
    flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", f"-I{ROOT / 'src'}", "-x", "c", "-"]

    done = subprocess.run([*compiler, *flags], input=example, capture_output=True, text=True, check=False)

    assert done.returncode == 0, done.stderr


def test_every_file_that_it_names_exists():
    named = set(re.findall(r"`([\w/-]+(?:\.(?:c|h|def|txt|py)|/))`", PAGE))
    paths = [
        f"/{path.relative_to(ROOT)}{'/' * path.is_dir()}"
        for folder in ("src", "cmake", "tests/unit")
        for path in (ROOT / folder).rglob("*")
    ]

    assert len(named) > 20 and [name for name in named if not any(path.endswith(f"/{name}") for path in paths)] == []


def test_only_the_watchdog_has_mutable_globals():
    # Constants that hold addresses lie in .data.rel.ro; a sanitizer adds variables of its own.
    table = subprocess.run(["objdump", "-t", os.environ["HALFTRIP_CORE"]], capture_output=True, text=True, check=True)
    owners = set()
    for member, symbols in re.findall(r"^(\S+\.o): +file format(.*?)(?=^\S+\.o: |\Z)", table.stdout, re.M | re.S):
        variables = re.findall(
            r"\s\.t?(?:bss|data(?!\.rel\.ro))\S*\s+\w+\s+(?:\.hidden )?([A-Za-z][\w.]*)$", symbols, re.M
        )
        if variables:
            owners.add(member)

    assert owners == {"watchdog.c.o"}
