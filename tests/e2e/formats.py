"""Small chat templates in the manner of real ones, and servers that use them."""

import contextlib
import json
import re

from programs import serving


def each_call(body, separator=""):
    """In `body`, `f` is the function."""
    return (
        "{% for c in m.tool_calls %}{% set f = c.function %}"
        + body
        + "{% if not loop.last %}"
        + separator
        + "{% endif %}{% endfor %}"
    )


def each_argument(body, separator=""):
    """In `body`, `k` is the key, and `raw` is a string as it is, or another value as JSON."""
    return (
        "{% for k, v in f.arguments.items() %}{% set raw = v if v is string else v | tojson %}"
        + body
        + "{% if not loop.last %}"
        + separator
        + "{% endif %}{% endfor %}"
    )


def template(calls, answer="{{ m.content }}", thought="", prompt="", check=""):
    """Turns in the tiny model's markers. `check` runs for each message `m`."""
    return (
        "{% if tools %}{{ tools | tojson }}{% endif %}{% for m in messages %}"
        + check
        + "<|im_start|>{{ m.role }}:{% if m.role != 'assistant' %}{{ m.content }}{% else %}"
        + "{% if m.reasoning_content %}"
        + thought
        + "{% endif %}{% if m.tool_calls %}"
        + calls
        + "{% else %}"
        + answer
        + "{% endif %}{% endif %}<|im_end|>{% endfor %}"
        + "{% if add_generation_prompt %}<|im_start|>assistant:"
        + prompt
        + "{% endif %}"
    )


JSON_CALL = "{{ f | tojson }}"
NAME, ARGUMENTS = "{{ f.name }}", "{{ f.arguments | tojson }}"
PYTHON_VALUE = "{{ ([v] | string)[1:-1] }}"

# How a template writes calls, and the style that is learnt from it.
CALLS = {
    "list": ("[CALLS][" + each_call(JSON_CALL, ", ") + "]", "json"),
    "numbered": (each_call("<c>" + NAME + ":{{ loop.index0 }}<a>" + ARGUMENTS + "</c>"), "json"),
    "with_ids": (each_call("[CALL]" + NAME + "[ID]{{ c.id }}[ARGS]" + ARGUMENTS), "json"),
    "qwen": (
        each_call(
            f"<function={NAME}>\n"
            + each_argument("<parameter={{ k }}>\n{{ raw }}\n</parameter>\n")
            + "</function>"
        ),
        "qwen_xml",
    ),
    "glm": (
        each_call(
            f"<c>{NAME}"
            + each_argument("<arg_key>{{ k }}</arg_key><arg_value>{{ raw }}</arg_value>")
            + "</c>"
        ),
        "glm_xml",
    ),
    "new_markers": (
        each_call(
            f'<fn name="{NAME}">' + each_argument('<p n="{{ k }}">{{ raw }}</p>') + "</fn>", "\n"
        ),
        "xml",
    ),
    "new_quotes": (
        each_call(
            f"<c>{NAME}"
            + "{{ '{' }}"
            + each_argument("{{ k }}:{{ '<q>' ~ v ~ '<q>' if v is string else v }}", ",")
            + "}</c>"
        ),
        "gemma",
    ),
    "keywords": (
        "["
        + each_call(NAME + "(" + each_argument("{{ k }}=" + PYTHON_VALUE, ", ") + ")", ", ")
        + "]",
        "pythonic",
    ),
    "dict": (each_call(f"<c>{NAME} " + "{{ f.arguments }}</c>"), "python_dict"),
}


def call_tag(style):
    content = {"type": "json_schema", "json_schema": True, "style": style}
    call = {"type": "tag", "begin": "<c>{name}:", "content": content, "end": "</c>"}
    return {"format": {"type": "triggered_tags", "triggers": ["<c>"], "tags": [call]}}


@contextlib.contextmanager
def serving_format(model, folder, source=None, tag=None):
    flags = ["--model", model, "--threads", "1"]
    for flag, text in [("--chat-template", source), ("--tool-format", tag and json.dumps(tag))]:
        if text:
            (folder / flag.strip("-")).write_text(text, encoding="utf-8")
            flags += [flag, folder / flag.strip("-")]
    with serving(*flags) as server:
        yield server


def logged_format(server):
    return json.loads(re.search("replies have the format (.*)", server.log)[1])


def spelled(server, tokens):
    return server.fetch("/detokenize", json.dumps({"tokens": tokens}).encode())[1]["prompt"]
