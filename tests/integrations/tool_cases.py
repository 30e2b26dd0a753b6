"""The tools that the engines' tests offer, and a vocabulary with every model family's markers."""

import json
import shutil
from pathlib import Path

from transformers import AutoTokenizer


def record(optional=(), **properties):
    required = [key for key in properties if key not in optional]
    return {
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": False,
    }


PARAMETERS = {
    "put_strings": record(
        free={"type": "string"},
        sized={"type": "string", "minLength": 2, "maxLength": 5},
        code={"type": "string", "pattern": "^[A-Z]{2}-[0-9]{1,3}$"},
        day={"type": "string", "format": "date"},
        optional=["free", "day"],
    ),
    "put_enums": record(
        word={"type": "string", "enum": ["red", "dark blue", "7", "true"]},
        level={"type": "integer", "enum": [1, 20]},
        flag={"type": "boolean"},
    ),
    "put_numbers": record(
        count={"type": "integer", "minimum": -5, "maximum": 500, "multipleOf": 5},
        share={"type": "number", "exclusiveMinimum": 0, "maximum": 1},
        amount={"type": "number"},
        optional=["amount"],
    ),
    "put_nested": record(
        tags={
            "type": "array",
            "items": {"type": "string", "minLength": 1},
            "maxItems": 2,
            "uniqueItems": True,
        },
        place=record(name={"type": "string"}, at={"type": "array", "items": {"type": "integer"}}),
    ),
    "put_unions": record(
        note={"type": ["string", "null"], "minLength": 1},
        size={"anyOf": [{"type": "integer", "minimum": 10}, {"type": "string", "maxLength": 3}]},
    ),
    "put_nothing": record(),
}


def tools(parameters=PARAMETERS, strict=True):
    return [
        {"type": "function", "function": {"name": name, "parameters": schema, "strict": strict}}
        for name, schema in parameters.items()
    ]


def named(name):
    return {"type": "function", "function": {"name": name}}


HARMONY_ENDS = ["<|call|>", "<|return|>"]

# Of each family: the markers that are tokens in its models, and those that are ordinary text.
MARKERS = {
    "hermes": (["<tool_call>", "</tool_call>"], ['{"name": "', "}\n</tool_call>"]),
    "qwen3_coder": (
        ["<tool_call>", "</tool_call>"],
        ["<function=", "</function>", "<parameter=", "</parameter>", "\n</parameter>\n"],
    ),
    "deepseek": (
        [f"<｜tool▁{name}｜>" for name in ("calls▁begin", "calls▁end", "call▁begin", "call▁end")]
        + ["<｜tool▁sep｜>"],
        ["```", "\n```json\n", "\n```"],
    ),
    "dsml": (
        ["｜DSML｜"],
        [
            f"<{slash}｜DSML｜{name}"
            for slash in ("", "/")
            for name in ("function_calls>", "tool_calls>", "invoke>", "parameter>")
        ]
        + ['<｜DSML｜invoke name="', '<｜DSML｜parameter name="', "</｜DSML｜parameter>"],
    ),
    "kimi": (
        [f"<|tool_calls_section_{name}|>" for name in ("begin", "end")]
        + [f"<|tool_call_{name}|>" for name in ("begin", "argument_begin", "end")],
        ["functions.", ":0"],
    ),
    "glm": (
        [
            f"<{slash}{name}>"
            for slash in ("", "/")
            for name in ("tool_call", "arg_key", "arg_value")
        ],
        [],
    ),
    "harmony": (
        [f"<|{name}|>" for name in ("start", "channel", "constrain", "message", "end")]
        + HARMONY_ENDS,
        ["assistant", "commentary", " to=functions."],
    ),
}
THINKING = ["<think>", "</think>", "[THINK]", "[/THINK]"]


def write_model(source, folder):
    """A copy of a model, less its weights, that has all the markers as added tokens."""
    tokenizer = AutoTokenizer.from_pretrained(source)
    tokenizer.add_tokens(sorted({token for tokens, _ in MARKERS.values() for token in tokens}))
    tokenizer.add_tokens(THINKING)
    tokenizer.save_pretrained(folder)
    config = json.loads(Path(source, "config.json").read_text())
    (folder / "config.json").write_text(json.dumps({**config, "vocab_size": len(tokenizer)}))
    shutil.copy(Path(source, "generation_config.json"), folder)


def ends_of(tokenizer, family):
    more = HARMONY_ENDS if family == "harmony" else []
    return sorted([tokenizer.eos_token_id, *tokenizer.convert_tokens_to_ids(more)])
