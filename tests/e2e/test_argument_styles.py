"""Random tool schemas through each style of arguments, on the random-weight model."""

import json
import random
import re

import jsonschema
import pytest

from formats import CALLS, call_tag, logged_format, serving_format, template
from programs import tool

NAMED_STYLES = [
    *["minimax_xml", "deepseek_xml", "deepseek_v4_1_xml", "kimi_k3_xml", "cohere_xml"],
    *["minimax_m3_xml", "gemma", "pythonic"],
]
KEYS = ["a", "ab", "item", "é", "x_1", "a&b"]
SCALARS = [
    {"type": "string", "maxLength": 5},
    {"type": "string", "pattern": "^[0-9]{2}$"},
    {"type": "string", "minLength": 2, "maxLength": 3},
    {"type": ["string", "null"], "maxLength": 4},
    {"type": ["string", "integer"], "maxLength": 2, "minimum": 10, "maximum": 99},
    {"type": "integer", "minimum": -5, "maximum": 500},
    {"type": "number", "minimum": 0, "maximum": 1},
    {"type": "boolean"},
    {"enum": ["true", "7", "\nx\n", " y", "", None, 3, [1], {"k": "v"}]},
]


def random_schema(rng, depth):
    kind = rng.randrange(5) if depth < 2 else 0
    if kind < 3:
        return rng.choice(SCALARS)
    if kind == 3:
        return {"type": "array", "items": random_schema(rng, depth + 1), "maxItems": 3}
    return random_object(rng, depth + 1)


def random_object(rng, depth=0):
    keys = rng.sample(KEYS, rng.randrange(4))
    return {
        "type": "object",
        "properties": {key: random_schema(rng, depth) for key in keys},
        "required": [key for key in keys if rng.random() < 0.8],
        "additionalProperties": False,
    }


@pytest.fixture(scope="module", params=[*CALLS, *NAMED_STYLES])
def styled(request, tiny_model, tmp_path_factory):
    """Its style is learnt from a template, or else named in a tag file."""
    calls, style = CALLS.get(request.param, (None, request.param))
    given = {"source": template(calls)} if calls else {"tag": call_tag(style)}
    with serving_format(tiny_model, tmp_path_factory.mktemp("format"), **given) as server:
        assert f'"{style}"' in json.dumps(logged_format(server))
        yield server


def joined_calls(chunks):
    calls = {}
    for chunk in chunks:
        for delta in chunk.choices[0].delta.tool_calls or []:
            calls.setdefault(delta.index, [delta.function.name, ""])[1] += delta.function.arguments
    return [tuple(call) for call in calls.values()]


def test_arguments_validate_and_deltas_join_to_the_whole(styled):
    rng = random.Random(1)
    for seed in range(8):
        # One name is the start of the other.
        schemas = {name: random_object(rng) for name in ["get", "get_all"]}
        fields = {
            "tools": [tool(name, schema) for name, schema in schemas.items()],
            "tool_choice": "required",
            "max_tokens": 600 if seed % 2 else 300,
            "seed": seed,
            # Most blanks would only be padding.
            "logit_bias": dict.fromkeys(map(str, b"\t\r "), -2),
        }
        [whole] = styled.chat(**fields).choices
        calls = [(call.function.name, call.function.arguments) for call in whole.message.tool_calls]
        for name, arguments in calls:
            jsonschema.validate(json.loads(arguments), schemas[name])
        assert joined_calls(styled.chat(**fields, stream=True)) == calls
        assert len({call.id for call in whole.message.tool_calls}) == len(calls)


def test_a_string_keeps_its_quotes_and_backslashes(styled):
    free = {"type": "string", "maxLength": 6}
    tools = [tool("f", {"properties": {"s": free}, "required": ["s"]})]
    bias = {str(ord("\\")): 12, str(ord('"')): 8, str(ord("'")): 8, str(ord("\n")): 6}
    choices = styled.chat(
        tools=tools,
        tool_choice="required",
        parallel_tool_calls=False,
        logit_bias=bias,
        n=4,
        seed=1,
        max_tokens=400,
    ).choices
    texts = [json.loads(c.message.tool_calls[0].function.arguments)["s"] for c in choices]
    assert max(map(len, texts)) <= 6
    assert "\\" in "".join(texts)


def test_a_custom_tools_input_is_its_own_text(styled):
    grammar = {"syntax": "regex", "definition": r""""[ab]'\\\n"""}
    formats = {"f": {"type": "grammar", "grammar": grammar}, "note": {"type": "text"}}
    for name, form in formats.items():
        tools = [{"type": "custom", "custom": {"name": name, "format": form}}]
        [choice] = styled.chat(
            tools=tools, tool_choice="required", parallel_tool_calls=False, max_tokens=200, seed=1
        ).choices
        [call] = choice.message.tool_calls
        assert re.fullmatch(grammar["definition"] if name == "f" else "(?s).+", call.custom.input)
