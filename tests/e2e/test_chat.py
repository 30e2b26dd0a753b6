"""Chat completions through the official client, on the random-weight model."""

import json
import math
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import openai
import pytest

from programs import END_TOKENS, ENDLESS_STRING, NEVER_END, schema_format

FLAG = {
    "type": "object",
    "properties": {"ok": {"type": "boolean"}},
    "required": ["ok"],
    "additionalProperties": False,
}
LONG_LIST = {"type": "array", "items": {"type": "integer"}, "minItems": 10}
SCHEMAS = [
    FLAG,
    LONG_LIST,
    {"type": "string", "pattern": "^[а-я]{3}😀$"},
    {"type": "number", "exclusiveMinimum": 0.25, "maximum": 0.5},
    {"enum": ["é", None, [1, {"a": 2}]]},
    {"anyOf": [{"type": "null"}, {"type": "array", "items": {"$ref": "#"}, "minItems": 2}]},
    True,
]


def text(completion):
    return completion.choices[0].message.content


def test_a_completion_has_every_field_that_clients_read(server):
    completion = server.chat(max_completion_tokens=5, logit_bias=NEVER_END)
    openai.types.chat.ChatCompletion.model_validate(completion.to_dict())
    assert completion.model == server.client().models.list().data[0].id
    assert completion.choices[0].finish_reason == "length"
    assert completion.usage.completion_tokens == 5
    assert completion.usage.total_tokens == completion.usage.prompt_tokens + 5


def test_concurrent_requests_each_follow_their_own_schema(server):
    def check(seed):
        schema = SCHEMAS[seed % len(SCHEMAS)]
        completion = server.chat(response_format=schema_format(schema), seed=seed, max_tokens=80)
        jsonschema.validate(json.loads(text(completion)), schema)

    with ThreadPoolExecutor(40) as pool:
        list(pool.map(check, range(70)))


def test_json_object_gives_an_object(server):
    for seed in range(5):
        completion = server.chat(response_format={"type": "json_object"}, seed=seed, max_tokens=30)
        assert isinstance(json.loads(text(completion)), dict)


def test_keys_come_in_the_schemas_order(server):
    keys = ["z", "a", "m"]
    schema = {**FLAG, "properties": {key: {"type": "null"} for key in keys}, "required": keys}
    assert list(json.loads(text(server.chat(response_format=schema_format(schema))))) == keys


def test_numbers_in_a_schema_are_not_rounded(server):
    big = 123456789012345678901234567891
    schema = {"type": "integer", "minimum": big, "maximum": big}
    assert text(server.chat(response_format=schema_format(schema))) == str(big)


def test_a_seed_repeats_and_another_differs(server):
    texts = [text(server.chat(seed=s, max_tokens=30, logit_bias=NEVER_END)) for s in (1, 1, 2)]
    assert texts[0] == texts[1] != texts[2]


@pytest.mark.parametrize("response_format", [{"type": "text"}, schema_format({"type": "string"})])
def test_joined_deltas_equal_the_unstreamed_reply(server, response_format):
    for seed in range(8):
        fields = {"seed": seed, "max_tokens": 60, "response_format": response_format}
        whole = server.chat(**fields, logprobs=True)
        *chunks, last = server.chat(
            **fields, logprobs=True, stream=True, stream_options={"include_usage": True}
        )
        for chunk in [*chunks, last]:
            openai.types.chat.ChatCompletionChunk.model_validate(chunk.to_dict())
        choices = [chunk.choices[0] for chunk in chunks]
        assert "".join(choice.delta.content or "" for choice in choices) == text(whole)
        assert [choice.delta.role for choice in choices if choice.delta.role] == ["assistant"]
        assert [c.finish_reason for c in choices if c.finish_reason] == [
            whole.choices[0].finish_reason
        ]
        logprobs = [entry for c in choices if c.logprobs for entry in c.logprobs.content]
        assert logprobs == whole.choices[0].logprobs.content
        assert {chunk.usage for chunk in chunks} == {None}
        assert (last.choices, last.usage) == ([], whole.usage)


def test_the_budget_closes_a_document_and_says_so(server):
    fields = {
        "response_format": schema_format({"type": "string"}),
        "logit_bias": ENDLESS_STRING,
        "max_tokens": 12,
    }
    closed = server.chat(**fields).choices[0]
    assert "aaaa" in json.loads(closed.message.content)
    assert (closed.finish_reason, closed.stop_reason) == ("stop", "token_budget")
    assert list(server.chat(**fields, stream=True))[-1].choices[0].stop_reason == "token_budget"

    cut = server.chat(**fields, extra_body={"on_limit": "truncate"}).choices[0]
    assert (cut.finish_reason, cut.stop_reason) == ("length", None)
    assert cut.message.content.endswith("aaaa")


def test_stop_strings_cut_free_text_but_not_a_document(server):
    fields = {"seed": 3, "max_tokens": 60, "logit_bias": NEVER_END}
    whole = text(server.chat(**fields))
    stop = whole[10:13]
    assert text(server.chat(**fields, stop=stop)) == whole[: whole.index(stop)]
    completion = server.chat(response_format=schema_format(FLAG), stop=["}", '"'])
    jsonschema.validate(json.loads(text(completion)), FLAG)


@pytest.mark.parametrize("end_token", END_TOKENS)
def test_each_end_token_waits_for_the_document_and_then_ends_it(server, end_token):
    bias = {**NEVER_END, str(end_token): 100}
    assert server.chat(logit_bias=bias).usage.completion_tokens == 1
    completion = server.chat(logit_bias=bias, response_format=schema_format(LONG_LIST))
    jsonschema.validate(json.loads(text(completion)), LONG_LIST)


def test_logprobs_cover_only_legal_tokens_and_spell_the_text(server):
    completion = server.chat(
        response_format=schema_format({"enum": [1, 2]}), logprobs=True, top_logprobs=10
    )
    (entry,) = completion.choices[0].logprobs.content
    assert bytes(entry.bytes).decode() == entry.token == text(completion)
    assert {top.token for top in entry.top_logprobs} == {"1", "2"}
    assert sum(math.exp(top.logprob) for top in entry.top_logprobs) == pytest.approx(1)


def test_text_parts_and_the_developer_role_equal_their_plain_forms(server):
    def reply(role, content):
        messages = [{"role": role, "content": content}, {"role": "user", "content": "Hello"}]
        completion = server.chat(messages=messages, seed=1, max_tokens=20, logprobs=True)
        return completion.choices, completion.usage

    assert reply("developer", [{"type": "text", "text": "Be brief"}]) == reply("system", "Be brief")


def test_a_shown_schema_counts_in_usage(server):
    def prompt_tokens(**fields):
        return server.chat(max_tokens=30, **fields).usage.prompt_tokens

    hidden = prompt_tokens(response_format=schema_format(FLAG), extra_body={"show_schema": False})
    assert prompt_tokens(response_format=schema_format(FLAG)) > hidden == prompt_tokens()


def test_narrowings_are_reported_only_when_there_are_some(server):
    fields = {"response_format": schema_format({"items": {"format": "regex"}}), "max_tokens": 9}
    (narrowing,) = server.chat(**fields).narrowings
    assert narrowing["pointer"].startswith("/items")
    assert narrowing["reason"]
    first, *_ = server.chat(**fields, stream=True)
    assert first.narrowings == [narrowing]
    assert "narrowings" not in server.chat(response_format=schema_format(FLAG)).to_dict()
