"""Structural tags in `serve`, `batch` and `generate`."""

import json
import re
from pathlib import Path

import pytest

from programs import HELLO, NEVER_END, THINK, Server, content, maskwright, post, serving, tool
from saved_tags import LEGACY, OUTPUT, TAG, WRAPPED_TAGS, Json, between, structural_tag, text, value

THOUGHT = {"type": "regex", "pattern": "[a-z]{3}"}


def chat(server: Server, tag: Json, **fields: object) -> Json:
    status, reply = post(server, messages=HELLO, response_format=tag, max_tokens=60, **fields)
    assert status == 200, reply
    return reply


@pytest.mark.parametrize(
    "field",
    [
        {"response_format": TAG},
        {"response_format": LEGACY | {"stop_after_first": True}},
        {"structured_outputs": {"structural_tag": json.dumps(TAG)}},
        {"structured_outputs": {"structural_tag": TAG}},
    ],
)
def test_every_route_holds_the_reply_to_a_tag(server: Server, field: Json) -> None:
    assert re.fullmatch(OUTPUT, content(post(server, messages=HELLO, max_tokens=40, **field)[1]))
    completion = post(server, "/v1/completions", prompt="a", max_tokens=40, **field)[1]
    assert re.fullmatch(OUTPUT, completion["choices"][0]["text"])
    response = post(server, "/v1/responses", input="a", max_output_tokens=40, **field)[1]
    assert re.fullmatch(OUTPUT, response["output"][0]["content"][0]["text"])


def test_control_tokens_come_by_name_whole_and_streamed(server: Server) -> None:
    tag = structural_tag(between("<tool_result>", THOUGHT, "<|im_start|>"))
    whole = server.chat(response_format=tag, seed=1)
    assert re.fullmatch(r"<tool_result>[a-z]{3}<\|im_start\|>", whole.choices[0].message.content)
    assert whole.usage.completion_tokens <= 5
    assert whole.choices[0].finish_reason == "stop"
    chunks = server.chat(response_format=tag, seed=1, stream=True)
    streamed = "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
    assert streamed == whole.choices[0].message.content


def test_the_budget_closes_a_tag_and_says_so(server: Server) -> None:
    tag = structural_tag(between("<a>", {"type": "any_text"}, "</a>"))
    [choice] = chat(server, tag, logit_bias=NEVER_END | {str(ord("x")): 100})["choices"]
    assert re.fullmatch("<a>x{40,}</a>", choice["message"]["content"])
    assert (choice["stop_reason"], choice["steered"]) == ("token_budget", [""])
    status, reply = post(server, messages=HELLO, response_format=tag, max_tokens=2)
    assert (status, reply["error"]["code"]) == (400, "budget")


def test_a_bad_tag_gets_its_field_and_a_pointer(server: Server) -> None:
    bad = structural_tag(between("<a>", value({"type": "town"}), "</a>"))
    pointer = "/format/content/json_schema/type"
    field = "structured_outputs.structural_tag"
    for body, expected in [
        ({"response_format": bad}, ("response_format", pointer)),
        ({"structured_outputs": {"structural_tag": json.dumps(bad)}}, (field, pointer)),
        ({"structured_outputs": {"structural_tag": "{'format': 1}"}}, (field, "")),
    ]:
        status, reply = post(server, messages=HELLO, **body)
        error = reply["error"]
        assert (status, error["code"], error["param"], error["pointer"]) == (
            400,
            "invalid",
            *expected,
        )


def test_narrowings_point_into_the_tag(server: Server) -> None:
    tag = structural_tag(value({"items": {"format": "regex"}}))
    [narrowing] = chat(server, tag)["narrowings"]
    assert narrowing["pointer"] == "/format/json_schema/items/format"


def test_the_prompt_has_no_outline_and_shows_tools_only_on_request(hermes_server: Server) -> None:
    plain = post(hermes_server, messages=HELLO, max_tokens=1)[1]["usage"]["prompt_tokens"]
    assert chat(hermes_server, TAG)["usage"]["prompt_tokens"] == plain
    tools = [tool("find", {"type": "object"})]
    status, reply = post(hermes_server, messages=HELLO, response_format=TAG, tools=tools)
    assert (status, reply["error"]["param"]) == (400, "tools")
    shown = chat(hermes_server, TAG, tools=tools, tool_choice="none")
    assert shown["usage"]["prompt_tokens"] > plain
    assert re.fullmatch(OUTPUT, content(shown))


def test_a_tag_that_only_excludes_the_marker_follows_the_thinking(hermes_server: Server) -> None:
    answer = {"type": "any_text", "excludes": ["</think>"], "max_chars": 0}
    reply = chat(hermes_server, structural_tag(between("<a>", answer, "</a>")), **THINK)
    assert content(reply) == "<a></a>"
    assert reply["usage"]["completion_tokens_details"]["reasoning_tokens"] > 0


@pytest.mark.parametrize("prompt_end", ["", "<think>\\n"])
def test_a_tag_with_the_marker_is_the_whole_output_and_its_block_opens_once(
    tiny_model: Path, tmp_path: Path, prompt_end: str
) -> None:
    template = tmp_path / "thinks.jinja"
    template.write_text("{# </think> #}<|im_start|>{{ '" + prompt_end + "' }}")
    with serving("--model", tiny_model, "--threads", "1", "--chat-template", template) as server:
        for begin, prompt in [("<think>", "<|im_start|>"), ("", "<|im_start|><think>\n")]:
            elements = [between(begin, THOUGHT, "</think>"), text("!")]
            tag = structural_tag({"type": "sequence", "elements": elements})
            reply = chat(server, tag, **THINK)
            assert re.fullmatch(begin + "[a-z]{3}</think>!", content(reply))
            assert reply["usage"]["completion_tokens_details"]["reasoning_tokens"] == 0
            expected = post(server, "/v1/completions", prompt=prompt, add_special_tokens=False)[1]
            assert reply["usage"]["prompt_tokens"] == expected["usage"]["prompt_tokens"]
        status, reply = post(
            server, messages=HELLO, response_format=tag, thinking_token_budget=5, **THINK
        )
        assert (status, reply["error"]["param"]) == (400, "thinking_token_budget")


def test_batch_takes_a_tag(tiny_model: Path, tmp_path: Path) -> None:
    body = {"messages": HELLO, "response_format": TAG, "max_tokens": 40}
    line = {"custom_id": "a", "method": "POST", "url": "/v1/chat/completions", "body": body}
    (tmp_path / "in.jsonl").write_text(json.dumps(line))
    files = ["--input", "in.jsonl", "--output", "out.jsonl"]
    maskwright("batch", "--model", tiny_model, *files, cwd=tmp_path, check=True)
    result = json.loads((tmp_path / "out.jsonl").read_bytes())
    assert re.fullmatch(OUTPUT, content(result["response"]["body"]))


def test_generate_takes_a_saved_tag_as_its_schema(tiny_model: Path) -> None:
    command = ["generate", "--model", tiny_model, "--max-tokens", 40, "--schema", "-", "Hello"]
    for _, saved in WRAPPED_TAGS:
        assert re.match(OUTPUT, maskwright(*command, input=json.dumps(saved), check=True).stdout)
