"""What scripts/build.sh would install and configure, with the installers replaced."""

import os
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/build.sh"
MOCKS = """
environment() { echo "install $*" >&2; echo "/mock/$1"; }
install_debian_packages() { echo "apt $*"; }
cmake() { echo "cmake $*" >&2; }
have_cmake() { true; }
have_compiler() { true; }
have_conda() { [[ $MACHINE == *conda* ]]; }
have() { [[ $1 != nvidia-smi ]]; }
driver_version() { [[ $MACHINE == *gpu* ]] && echo 12.9; }
gpu_architectures() { echo 90; }
nvcc_program() { [[ $MACHINE == *nvcc* ]] && echo /mock/nvcc; }
"""


def bash(commands, folder, **variables):
    inherited = {k: v for k, v in os.environ.items() if k not in ("MASKWRIGHT_LLAMA", "CUDAARCHS")}
    return subprocess.run(
        ["bash", "-euo", "pipefail", "-c", f'source "{SCRIPT}"; build=$PWD; {commands}'],
        cwd=folder,
        env={**inherited, "CMAKE_ARGS": "", **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def configure(target, folder, machine, **variables):
    done = bash(f"{MOCKS}configure {target}", folder, MACHINE=machine, **variables)
    assert done.returncode == 0, done.stdout
    return done.stdout


@pytest.mark.parametrize(("machine", "googletest"), [("conda", "gtest"), ("bare", "libgmock-dev")])
def test_a_part_joins_the_build_when_it_is_asked_for_and_stays(tmp_path, machine, googletest):
    serving = configure("maskwright", tmp_path, machine)
    for unwanted in (googletest, "benchmark", "pytest>=", "python3-dev", "=ON"):
        assert unwanted not in serving

    testing = configure("tests", tmp_path, machine)
    assert googletest in testing
    assert "-DMASKWRIGHT_TESTS=ON" in testing
    assert "benchmark" not in testing
    assert "cmake -S" not in configure("maskwright", tmp_path, machine)


@pytest.mark.parametrize(
    ("machine", "setting", "from_source", "cuda"),
    [
        ("conda nvcc", "", False, None),
        ("conda", "source", True, None),
        ("conda nvcc", "source", True, "75-virtual"),
        ("bare", "", True, None),
        ("bare nvcc", "", True, None),
        ("bare nvcc gpu", "", True, "90"),
    ],
)
def test_where_llama_comes_from(tmp_path, machine, setting, from_source, cuda):
    log = configure("maskwright", tmp_path, machine, MASKWRIGHT_LLAMA=setting)
    assert ("-Dllama_ROOT=/mock/llama" in log) == from_source
    assert ("llama.cpp=9222" in log) != from_source
    assert ("-DGGML_CUDA=ON" in log) == bool(cuda)
    assert not cuda or f"-DCMAKE_CUDA_ARCHITECTURES={cuda}" in log


def test_an_archive_with_another_hash_is_not_unpacked(tmp_path):
    command = 'echo other >"llama_cpp_python-${llama_release#*==}.tar.gz"; llama_sources'
    folder = str(tmp_path)
    done = bash(command, tmp_path, XDG_CACHE_HOME=folder, PIP_NO_INDEX="1", PIP_FIND_LINKS=folder)
    assert done.returncode == 2
    assert "DO NOT MATCH THE HASHES" in done.stdout
    assert not list(tmp_path.rglob(".complete"))
