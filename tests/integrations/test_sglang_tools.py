"""Requests with tools, through SGLang's tool parsers and its masks for adversarial drafts."""

import pytest

import misreadings
from adversary import Adversary
from judge import CHOICES, SEED, Judge
from maskwright.integrations._sglang_grammar import Grammar
from sglang_chat import Chat, generate
from tool_cases import ends_of, named, tools

FAMILIES = {
    "hermes": "hermes",
    "qwen": "hermes",
    "qwen3_coder": "qwen3_coder",
    "deepseekv3": "deepseek",
    "deepseekv31": "deepseek",
    "deepseekv32": "dsml",
    "deepseekv4": "dsml",
    "kimi_k2": "kimi",
    "glm47": "glm",
    "gpt-oss": "harmony",
}
EXAMPLES = misreadings.examples("sglang")
# As gpt-oss begins a call. SGLang's parser reads no other of the headers that its tag allows.
OPENINGS = {
    "gpt-oss": "<|channel|>analysis<|message|>So.<|end|><|start|>assistant<|channel|>commentary"
}


@pytest.fixture
def backend_for(sglang_backend, marked_tokenizer):
    def backend_for(family, **arguments):
        ends = ends_of(marked_tokenizer, family)
        return sglang_backend(marked_tokenizer, len(marked_tokenizer), ends, **arguments)

    return backend_for


def grammar_for(backend, chat, reasoning=False):
    future, _ = backend.get_cached_or_future_value(("structural_tag", chat.tag), reasoning)
    return future.result()


@pytest.mark.parametrize(("parser", "family"), FAMILIES.items())
def test_the_parser_reads_valid_arguments(backend_for, marked_tokenizer, parser, family):
    backend, judge = backend_for(family), Judge(f"sglang {parser}", marked_tokenizer, family)
    adversary = Adversary(marked_tokenizer, family, SEED)
    opening = marked_tokenizer.encode(OPENINGS.get(parser, ""))
    for choice, count in CHOICES:
        chat = Chat(marked_tokenizer, parser, bool(opening), tools=tools(), tool_choice=choice)
        grammar = grammar_for(backend, chat)
        assert isinstance(grammar, Grammar)
        grammars = [grammar.copy() for _ in range(count)]
        outputs, accepted = generate(grammars, adversary, len(marked_tokenizer), opening)
        assert accepted > 0
        for grammar, tokens in zip(grammars, outputs, strict=True):
            if grammar.is_terminated():
                judge.check(chat.tag, tokens, chat.calls(tokens))
    judge.check_coverage()


@pytest.mark.xfail(raises=AssertionError, reason="SGLang's parser misreads what its tag allows")
@pytest.mark.parametrize(("parser", "misreading"), EXAMPLES.values(), ids=EXAMPLES)
def test_known_misreadings(marked_tokenizer, parser, misreading):
    chat = Chat(marked_tokenizer, parser, tools=tools(misreading.parameters))
    judge = Judge(f"sglang {parser}", marked_tokenizer, FAMILIES[parser])
    judge.check_example(chat.tag, misreading, chat.calls)


@pytest.mark.parametrize("parser", sorted(FAMILIES.keys() - {"glm47"}))
def test_tools_that_are_not_strict_are_ours_too(backend_for, marked_tokenizer, parser):
    chat = Chat(marked_tokenizer, parser, tools=tools(strict=False), tool_choice="required")
    assert isinstance(grammar_for(backend_for(FAMILIES[parser]), chat), Grammar)


def test_glms_calls_that_are_not_strict_are_a_grammar_with_its_markers(
    backend_for, marked_tokenizer
):
    chat = Chat(marked_tokenizer, "glm47", True, tools=tools(strict=False), tool_choice="required")
    key = ("full_assistant_ebnf", chat.ebnf)
    grammar = backend_for("glm").get_cached_or_future_value(key, False)[0].result()
    assert isinstance(grammar, Grammar)

    def tokens(value):
        argument = f"<arg_key>flag</arg_key><arg_value>{value}</arg_value>"
        text = f"So.</think><tool_call>put_enums{argument}</tool_call>"
        return [*marked_tokenizer.encode(text), marked_tokenizer.eos_token_id]

    assert not grammar.try_accept_tokens(tokens("7"))
    assert grammar.try_accept_tokens(tokens("true")) and grammar.is_terminated()
    assert chat.calls(tokens("true")) == [("put_enums", '{"flag": true}')]


def test_a_call_may_end_the_reasoning_among_the_drafts(backend_for, marked_tokenizer):
    chat = Chat(marked_tokenizer, "qwen3_coder", tools=tools(), tool_choice=named("put_numbers"))
    grammar = grammar_for(backend_for("qwen3_coder", reasoning_parser="qwen3"), chat, True)
    grammars = [grammar.copy() for _ in range(16)]
    adversary = Adversary(marked_tokenizer, "qwen3_coder", SEED)
    outputs, _ = generate(grammars, adversary, len(marked_tokenizer))
    judge = Judge("sglang qwen3_coder", marked_tokenizer, "qwen3_coder")
    call, end = marked_tokenizer.encode("<tool_call></think>")
    implicit = 0
    for tokens in outputs:
        start = tokens.index(call)
        implicit += end not in tokens[:start]
        judge.check(chat.tag, tokens[start:], chat.calls(tokens[start:]))
    assert len(judge.valid_calls) == len(outputs) and implicit > 0
