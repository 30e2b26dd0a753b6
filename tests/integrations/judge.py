"""Holds what an engine's tool parser read against the calls that an output has."""

import json
import os

import jsonschema

import maskwright as mw
from misreadings import is_known
from tool_cases import PARAMETERS, ends_of, named

SEED = int(os.environ.get("MASKWRIGHT_SEED", "0"))
# Each tool_choice, with the number of outputs to draw.
CHOICES = [("required", 12), ("auto", 12), *((named(name), 8) for name in PARAMETERS)]


def meaning(arguments):
    try:
        return json.loads(arguments)
    except json.JSONDecodeError:
        return arguments


def is_valid(name, arguments):
    return jsonschema.Draft202012Validator(PARAMETERS[name]).is_valid(meaning(arguments))


class Judge:
    def __init__(self, parser, tokenizer, family):
        self.parser, self.tokenizer = parser, tokenizer
        vocabulary = mw.Vocabulary.from_transformers(tokenizer, ends_of(tokenizer, family))
        self.compiler = mw.Compiler(vocabulary)
        self.valid_calls = []
        self.outputs = self.misread = 0

    def names_called(self, tag, tokens):
        matcher = self.compiler.structural_tag(tag).matcher()
        assert all(map(matcher.accept, tokens)) and matcher.finished
        starts = {
            span.start: name
            for opener, spans in matcher.spans().items()
            for span in spans
            for name in PARAMETERS
            if name in opener
        }
        return [starts[start] for start in sorted(starts)]

    def check(self, tag, tokens, calls):
        """`calls` are pairs of a name and the arguments' JSON."""
        self.outputs += 1
        names = [name for name, _ in calls]
        if names == self.names_called(tag, tokens) and all(is_valid(*call) for call in calls):
            self.valid_calls += names
        else:
            text = self.tokenizer.decode(tokens)
            assert is_known(self.parser, text), f"{text!r} was read as {calls}"
            self.misread += 1

    def check_coverage(self):
        print(
            f"{self.outputs} outputs, {len(self.valid_calls)} valid calls, {self.misread} misread"
        )
        assert len(self.valid_calls) >= 20
        assert len(set(self.valid_calls)) >= len(PARAMETERS) - 1

    def check_example(self, tag, misreading, read):
        """Either the masks rule the example out, or `read` gives the calls that it means."""
        tokens = self.tokenizer.encode(misreading.example)
        is_allowed = self.compiler.structural_tag(tag).matcher().validate(tokens) == len(tokens)
        calls = [(name, meaning(arguments)) for name, arguments in read(tokens)]
        assert not is_allowed or calls == [("put", {"a": value}) for value in misreading.meant]
