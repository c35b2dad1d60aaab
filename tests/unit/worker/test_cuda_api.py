"""halftrip's own declarations of the CUDA driver agree with the toolkit's cuda.h. CUDA_HOME names the toolkit."""

import os
import re
import subprocess
from pathlib import Path

import pytest

API = Path(__file__).resolve().parents[3] / "src/common/cuda/api.h"
INCLUDE = Path(
    os.environ.get("CUDA_HOME", "/usr/local/cuda" if Path("/usr/local/cuda").exists() else "/usr"), "include"
)
SYMBOLS = re.findall(r"^ +X\((\w+),", API.read_text(), re.MULTILINE)
CONSTANTS = re.findall(r"HT_(CU\w+) =", API.read_text())
TYPES = {
    "ht_cu_result": "CUresult",
    "ht_cu_device": "CUdevice",
    "ht_cu_address": "CUdeviceptr",
    "ht_cu_context": "CUcontext",
    "ht_cu_stream": "CUstream",
}
# From CUDA 13, cuda.h gives this name to a later version, and declares the first one only for the driver's own build.
FIRST_VERSIONS = {"cuMemPrefetchAsync"}

pytestmark = pytest.mark.skipif(not (INCLUDE / "cuda.h").exists(), reason=f"there is no cuda.h in {INCLUDE}")


def run_compiler(program, *flags):
    command = [os.environ["HALFTRIP_CC"], "-x", "c", "-std=c11", "-isystem", INCLUDE, *flags, "-"]
    source = f'#include <cuda.h>\n#include "{API}"\n{program}\n'
    return subprocess.run(command, input=source, capture_output=True, text=True, check=False)


def assert_holds(condition, *flags, given=""):
    done = run_compiler(f'{given}\n_Static_assert({condition}, "differs");', "-fsyntax-only", *flags)
    assert done.returncode == 0, done.stderr


def test_nothing_in_the_header_is_left_out():
    text = API.read_text()
    assert len(SYMBOLS) == len(re.findall(r"\bcu[A-Z]", text)) > 0
    assert len(CONSTANTS) == text.count(" = ") > 0
    assert len(TYPES) == text.count("typedef")


@pytest.mark.parametrize("name", CONSTANTS)
def test_a_constant_has_the_toolkits_value(name):
    assert_holds(f"(long)HT_{name} == (long){name}")


@pytest.mark.parametrize(("ours", "theirs"), TYPES.items())
def test_a_type_is_the_toolkits(ours, theirs):
    assert_holds(f"__builtin_types_compatible_p({ours}, {theirs})")


@pytest.mark.parametrize("symbol", SYMBOLS)
def test_a_function_has_the_toolkits_parameters(symbol):
    ours = "#define X(symbol, parameters) ht_cu_result ours_##symbol parameters;\nHT_CUDA_FUNCTIONS(X)"
    flags = ["-D__CUDA_API_VERSION_INTERNAL"] if symbol in FIRST_VERSIONS else []
    assert_holds(f"__builtin_types_compatible_p(__typeof__(ours_{symbol}), __typeof__({symbol}))", *flags, given=ours)


@pytest.mark.parametrize("symbol", sorted(set(SYMBOLS) - FIRST_VERSIONS))
def test_a_symbol_is_the_version_that_the_toolkit_would_link(symbol):
    assert run_compiler(re.sub(r"_v\d+$", "", symbol), "-E", "-P").stdout.split()[-1] == symbol
