"""What a user of the package does first. `./run wheels` runs this on each wheel."""

import json
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np
import pytest

import maskwright as mw

PERSON = {
    "type": "object",
    "properties": {"name": {"type": "string", "pattern": "^[A-Z][a-z]*$"}},
    "required": ["name"],
    "additionalProperties": False,
}
TAG = {"type": "tag", "begin": "<p>", "content": {"json_schema": PERSON}, "end": "</p>"}
IS_INSTALLED = Path(mw.__file__).is_relative_to(sysconfig.get_path("platlib"))
COMMANDS = {"module": [sys.executable, "-m", "maskwright"]}
if IS_INSTALLED:
    COMMANDS["script"] = [Path(sysconfig.get_path("scripts")) / "maskwright"]


@pytest.fixture(params=COMMANDS)
def maskwright(request, tmp_path):
    def run(*arguments):
        command = [*COMMANDS[request.param], *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return run


def test_check_gives_a_verdict_and_a_status(maskwright, tmp_path):
    (tmp_path / "word.yaml").write_text("type: string")
    (tmp_path / "broken.json").write_text('{"$ref": "#/missing"}')
    exact, refused = maskwright("check", "word.yaml"), maskwright("check", "broken.json")
    assert (exact.returncode, refused.returncode) == (0, 1)
    assert exact.stdout.startswith("word.yaml: exact")
    assert refused.stdout.startswith("broken.json: refused")


@pytest.mark.parametrize(("name", "status"), [("Ada", 0), ("ada", 1)])
def test_conform_replays_instances(maskwright, tmp_path, name, status):
    case = {"schema": PERSON, "tests": [{"data": {"name": name}, "valid": True}]}
    (tmp_path / "cases.jsonl").write_text(json.dumps(case))
    done = maskwright("conform", "cases.jsonl", "--report", "junit.xml")
    assert done.returncode == status
    assert ("<failure" in (tmp_path / "junit.xml").read_text()) == bool(status)


def test_the_help_lists_only_what_the_package_has(maskwright):
    listed, examples = maskwright("--help").stdout.split("\nExamples:\n")
    assert re.findall(r"(?m)^  (\w+)  ", listed) == ["check", "conform"]
    assert set(re.findall(r"(?m)^  maskwright (\w+)", examples)) == {"check", "conform"}
    assert "use ./run" in examples
    flags = maskwright("conform", "--help").stdout
    assert "--tokenizer" in flags
    assert not re.search("--model|--hf-|gpu", flags)


@pytest.mark.parametrize(
    "arguments",
    [["serve"], ["generate"], ["batch", "--help"], ["conform", "any.json", "--model", "a.gguf"]],
)
def test_what_needs_a_model_says_where_to_get_it(maskwright, tmp_path, arguments):
    (tmp_path / "any.json").write_text(json.dumps(PERSON))
    done = maskwright(*arguments)
    assert done.returncode == 2
    assert "use ./run" in done.stderr


def generate(constraint, vocabulary):
    """Lets random logits stand for a model."""
    random = np.random.default_rng(0)
    matcher = constraint.matcher(max_tokens=32)
    mask = np.empty(vocabulary.mask_words, np.int32)
    output = b""
    while not matcher.finished:
        logits = random.normal(size=vocabulary.size).astype(np.float32)
        matcher.fill_mask(mask)
        mw.apply_mask(logits, mask)
        assert matcher.accept(logits.argmax())
        output += vocabulary.token_bytes(logits.argmax())
    return output.decode()


def test_generates_under_a_schema_a_grammar_and_a_tag(compiler, vocabulary):
    person = json.loads(generate(compiler.json_schema(PERSON), vocabulary))
    assert re.fullmatch("[A-Z][a-z]*", person["name"])

    sums = compiler.grammar('root ::= [0-9] ("+" [0-9])+')
    assert re.fullmatch(r"\d(\+\d)+", generate(sums, vocabulary))

    tagged = generate(compiler.structural_tag({"format": TAG}), vocabulary)
    assert list(json.loads(re.fullmatch("(?s)<p>(.*)</p>", tagged)[1])) == ["name"]
