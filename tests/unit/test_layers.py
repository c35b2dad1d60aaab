"""Includes follow the arrows between the layers, no folders include each other, and only engines see a runtime."""

import os
import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2] / "src"
SUFFIXES = {".c", ".h", ".cpp", ".hpp", ".upc"}
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.MULTILINE)
RUNTIME_HEADER = re.compile(r"(.*/)?(mpi(-ext)?\.h|p?shmemx?\.h|b?upc\w*\.h(pp)?)")

MAY_INCLUDE = {
    "common": {"common"},
    "worker": {"worker", "common"},
    "engines": {"engines", "worker", "common"},
    "analysis": {"analysis", "common"},
    "cli": {"cli", "analysis", "common"},
}
# The tool reads a worker's arguments as the worker will, to choose the worker and to size its job.
EXCEPTIONS = {("cli", Path("worker/request.h"))}


def includes(root):
    """Each include, as its file, the name that it gives, and the project's file of that name or None."""
    for path in sorted(path for path in root.rglob("*") if path.suffix in SUFFIXES):
        for name in INCLUDE.findall(path.read_text()):
            found = [folder / name for folder in (path.parent, root) if (folder / name).is_file()]
            yield path.relative_to(root), name, Path(os.path.relpath(found[0], root)) if found else None


def reachable(edges, start):
    found, waiting = set(), [start]
    while waiting:
        new = edges.get(waiting.pop(), set()) - found
        found |= new
        waiting += new
    return found


def violations(root):
    found, edges = [], {}
    for file, name, header in includes(root):
        layer = file.parts[0]
        if header is None:
            if RUNTIME_HEADER.fullmatch(name) and layer != "engines":
                found.append(f"runtime: {file} includes {name}")
        elif header.parts[0] not in MAY_INCLUDE.get(layer, ()) and (layer, header) not in EXCEPTIONS:
            found.append(f"arrow: {file} includes {header}")
        elif header.parent != file.parent:
            edges.setdefault(file.parent, set()).add(header.parent)

    below = {folder: reachable(edges, folder) for folder in edges}
    cycles = {frozenset(other for other in below[folder] if folder in below.get(other, ())) for folder in below}
    return found + sorted("cycle: " + ", ".join(sorted(map(str, cycle))) for cycle in cycles if cycle)


def tree(root, files):
    """`files` maps each path to the one header that it includes. Headers in quotes are made too."""
    for path in [*files, *(name.strip('"') for name in files.values() if name.startswith('"') and ".." not in name)]:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(f"#include {files[path]}\n" if path in files else "")
    return root


def test_the_source_keeps_to_its_layers():
    assert {file.parts[0] for file, _, header in includes(SOURCE) if header} == set(MAY_INCLUDE)
    assert violations(SOURCE) == []


def test_includes_along_the_arrows_pass(tmp_path):
    files = {
        "engines/mpi/a.c": "<mpi.h>",
        "engines/mpi/b.c": '"worker/api/a.h"',
        "worker/api/a.h": '"common/a.h"',
        "cli/a.c": '"analysis/a.h"',
        "cli/launch/a.c": '"worker/request.h"',
        "analysis/a.h": '"common/a.h"',
        "worker/compat/a.c": '"worker/compat/upc_alltoall.h"',
    }
    assert violations(tree(tmp_path, files)) == []


@pytest.mark.parametrize(
    ("file", "header"),
    [
        ("common/base/a.c", "worker/a.h"),
        ("common/a.h", "analysis/a.h"),
        ("worker/a.c", "engines/mpi/a.h"),
        ("worker/a.c", "analysis/a.h"),
        ("engines/upc/a.upc", "cli/a.h"),
        ("analysis/a.c", "cli/a.h"),
        ("analysis/a.c", "worker/request.h"),
        ("cli/a.c", "worker/worker.h"),
        ("elsewhere/a.c", "common/a.h"),
    ],
)
def test_an_include_against_the_arrows_is_found(tmp_path, file, header):
    assert violations(tree(tmp_path, {file: f'"{header}"'})) == [f"arrow: {file} includes {header}"]


@pytest.mark.parametrize("spelling", ['"../worker/a.h"', "<worker/a.h>"])
def test_another_spelling_of_the_path_hides_nothing(tmp_path, spelling):
    files = {"common/a.c": spelling, "worker/a.h": "<stdio.h>"}
    assert violations(tree(tmp_path, files)) == ["arrow: common/a.c includes worker/a.h"]


@pytest.mark.parametrize("folders", [["cli", "cli/manual"], ["worker/a", "worker/b", "worker/c"]])
def test_a_cycle_between_folders_is_found(tmp_path, folders):
    files = {f"{folder}/a.c": f'"{folders[index - 1]}/a.h"' for index, folder in enumerate(folders)}
    assert violations(tree(tmp_path, files)) == ["cycle: " + ", ".join(folders)]


@pytest.mark.parametrize("header", ["mpi.h", "shmem.h", "upc.h", "upc_collective.h", "upcxx/upcxx.hpp"])
def test_a_runtimes_header_outside_the_engines_is_found(tmp_path, header):
    assert violations(tree(tmp_path, {"worker/a.c": f"<{header}>"})) == [f"runtime: worker/a.c includes {header}"]
