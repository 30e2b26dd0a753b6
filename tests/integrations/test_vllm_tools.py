"""Requests with tools, through vLLM's tool parsers and its engine, with adversarial drafts."""

import json
import os

import pytest

import misreadings
from cases import CONDITIONAL, LONG, SUMS, check, check_sum
from judge import CHOICES, SEED, Judge
from tool_cases import named, record, tools

os.environ.update(VLLM_NO_USAGE_STATS="1", MASKWRIGHT_VLLM="1", VLLM_ENABLE_V1_MULTIPROCESSING="0")

from vllm import LLM, SamplingParams
from vllm.entrypoints.openai.chat_completion.protocol import ChatCompletionRequest
from vllm.entrypoints.openai.responses.protocol import ResponsesRequest
from vllm.exceptions import VLLMValidationError
from vllm.sampling_params import StructuredOutputsParams

from vllm_chat import Chat

FAMILIES = {
    "hermes": "hermes",
    "qwen3_coder": "qwen3_coder",
    "deepseek_v3": "deepseek",
    "deepseek_v31": "deepseek",
    "deepseek_v32": "dsml",
    "deepseek_v4": "dsml",
    "kimi_k2": "kimi",
    "glm47": "glm",
    "openai": "harmony",
}
EXAMPLES = misreadings.examples("vllm")
WITHOUT_TAG = "xlam"  # For this parser, a forced call is a plain JSON Schema.


@pytest.fixture(scope="module")
def llm(marked_folder):
    return LLM(
        marked_folder,
        worker_cls="vllm_worker.Worker",
        distributed_executor_backend="uni",
        max_model_len=512,
        enforce_eager=True,
        enable_prefix_caching=False,
        speculative_config={"method": "ngram", "num_speculative_tokens": 6, "prompt_lookup_max": 2},
    )


@pytest.fixture
def chat_with(llm):
    def chat_with(parser, **fields):
        llm.collective_rpc("become_adversary", args=(FAMILIES.get(parser, "hermes"), SEED))
        return Chat(llm.get_tokenizer(), parser, **fields)

    return chat_with


def complete(outputs):
    assert {output.finish_reason for output in outputs} <= {"stop", "length"}
    return [output for output in outputs if output.finish_reason == "stop"]


@pytest.mark.parametrize(("parser", "family"), FAMILIES.items())
def test_the_parser_reads_valid_arguments(llm, chat_with, marked_tokenizer, parser, family):
    judge = Judge(f"vllm {parser}", marked_tokenizer, family)
    for choice, count in CHOICES:
        chat = chat_with(parser, tools=tools(), tool_choice=choice, n=count)
        for output in complete(chat.outputs(llm)):
            _, calls = chat.read(output.text, output.token_ids)
            judge.check(chat.tag, output.token_ids, calls)
        assert chat.wanted._backend == "maskwright"
        [drafts] = llm.collective_rpc("draft_counts")
        assert min(drafts.values()) > 0
    judge.check_coverage()


@pytest.mark.xfail(raises=AssertionError, reason="vLLM's parser misreads what its tag allows")
@pytest.mark.parametrize(("parser", "misreading"), EXAMPLES.values(), ids=EXAMPLES)
def test_known_misreadings(marked_tokenizer, parser, misreading):
    chat = Chat(marked_tokenizer, parser, tools=tools(misreading.parameters))
    judge = Judge(f"vllm {parser}", marked_tokenizer, FAMILIES[parser])
    judge.check_example(chat.tag, misreading, lambda ids: chat.read(misreading.example, ids)[1])


@pytest.mark.parametrize("parser", FAMILIES)
def test_tools_that_are_not_strict_are_ours_too(llm, chat_with, parser):
    offered = tools(strict=False)
    chat = chat_with(parser, max_tokens=30, tools=offered, tool_choice=named("put_enums"), n=2)
    for output in chat.outputs(llm):
        assert output.finish_reason != "error"
    assert chat.wanted._backend == "maskwright"


def test_a_response_format_for_gpt_oss(llm, chat_with):
    wanted = {"type": "json_schema", "json_schema": {"name": "a", "schema": CONDITIONAL}}
    chat = chat_with("openai", response_format=wanted, n=24)
    contents = []
    for output in complete(chat.outputs(llm)):
        content, calls = chat.read(output.text, output.token_ids)
        if "<|channel|>final json<|message|>" in output.text and calls:
            [(_, content)] = (
                calls  # vLLM's tag allows this header, and Harmony takes it for a call.
            )
        else:
            contents.append(content)
        check(content, CONDITIONAL)
    assert len(contents) >= 4
    assert chat.tag and chat.wanted._backend == "maskwright"


