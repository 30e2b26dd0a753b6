"""What is learnt from a chat template, and how a conversation is fitted to it."""

import json

import pytest

from formats import (
    CALLS,
    JSON_CALL,
    call_tag,
    each_call,
    logged_format,
    serving_format,
    spelled,
    template,
)
from programs import NEVER_END, maskwright, schema_format, tool

TOOLS = [tool("f", {"properties": {"k": {"const": "v"}}, "required": ["k"]})]
WITH_IDS = {"return_token_ids": True}
PLAIN_CALLS = each_call("<c>" + JSON_CALL + "</c>")
TOOL_RESULT = 504  # A control token of the tiny model.


@pytest.fixture
def serve(tiny_model, tmp_path):
    return lambda source=None, tag=None: serving_format(tiny_model, tmp_path, source, tag)


def call(id_, text):
    function = {"name": "f", "arguments": json.dumps({"k": text})}
    return {"id": id_, "type": "function", "function": function}


HISTORY = [
    {"role": "system", "content": "S1"},
    {"role": "user", "content": "U1"},
    {"role": "user", "content": "U2"},
    {"role": "assistant", "content": "A1", "tool_calls": [call("one", "C1"), call("two", "C2")]},
    {"role": "tool", "tool_call_id": "two", "content": "R2"},
    {"role": "tool", "tool_call_id": "one", "content": "R1"},
    {"role": "assistant", "content": "A2"},
    {"role": "system", "content": "S2"},
    {"role": "user", "content": "U3"},
]


def written(server, **fields):
    """The reply's message, and the output with its markers but not its last token."""
    fields = {"seed": 1, "max_tokens": 200, "extra_body": WITH_IDS} | fields
    [choice] = server.chat(**fields).choices
    return choice.message, spelled(server, choice.token_ids[:-1])


def prompt_of(server, messages=HISTORY):
    reply = server.chat(messages=messages, tools=TOOLS, max_tokens=1, extra_body=WITH_IDS)
    return spelled(server, reply.prompt_token_ids), reply.model_extra.get("warnings")


@pytest.mark.parametrize("name", CALLS)
def test_the_model_writes_calls_as_the_template_does(serve, name):
    with serve(template(CALLS[name][0])) as server:
        message, output = written(server, tools=TOOLS, tool_choice="required", max_tokens=900)
        results = [
            {"role": "tool", "tool_call_id": c.id, "content": "R"} for c in message.tool_calls
        ]
        prompt, _ = prompt_of(server, [{"role": "user", "content": "Hello"}, message, *results])
        assert "".join(output.split()) in "".join(prompt.split())
        tag = logged_format(server)
    with serve(tag=tag) as server:
        assert logged_format(server) == tag


def test_calls_are_numbered_one_after_another(serve):
    with serve(template(CALLS["numbered"][0])) as server:
        _, output = written(server, tools=TOOLS, tool_choice="required", logit_bias=NEVER_END)
        assert output.startswith("<c>f:0<a>")
        assert "</c><c>f:1<a>" in output


def test_an_opening_that_only_wraps_text_may_be_left_out(serve):
    with serve(template("<p>{{ m.content }}</p>" + each_call(JSON_CALL))) as server:
        _, wrapped, bare = logged_format(server)["format"]["elements"]
    assert wrapped["begin"] == "<p></p>"
    assert wrapped["content"] == bare


def test_channels_hold_the_thinking_and_the_answer(serve):
    source = template(
        "<to>call " + each_call(JSON_CALL),
        answer="<to>user{{ m.content }}</user>",
        thought="<to>self {{ m.reasoning_content }}<stop>again",
    )
    with serve(source) as server:
        message, output = written(server, response_format=schema_format({"const": 7}))
        assert message.content == "7"
        assert output.startswith(f"<to>self {message.reasoning}<stop>again<to>user7")
        off = WITH_IDS | {"chat_template_kwargs": {"enable_thinking": False}}
        message, output = written(server, max_tokens=30, extra_body=off)
        assert output.startswith("<to>user")
        assert not message.content.startswith("<to>")
        assert server.chat(max_tokens=1).choices[0].finish_reason == "length"


