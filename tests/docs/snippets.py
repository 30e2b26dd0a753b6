"""Finds and runs the snippets in README.md and docs/. docs/building.md has the rules."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]

FENCE = re.compile(
    r"(?:^ *<!-- test: (?P<verb>\S+) ?(?P<words>[^\n]*?) ?-->\n)?"
    r"^(?P<indent> *)```(?P<language>[^\n]*)\n(?P<text>.*?)^ *```$",
    re.MULTILINE | re.DOTALL,
)


@dataclass
class Snippet:
    place: str
    language: str
    text: str
    verb: str | None
    words: list[str]

    @property
    def needs(self):
        return self.words if self.verb == "needs" else []


def snippets_in(page):
    text = page.read_text()
    for fence in FENCE.finditer(text):
        line = text.count("\n", 0, fence.start("text"))
        snippet = Snippet(
            f"{page.name}:{line}",
            fence["language"],
            re.sub(f"(?m)^{fence['indent']}", "", fence["text"]),
            fence["verb"],
            (fence["words"] or "").split(),
        )
        assert snippet.verb in (None, "file", "needs", "elsewhere"), snippet.place
        assert snippet.verb is None or snippet.words, f"{snippet.place}: the comment is incomplete"
        yield snippet


def is_available(need):
    if need == "gpu":
        return shutil.which("nvidia-smi") and run(["nvidia-smi"], check=False).returncode == 0
    return need == "server" or find_spec(need) is not None


def run(command, check=True, **options):
    command = [str(word) for word in command]
    result = subprocess.run(command, capture_output=True, text=True, timeout=1800, **options)
    assert not check or result.returncode == 0, f"{command}\n{result.stdout}{result.stderr}"
    return result


def check_syntax(snippet):
    if snippet.language == "sh":
        run(["bash", "-n"], input=snippet.text)
    elif snippet.language == "python":
        compile(snippet.text, snippet.place, "exec")
    elif snippet.language == "json":
        rest = snippet.text.strip()
        while rest:  # It may be JSON Lines.
            rest = rest[json.JSONDecoder().raw_decode(rest)[1] :].lstrip()
    elif snippet.verb != "file":
        assert snippet.language in ("c", "cpp", "cmake", "text"), f"{snippet.place}: unknown tag"


def run_python(snippets, folder, environment=None):
    """In one process, so that each sees the names of those before it."""
    program = "".join(
        f"exec(compile({snippet.text!r}, {snippet.place!r}, 'exec'))\n" for snippet in snippets
    )
    run([sys.executable, "-"], input=program, cwd=folder, env=environment or os.environ)


def run_those_that_need(package, folder, files=None):
    """For the tests that have a heavy package. `files` are linked into the folder, by name."""
    for name, target in (files or {}).items():
        (folder / name).symlink_to(target)
    pages = [[s for s in snippets_in(page) if s.needs == [package]] for page in PAGES]
    assert any(pages), f"no snippet needs {package}"
    for snippets in filter(None, pages):
        run_python(snippets, folder)
