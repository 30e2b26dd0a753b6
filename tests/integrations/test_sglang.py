"""Drives the backend that SGLang's own plug-in loader, argument parser and factory give."""

import argparse
import json

import pytest
import torch
from sglang.srt.constrained.base_grammar_backend import GrammarRow, InvalidGrammarObject
from sglang.srt.parser import answer_frame, inkling_tokenizer
from sglang.srt.sampling.grammar_mask import build_grammar_mask
from sglang.srt.server_args import ServerArgs

from cases import CONDITIONAL, SUMS, UNIQUE, check, check_sum
from maskwright.integrations import _sglang_grammar

SIZE = 49152 + 64


@pytest.fixture
def backend_for(sglang_backend, tokenizer):
    def backend_for(tokenizer=tokenizer, size=SIZE, **arguments):
        return sglang_backend(tokenizer, size, [tokenizer.eos_token_id], **arguments)

    return backend_for


def tag(**format):
    return json.dumps({"type": "structural_tag", "format": format})


def allowed(grammar, size=SIZE):
    logits = torch.zeros(1, size)
    build_grammar_mask([grammar], vocab_size=size, device="cpu").apply(logits)
    return set(logits[0].isfinite().nonzero().flatten().tolist())


def grammar(backend, kind, text, reasoning=False):
    future, _ = backend.get_cached_or_future_value((kind, text), reasoning)
    return future.result()


def decode(grammars, tokenizer):
    """One step after another as SGLang's sampler takes them, over random logits."""
    torch.manual_seed(0)
    outputs = [[] for _ in grammars]
    while live := [GrammarRow(row, g) for row, g in enumerate(grammars) if not g.is_terminated()]:
        logits = torch.randn(len(grammars), SIZE, dtype=torch.bfloat16)
        build_grammar_mask(grammars, vocab_size=SIZE, device="cpu").apply(logits)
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
        ("ebnf", 'root ::= "in GBNF"'),
        ("ebnf", 'start: "in Lark"'),
        ("structural_tag", tag(type="const_string", value="by us")),
    ]
    unique, conditional, *rest = decode([grammar(backend, *key) for key in keys], tokenizer)
    check(unique, UNIQUE)
    check(conditional, CONDITIONAL)
    assert rest == ["2", "in GBNF", "in Lark", "by us"]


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
    assert "line 2, column 1" in grammar(backend, "ebnf", 'root ::= "a"\n)').error_message
    with pytest.raises(ValueError, match="expected `yes`"):
        grammar(backend, "regex", "yes").accept_token(tokenizer.encode("no")[0])


def test_reasoning_is_left_free(backend_for, tokenizer):
    thinking = grammar(backend_for(reasoning_parser="qwen3"), "regex", "yes", reasoning=True)
    for token in tokenizer.encode("Let me see.\n") + tokenizer.encode("</think>"):
        thinking.accept_token(token)
    assert decode([thinking], tokenizer) == ["yes"]


def test_an_answer_that_skips_mistrals_thinking_is_constrained(backend_for, marked_tokenizer):
    backend = backend_for(marked_tokenizer, reasoning_parser="mistral")
    think, end, seven = marked_tokenizer.encode("[THINK][/THINK]7")
    skipping, thinking = (grammar(backend, "regex", "77", reasoning=True) for _ in range(2))
    assert allowed(skipping) == {think, seven}
    skipping.accept_token(seven)
    assert allowed(skipping) == {seven}
    thinking.accept_token(think)
    assert len(allowed(thinking)) == SIZE
    thinking.accept_token(end)
    assert allowed(thinking) == {seven}


def test_strict_thinking(backend_for, marked_tokenizer):
    backend = backend_for(marked_tokenizer, reasoning_parser="qwen3", enable_strict_thinking=True)
    end, seven = marked_tokenizer.encode("</think>7")
    free = backend.init_strict_reasoning_grammar(True)
    for thinking in (free, grammar(backend, "regex", "7", reasoning=True)):
        thinking.max_think_tokens = 1
        assert seven in allowed(thinking) and marked_tokenizer.eos_token_id not in allowed(thinking)
        thinking.accept_token(seven)
        assert allowed(thinking) == {end}


@pytest.mark.parametrize(
    "key", [("regex", "7"), ("json", '{"const": 7}'), ("ebnf", 'root ::= "7"')], ids=lambda k: k[0]
)
def test_an_answer_is_framed_as_the_reasoning_parser_asks(
    backend_for, marked_tokenizer, monkeypatch, key
):
    names = ["MESSAGE_MODEL", "CONTENT_TEXT", "CONTENT_THINKING", "END_MESSAGE"]
    ours = marked_tokenizer.encode("<|start|><|message|><think><|end|>")
    for name, token in zip(names, ours, strict=True):
        ids = inkling_tokenizer.INKLING_SPECIAL_TOKEN_IDS
        monkeypatch.setitem(ids, getattr(answer_frame, name), token)
    start, text, _, end = ours
    framed = grammar(backend_for(marked_tokenizer, reasoning_parser="inkling"), *key, True)
    assert isinstance(framed, _sglang_grammar.Grammar)
    assert allowed(framed) == {start}
    assert framed.try_accept_tokens([start, text, *marked_tokenizer.encode("7")])
    assert allowed(framed) == {end}


