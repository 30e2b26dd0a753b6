"""A file is linted again exactly when something that the linter reads has changed."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/cached_tidy.py"

LINTER = """#!/bin/sh
[ "$1" = --version ] && exit
echo linted
! grep -q fault "$4"
"""


@pytest.fixture
def lint(tmp_path):
    """Returns whether the linter ran, and whether the file passed."""
    (tmp_path / "a.cpp").write_text('#include "a.h"\n')
    (tmp_path / "a.h").write_text("int a;\n")
    (tmp_path / "linter").write_text(LINTER)
    (tmp_path / "linter").chmod(0o755)

    def run(flags=""):
        source = str(tmp_path / "a.cpp")
        entry = {"directory": str(tmp_path), "file": source}
        entry["command"] = f"c++ {flags} -o a.o -c {source}"
        (tmp_path / "compile_commands.json").write_text(json.dumps([entry]))
        arguments = [tmp_path / "linter", tmp_path, tmp_path / "cache", "1", source]
        done = subprocess.run([sys.executable, SCRIPT, *arguments], capture_output=True, text=True)
        return "linted" in done.stdout, done.returncode == 0

    return run


def test_a_pass_holds_until_a_header_or_a_flag_changes(lint, tmp_path):
    assert lint() == (True, True)
    assert lint() == (False, True)
    (tmp_path / "a.h").write_text("int a;  // NOLINT\n")
    assert lint() == (True, True)
    assert lint("-DOTHER") == (True, True)


def test_a_failure_is_not_remembered(lint, tmp_path):
    (tmp_path / "a.cpp").write_text("int fault;\n")
    assert [lint(), lint()] == [(True, False), (True, False)]
