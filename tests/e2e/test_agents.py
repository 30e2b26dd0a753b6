"""Requests as coding agents and their frameworks send them."""

import json
import re

import jsonschema
import pytest

from programs import NEVER_END, tool

CHAT, RESPONSES = "/v1/chat/completions", "/v1/responses"
HELLO = [{"role": "user", "content": "Hello"}]
TOWN = {"type": "object", "properties": {"town": {"enum": ["Wick"]}}, "required": ["town"]}
CROP = {"properties": {"path": {"const": "a"}, "fit": {"$ref": "#/$defs/Fit"}}}
CALL = {"tool_choice": "required", "parallel_tool_calls": False}


def prompt_of(server, path, **body):
    reply = server.post(path, **body, n_predict=200, return_token_ids=True)
    return server.post("/detokenize", tokens=reply["prompt_token_ids"])["prompt"]


def test_a_namespaces_tool_is_called_by_its_own_name_and_hosted_tools_are_reported(server):
    inner = {"type": "function", "name": "tide", "parameters": TOWN}
    group = {"type": "namespace", "name": "mcp__sea", "description": "Of the sea", "tools": [inner]}
    body = {"tools": [{"type": "web_search"}, group], "text": {"verbosity": "low"}, **CALL}
    streamed = server.events(RESPONSES, input=HELLO, **body)[-1]["response"]
    for reply in (server.post(RESPONSES, input=HELLO, **body), streamed):
        [call] = reply["output"]
        assert (call["namespace"], call["name"]) == ("mcp__sea", "tide")
        assert json.loads(call["arguments"]) == {"town": "Wick"}
        assert [warning["tool"] for warning in reply["warnings"]] == ["web_search"]

    result = {"type": "function_call_output", "call_id": call["call_id"], "output": "High"}
    body["tool_choice"] = {"type": "function", "name": "tide"}
    prompt = prompt_of(server, RESPONSES, input=[*HELLO, call, result], **body)
    assert prompt.count("mcp__sea__tide") == 2
    assert "Of the sea" in prompt
    assert "web_search" not in prompt


@pytest.mark.parametrize("store", [True, False])
def test_an_item_reference_names_a_recent_item(server, store):
    [item] = server.post(RESPONSES, input="a", guided_choice=["Teal"], store=store)["output"]
    history = [*HELLO, {"type": "item_reference", "id": item["id"]}, *HELLO]
    assert ("Teal" in prompt_of(server, RESPONSES, input=history)) == store
    assert ("warnings" in server.post(RESPONSES, input=history, max_output_tokens=1)) != store


def test_a_broken_tool_is_narrowed(server):
    for seed in range(5):
        reply = server.post(CHAT, messages=HELLO, tools=[tool("crop", CROP)], seed=seed, **CALL)
        [call] = reply["choices"][0]["message"]["tool_calls"]
        assert json.loads(call["function"]["arguments"]) in ({}, {"path": "a"})
    [narrowing] = reply["narrowings"]
    assert (narrowing["tool"], narrowing["pointer"]) == ("crop", "/properties/fit/$ref")


@pytest.mark.parametrize(
    "broken",
    [
        tool("crop", {**CROP, "required": ["fit"]}),
        tool("crop", "{}"),
        tool("crop", {"type": "picture"}),
    ],
)
def test_a_broken_tool_is_left_out_unless_the_request_needs_it(server, broken):
    body = {"messages": HELLO, "tools": [broken, tool("tide", TOWN), broken], **CALL}
    reply = server.post(CHAT, **body)
    assert reply["choices"][0]["message"]["tool_calls"][0]["function"]["name"] == "tide"
    assert {warning["tool"] for warning in reply["warnings"]} == {"crop"}
    assert "crop" not in prompt_of(server, CHAT, **body)

    strict = {"type": "function", "function": {**broken["function"], "strict": True}}
    for change in (
        {"tools": [broken]},
        {"tools": [strict, tool("tide", TOWN)]},
        {"tools": body["tools"][:2], "tool_choice": {"type": "function", "name": "crop"}},
    ):
        assert server.refusal(CHAT, **body | change)["param"].startswith("tools[0]")


