"""The completions route, several choices, and other servers' constraint fields."""

import json
import math
import re

import openai
import pytest

from programs import NEVER_END, schema_format


def complete(server, prompt="Hello", **fields):
    fields.setdefault("logit_bias", NEVER_END)
    return server.client().completions.create(model="any", prompt=prompt, **fields)


def test_text_and_token_prompts_agree_and_sixteen_tokens_is_the_default(server):
    text = complete(server, "xy<|im_start|>", seed=1)
    openai.types.Completion.model_validate(text.to_dict())
    assert (text.usage.prompt_tokens, text.usage.completion_tokens) == (3, 16)
    assert text.choices[0].finish_reason == "length"
    assert complete(server, [ord("x"), ord("y"), 501], seed=1).choices == text.choices


@pytest.mark.parametrize("prompts", [["x", "yz"], [[ord("x")], [ord("y"), ord("z")]]])
def test_each_prompt_gets_its_choices_in_order(server, prompts):
    completion = complete(server, prompts, n=2, echo=True, max_tokens=3)
    assert [(c.index, c.text[0]) for c in completion.choices] == list(enumerate("xxyy"))
    assert (completion.usage.prompt_tokens, completion.usage.completion_tokens) == (3, 12)


def test_joined_chunks_equal_the_whole(server):
    fields = {"seed": 2, "n": 2, "echo": True, "logprobs": 2}
    whole = complete(server, **fields)
    *chunks, last = complete(server, **fields, stream=True, stream_options={"include_usage": True})
    assert last.usage == whole.usage
    for choice in whole.choices:
        pieces = [chunk.choices[0] for chunk in chunks if chunk.choices[0].index == choice.index]
        assert "".join(piece.text for piece in pieces) == choice.text
        for name in ["tokens", "token_logprobs", "top_logprobs", "text_offset"]:
            joined = [item for piece in pieces for item in getattr(piece.logprobs, name)]
            assert joined == getattr(choice.logprobs, name)
        assert [piece.finish_reason for piece in pieces if piece.finish_reason] == ["length"]


def test_a_scored_prompt_has_the_logprobs_with_which_it_was_generated(server):
    letters = {"allowed_token_ids": list(b"QXZ")}  # No two of them make one token.
    greedy = complete(server, "Q", max_tokens=60, extra_body=letters).choices[0].text
    scored = complete(server, "Q" + greedy, max_tokens=0, echo=True, logprobs=1)
    logprobs = scored.choices[0].logprobs
    assert (scored.choices[0].text, scored.usage.completion_tokens) == ("Q" + greedy, 0)
    assert logprobs.text_offset == list(range(61))
    assert (logprobs.token_logprobs[0], logprobs.top_logprobs[0]) == (None, None)
    for size in (1, 40, 60):
        bias = {str(ord(greedy[size - 1])): 100}
        step = complete(server, ("Q" + greedy)[:size], max_tokens=1, logprobs=0, logit_bias=bias)
        (expected,) = step.choices[0].logprobs.token_logprobs
        assert logprobs.token_logprobs[size] == pytest.approx(expected, abs=0.02)


def test_prompt_logprobs_have_vllms_form_on_both_routes(server):
    first, second = (
        complete(server, "QX", extra_body={"prompt_logprobs": 2}).choices[0].prompt_logprobs
    )
    assert first is None
    assert second[str(ord("X"))]["decoded_token"] == "X"
    assert {1, 2} <= {entry["rank"] for entry in second.values()}
    chat = server.chat(max_tokens=1, extra_body={"prompt_logprobs": 0})
    assert len(chat.prompt_logprobs) == chat.usage.prompt_tokens


def test_chat_and_completions_agree_on_logprobs_when_two_tokens_are_legal(server):
    extra = {"guided_regex": "[QX]", "show_schema": False}
    prompt = "<|im_start|>user\nHello<|im_end|>\n<|im_start|>assistant\n"
    (top,) = (
        complete(server, prompt, logprobs=10, seed=1, extra_body=extra)
        .choices[0]
        .logprobs.top_logprobs
    )
    chat = server.chat(logprobs=True, top_logprobs=10, seed=1, extra_body=extra)
    assert top == {t.token: t.logprob for t in chat.choices[0].logprobs.content[0].top_logprobs}
    assert sum(map(math.exp, top.values())) == pytest.approx(1)


