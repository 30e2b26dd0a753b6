"""Tool calls in each framing, and reasoning, on the random-weight model."""

import json
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

import jsonschema
import openai
import pytest
from pydantic import BaseModel

from programs import NEVER_END, schema_format, tool

SCHEMAS = {
    "weather": {
        "type": "object",
        "properties": {"city": {"$ref": "#/$defs/city"}, "days": {"enum": [1, 2, 3]}},
        "required": ["city", "days"],
        "additionalProperties": False,
        "$defs": {"city": {"type": "string", "maxLength": 6}},
    },
    "weather_now": {"properties": {"ok": {"type": "boolean"}}, "required": ["ok"]},
    "time": None,
}
TOOLS = [tool(name, schema) for name, schema in SCHEMAS.items()]
ANSWER = {"type": "object", "properties": {"name": {"type": "integer"}}, "required": ["name"]}
HELLO = [{"role": "user", "content": "Hello"}]
THINK = {"chat_template_kwargs": {"enable_thinking": True}}


@pytest.fixture(params=["server", "hermes_server", "llama3_server"])
def framed(request):
    return request.getfixturevalue(request.param)


def calls_of(choice):
    calls = [(call.function.name, call.function.arguments) for call in choice.message.tool_calls]
    for name, arguments in calls:
        jsonschema.validate(json.loads(arguments), {"type": "object", **(SCHEMAS[name] or {})})
    assert choice.finish_reason == ("length" if "steered" in choice.model_extra else "tool_calls")
    assert len({call.id for call in choice.message.tool_calls}) == len(calls)
    return calls


def sample(server, n=16, **fields):
    completion = server.chat(**{"tools": TOOLS, "seed": 1, "max_tokens": 150, "n": n} | fields)
    openai.types.chat.ChatCompletion.model_validate(completion.to_dict())
    return completion.choices


def test_required_gives_valid_calls_of_every_tool(framed):
    choices = sample(framed, n=32, tool_choice="required")
    assert {name for choice in choices for name, _ in calls_of(choice)} == set(SCHEMAS)
    assert {choice.message.content for choice in choices} == {None}


def test_a_named_tool_is_called_once_and_allowed_tools_only(framed):
    named = {"type": "function", "function": {"name": "weather"}}
    for choice in sample(framed, tool_choice=named, logit_bias=NEVER_END):
        assert [name for name, _ in calls_of(choice)] == ["weather"]
    allowed = {"type": "allowed_tools", "allowed_tools": {"mode": "required", "tools": [named]}}
    assert {name for c in sample(framed, tool_choice=allowed) for name, _ in calls_of(c)} == {
        "weather"
    }


@pytest.mark.parametrize("fixture", ["server", "hermes_server"])
def test_calls_are_parallel_unless_the_request_says_not(request, fixture):
    server = request.getfixturevalue(fixture)
    fields = {"tools": TOOLS[2:], "tool_choice": "required", "logit_bias": NEVER_END, "n": 1}
    assert len(calls_of(sample(server, **fields)[0])) > 1
    assert len(calls_of(sample(server, **fields, parallel_tool_calls=False)[0])) == 1


def test_none_and_auto_may_answer_in_text(framed):
    fields = {"seed": 1, "max_tokens": 9, "logit_bias": NEVER_END}
    unused = framed.chat(tools=TOOLS, tool_choice="none", **fields)
    assert unused.choices == framed.chat(**fields).choices
    offered = framed.chat(tools=TOOLS, **fields)
    assert offered.choices[0].message.content
    assert offered.usage.prompt_tokens > unused.usage.prompt_tokens


def test_auto_with_a_response_format_is_a_valid_call_or_a_valid_answer(framed):
    # Without whitespace, a random model comes upon each opening often enough.
    choices = sample(
        framed,
        n=128,
        max_tokens=80,
        response_format=schema_format(ANSWER),
        logit_bias=dict.fromkeys(map(str, b"\t\n\r"), -100),
    )
    for choice in choices:
        if choice.message.tool_calls:
            assert calls_of(choice)
            assert choice.message.content is None
        else:
            jsonschema.validate(json.loads(choice.message.content), ANSWER)
    assert {choice.finish_reason for choice in choices} == {"stop", "tool_calls"}


