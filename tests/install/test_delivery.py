"""Each way to get halftrip ends in programs that run away from the checkout."""

import csv
import re
import shutil
import tarfile
from pathlib import Path

import pytest
from building import BUILD, SOURCE, cached, require, succeed
from harness import loopback
from harness.processes import execute
from harness.shells import COMPINIT, interactive

ENGINE_OF = {"halftrip-mpi": "mpi", "halftrip-shmem": "shmem", "halftrip-upcxx": "upcxx", "halftrip-upc": "upc"}
SAME_MPI = f"-DMPI_C_COMPILER={cached('MPI_C_COMPILER')}"


@pytest.fixture(scope="module", autouse=True)
def private_network():
    loopback.enter_private_network()


def workers_in(folder: Path) -> set[str]:
    return {name for name in ENGINE_OF if (folder / name).exists()}


def assert_measures(prefix: Path, workers: set[str]) -> None:
    assert "halftrip-mpi" in workers
    for worker in workers:
        options = f"latency --engine {ENGINE_OF[worker]} --sizes 8 --iterations 2 --format csv".split()
        job = succeed(prefix / "bin" / "halftrip", "run", *options, cwd=prefix)
        assert f"{prefix}/bin/{worker} " in job.stderr, job
        assert [(row["bytes"], row["verified"]) for row in csv.DictReader(job.stdout.splitlines())] == [("8", "passed")]


def test_an_installed_tree_runs_after_it_is_moved(tmp_path):
    succeed("cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    moved = (tmp_path / "first").rename(tmp_path / "second")

    assert_measures(moved, workers_in(BUILD / "bin"))
    for path in ("share/halftrip/result.schema.json", "share/doc/halftrip/LICENSE"):
        assert (moved / path).is_file()


@pytest.fixture(scope="module")
def share(tmp_path_factory) -> Path:
    prefix = tmp_path_factory.mktemp("prefix")
    succeed("cmake", "--install", BUILD, "--prefix", prefix)
    return prefix / "share"


@pytest.mark.parametrize("program", ["halftrip", "halftrip-mpi"])
def test_man_finds_the_installed_page(share, program):
    require("man")
    assert "OPTIONS OF A TEST" in succeed("man", program, env={"MANPATH": str(share / "man")}).stdout


@pytest.mark.parametrize("name", ["bash", "zsh"])
def test_a_shell_finds_the_installed_completion_by_itself(share, name, tmp_path):
    loader = Path("/usr/share/bash-completion/bash_completion")
    if name == "bash" and not loader.exists():
        pytest.skip("bash-completion is not installed")
    set_up = f". {loader}" if name == "bash" else f"fpath+=({share}/zsh/site-functions); {COMPINIT}"

    with interactive(name, tmp_path, set_up, {"XDG_DATA_DIRS": str(share)}) as shell:
        assert shell.completed("halftrip-mpi --sync=ps") == "halftrip-mpi --sync=pscw"
        assert shell.completed("halftrip doc") == "halftrip doctor"


def test_the_source_archive_holds_no_build_products_and_installs_with_cmake_alone(tmp_path):
    succeed("cpack", "--config", BUILD / "CPackSourceConfig.cmake", "-B", tmp_path)
    (archive,) = tmp_path.glob("halftrip-*.tar.gz")
    with tarfile.open(archive) as contents:
        names = contents.getnames()
    assert [name for name in names if re.search(r"/(\.git|CMakeCache\.txt|__pycache__)(/|$)|\.o$", name)] == []

    succeed("tar", "-xf", archive, cwd=tmp_path)
    source, prefix = tmp_path / archive.name.removesuffix(".tar.gz"), tmp_path / "prefix"
    succeed("cmake", "-S", ".", "-B", "build", SAME_MPI, "-DBUILD_TESTING=OFF", cwd=source)
    succeed("cmake", "--build", "build", cwd=source)
    succeed("cmake", "--install", "build", "--prefix", prefix, cwd=source)
    shutil.rmtree(source)
    assert_measures(prefix, workers_in(prefix / "bin"))


def test_a_clone_of_the_last_commit_runs_and_installs_with_make(tmp_path):
    require("git")
    if not (SOURCE / ".git").exists():
        pytest.skip("the source is not a git checkout")
    clone, prefix = tmp_path / "clone", tmp_path / "prefix"
    succeed("git", "clone", "--quiet", SOURCE.as_uri(), clone)

    arguments = "ARGS=latency --engine rma --sizes 8 --iterations 2 --format csv"
    job = succeed("make", "run", arguments, f"CMAKE_ARGS={SAME_MPI}", cwd=clone)
    # The build says nothing on stdout, which is the results' alone.
    assert [(row["engine"], row["verified"]) for row in csv.DictReader(job.stdout.splitlines())] == [("rma", "passed")]

    succeed("make", "install", f"PREFIX={prefix}", cwd=clone)
    assert succeed("git", "status", "--porcelain", cwd=clone).stdout == ""
    shutil.rmtree(clone)
    assert_measures(prefix, workers_in(prefix / "bin"))


def owner(path: str) -> str:
    return execute(["dpkg-query", "--search", Path(path).resolve()]).stdout.partition(":")[0]


def test_the_deb_runs_and_depends_on_its_libraries_and_its_launcher(tmp_path):
    require("dpkg-shlibdeps", "file")
    workers = workers_in(BUILD / "bin")
    wrappers = re.findall(r"halftrip-\w+: .* with (/\S+)", (BUILD / "parts.txt").read_text())
    if foreign := [wrapper for wrapper in wrappers if not owner(wrapper)]:
        pytest.skip(f"built with {foreign[0]}, which is not from a Debian package")

    succeed("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob("halftrip_*.deb")
    succeed("dpkg-deb", "--extract", package, tmp_path / "root")
    prefix = tmp_path / "root" / "usr"
    assert_measures(prefix, workers)
    for path in ("man/man1/halftrip-mpi.1", "bash-completion/completions/halftrip", "zsh/vendor-completions/_halftrip"):
        assert (prefix / "share" / path).is_file()

    depends = {entry.split()[0] for entry in succeed("dpkg-deb", "--field", package, "Depends").stdout.split(",")}
    job = succeed(prefix / "bin" / "halftrip", "run", "latency", "--sizes", "8", "--iterations", "2")
    launcher = re.search(r" (/\S+) -n 2 ", job.stderr)[1]
    assert owner(launcher) in depends
    for library in ("libc6", "libjansson", "lib(openmpi|mpich)"):
        assert any(re.match(library, name) for name in depends), depends
