"""Runs vLLM's front end, engine core, scheduler and structured-output manager, with the plug-in
loaded from its entry point. Only the worker is ours: see vllm_worker.py."""

import json
import os
import re

import pytest

from cases import CONDITIONAL, LONG, SCHEMAS, SUMS, UNIQUE, check, check_sum

os.environ.update(VLLM_NO_USAGE_STATS="1", MASKWRIGHT_VLLM="1")

from vllm import LLM, SamplingParams
from vllm.exceptions import VLLMValidationError
from vllm.sampling_params import StructuredOutputsParams
from vllm.v1.structured_output import StructuredOutputManager

from maskwright.integrations import _plugins

CONTEXT = 256


def start(model_folder, own_process=False, **options):
    os.environ["VLLM_ENABLE_V1_MULTIPROCESSING"] = str(int(own_process))
    return LLM(
        model_folder,
        worker_cls="vllm_worker.Worker",
        distributed_executor_backend="uni",
        max_model_len=CONTEXT,
        max_num_seqs=160,
        enforce_eager=True,
        enable_prefix_caching=False,
        **options,
    )


DRAFTING = {"method": "ngram", "num_speculative_tokens": 3, "prompt_lookup_max": 2}


@pytest.fixture(scope="module")
def llm(model_folder):
    return start(model_folder)


def request(max_tokens=40, **fields):
    kinds = {"json", "json_object", "regex", "choice", "grammar", "disable_any_whitespace"}
    kinds.add("disable_additional_properties")
    wanted = StructuredOutputsParams(**{kind: fields.pop(kind) for kind in kinds & fields.keys()})
    return SamplingParams(max_tokens=max_tokens, structured_outputs=wanted, **fields)


def outputs(llm, *requests, prompt="Hello"):
    replies = llm.generate([prompt] * len(requests), requests, use_tqdm=False)
    return [output for reply in replies for output in reply.outputs]


def check_batch(llm, copies):
    schemas = SCHEMAS * copies
    requests = [request(json=schema) for schema in schemas]
    for output, schema in zip(outputs(llm, *requests), schemas, strict=True):
        assert output.finish_reason == "stop"
        check(output.text, schema)


def test_a_batch_that_vllm_fills_on_threads(llm):
    check_batch(llm, 45)


def test_a_batch_with_rejected_drafts_in_an_engine_process(model_folder):
    llm = start(model_folder, own_process=True, speculative_config=dict(DRAFTING))
    check_batch(llm, 8)
    for output in outputs(llm, *(request(grammar=each, n=8) for each in SUMS.values())):
        check_sum(output.text)
    [counts] = llm.collective_rpc("draft_counts")
    assert min(counts.values()) > 20


def test_each_kind_of_constraint_in_one_batch(llm):
    number, word, anything, compact, other = outputs(
        llm,
        request(regex=r"(?=.*7)\d{3}"),
        request(choice=["yes", "no"]),
        request(json_object=True),
        request(json=UNIQUE, disable_any_whitespace=True),
        request(grammar='root ::= "by us"'),
    )
    assert re.fullmatch(r"(?=.*7)[0-9]{3}", number.text)
    assert word.text in ("yes", "no")
    check(anything.text, {"type": "object"})
    assert not re.search(r"\s", compact.text)
    assert other.text == "by us"
    manager = llm.llm_engine.engine_core.engine_core.structured_output_manager
    assert set(manager.backends) == {"maskwright"}


@pytest.mark.parametrize("grammar", SUMS.values(), ids=SUMS)
def test_a_grammar_is_closed_in_time(llm, grammar):
    for output in outputs(llm, request(8, grammar=grammar, n=24)):
        assert output.finish_reason == "stop"
        check_sum(output.text)


def test_the_context_is_a_budget_too(llm):
    for output in outputs(
        llm, request(None, json=LONG, n=2), request(200, json=LONG), prompt=" a" * (CONTEXT - 20)
    ):
        check(output.text, LONG)


