import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/check_layers.py"


@pytest.mark.parametrize(
    ("file", "included", "fault"),
    [
        ("fsm/json/a.cpp", "fsm/text/b.h", ""),
        ("fsm/vocabulary.cpp", "fsm/json/b.h", ""),
        ("tests/a.cpp", "server/b.h", ""),
        ("fsm/text/a.h", "fsm/json/b.h", "fsm/text/a.h:1: fsm/text may not include fsm/json"),
        ("fsm/a.cpp", "maskwright/matcher.h", "fsm may not include engine/include"),
        ("fsm/new/a.h", "fsm/text/b.h", "its folder is not in scripts/layers.txt"),
    ],
)
def test_only_earlier_layers_may_be_included(tmp_path, file, included, fault):
    for name in (file, "engine/include/maskwright/matcher.h", "fsm/vocabulary/b.h"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f'#include "{included}"')
    command = [sys.executable, SCRIPT, file]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == bool(fault)
    assert fault in done.stderr