def test_a_model_that_only_sometimes_thinks_chooses_with_its_first_token(serve):
    source = template(PLAIN_CALLS, thought="<tool_result>{{ m.reasoning_content }}</thought>")
    answer = {"response_format": schema_format({"const": 7})}
    with serve(source) as server:
        message, _ = written(server, **answer, logit_bias={str(TOOL_RESULT): -100})
        assert (message.content, "reasoning" in message.model_extra) == ("7", False)
        for budget in range(2, 24):
            message, output = written(
                server, **answer, logit_bias={str(TOOL_RESULT): 100}, max_tokens=budget
            )
            assert message.content == "7"
        assert "</thought>7" in output


def refusing(condition):
    return "{% if " + condition + " %}{{ raise_exception('no') }}{% endif %}"


STRICT = {
    "one call": template("<c>{{ m.tool_calls[0].function | tojson }}</c>"),
    "one system turn": template(PLAIN_CALLS, check=refusing("m.role == 'system' and loop.index0")),
    "no system turn": template(PLAIN_CALLS, check=refusing("m.role == 'system'")),
    "last system turn": template(
        PLAIN_CALLS,
        check="{% if m.role == 'system' and messages[loop.index :] | selectattr('role', 'eq', "
        "'system') | list %}{% continue %}{% endif %}",
    ),
    "no results": template(PLAIN_CALLS, check="{% if m.role == 'tool' %}{% continue %}{% endif %}"),
    "alternation": template(
        PLAIN_CALLS, check=refusing("loop.index0 and loop.previtem.role == m.role")
    ),
    "short ids": template(
        PLAIN_CALLS, check=refusing("m.tool_call_id and m.tool_call_id | length != 9")
    ),
    "text arguments": template(each_call("<c>{{ f.name + f.arguments }}</c>")),
    "descriptions": "{% for t in tools or [] %}{{ t.function.description + '.' }}{% endfor %}"
    + template(PLAIN_CALLS),
    "parts": "{% for m in messages %}{% for p in m.content %}{{ p.text }}{% endfor %}{% endfor %}",
}


@pytest.mark.parametrize("name", STRICT)
def test_every_text_reaches_the_prompt(serve, name):
    with serve(STRICT[name]) as server:
        prompt, warnings = prompt_of(server)
    assert not warnings
    for text in ["S1", "S2", "U1", "U2", "U3", "A1", "A2", "C1", "C2", "R1", "R2"]:
        assert prompt.count(text) == 1, (text, prompt)
    assert prompt.index("C1") < prompt.index("R1") < prompt.index("U3")


def test_what_a_template_will_not_show_is_reported(serve):
    with serve("{{ messages[-1].content }}") as server:
        _, warnings = prompt_of(server)
    assert "leaves a part of the conversation out" in warnings[0]["reason"]


def test_a_tag_file_also_decides_how_earlier_calls_are_shown(serve):
    with serve(tag=call_tag("pythonic")) as server:
        prompt, _ = prompt_of(server)
    assert '<c>f:k="C1"</c>\n<c>f:k="C2"</c>' in prompt
    assert 'write <c>NAME:KEY="VALUE"</c>' in prompt


@pytest.mark.parametrize(
    ("tag", "reason"),
    [
        (call_tag("yaml"), "a style is one of"),
        ({"format": {"type": "any_text"}}, "has no call"),
        ({"format": {"type": "regex", "pattern": "a"}}, "calls are a tag"),
        (json.loads(json.dumps(call_tag("json")).replace("{name}", "f")), "must have {name}"),
    ],
)
def test_a_bad_tag_file_is_named(tiny_model, tmp_path, tag, reason):
    file = tmp_path / "tag.json"
    file.write_text(json.dumps(tag))
    result = maskwright(
        "serve", "--port", "0", "--model", tiny_model, "--tool-format", file, timeout=60
    )
    assert result.returncode == 2
    assert str(file) in result.stderr
    assert reason in result.stderr