def test_undeclared_keys_are_forbidden_unless_the_request_allows_them(llm):
    def keys(**fields):
        schema = {"type": "object", "properties": {"a": {"const": 1}}, "minProperties": 1}
        texts = outputs(llm, request(json=schema, n=24, **fields))
        return {key for output in texts for key in json.loads(output.text)}

    allow = {"extra_keys": "allow"}
    assert keys() == {"a"}
    assert keys(extra_args=allow) - {"a"}
    assert keys(extra_args=allow, disable_additional_properties=True) == {"a"}


def test_truncation_on_request(llm):
    [output] = outputs(llm, request(3, json=LONG, extra_args={"on_limit": "truncate"}))
    assert output.finish_reason == "length"


def test_stop_tokens_wait_for_the_end(llm, tokenizer):
    [stop] = tokenizer.encode("ab")
    texts = outputs(llm, request(regex="(ab){4}", stop_token_ids=[stop], n=12))
    assert {output.text for output in texts} == {"abababab"}
    assert {output.stop_reason for output in texts} == {None, stop}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"json": {"properties": {"a": {"type": "text"}}}}, "/properties/a/type"),
        ({"json": "{"}, "line 1"),
        ({"choice": []}, "choice"),
        ({"grammar": 'root ::= "<|im_start|>" valu\nvalue ::= "1"'}, "line 1, column 25: .*value"),
        ({"grammar": 'start: a\na[temperature=1]: "1"'}, "temperature"),
        ({"grammar": " "}, "empty"),
        ({"grammar": 'root ::= "1"{9}', "max_tokens": 3}, "needs at least"),
        ({"json": CONDITIONAL, "max_tokens": 3}, "needs at least"),
        ({"regex": "a", "extra_args": {"on_limit": "?"}}, "on_limit"),
        ({"json": LONG, "extra_args": {"key_order": "?"}}, "key_order must be one of"),
    ],
)
def test_a_bad_request_is_refused_before_it_reaches_the_engine(llm, fields, message):
    with pytest.raises(VLLMValidationError, match=message):
        outputs(llm, request(**fields))


def test_reasoning_is_taken_out_of_the_budget(model_folder, tmp_path):
    """Reasoning ends here at the token "blue", which is among the worker's drafts."""
    (tmp_path / "parser.py").write_text(PARSER)
    llm = start(
        model_folder,
        speculative_config=dict(DRAFTING),
        structured_outputs_config={
            "reasoning_parser": "until_blue",
            "reasoning_parser_plugin": str(tmp_path / "parser.py"),
        },
    )
    checked = 0
    for output in outputs(llm, request(60, json=LONG, n=24)):
        [blue] = llm.get_tokenizer().encode("blue")
        if blue in output.token_ids[3:40] and blue not in output.token_ids[:3]:
            answer = output.token_ids[output.token_ids.index(blue) + 1 : -1]
            check(llm.get_tokenizer().decode(answer), LONG)
            checked += 1
    assert checked >= 3


PARSER = """
from vllm.reasoning import ReasoningParserManager
from vllm.reasoning.basic_parsers import BaseThinkingReasoningParser

@ReasoningParserManager.register_module("until_blue")
class UntilBlue(BaseThinkingReasoningParser):
    start_token = "green"
    end_token = "blue"
"""


def test_it_is_off_unless_asked_for(monkeypatch):
    from maskwright.integrations import _vllm

    monkeypatch.setattr(_vllm, "install", pytest.fail)
    monkeypatch.delenv("MASKWRIGHT_VLLM")
    _plugins.vllm()


def test_it_stops_on_a_vllm_that_it_does_not_fit(llm, monkeypatch):
    monkeypatch.delattr(StructuredOutputManager, "_has_maskwright")
    monkeypatch.setattr(StructuredOutputManager, "_create_grammar", lambda self, request: None)
    with pytest.raises(RuntimeError, match=r"does not fit vLLM [\d.]+: .*_create_grammar"):
        _plugins.vllm()
