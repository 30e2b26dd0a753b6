"""Conversations that reach the branches of real chat templates and tokenizers."""

from probe import user

SYSTEM = {"role": "system", "content": "Answer in JSON."}


def assistant(content):
    return {"role": "assistant", "content": content}


PLAIN = [
    [user("What is the capital of France?")],
    [SYSTEM, user('Extract {"name", "age"} from: Ada Lovelace was 36 in 1852.')],
    [user("Hi"), assistant("Hello! How can I help?"), user("Count: 1, 22, 333, 4444 and 5.5e-3")],
    [SYSTEM, user("  padded \n\n"), assistant("\n ok\u00a0"), user("tabs\tand\r\nlines\n\n\n  x")],
    [user("Crème brûlée, 日本語, 한국어, مرحبا and 🎉👩‍👩‍👧")],
    [user("I'm sure they'LL say it's 50% off: def f(x):\n    return x**2  # ok")],
    [user("Decomposed: cafe\u0301 and A\u030angstro\u0308m")],
    [user("")],
]

WEATHER = {
    "type": "function",
    "function": {
        "name": "weather",
        "description": 'The "weather" in a city, in °C.\n',
        "parameters": {"type": "object", "properties": {"city": {"type": "string"}}, "x": 1.5},
    },
}


def with_tool_call(arguments, content):
    call = {"type": "function", "function": {"name": "weather", "arguments": arguments}}
    return [
        SYSTEM,
        user("Weather in Oslo and Zürich?"),
        assistant(content) | {"tool_calls": [call, call]},
        {"role": "tool", "content": "3"},
        {"role": "tool", "content": "7"},
    ]


# Each is the variables of one rendering. Some templates reject some of them.
VARIABLES = [
    *({"messages": messages} for messages in PLAIN),
    {"messages": [user("a"), user("b")]},
    {"messages": [user("a")], "add_generation_prompt": False},
    {"messages": [user("a")], "enable_thinking": False},
    {"messages": [user("a"), assistant("<think>\nhm\n</think>\n\nb"), user("c")]},
    {"messages": [user("a"), assistant("<think>\nhm\n</think>\n\nb")]},
    {"messages": [user([{"type": "text", "text": " a "}, {"type": "image"}])]},
    {"messages": with_tool_call('{"city": "Oslo"}', None), "tools": [WEATHER]},
    {"messages": with_tool_call({"city": "Zürich"}, ""), "tools": [WEATHER, WEATHER]},
]
