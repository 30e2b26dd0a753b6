"""Installs the last commit into fresh virtual environments, and generates with a real model.

Each has conda-forge's torch beneath it, since PyPI's brings gigabytes of CUDA.
"""

import os
import sys
import zipfile

import pytest

from snippets import ROOT, run

# Without the checkout's package. With a build folder inside the source, ccache serves both builds.
ENVIRONMENT = {**os.environ, "PYTHONPATH": "", "SKBUILD_BUILD_DIR": "build-wheel"}


def fresh_python(folder):
    run([sys._base_executable, "-m", "venv", "--system-site-packages", folder / "venv"])
    return folder / "venv/bin/python"


def install(python, *requirements):
    run([python, "-m", "pip", "install", "--no-compile", *requirements], env=ENVIRONMENT)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_pydantic_object_from_a_real_model(source, model_folder, tmp_path):
    python = fresh_python(tmp_path)
    if source == "git":
        install(python, f"git+file://{ROOT}", "pydantic", "transformers")
    else:
        run(["git", "clone", ROOT, tmp_path / "clone"])
        install(python, "build")
        # It makes the sdist, and the wheel from that.
        run([python, "-m", "build", "--outdir", tmp_path, tmp_path / "clone"], env=ENVIRONMENT)
        [wheel] = tmp_path.glob("*.whl")
        names = zipfile.ZipFile(wheel).namelist()
        assert {"maskwright/_core.pyi", "maskwright/py.typed"} <= set(names)
        assert all(name.startswith("maskwright") for name in names)
        install(python, f"{wheel}[transformers]")

    example = ROOT / "examples/transformers_pydantic.py"
    output = run([python, example, model_folder], cwd=tmp_path, env=ENVIRONMENT).stdout
    print(output)
    assert output.startswith("Person(name=")
    plugins = "import importlib.metadata as m; print(m.distribution('maskwright').entry_points)"
    groups = run([python, "-c", plugins], cwd=tmp_path, env=ENVIRONMENT).stdout
    assert "vllm.general_plugins" in groups and "sglang.srt.plugins" in groups