def test_joined_deltas_equal_the_calls_and_name_each_once(framed):
    fields = {"tools": TOOLS, "tool_choice": "required", "seed": 5, "max_tokens": 200}
    fields["logit_bias"] = NEVER_END
    [whole] = framed.chat(**fields).choices
    expected = calls_of(whole)
    chunks = list(framed.chat(**fields, stream=True))
    deltas = [call for chunk in chunks for call in chunk.choices[0].delta.tool_calls or []]
    for index, (name, arguments) in enumerate(expected):
        first, *rest = (delta for delta in deltas if delta.index == index)
        assert (first.function.name, first.type) == (name, "function")
        assert first.id
        assert not any(delta.id or delta.function.name for delta in rest)
        assert "".join(delta.function.arguments for delta in [first, *rest]) == arguments
    assert deltas[-1].index == len(expected) - 1
    assert chunks[-1].choices[0].finish_reason == whole.finish_reason


class Order(BaseModel):
    dish: Literal["soup", "salad"]
    spicy: bool


@pytest.mark.parametrize("fixture", ["server", "hermes_server", "llama3_server", "real_server"])
def test_the_clients_helpers_parse_a_call_and_its_result_goes_back(request, fixture):
    completions = request.getfixturevalue(fixture).client().chat.completions
    messages = [{"role": "user", "content": "One spicy soup, please."}]
    fields = {"model": "any", "tools": [openai.pydantic_function_tool(Order)], "max_tokens": 80}
    forced = {"messages": messages, "tool_choice": "required", "parallel_tool_calls": False}
    first = completions.parse(**fields, **forced)
    with completions.stream(**fields, **forced) as stream:
        for completion in [first, stream.get_final_completion()]:
            (call,) = completion.choices[0].message.tool_calls
            assert isinstance(call.function.parsed_arguments, Order)

    result = {"role": "tool", "tool_call_id": call.id, "content": "Order 17 is ready."}
    history = [*messages, first.choices[0].message, result]
    second = completions.create(**fields | {"max_tokens": 5}, messages=history)
    assert second.usage.prompt_tokens > first.usage.prompt_tokens + 15


def test_one_bad_strict_tool_of_thirty_is_named_with_its_pointer(server):
    tools = [tool(f"t{i}", {"properties": {"a": {"pattern": f"a{i}"}}}) for i in range(30)]
    tools[17] = tool("broken", {"properties": {"a": {"pattern": "("}}})
    tools[17]["function"]["strict"] = True
    with pytest.raises(openai.BadRequestError, match="broken") as raised:
        server.chat(tools=tools, stream=True)
    error = raised.value.body
    assert (error["param"], error["pointer"]) == ("tools[17]", "/properties/a/pattern")


def test_a_tools_narrowing_names_it(server):
    tools = [tool("find", {"properties": {"a": {"format": "regex"}}})]
    assert server.chat(tools=tools, max_tokens=1).narrowings[0]["tool"] == "find"


def test_every_budget_from_the_named_minimum_closes_a_call(hermes_server):
    def call(max_tokens):
        fields = {"tools": TOOLS[:1], "tool_choice": "required", "extra_body": THINK}
        return hermes_server.chat(**fields, max_tokens=max_tokens, logit_bias=NEVER_END)

    with pytest.raises(openai.BadRequestError) as raised:
        call(2)
    least = int(raised.value.body["message"].split("at least ")[1].split()[0])
    budgets = range(least, least + 30)
    with ThreadPoolExecutor(8) as pool:
        for budget, completion in zip(budgets, pool.map(call, budgets), strict=True):
            assert calls_of(completion.choices[0])
            assert completion.usage.completion_tokens <= budget


def test_thinking_comes_apart_and_leaves_room_for_the_answer(hermes_server):
    fields = {"response_format": schema_format(ANSWER), "seed": 1, "max_tokens": 100}
    completion = hermes_server.chat(**fields, extra_body=THINK)
    message = completion.choices[0].message
    jsonschema.validate(json.loads(message.content), ANSWER)
    assert message.reasoning == message.reasoning_content != ""
    assert 40 < completion.usage.completion_tokens_details.reasoning_tokens < 60

    chunks = hermes_server.chat(**fields, reasoning_effort="low", stream=True)
    deltas = [chunk.choices[0].delta.to_dict() for chunk in chunks]
    assert "".join(delta.get("reasoning", "") for delta in deltas) == message.reasoning
    assert "".join(delta.get("content", "") for delta in deltas) == message.content

    for brief in [{}, THINK | {"thinking_token_budget": 0}]:
        message = hermes_server.chat(**fields, extra_body=brief).choices[0].message
        assert "reasoning" not in message.to_dict()
        jsonschema.validate(json.loads(message.content), ANSWER)
