"""Uses the installed package from outside projects."""

import json
import re
import shutil
from pathlib import Path

import outside
from snippets import ROOT, run


def test_the_examples_build_outside_and_give_valid_documents(installed, tiny_model, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    outside.build(tmp_path / "examples", tmp_path / "build", installed)
    for program in ("example_extract", "example_fill_masks"):
        person = json.loads(run([tmp_path / "build" / program, tiny_model]).stdout)
        assert list(person) == ["name", "age"]
        assert isinstance(person["name"], str)
        assert person["age"] >= 0


def test_the_c_api(installed, tmp_path):
    source = Path(__file__).with_name("c_api_test.c")
    declared = re.findall(r"\b(mw_\w+)\(", (installed / "include/maskwright/c_api.h").read_text())
    assert [name for name in declared if f"{name}(" not in source.read_text()] == []
    run([outside.build_program(source, tmp_path / "project", installed)])


def test_the_c_library_loads_nothing_from_the_cache(installed):
    library = next(installed.glob("lib*/libmaskwright.so"))
    loaded = run(["ldd", library]).stdout
    assert "not found" not in loaded
    assert not re.search(r"lib(simdjson|z)\.so.*/environments-v", loaded)


def test_the_headers_include_only_each_other_and_the_standard_library(installed):
    headers = list((installed / "include").rglob("*.h"))
    allowed = {f"maskwright/{header.name}" for header in headers}
    allowed |= {"stdbool.h", "stddef.h", "stdint.h"}
    included = {name for h in headers for name in re.findall(r"#include .(\S+).", h.read_text())}
    assert "maskwright/compiler.h" in allowed
    assert {name for name in included if "." in name} <= allowed


def test_the_program_runs(installed):
    assert "serve" in run([installed / "bin/maskwright", "--help"]).stdout