def test_best_of_returns_the_likeliest_and_counts_them_all(server):
    every = complete(server, n=5, seed=3, logprobs=0)
    ranked = sorted(every.choices, key=lambda choice: -sum(choice.logprobs.token_logprobs))
    best = complete(server, n=2, best_of=5, seed=3)
    assert [choice.text for choice in best.choices] == [choice.text for choice in ranked[:2]]
    assert (best.choices[0].logprobs, best.usage) == (None, every.usage)


def test_each_of_n_choices_has_its_own_matcher_also_in_a_stream(server):
    fields = {"model": "any", "messages": [{"role": "user", "content": "Hi"}], "n": 4, "seed": 1}
    fields["extra_body"] = {"structured_outputs": {"regex": "[a-z]{8}-[0-9]{4}"}}
    texts = [choice.message.content for choice in server.chat(**fields).choices]
    assert len(set(texts)) == 4
    assert all(re.fullmatch("[a-z]{8}-[0-9]{4}", text) for text in texts)
    with server.client().chat.completions.stream(**fields) as stream:
        assert [choice.message.content for choice in stream.get_final_completion().choices] == texts


SEVEN = {"const": {"a": 7}}


@pytest.mark.parametrize(
    ("fields", "pattern"),
    [
        ({"structured_outputs": {"json": SEVEN}}, r'{\s*"a"\s*:\s*7\s*}'),
        ({"structured_outputs": {"json": SEVEN, "disable_any_whitespace": True}}, '{"a":7}'),
        ({"structured_outputs": {"regex": "a{3}b"}}, "aaab"),
        ({"structured_outputs": {"choice": ["é", "no"]}}, "é|no"),
        ({"structured_outputs": {"json_object": True}}, "{.*}"),
        ({"guided_json": json.dumps({"const": 7})}, "7"),
        ({"guided_regex": "[0-9]x"}, "[0-9]x"),
        ({"guided_choice": ["yes"]}, "yes"),
        ({"json_schema": {"const": None}, "grammar": ""}, "null"),
        (
            {"response_format": schema_format(SEVEN), "schema_options": {"indent": 1}},
            '{\n "a": 7\n}',
        ),
        (
            {
                "json_schema": {"$ref": "urn:a"},
                "schema_options": {
                    "dialect": "draft4",
                    "resources": {
                        "urn:a": {"type": "integer", "minimum": 1, "maximum": 2}
                        | {"exclusiveMinimum": True}
                    },
                },
            },
            "2",
        ),
    ],
)
def test_every_constraint_field_is_enforced_on_every_route(server, fields, pattern):
    responses = server.client().responses
    unled = {
        **fields,
        "schema_options": fields.get("schema_options", {}) | {"leading_space": False},
    }
    for text in [
        server.chat(max_tokens=40, extra_body=fields).choices[0].message.content,
        complete(server, max_tokens=40, extra_body=unled).choices[0].text,
        responses.create(
            model="any", input="Hi", max_output_tokens=40, extra_body=fields
        ).output_text,
    ]:
        assert re.fullmatch(pattern, text, re.DOTALL)


def test_any_key_order_lets_the_model_choose(server):
    schema = {"type": "object", "properties": {key: {"const": 1} for key in "XQ"}}
    schema |= {"required": ["X", "Q"], "additionalProperties": False}
    extra = {"json_schema": schema, "schema_options": {"key_order": "any"}}
    choice = server.chat(extra_body=extra, logit_bias={str(ord("Q")): 100}).choices[0]
    assert list(json.loads(choice.message.content)) == ["Q", "X"]


def test_a_prompt_is_read_once_and_the_cache_changes_no_more_than_rounding(server):
    prompt = "The same long opening. " * 20
    fields = {"max_tokens": 1, "logprobs": 0, "logit_bias": {"65": 100}}
    complete(server, prompt + "X", **fields)
    again = complete(server, prompt + "Q", **fields)
    fresh = complete(server, prompt + "Q", **fields, extra_body={"cache_prompt": False})
    assert again.usage.prompt_tokens_details.cached_tokens == again.usage.prompt_tokens - 1
    assert fresh.usage.prompt_tokens_details.cached_tokens == 0
    expected = pytest.approx(fresh.choices[0].logprobs.token_logprobs, abs=0.02)
    assert again.choices[0].logprobs.token_logprobs == expected
    for choice in complete(server, prompt[::-1], n=3, **fields).choices[1:]:
        alone = complete(server, prompt[::-1], seed=1, **fields).choices[0]
        assert choice.logprobs.token_logprobs == pytest.approx(
            alone.logprobs.token_logprobs, abs=0.02
        )