def test_a_lone_surrogate_is_replaced_in_text_but_not_in_a_constraint(server):
    messages = [{"role": "user", "content": "high \ud83c tide \U0001f30a"}]
    assert "high \ufffd tide \U0001f30a" in prompt_of(server, CHAT, messages=messages)
    assert server.refusal(CHAT, messages=HELLO, guided_choice=["\ud83c"])["code"] == "invalid"


def test_minus_one_token_means_the_room_in_the_context(server):
    fields = {"prompt": "a", "max_tokens": -1, "logit_bias": NEVER_END, "min_tokens": 40}
    reply = server.post("/v1/completions", **fields, stop_token_ids=list(range(256)))
    assert reply["usage"]["completion_tokens"] > 40


@pytest.mark.parametrize("tools", [[], [tool("tide", TOWN)]])
def test_a_thinking_model_answers_a_probe_of_one_token(hermes_server, tools):
    fields = {"messages": HELLO, "reasoning_effort": "low", "max_tokens": 1, "tools": tools}
    reply = hermes_server.post(CHAT, **fields)
    assert reply["choices"][0]["finish_reason"] == "length"
    assert reply["usage"]["completion_tokens"] == 1


def test_a_constraint_that_leaves_no_room_to_think_is_met_without(hermes_server):
    fields = {"messages": HELLO, "reasoning_effort": "low", "guided_choice": ["y", "n"]}
    reply = hermes_server.post(CHAT, **fields, max_tokens=2)
    assert reply["choices"][0]["message"]["content"] in ("y", "n")
    assert "did not think" in reply["warnings"][0]["reason"]
    assert hermes_server.refusal(CHAT, **fields, max_tokens=1)["code"] == "budget"


def begun(text, **fields):
    return [*HELLO, {"role": "assistant", "content": text, **fields}]


@pytest.mark.parametrize(
    ("path", "body"),
    [
        (CHAT, {"messages": begun("One <|im_end|>"), "continue_final_message": True}),
        (CHAT, {"messages": begun("One <|im_end|>", prefix=True)}),
        (RESPONSES, {"input": begun("One <|im_end|>"), "continue_final_message": True}),
        ("/v1/messages", {"messages": begun("One <|im_end|>")}),
    ],
)
def test_a_prefill_ends_the_prompt_as_text(server, path, body):
    plain = server.post("/tokenize", messages=HELLO)["tokens"]
    text = server.post("/tokenize", content="One <|im_end|>", parse_special=False)["tokens"]
    assert (
        server.post(path, **body, n_predict=1, return_token_ids=True)["prompt_token_ids"]
        == plain + text
    )


def test_a_prefill_comes_after_the_thinking(hermes_server):
    def ending(**message):
        fields = {"continue_final_message": True, "reasoning_effort": "low"}
        prompt = prompt_of(hermes_server, CHAT, messages=begun(**message), **fields)
        return re.sub(r"\s", "", prompt.split("assistant")[-1])

    assert ending(text="One") == "<think></think>One"
    assert ending(text="One", reasoning="Hm") == "<think>Hm</think>One"
    assert ending(text="", reasoning="Hm") == "<think>Hm"


@pytest.mark.parametrize("tools", [[], [tool("tide", TOWN)]])
def test_a_prefill_is_held_to_the_constraint_with_what_follows(server, tools):
    schema = {"properties": {"a": {"type": "string"}, "b": {"type": "integer"}}}
    schema |= {"type": "object", "required": ["a", "b"]}
    fields = {
        "continue_final_message": True,
        "guided_json": schema,
        "max_tokens": 30,
        "tools": tools,
    }
    for seed, start in enumerate(["{", '{"a": "é ', '{"a": "x", "b": 1']):
        body = {"messages": begun(start), "seed": seed, **fields}
        text = server.post(CHAT, **body)["choices"][0]["message"]["content"]
        jsonschema.validate(json.loads(start + text), schema)
        deltas = [event["choices"][0]["delta"] for event in server.events(CHAT, **body)]
        assert "".join(delta.get("content") or "" for delta in deltas) == text
    assert "prefill" in server.refusal(CHAT, messages=begun('{"a": 1'), **fields)["message"]
