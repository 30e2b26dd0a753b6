"""Runs everything in examples/."""

import json
import os
import sys

from programs import BUILD, ROOT, run

EXAMPLES = ROOT / "examples"


def assert_person(text):
    person = json.loads(text)
    assert list(person) == ["name", "age"]
    assert isinstance(person["name"], str)
    assert person["age"] >= 0


def output_against(server, *command):
    return run(
        *command, env={**os.environ, "OPENAI_BASE_URL": f"{server.url}/v1"}, check=True
    ).stdout


def test_curl(server):
    reply = json.loads(output_against(server, EXAMPLES / "curl.sh"))
    assert_person(reply["choices"][0]["message"]["content"])


def test_openai_client(server):
    output = output_against(server, sys.executable, EXAMPLES / "openai_client.py")
    assert output.startswith("Person(name=")


def test_cpp(tiny_model):
    assert_person(run(BUILD / "example_extract", tiny_model, check=True).stdout)


def test_python_library(tmp_path):
    tokens = [*map(chr, range(33, 127)), "name", "</s>"]
    tokenizer = {
        "added_tokens": [{"id": len(tokens) - 1, "content": "</s>", "special": True}],
        "decoder": {"type": "ByteLevel"},
        "model": {"type": "BPE", "vocab": {t: i for i, t in enumerate(tokens)}, "merges": []},
    }
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    (tmp_path / "config.json").write_text(json.dumps({"eos_token_id": len(tokens) - 1}))
    assert_person(run(sys.executable, EXAMPLES / "python_library.py", tmp_path, check=True).stdout)
