"""The examples in --help, and what a mistyped command gets."""

import json
import re
import shlex

import pytest

from programs import maskwright

COMMANDS = ["serve", "generate", "batch", "check", "conform"]


def examples_in_help(*command):
    """Each as the words that follow the program's name."""
    _, examples = maskwright(*command, "--help", check=True).stdout.split("\nExamples:\n")
    return [shlex.split(line) for line in re.findall(r"(?m)^  [^#]*?maskwright (.*)", examples)]


def test_the_programs_help_has_examples_of_several_commands():
    assert {words[0] for words in examples_in_help()} == {"serve", "generate", "check"}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_commands_examples_are_its_own_and_use_its_flags(command):
    flags = re.findall(r"--[\w-]+", maskwright(command, "-h").stdout.split("\nExamples:\n")[0])
    examples = examples_in_help(command)
    assert {words[0] for words in examples} == {command}
    assert {word for words in examples for word in words if word[0] == "-"} <= set(flags)


@pytest.mark.parametrize("command", ["generate", "check", "conform"])
def test_the_examples_run(command, tiny_model, tmp_path):
    (tmp_path / "schemas").mkdir()
    for name in ("person.json", "schemas/person.json"):
        (tmp_path / name).write_text(json.dumps({"type": "boolean"}))
    model = ["--model", tiny_model, "--threads", 1] if command == "generate" else []
    for words in examples_in_help(command):
        done = maskwright(*words, *model, cwd=tmp_path)
        assert (done.returncode, done.stdout != "") == (0, True), done.stderr


@pytest.mark.parametrize(
    ("word", "advice"),
    [
        ("sevre", "did you mean 'serve'?"),
        ("Check", "did you mean 'check'?"),
        ("gen", "did you mean 'generate'?"),
        ("conformance", "did you mean 'conform'?"),
        ("fly", "choose from " + ", ".join(COMMANDS)),
    ],
)
def test_a_mistyped_command_gets_a_suggestion(word, advice):
    done = maskwright(word, "--model", "m")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == f"maskwright: there is no command '{word}'; {advice}\n"