@pytest.mark.parametrize("reasoning_parser", [None, "qwen3"])
@pytest.mark.parametrize("rows", [[1, 2, 3], [4, 0, 2]])
def test_a_batch_is_filled_in_one_call(backend_for, monkeypatch, reasoning_parser, rows):
    backend = backend_for(reasoning_parser=reasoning_parser)
    entries = [GrammarRow(row, grammar(backend, "regex", str(row))) for row in rows]
    expected = torch.full((6, SIZE // 32), 5, dtype=torch.int32)
    masks = expected.clone()
    for row, each in entries:
        each.fill_vocab_mask(expected, row)
    monkeypatch.setattr(_sglang_grammar.Grammar, "fill_vocab_mask", pytest.fail)
    entries[0].grammar.fill_vocab_mask_batched(entries, masks)
    assert torch.equal(masks, expected)


def test_masks_are_pinned_where_that_is_possible(backend_for, monkeypatch):
    backend = backend_for()
    monkeypatch.setattr(_sglang_grammar, "is_pin_memory_available", lambda: True)
    monkeypatch.setattr(_sglang_grammar, "has_kernels", lambda device: False)
    monkeypatch.setattr(torch, "full", lambda *_, **options: options)  # It would need a device.
    assert backend.allocate_vocab_mask(SIZE, 2, "cuda")["pin_memory"]


@pytest.mark.parametrize("reasoning_parser", [None, "qwen3"])
def test_the_cache_is_charged_what_a_constraint_holds(backend_for, tokenizer, reasoning_parser):
    backend, key = backend_for(reasoning_parser=reasoning_parser), ("regex", "[a-m ]{9}[0-9]{3}")
    first = grammar(backend, *key)
    backend.set_cache(key, first.copy())
    fresh = backend.cache_size_bytes
    assert 0 < fresh < backend.NOMINAL_GRAMMAR_BYTES
    decode([first], tokenizer)
    backend.get_cached_or_future_value(key, False)
    assert fresh < backend.cache_size_bytes == first.memory_size_bytes() + backend.key_bytes(key)
    backend.reset()
    assert grammar(backend, *key).memory_size_bytes() < first.memory_size_bytes()


def test_a_null_schema_is_any_value(backend_for, tokenizer):
    content = {"type": "json_schema", "json_schema": None}
    legacy = {"structures": [{"begin": "<a>", "schema": None, "end": ";"}], "triggers": ["<a>"]}
    backend = backend_for()
    for text in (tag(type="tag", begin="<a>", content=content, end=";"), json.dumps(legacy)):
        made = grammar(backend, "structural_tag", text)
        assert isinstance(made, _sglang_grammar.Grammar)
        assert not made.try_accept_tokens(tokenizer.encode("<a>x"))
        assert made.try_accept_tokens(tokenizer.encode("<a>[7];"))


@pytest.mark.parametrize("text", SUMS.values(), ids=SUMS)
def test_a_grammar_alone_and_inside_a_tag(backend_for, tokenizer, text):
    backend = backend_for()
    keys = [("ebnf", text), ("structural_tag", tag(type="grammar", grammar=text))] * 4
    for output in decode([grammar(backend, *key) for key in keys], tokenizer):
        check_sum(output)


@pytest.mark.parametrize(
    ("text", "takes_the_token"),
    [
        ('root ::= "a<think>"', True),
        ('# A " in a comment.\nroot ::= ["a] "<think>"', True),
        ('root ::= "a" "<think>"+ Regex("(<think>)?")', True),
        ('root ::= "\\"<think>" | "a" "\\"<think>"? "<think>"', True),
        ('root ::= "a" Substring("<think>")', False),
        ('root[lazy] ::= "a<think>"', False),
        ('start: "a<think>"', False),
    ],
)
def test_a_string_in_gbnf_also_matches_the_control_token_that_it_names(
    backend_for, marked_tokenizer, text, takes_the_token
):
    made, end = grammar(backend_for(marked_tokenizer), "ebnf", text), marked_tokenizer.eos_token_id
    spelled = [token for part in ("a<", "think>") for token in marked_tokenizer.encode(part)]
    assert made.copy().try_accept_tokens([*spelled, end])
    assert made.try_accept_tokens([*marked_tokenizer.encode("a<think>"), end]) == takes_the_token


@pytest.mark.parametrize(
    ("text", "message"),
    [(tag(type="text"), "/format/type"), ("{}", "format"), ("[]", "object"), ("{", "line 1")],
)
def test_a_bad_tag_is_refused_with_its_reason(backend_for, text, message):
    assert message in grammar(backend_for(), "structural_tag", text).error_message
