"""Drives the backend that SGLang's own plug-in loader, argument parser and factory give."""

import argparse
import json

import pytest
import torch
from sglang.srt.constrained.base_grammar_backend import (
    GrammarMask,
    GrammarRow,
    InvalidGrammarObject,
    create_grammar_backend,
)
from sglang.srt.plugins import load_plugins
from sglang.srt.runtime_context import get_context
from sglang.srt.server_args import ServerArgs

from cases import CONDITIONAL, UNIQUE, check

SIZE = 49152 + 64


@pytest.fixture
def backend_for(tokenizer):
    load_plugins()

    def backend_for(**arguments):
        with get_context().override_server_args(grammar_backend="maskwright", **arguments) as given:
            return create_grammar_backend(given, tokenizer, SIZE, {tokenizer.eos_token_id})

    return backend_for


def grammar(backend, kind, text, reasoning=False):
    future, _ = backend.get_cached_or_future_value((kind, text), reasoning)
    return future.result()


def decode(grammars, tokenizer):
    """One step after another as SGLang's sampler takes them, over random logits."""
    torch.manual_seed(0)
    outputs = [[] for _ in grammars]
    while live := [GrammarRow(row, g) for row, g in enumerate(grammars) if not g.is_terminated()]:
        first = grammars[0]
        masks = first.allocate_vocab_mask(SIZE, len(grammars), "cpu")
        first.fill_vocab_mask_batched(live, masks)
        logits = torch.randn(len(grammars), SIZE, dtype=torch.bfloat16)
        GrammarMask(first, first.move_vocab_mask(masks, "cpu")).apply(logits)
        for row, each in live:
            outputs[row].append(int(logits[row].argmax()))
            each.accept_token(outputs[row][-1])
    return tokenizer.batch_decode(outputs, skip_special_tokens=True)


def test_the_key_options_and_their_variables(backend_for, tokenizer, monkeypatch):
    def accepts(text):
        schema = json.dumps({"properties": {"a": {}, "b": {}}})
        return grammar(backend_for(), "json", schema).try_accept_tokens(tokenizer.encode(text))

    assert accepts('{"b":1,"a":2}')
    assert not accepts('{"c":1}')
    monkeypatch.setenv("MASKWRIGHT_KEY_ORDER", "schema")
    monkeypatch.setenv("MASKWRIGHT_EXTRA_KEYS", "allow")
    assert not accepts('{"b":1,"a":2}')
    assert accepts('{"c":1}')
    monkeypatch.setenv("MASKWRIGHT_EXTRA_KEYS", "no")
    with pytest.raises(ValueError, match="MASKWRIGHT_EXTRA_KEYS must be one of allow, forbid"):
        backend_for()


def test_the_command_line_takes_the_name(backend_for):
    parser = argparse.ArgumentParser()
    ServerArgs.add_cli_args(parser)
    flags = ["--model-path", "any", "--grammar-backend", "maskwright"]
    assert parser.parse_args(flags).grammar_backend == "maskwright"


def test_a_batch_of_every_kind(backend_for, tokenizer):
    backend = backend_for()
    keys = [
        ("json", json.dumps(UNIQUE)),
        ("json", json.dumps(CONDITIONAL)),
        ("regex", "(?!1)[12]"),
        ("ebnf", 'root ::= "by XGrammar"'),
    ]
    unique, conditional, *rest = decode([grammar(backend, *key) for key in keys], tokenizer)
    check(unique, UNIQUE)
    check(conditional, CONDITIONAL)
    assert rest == ["2", "by XGrammar"]


def test_cached_copies_and_drafts(backend_for, tokenizer):
    backend, key = backend_for(), ("regex", "yes")
    first = grammar(backend, *key)
    backend.set_cache(key, first.copy())
    yes = [*tokenizer.encode("yes"), tokenizer.eos_token_id]
    assert not first.try_accept_tokens(tokenizer.encode("yes sir"))
    assert first.try_accept_tokens(yes) and first.is_terminated()
    second, is_hit = backend.get_cached_or_future_value(key, False)
    assert is_hit
    first.rollback(len(yes))
    assert decode([first, second], tokenizer) == ["yes", "yes"]


def test_errors(backend_for, tokenizer):
    backend = backend_for()
    invalid = grammar(backend, "json", '{"type": "text"}')
    assert isinstance(invalid, InvalidGrammarObject)
    assert "/type" in invalid.error_message
    with pytest.raises(ValueError, match="expected `yes`"):
        grammar(backend, "regex", "yes").accept_token(tokenizer.encode("no")[0])


def test_reasoning_is_left_free(backend_for, tokenizer):
    thinking = grammar(backend_for(reasoning_parser="qwen3"), "regex", "yes", reasoning=True)
    for token in tokenizer.encode("Let me see.\n") + tokenizer.encode("</think>"):
        thinking.accept_token(token)
    assert decode([thinking], tokenizer) == ["yes"]