@pytest.mark.parametrize("parser", ["hermes", WITHOUT_TAG])
@pytest.mark.parametrize("choice", ["required", named("put")])
@pytest.mark.parametrize("arguments", [None, {"on_limit": "close"}])
def test_a_call_that_does_not_fit_ends_in_length(llm, chat_with, parser, choice, arguments):
    offered = tools({"put": record(a={**LONG, "minItems": 12})})
    chat = chat_with(
        parser, max_tokens=40, tools=offered, tool_choice=choice, vllm_xargs=arguments, n=4
    )
    assert (chat.tag is None) == (parser == WITHOUT_TAG)
    assert {output.finish_reason for output in chat.outputs(llm)} == {"length"}
    assert chat.wanted._backend == "maskwright"


def test_a_call_in_a_response_is_not_steered_either(llm):
    def on_limit(choice):
        request = ResponsesRequest(
            input="Hello",
            tools=[{"type": "function", "name": "put", "parameters": record(), "strict": True}],
            tool_choice=choice,
            structured_outputs=StructuredOutputsParams(json=LONG),
        )
        return request.to_sampling_params(40).extra_args.get("on_limit")

    assert on_limit("required") == on_limit({"type": "function", "name": "put"}) == "truncate"
    assert on_limit("auto") is None


def test_an_answer_beside_unused_tools_still_closes(llm, chat_with):
    wanted = {"type": "json_schema", "json_schema": {"name": "a", "schema": LONG}}
    chat = chat_with(WITHOUT_TAG, max_tokens=12, tools=tools(), response_format=wanted, n=4)
    for output in chat.outputs(llm):
        assert output.finish_reason == "stop"
        check(output.text, LONG)


def generate(llm, tag=None, max_tokens=20, wanted=None, **fields):
    text = tag and json.dumps({"type": "structural_tag", **tag})
    wanted = StructuredOutputsParams(structural_tag=text, **(wanted or {}))
    params = SamplingParams(max_tokens=max_tokens, structured_outputs=wanted, **fields)
    [result] = llm.generate("Hello", params, use_tqdm=False)
    return wanted._backend, result.outputs


def test_a_tag_of_ones_own_is_closed_in_time_on_request(llm):
    schema = {"type": "string", "minLength": 30}
    structures = [{"begin": "<a>", "schema": schema, "end": "</a>"}]
    legacy = {"structures": structures, "triggers": ["<a>"], "at_least_one": True}
    _, [output] = generate(llm, legacy, max_tokens=5)
    assert output.finish_reason == "length"
    backend, outputs = generate(llm, legacy, n=4, extra_args={"on_limit": "close"})
    assert backend == "maskwright"
    for output in outputs:
        assert output.finish_reason == "stop"
        check(output.text.removeprefix("<a>").split("</a>")[0], schema)


@pytest.mark.parametrize("grammar", SUMS.values(), ids=SUMS)
def test_a_grammar_inside_a_tag(llm, grammar):
    content = {"type": "grammar", "grammar": grammar}
    tag = {"format": {"type": "tag", "begin": "<a>", "content": content, "end": "</a>"}}
    backend, outputs = generate(llm, tag, n=8, extra_args={"on_limit": "close"})
    assert backend == "maskwright"
    for output in outputs:
        assert output.text.startswith("<a>") and output.text.endswith("</a>")
        check_sum(output.text[3:-4])


def test_a_string_in_gbnf_also_matches_the_control_token_that_it_names(llm, marked_tokenizer):
    _, outputs = generate(llm, wanted={"grammar": 'root ::= "<think>a"'}, n=24)
    assert {output.text for output in outputs} == {"<think>a"}
    [think] = marked_tokenizer.encode("<think>")
    assert {output.token_ids[0] == think for output in outputs} == {True, False}


def test_a_whitespace_pattern_does_not_change_the_backend(llm):
    backend, [output] = generate(llm, wanted={"choice": ["by us"], "whitespace_pattern": " ?"})
    assert (backend, output.text) == ("maskwright", "by us")


def test_the_grammar_of_mistrals_parser_is_not_steered():
    def on_limit(is_parsers=True, **fields):
        request = ChatCompletionRequest(messages=[{"role": "user", "content": "Hello"}], **fields)
        request.structured_outputs = StructuredOutputsParams(grammar=SUMS["lark"])
        request._grammar_from_parser = is_parsers
        return (request.to_sampling_params(40, {}).extra_args or {}).get("on_limit")

    close = {"vllm_xargs": {"on_limit": "close"}}
    assert on_limit() == on_limit(tools=tools(), tool_choice="auto", **close) == "truncate"
    assert on_limit(**close) == "close"
    assert on_limit(is_parsers=False, tools=tools(), tool_choice="auto") is None


def test_a_stop_token_within_a_tag_is_refused_before_it_reaches_the_engine(llm, marked_tokenizer):
    tag = {"format": {"type": "const_string", "value": "<think>a"}}
    with pytest.raises(VLLMValidationError, match="a marker holds an end token"):
        generate(llm, tag, stop_token_ids=marked_tokenizer.encode("<think>"))


def test_a_bad_tag_is_refused_with_its_pointer(llm):
    with pytest.raises(VLLMValidationError, match="/format/type"):
        generate(llm, {"format": {"type": "text"}})
