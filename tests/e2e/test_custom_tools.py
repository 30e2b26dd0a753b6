"""Custom tools in each framing, on the random-weight model."""

import json
import re

import openai
import pytest

from programs import tool

# A name's syntax, its definition, and a Python regex for the same texts.
FORMATS = {
    "quote": ("regex", r'^"[[:digit:]]{2}\\\n\t[é&&\p{L}]$', r'"[0-9]{2}\\\n\té'),
    "patch": (
        "lark",
        'start: "*\\n" line~1..2\nline: "+" /.{0,3}/ "\\n"',
        r"\*\n(\+.{0,3}\n){1,2}",
    ),
    "pair": ("lark", 'start: "\\"" /[ab]/ "\\""\n%ignore "\\n"', r'\n*"\n*[ab]\n*"'),
    "flag": ("lark", 'start: "=" %json {"enum": ["a\\n"]}', r'="a\\n"'),
}
HELLO = [{"role": "user", "content": "Hello"}]
ENDLESS = {"ignore_eos": True}


def custom(name, syntax, definition):
    grammar = {"type": "grammar", "grammar": {"syntax": syntax, "definition": definition}}
    return {"type": "custom", "custom": {"name": name, "format": grammar}}


TOOLS = [custom(name, *form[:2]) for name, form in FORMATS.items()] + [tool("time", None)]
FLAT_TOOLS = [
    {"type": "custom", "name": name, "format": {"type": "grammar", "syntax": s, "definition": d}}
    for name, (s, d, _) in FORMATS.items()
] + [{"type": "function", "name": "time"}]
NOTE = {"type": "custom", "custom": {"name": "note"}}


@pytest.fixture(params=["server", "hermes_server", "llama3_server"])
def framed(request):
    return request.getfixturevalue(request.param)


def checked(name, text):
    if name == "time":
        assert json.loads(text) == {}
    else:
        assert re.fullmatch(FORMATS[name][2], text)
    return name, text


def calls_of(choice):
    return [
        checked(call.custom.name, call.custom.input)
        if call.type == "custom"
        else checked(call.function.name, call.function.arguments)
        for call in choice.message.tool_calls or []
    ]


def test_required_gives_valid_calls_of_custom_tools_and_functions(framed):
    fields = {"n": 64, "seed": 1, "temperature": 100, "max_tokens": 120}
    completion = framed.chat(tools=TOOLS, tool_choice="required", **fields)
    openai.types.chat.ChatCompletion.model_validate(completion.to_dict())
    assert {name for c in completion.choices for name, _ in calls_of(c)} == {*FORMATS, "time"}


@pytest.mark.parametrize("name", FORMATS)
def test_a_named_custom_tool_is_called_once_after_the_thinking(hermes_server, name):
    named = {"type": "custom", "custom": {"name": name}}
    allowed = {"type": "allowed_tools", "allowed_tools": {"mode": "required", "tools": [named]}}
    for tool_choice in [named, allowed]:
        [choice] = hermes_server.chat(
            tools=TOOLS,
            tool_choice=tool_choice,
            parallel_tool_calls=tool_choice is named,
            reasoning_effort="low",
            max_tokens=150,
            seed=1,
        ).choices
        assert [called for called, _ in calls_of(choice)] == [name]
        assert choice.message.reasoning


def test_auto_gives_a_call_or_an_answer(server):
    fields = {"n": 32, "seed": 1, "temperature": 100, "max_tokens": 99}
    completion = server.chat(tools=TOOLS, **fields, extra_body={"regex": "no"})
    replies = {(bool(calls_of(choice)), choice.message.content) for choice in completion.choices}
    assert replies == {(True, None), (False, "no")}


def test_chats_deltas_join_to_the_calls_also_in_the_clients_helper(server):
    fields = {"model": "any", "messages": HELLO, "tools": TOOLS, "tool_choice": "required"}
    fields |= {"seed": 5, "temperature": 100, "max_tokens": 600, "extra_body": ENDLESS}
    completions = server.client().chat.completions
    expected = calls_of(completions.create(**fields).choices[0])
    assert len({name for name, _ in expected}) > 2

    state = openai.lib.streaming.chat.ChatCompletionStreamState()
    for chunk in completions.create(**fields, stream=True):
        state.handle_chunk(chunk)
    calls = state.current_completion_snapshot.to_dict(warnings=False)["choices"][0]["message"]
    bodies = [call[call["type"]] for call in calls["tool_calls"]]
    assert [(body["name"], body.get("input", body.get("arguments"))) for body in bodies] == expected


