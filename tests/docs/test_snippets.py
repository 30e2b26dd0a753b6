"""Runs every snippet in README.md and docs/."""

import contextlib
import dataclasses
import json
import os
import re
import shlex
import sys
from pathlib import Path

import pytest

import outside
from programs import serving
from snippets import PAGES, ROOT, check_syntax, is_available, run, run_python, snippets_in

PERSON = {
    "type": "object",
    "properties": {"name": {"type": "string"}, "age": {"type": "integer", "minimum": 0}},
    "required": ["name", "age"],
    "additionalProperties": False,
}


@pytest.fixture
def folder(tmp_path, tokenizer_folder, tiny_model):
    for name in ("bin", "build", "schemas", "path/to"):
        (tmp_path / name).mkdir(parents=True)
    for name in ("person.json", "schemas/person.json"):
        (tmp_path / name).write_text(json.dumps(PERSON))
    (tmp_path / "path/to/model").symlink_to(tokenizer_folder)
    (tmp_path / "model.gguf").symlink_to(tiny_model)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    shim = [sys.executable, str(Path(__file__).with_name("maskwright_shim.py"))]
    settings = [f"TINY_MODEL={tiny_model}", f"PYTHONPATH={ROOT / 'tests/e2e'}"]
    for name in ("run", "bin/maskwright", "build/maskwright"):
        (tmp_path / name).write_text(f'#!/bin/sh\nexec env {shlex.join(settings + shim)} "$@"\n')
        (tmp_path / name).chmod(0o755)
    return tmp_path


def run_page(page, folder, installed, tiny_model):
    path = f"{folder / 'bin'}:{Path(sys.executable).parent}:{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path}
    python, server = [], None
    with contextlib.ExitStack() as stack:
        for number, snippet in enumerate(snippets_in(page)):
            check_syntax(snippet)
            if snippet.verb == "file":
                (folder / snippet.words[0]).write_text(snippet.text)
            if snippet.verb in ("file", "elsewhere") or not all(map(is_available, snippet.needs)):
                continue
            if "server" in snippet.needs:
                server = server or stack.enter_context(serving("--model", tiny_model))
                address = server.url.removeprefix("http://")
                text = re.sub(r"(127\.0\.0\.1|localhost):8000", address, snippet.text)
                snippet = dataclasses.replace(snippet, text=text)
                environment["OPENAI_BASE_URL"] = f"{server.url}/v1"
            elif snippet.language in ("sh", "python"):
                assert not re.search(r"(127\.0\.0\.1|localhost):\d", snippet.text), (
                    f"{snippet.place} names an address, so it needs a server"
                )

            if snippet.language == "sh":
                run(["bash", "-euo", "pipefail", "-c", snippet.text], cwd=folder, env=environment)
            elif snippet.language == "python":
                python.append(snippet)
            elif snippet.language == "cmake":
                (folder / "CMakeLists.txt").write_text(snippet.text)
                outside.build(folder, folder / f"build-{number}", installed)
                for name in re.findall(r"add_executable\((\w+)", snippet.text):
                    run([folder / f"build-{number}" / name], cwd=folder)
            elif snippet.language in ("c", "cpp"):
                source = folder / f"snippet-{number}.{snippet.language}"
                source.write_text(snippet.text)
                run([outside.build_program(source, source.with_suffix(""), installed)], cwd=folder)
        run_python(python, folder, environment)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, folder, installed, tiny_model):
    run_page(page, folder, installed, tiny_model)


@pytest.mark.parametrize(
    "text",
    [
        "```sh\nfalse\ntrue\n```",
        "```sh\n./run check --no-such-flag\n```",
        "```python\nx = 1\n```\n\n  ```python\n  assert x == 2\n  ```",
        "```\nuntagged\n```",
        "<!-- test: elsewhere too slow -->\n```sh\nif\n```",
        "<!-- test: skip it -->\n```sh\ntrue\n```",
    ],
    ids=range(6),
)
def test_a_bad_snippet_fails(text, folder):
    (folder / "page.md").write_text(text)
    with pytest.raises(AssertionError):
        run_page(folder / "page.md", folder, None, None)


def test_every_example_is_named_by_a_test():
    tests = "".join(path.read_text() for path in (ROOT / "tests").rglob("test_*.py"))
    examples = [path for path in (ROOT / "examples").glob("*.*") if path.name != "CMakeLists.txt"]
    assert [path.name for path in examples if path.stem not in tests] == []
