"""Outputs that a structural tag allows, and that an engine's own tool parser reads wrongly.

Each has its smallest example, which is an expected failure for as long as the masks allow it, and a
pattern. A random output may be misread only if it matches a pattern of its parser's.
"""

import re
from typing import NamedTuple

from tool_cases import record

STRING = {"type": "string"}
UNION = {"anyOf": [{"type": "integer", "minimum": 10}, {"type": "string", "maxLength": 3}]}
NULLABLE = {"anyOf": [{"type": "null"}, {"type": "string", "maxLength": 3}]}


class Misreading(NamedTuple):
    name: str
    parsers: list[str]  # The example is for the first of each engine's.
    pattern: str
    schema: dict
    example: str
    meant: list  # The value of `a` in each call.

    @property
    def parameters(self):
        return {"put": record(a=self.schema)}


def qwen(value):
    return (
        f"<tool_call>\n<function=put>\n<parameter=a>{value}</parameter>\n</function>\n</tool_call>"
    )


def glm(value):
    return f"<tool_call>put<arg_key>a</arg_key><arg_value>{value}</arg_value></tool_call>"


def dsml(value):
    return (
        '<｜DSML｜function_calls>\n<｜DSML｜invoke name="put">\n'
        f'<｜DSML｜parameter name="a" string="true">{value}</｜DSML｜parameter>'
        "</｜DSML｜invoke>\n</｜DSML｜function_calls>"
    )


CALLS, CALL, SEP = "<｜tool▁calls▁begin｜>", "<｜tool▁call▁begin｜>", "<｜tool▁sep｜>"
V3_1_CALL = f'{CALL}put{SEP}{{"a":"b"}}<｜tool▁call▁end｜>'
V3_CALL = f'{CALL}function{SEP}put\n```json\n{{"a":"b"}}\n```<｜tool▁call▁end｜>'
CALLS_END = "<｜tool▁calls▁end｜>"
VLLM_DSML = ["vllm deepseek_v32", "vllm deepseek_v4"]
IN_QWEN_VALUE = r"<parameter=\w+>((?!</parameter>).)*"
IN_DSML_VALUE = r'string="\w+">((?!</｜DSML｜parameter>).)*'
PYTHON_INTEGER = r"\s*[-+]?[\d_]+\s*<"

MISREADINGS = [
    Misreading(
        "a call's opener in a string",
        ["vllm qwen3_coder"],
        IN_QWEN_VALUE + "<function=",
        STRING,
        qwen("<function=g>"),
        ["<function=g>"],
    ),
    Misreading(
        "a parameter's marker with blanks in a string",
        ["vllm qwen3_coder"],
        r"<\s+/?\s*parameter|</\s+parameter|</?parameter\s+[=>]",
        STRING,
        qwen("< /parameter>"),
        ["< /parameter>"],
    ),
    Misreading(
        "a call without its trigger",
        ["vllm qwen3_coder", "sglang qwen3_coder"],
        r"(?<!<tool_call>\n)<function=",
        STRING,
        "<tool_call><function=g></function></tool_call>",
        [],
    ),
    Misreading(
        "a padded boolean",
        ["sglang qwen3_coder"],
        r"flag>(?!\n?true\n?<)\s*true",
        {"type": "boolean"},
        qwen(" true"),
        [True],
    ),
    Misreading(
        "a padded null",
        ["vllm qwen3_coder", "sglang qwen3_coder"],
        r"note>(?!\n?null\n?<)\s*null\s*<",
        NULLABLE,
        qwen(" null"),
        [None],
    ),
    Misreading(
        "the string null",
        ["sglang qwen3_coder"],
        r"(?i)>\n?null\n?</parameter>",
        STRING,
        qwen("null"),
        ["null"],
    ),
    Misreading(
        "a number in a union with string",
        ["sglang qwen3_coder"],
        r"size>\s*\d+\s*<",
        UNION,
        qwen("1700"),
        [1700],
    ),
    Misreading(
        "digits as a union's string",
        ["vllm qwen3_coder"],
        "size>" + PYTHON_INTEGER,
        UNION,
        qwen("1"),
        ["1"],
    ),
    Misreading(
        "digits as a union's string",
        ["vllm glm47", "sglang glm47"],
        r"size</arg_key>\s*<arg_value>" + PYTHON_INTEGER,
        UNION,
        glm("1"),
        ["1"],
    ),
    Misreading(
        "digits as a union's string",
        VLLM_DSML,
        'size" string="true">' + PYTHON_INTEGER,
        UNION,
        dsml("1"),
        ["1"],
    ),
    Misreading(
        "a string in quotes",
        ["sglang glm47"],
        r"""<arg_value>\s*\\?["'][^<]*["']\s*</arg_value>""",
        STRING,
        glm('"b"'),
        ['"b"'],
    ),
    Misreading(
        "the calls' closer in a string",
        [*VLLM_DSML, "sglang deepseekv32", "sglang deepseekv4"],
        IN_DSML_VALUE + r"</｜DSML｜\w+_calls>",
        STRING,
        dsml("</｜DSML｜function_calls>"),
        ["</｜DSML｜function_calls>"],
    ),
    Misreading(
        "a parameter's opener in a string",
        VLLM_DSML,
        IN_DSML_VALUE + r"<｜DSML｜parameter\s+name=",
        STRING,
        dsml('<｜DSML｜parameter name="b">'),
        ['<｜DSML｜parameter name="b">'],
    ),
    Misreading(
        "a call without its trigger",
        VLLM_DSML,
        '<｜DSML｜invoke name="(?!put)',
        STRING,
        '<｜DSML｜invoke name="g">',
        [],
    ),
    Misreading(
        "a call's opener in free text",
        ["vllm deepseek_v31"],
        f"{CALL}(?!put)",
        STRING,
        CALL + CALLS + V3_1_CALL + CALLS_END,
        ["b"],
    ),
    Misreading(
        "a call's opener in free text",
        ["sglang deepseekv3", "vllm deepseek_v3"],
        f"{CALL}(?!function{SEP}put)",
        STRING,
        f"{CALL}function{SEP}g\n```json\n[,]\n```<｜tool▁call▁end｜>{CALLS}{V3_CALL}{CALLS_END}",
        ["b"],
    ),
    Misreading(
        "a call outside a section",
        ["sglang deepseekv31"],
        f"^(?!.*{CALLS})",
        STRING,
        V3_1_CALL,
        ["b"],
    ),
    Misreading(
        "a header in another order",
        ["sglang gpt-oss"],
        r"(^|<\|start\|>assistant) to=functions|^<\|channel\|>commentary",
        STRING,
        ' to=functions.put<|channel|>commentary json<|message|>{"a":"b"}<|call|>',
        ["b"],
    ),
    Misreading(
        "the start of a marker in a string",
        ["sglang gpt-oss"],
        r"json<\|message\|>.*<\|.*<\|call\|>",
        STRING,
        "<|channel|>final<|message|><|end|><|start|>assistant<|channel|>commentary"
        ' to=functions.put<|constrain|>json<|message|>{"a":"<|"}<|call|>',
        ["<|"],
    ),
]


def is_known(parser, text):
    return any(
        parser in each.parsers and re.search(each.pattern, text, re.DOTALL) for each in MISREADINGS
    )


def examples(engine):
    """By a test's id: the name of the engine's parser, and the misreading."""
    found = {}
    for each in MISREADINGS:
        names = [name.split()[1] for name in each.parsers if name.startswith(engine)]
        if names:
            found[f"{names[0]}: {each.name}"] = names[0], each
    return found