def test_a_response_has_custom_items_whole_and_streamed(server):
    fields = {"model": "any", "input": "Hello", "tools": FLAT_TOOLS, "tool_choice": "required"}
    fields["temperature"] = 100
    fields |= {"max_output_tokens": 600, "extra_body": ENDLESS | {"seed": 5}}
    whole = server.client().responses.create(**fields)
    items = [item for item in whole.output if item.type == "custom_tool_call"]
    assert len(items) > 2
    for item in items:
        openai.types.responses.ResponseCustomToolCall.model_validate(item.to_dict())
        assert checked(item.name, item.input)
        assert item.id.startswith("ctc_")

    with server.client().responses.stream(**fields) as stream:
        events = list(stream)
    joined = {}
    for event in events:
        if event.type == "response.custom_tool_call_input.delta":
            joined[event.item_id] = joined.get(event.item_id, "") + event.delta
    done = {e.item_id: e.input for e in events if e.type == "response.custom_tool_call_input.done"}
    assert joined == done
    assert list(done.values()) == [item.input for item in items]


def test_the_budget_closes_a_text_input_and_reports_it(framed):
    fields = {"tools": [NOTE], "tool_choice": NOTE, "logit_bias": {str(ord("\\")): 100}}
    for max_tokens in [70, 71]:  # One of them runs out inside an escape.
        [choice] = framed.chat(**fields, seed=1, max_tokens=max_tokens).choices
        assert choice.message.tool_calls[0].custom.input.startswith("\\" * 5)
        assert (choice.finish_reason, choice.steered) == ("length", [""])


def test_the_history_shows_a_custom_call_as_a_function_with_one_string(framed):
    text = 'say "a"\n'
    arguments = json.dumps({"content": text})

    def chat_tokens(call):
        result = {"role": "tool", "tool_call_id": "c", "content": "Done."}
        messages = [*HELLO, {"role": "assistant", "tool_calls": [{"id": "c", **call}]}, result]
        return framed.chat(messages=messages, tools=[NOTE], max_tokens=1).usage.prompt_tokens

    expected = chat_tokens(
        {"type": "function", "function": {"name": "note", "arguments": arguments}}
    )
    assert chat_tokens({"type": "custom", "custom": {"name": "note", "input": text}}) == expected
    items = [
        {"type": "custom_tool_call", "call_id": "c", "name": "note", "input": text},
        {"type": "custom_tool_call_output", "call_id": "c", "output": "Done."},
    ]
    response = framed.client().responses.create(
        model="any",
        input=HELLO + items,
        tools=[{"type": "custom", "name": "note", "format": {"type": "text"}}],
        max_output_tokens=1,
    )
    assert response.usage.input_tokens == expected


def test_the_model_is_shown_the_format_unless_the_request_says_not(framed):
    def prompt_tokens(offered, **fields):
        return framed.chat(tools=[offered], max_tokens=1, extra_body=fields).usage.prompt_tokens

    digits = custom("note", "regex", "[0-9]+")
    assert prompt_tokens(digits) > prompt_tokens(digits, show_schema=False) == prompt_tokens(NOTE)


@pytest.mark.parametrize(
    ("syntax", "definition", "message"),
    [
        ("lark", 'start: "a"\n  | tial', "line 2, column 5"),
        ("lark", 'root ::= "a"', "GBNF"),
        ("regex", "(a", "line 1"),
    ],
)
def test_a_bad_format_names_its_tool(server, syntax, definition, message):
    tools = [NOTE, custom("broken", syntax, definition)]
    [warning] = server.chat(tools=tools, max_tokens=1).warnings
    assert (warning["tool"], message in warning["reason"]) == ("broken", True)
    named = {"type": "custom", "custom": {"name": "broken"}}
    with pytest.raises(openai.BadRequestError) as raised:
        server.chat(tools=tools, tool_choice=named, stream=True)
    assert raised.value.param == "tools[1]"
    assert raised.value.body["message"].startswith('tool "broken": ')
    assert message in raised.value.body["message"]


def test_a_warning_names_its_tool(server):
    offered = custom("find", "lark", 'start: "a"\nspare: "b"')
    [warning] = server.chat(tools=[offered], max_tokens=1).warnings
    assert (warning["tool"], warning["reason"][:16]) == ("find", "line 2, column 1")
