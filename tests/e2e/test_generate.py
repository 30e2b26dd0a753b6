"""`maskwright generate`."""

import json
import os
import re

import jsonschema
import pytest

from programs import maskwright
from saved_schemas import NOT_SCHEMAS, PERSON, WRAPPERS

SCHEMA = {
    "type": "object",
    "properties": {"café": {"type": "string"}, "n": {"type": "integer"}},
    "required": ["café", "n"],
}


@pytest.fixture
def generate(tiny_model, tmp_path):
    (tmp_path / "schema.json").write_text(json.dumps(SCHEMA))

    def run(*arguments, **options):
        command = ["generate", "--model", tiny_model, "--threads", 1, *arguments]
        return maskwright(*command, cwd=tmp_path, **options)

    return run


def test_a_schema_gives_a_valid_document_and_a_word_about_the_budget(generate, tmp_path):
    # Random weights never write this ending unprompted, so the budget has to.
    schema = {"type": "string", "pattern": "the end$"}
    (tmp_path / "ending.json").write_text(json.dumps(schema))
    result = generate("--schema", "ending.json", "--max-tokens", 20, "Hello")
    assert result.returncode == 0
    jsonschema.validate(json.loads(result.stdout), schema)
    assert "--max-tokens" in result.stderr


def test_narrowings_go_to_standard_error(generate, tmp_path):
    (tmp_path / "narrow.json").write_text('{"items": {"format": "regex"}}')
    result = generate("--schema", "narrow.json", "--max-tokens", 9, "Hello", check=True)
    assert 'narrowed at "/items' in result.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_schema_saved_on_windows_gives_the_same_output(generate, tmp_path, encoding):
    text = json.dumps(SCHEMA, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    (tmp_path / "windows.json").write_bytes(text.encode(encoding))
    flags = ["--max-tokens", 60, "Hello"]
    expected = generate("--schema", "schema.json", *flags, check=True).stdout
    assert generate("--schema", "windows.json", *flags).stdout == expected


def test_a_wrapped_schema_gives_the_same_output(generate):
    flags = ["--schema", "-", "--max-tokens", 30, "Hello"]
    expected = generate(*flags, input=json.dumps(PERSON), check=True).stdout
    for _, wrapper in WRAPPERS:
        assert generate(*flags, input=json.dumps(wrapper)).stdout == expected


@pytest.mark.parametrize("content", [*NOT_SCHEMAS, [PERSON, PERSON]])
def test_a_file_without_exactly_one_schema_is_refused(generate, content):
    result = generate("--schema", "-", "Hello", input=json.dumps(content))
    assert (result.returncode, result.stdout) == (2, "")
    assert "schema" in result.stderr


def test_a_typo_gets_a_warning(generate):
    result = generate("--schema", "-", "Hello", input='{"type": "null", "minlength": 1}')
    assert result.stdout == "null\n"
    assert 'warning at "/minlength"' in result.stderr


@pytest.mark.parametrize("pattern", [r"\d{3}-[a-c]+", "[x-z]", ""])
def test_a_regex_is_matched_whole(generate, pattern):
    result = generate("--regex", pattern, "--max-tokens", 20, "Hello")
    assert re.fullmatch(pattern + "\n", result.stdout)


@pytest.mark.parametrize(
    "arguments",
    [
        ["--choice", "yes", "[n,o]", "Well?"],
        ["--choice", "yes", "[n,o]", "Well?", "--top-k", 0],
        ["--choice", "yes", "--choice", "[n,o]", "Well?"],
        ["--choice=yes", "--choice=[n,o]", "Well?"],
        ["Well?", "--choice", "yes", "[n,o]"],
        ["--choice", "yes", "[n,o]", "--", "Well?"],
    ],
)
def test_choices_are_told_from_the_prompt_and_taken_as_typed(generate, arguments):
    outputs = {
        generate("--temperature", 100, "--seed", seed, *arguments).stdout for seed in range(8)
    }
    assert outputs == {"yes\n", "[n,o]\n"}


def test_a_dash_reads_the_prompt_from_standard_input(generate):
    flags = ["--regex", "[a-z]{40}", "--no-show-schema"]
    expected = generate(*flags, "Hello", check=True).stdout
    assert generate(*flags, "-", input="Hello").stdout == expected
    assert generate(*flags, "-", input="Something else").stdout != expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Hello"], "--schema"),
        (["--regex", "a"], "PROMPT"),
        (["--regex", "a", "--schema", "schema.json", "Hello"], "--schema"),
        (["--schema", "missing.json", "Hello"], "cannot read missing.json: No such file"),
        (["--schema", ".", "Hello"], "Is a directory"),
        (["--schema", os.devnull, "Hello"], f"{os.devnull}: not JSON"),
        (["--regex", "(", "Hello"], "maskwright: "),
        (["--regex", "a{50}", "--max-tokens", 2, "Hello"], "needs at least"),
        (["--regex", "a", "--max-tokens", -1, "Hello"], "--max-tokens"),
        (["--regex", "a", "--top-p", 2, "Hello"], "top_p"),
    ],
)
def test_bad_usage_or_input_exits_with_2(generate, arguments, message):
    result = generate(*arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_help_exits_with_0_and_no_command_with_2():
    assert "--schema" in maskwright("generate", "--help", check=True).stdout
    assert maskwright().returncode == 2
