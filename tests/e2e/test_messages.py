"""Anthropic's protocol. against_agents.py has its official client."""

import json

import pytest

from programs import ENDLESS_STRING, NEVER_END, maskwright, serving

MESSAGES = "/v1/messages"
ASK = {"model": "any", "max_tokens": 200, "messages": [{"role": "user", "content": "Hello"}]}
NOTE = {"type": "object", "properties": {"note": {"type": "string"}}, "required": ["note"]}
SAVE = {"name": "save", "input_schema": NOTE}
HUGE = 123456789012345678901234567890
SEND = {"name": "send", "input_schema": {"properties": {"n": {"const": HUGE}}, "required": ["n"]}}
FORMAT = {"format": {"type": "json_schema", "schema": NOTE}}
THINKING = {"thinking": {"type": "enabled", "budget_tokens": 9}}


def joined(events):
    """Builds a message from its stream, and checks the order of the events."""
    start, *middle, end, stop = events
    assert [e["type"] for e in (start, end, stop)] == [
        "message_start",
        "message_delta",
        "message_stop",
    ]
    message, block = start["message"], None
    for event in middle:
        assert event["index"] == len(message["content"])
        assert (block is None) == (event["type"] == "content_block_start")
        if block is None:
            block = event["content_block"]
        elif event["type"] == "content_block_delta":
            [(name, text)] = [item for item in event["delta"].items() if item[0] != "type"]
            block[name] = block.get(name, "") + text
        else:
            if "partial_json" in block:
                block["input"] = json.loads(block.pop("partial_json"))
            message["content"].append(block)
            block = None
    return message | end["delta"] | {"usage": end["usage"]}


def without_ids(message):
    content = [block | {"id": None, "signature": None} for block in message["content"]]
    return message | {"id": None, "content": content}


@pytest.mark.parametrize(
    ("fields", "kinds", "reason"),
    [
        ({"logit_bias": NEVER_END, "max_tokens": 9}, ["text"], "max_tokens"),
        ({"guided_choice": ["a"], **THINKING}, ["thinking", "text"], "end_turn"),
        (
            {"tools": [SAVE, SEND], "tool_choice": {"type": "tool", "name": "send"}, **THINKING},
            ["thinking", "tool_use"],
            "tool_use",
        ),
        (
            {"tools": [SEND], "tool_choice": {"type": "any", "disable_parallel_tool_use": True}},
            ["tool_use"],
            "tool_use",
        ),
        ({"logit_bias": {"97": 100}, "stop_sequences": ["aa"]}, ["text"], "stop_sequence"),
    ],
)
def test_a_stream_joins_to_the_whole_message(hermes_server, fields, kinds, reason):
    body = ASK | fields | {"seed": 1}
    whole = hermes_server.post(MESSAGES, **body)
    assert ([block["type"] for block in whole["content"]], whole["stop_reason"]) == (kinds, reason)
    assert whole["stop_sequence"] == ("aa" if reason == "stop_sequence" else None)
    assert whole["content"][-1].get("input", {"n": HUGE}) == {"n": HUGE}
    assert without_ids(joined(hermes_server.events(MESSAGES, **body))) == without_ids(whole)


@pytest.mark.parametrize(
    "fields",
    [
        {"output_config": FORMAT},
        {"output_format": FORMAT["format"]},
        {"tools": [SAVE], "tool_choice": {"type": "tool", "name": "save"}},
    ],
)
def test_a_cut_value_is_valid_and_gives_max_tokens(server, fields):
    reply = server.post(MESSAGES, **ASK | fields | {"max_tokens": 60}, logit_bias=ENDLESS_STRING)
    [block] = reply["content"]
    assert set((block.get("input") or json.loads(block["text"]))["note"]) == {"a"}
    assert (reply["stop_reason"], reply["steered"]) == ("max_tokens", ["/note"])


def test_count_tokens_agrees_with_the_usage_and_is_not_bound_by_the_context(server):
    body = ASK | {"system": "Be brief", "tools": [SAVE], "output_config": FORMAT}
    count = server.post(f"{MESSAGES}/count_tokens?beta=true", **body)["input_tokens"]
    for _ in range(2):
        usage = server.post(MESSAGES, **body)["usage"]
        assert usage["input_tokens"] + usage["cache_read_input_tokens"] == count
    assert usage["cache_read_input_tokens"] > 0

    long = ASK | {"system": "a." * 200_000}
    assert server.post(f"{MESSAGES}/count_tokens", **long)["input_tokens"] > 100_000
    assert server.refusal(MESSAGES, **long)["message"].startswith("prompt is too long")


def test_anthropics_own_tools_are_left_out_and_reported(server):
    tools = [{"type": "web_search_20250305", "name": "web_search"}, SAVE]
    [warning] = server.post(MESSAGES, **ASK | {"max_tokens": 1}, tools=tools)["warnings"]
    assert warning["tool"] == "web_search"


@pytest.mark.parametrize(
    ("fields", "param"),
    [
        ({"messages": []}, "messages"),
        (
            {"messages": [{"role": "user", "content": [{"type": "image"}]}]},
            "messages[0].content[0].type",
        ),
        ({"tools": [{"name": "f", "parameters": NOTE}]}, "tools[0].parameters"),
        ({"tool_choice": {"type": "tool", "name": "f"}}, "tool_choice.name"),
        ({"tool_choice": {"type": "any"}}, "tool_choice"),
        ({"output_config": {"schema": NOTE}}, "output_config.schema"),
        (
            {"output_config": {"format": {"type": "json_schema", "schema": False}}},
            "output_config.format",
        ),
    ],
)
def test_a_refusal_has_anthropics_form_and_names_the_field(server, fields, param):
    status, reply = server.fetch(MESSAGES, json.dumps(ASK | fields).encode())
    assert (status, reply["type"]) == (400, "error")
    assert (reply["error"]["type"], reply["error"]["param"]) == ("invalid_request_error", param)


def test_the_key_may_be_in_either_header(tiny_model):
    body = json.dumps(ASK | {"max_tokens": 1}).encode()
    with serving("--model", tiny_model, "--api-key", "sesame") as server:
        for path in (MESSAGES, f"{MESSAGES}/count_tokens"):
            assert server.fetch(path, body, {"x-api-key": "sesame"})[0] == 200
            assert (
                server.fetch(path, body, {"x-api-key": "a", "Authorization": "Bearer sesame"})[0]
                == 200
            )
            status, reply = server.fetch(path, body, {"x-api-key": "sesam"})
            assert (status, reply["error"]["type"]) == (401, "authentication_error")


def test_a_batch_takes_messages_and_counts_the_cut_ones(tiny_model, tmp_path):
    cut = {"output_config": FORMAT, "logit_bias": ENDLESS_STRING, "max_tokens": 30}
    lines = [
        json.dumps({"custom_id": str(i), "url": MESSAGES, "body": ASK | fields})
        for i, fields in enumerate([cut, {"guided_choice": ["a"]}])
    ]
    (tmp_path / "in").write_text("\n".join(lines))
    done = maskwright(
        "batch", "--model", tiny_model, "--input", tmp_path / "in", "--output", tmp_path / "out"
    )
    assert "1 succeeded, 1 had values changed by the token budget, and 0 failed" in done.stderr
