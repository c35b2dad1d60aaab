"""The core's headers stand alone, in each language that an engine is written in."""

import os
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2] / "src"
LAYERS = ["common", "worker"]
HEADERS = sorted(str(path.relative_to(SOURCE)) for layer in LAYERS for path in (SOURCE / layer).rglob("*.h"))
# What an engine includes. UPC's translators know no C11.
ENGINE_HEADERS = [
    "worker/worker.h",
    "worker/api/engine.h",
    "worker/api/one_sided_team.h",
    "worker/buffers/host.h",
    "common/base/alloc.h",
]


def assert_compiles(compiler, flags, program):
    command = [compiler, *flags, "-Wall", "-Werror", "-fsyntax-only", f"-I{SOURCE}", "-"]
    done = subprocess.run(command, input=program + "int after;\n", capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def twice(header):
    return f'#include "{header}"\n' * 2


def test_the_headers_are_found():
    assert set(ENGINE_HEADERS) < set(HEADERS)


@pytest.mark.parametrize("header", HEADERS)
def test_a_header_compiles_alone_as_c(header):
    assert_compiles(os.environ["HALFTRIP_CC"], ["-x", "c", "-std=c11"], twice(header))


@pytest.mark.skipif("HALFTRIP_CXX" not in os.environ, reason="no C++ compiler was found")
@pytest.mark.parametrize(
    "header", [name for name in HEADERS if name.startswith("worker/api") or name in ENGINE_HEADERS]
)
def test_a_header_compiles_alone_as_cxx(header):
    assert_compiles(os.environ["HALFTRIP_CXX"], ["-x", "c++", "-std=c++11"], f'extern "C" {{\n{twice(header)}}}\n')


@pytest.mark.parametrize("header", ENGINE_HEADERS)
def test_what_an_engine_includes_is_strict_c99(header):
    assert_compiles(os.environ["HALFTRIP_CC"], ["-x", "c", "-std=c99", "-pedantic-errors"], twice(header))
