"""Grammars in `serve`, `batch` and `generate`."""

import json
import re
from pathlib import Path
from typing import Any

import pytest

from programs import HELLO, NEVER_END, THINK, Server, content, maskwright, post, serving, tool

Json = dict[str, Any]

GBNF = 'root ::= "(" root ")" | [a-c] [a-c] "é"\n'
LARK = 'start: "(" start ")" | /[a-c]{2}é/\n'
TYPO = 'root ::= "a" tial\ntail ::= "b"'


def is_nested(text: str) -> bool:
    match = re.fullmatch(r"(\(*)[a-c]{2}é(\)*)", text)
    return match is not None and len(match[1]) == len(match[2])


def chat(server: Server, grammar: str, **fields: object) -> Json:
    status, reply = post(server, messages=HELLO, grammar=grammar, **{"max_tokens": 40} | fields)
    assert status == 200, reply
    return reply


@pytest.mark.parametrize(
    "field",
    [
        {"grammar": GBNF},
        {"grammar": "%llguidance {}\n" + LARK},
        {"guided_grammar": LARK},
        {"ebnf": GBNF},
        {"structured_outputs": {"grammar": GBNF}},
        {"structured_outputs": {"grammar": LARK}},
        {"regex": r"\([a-c]{2}é\)"},
    ],
)
def test_every_route_holds_the_reply_to_a_grammar(server: Server, field: Json) -> None:
    assert is_nested(content(post(server, messages=HELLO, max_tokens=40, **field)[1]))
    assert is_nested(post(server, "/v1/completions", prompt="a", **field)[1]["choices"][0]["text"])
    response = post(server, "/v1/responses", input="a", max_output_tokens=40, **field)[1]
    assert is_nested(response["output"][0]["content"][0]["text"])


@pytest.mark.parametrize("soft_landing", [True, False])
def test_the_budget_closes_a_grammars_text_and_says_so(server: Server, soft_landing: bool) -> None:
    fields = {"logit_bias": {str(ord("(")): 100}, "soft_landing": soft_landing, "seed": 1}
    for on_limit, finish in [("close", "stop"), ("report", "length")]:
        [choice] = chat(server, GBNF, on_limit=on_limit, **fields)["choices"]
        assert is_nested(choice["message"]["content"])
        assert choice["message"]["content"].startswith("(" * 10)
        assert (choice["finish_reason"], choice["steered"]) == (finish, [""])
    chunks = server.chat(max_tokens=40, stream=True, extra_body=fields | {"grammar": GBNF})
    streamed = "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
    assert streamed == choice["message"]["content"]
    [cut] = chat(server, GBNF, on_limit="truncate", **fields)["choices"]
    assert (cut["message"]["content"], cut["finish_reason"]) == ("(" * 40, "length")
    assert "steered" not in chat(server, 'root ::= "a" | "b"', **fields)["choices"][0]
    status, reply = post(server, messages=HELLO, grammar=GBNF, max_tokens=2)
    assert (status, reply["error"]["code"]) == (400, "budget")


def test_a_bad_grammar_gets_its_field_line_and_column(server: Server) -> None:
    for body, param in [
        ({"grammar": TYPO}, "grammar"),
        ({"ebnf": TYPO, "stream": True}, "ebnf"),
        ({"structured_outputs": {"grammar": TYPO}}, "structured_outputs.grammar"),
    ]:
        status, reply = post(server, messages=HELLO, **body)
        error = reply["error"]
        assert (status, error["code"], error["param"]) == (400, "invalid", param)
        assert error["message"].startswith("line 1, column 14: ")


def test_warnings_come_on_every_route_and_in_a_streams_first_chunk(server: Server) -> None:
    grammar = GBNF + 'spare ::= "x"'
    [warning] = chat(server, grammar)["warnings"]
    assert re.fullmatch("line 2, column 1: .spare. is never used", warning["reason"])
    assert post(server, "/v1/completions", prompt="a", grammar=grammar)[1]["warnings"] == [warning]
    assert post(server, "/v1/responses", input="a", grammar=grammar)[1]["warnings"] == [warning]
    first, *_ = server.chat(stream=True, extra_body={"grammar": grammar})
    assert first.warnings == [warning]
    assert "warnings" not in chat(server, GBNF)


def test_only_a_short_grammar_is_shown_to_the_model(server: Server) -> None:
    def prompt_tokens(grammar: str, **fields: object) -> int:
        return chat(server, grammar, **fields)["usage"]["prompt_tokens"]

    hidden = prompt_tokens(GBNF, show_schema=False)
    assert prompt_tokens(GBNF) > hidden
    assert prompt_tokens(GBNF + "# a comment\n" * 2000) == hidden


def test_with_tools_the_reply_is_a_call_or_the_grammars_text(server: Server) -> None:
    reply = chat(server, GBNF, tools=[tool("time", None)], n=32, seed=1, temperature=100)
    messages = [choice["message"] for choice in reply["choices"]]
    assert {"tool_calls" in message for message in messages} == {True, False}
    assert all("tool_calls" in message or is_nested(message["content"]) for message in messages)


@pytest.mark.parametrize(
    "grammar",
    [
        GBNF,
        'start: inner\ninner[capture="answer"]: "(" inner ")" | /[a-c]{2}é/',
        'start: T\nT: /[a-c]{2}é/ & ~"</think>"',
        GBNF + 'unused ::= "</think>"',
    ],
)
def test_a_grammar_follows_the_thinking(hermes_server: Server, grammar: str) -> None:
    reply = chat(hermes_server, grammar, logit_bias=NEVER_END, **THINK)
    assert is_nested(content(reply))
    assert reply["choices"][0]["message"]["reasoning"]


def test_a_grammar_with_the_marker_is_the_whole_output(tiny_model: Path, tmp_path: Path) -> None:
    template = tmp_path / "thinks.jinja"
    template.write_text("{# </think> #}<|im_start|><think>")
    with serving("--model", tiny_model, "--threads", "1", "--chat-template", template) as server:
        replies = [
            chat(server, f'root ::= "{opener}" [a-z] end\nend ::= "</think>!"')
            for opener in ["<think>", ""]
        ]
    opens, continues = replies
    assert re.fullmatch("<think>[a-z]</think>!", content(opens))
    assert re.fullmatch("[a-z]</think>!", content(continues))
    assert opens["usage"]["prompt_tokens"] < continues["usage"]["prompt_tokens"]
    assert not any("reasoning" in reply["choices"][0]["message"] for reply in replies)


def test_batch_takes_a_grammar(tiny_model: Path, tmp_path: Path) -> None:
    lines = [
        {"custom_id": grammar, "url": "/v1/completions", "body": {"prompt": "a", "ebnf": grammar}}
        for grammar in [GBNF, TYPO]
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, lines)))
    files = ["--input", "in.jsonl", "--output", "out.jsonl"]
    maskwright("batch", "--model", tiny_model, *files, cwd=tmp_path, check=True)
    good, bad = map(json.loads, (tmp_path / "out.jsonl").read_bytes().splitlines())
    assert is_nested(good["response"]["body"]["choices"][0]["text"])
    assert "line 1, column 14" in bad["response"]["body"]["error"]["message"]


@pytest.mark.parametrize("grammar", [GBNF, LARK])
def test_generate_reads_a_grammar_however_it_was_saved(
    tiny_model: Path, tmp_path: Path, grammar: str
) -> None:
    command = ["generate", "--model", tiny_model, "--threads", 1, "--max-tokens", 40, "Hello"]
    expected = maskwright(*command, "--grammar", "-", input=grammar, check=True).stdout
    assert is_nested(expected.removesuffix("\n"))
    for encoding in ["utf-8-sig", "utf-16"]:
        (tmp_path / "saved").write_bytes(grammar.replace("\n", "\r\n").encode(encoding))
        assert maskwright(*command, "--grammar", tmp_path / "saved").stdout == expected


def test_generate_points_at_a_grammars_faults(tiny_model: Path) -> None:
    result = maskwright("generate", "--model", "./absent", "--grammar", "-", "Hi", input=TYPO)
    message, line, caret = result.stderr.splitlines()
    assert result.returncode == 2
    assert message.startswith("maskwright: -: line 1, column 14: ")
    assert caret.index("^") == line.index("tial")
    command = ["generate", "--model", tiny_model, "--grammar", "-", "Hi"]
    assert "-: line 1, column 1" in maskwright(*command, input='root ::= "a" root').stderr
    result = maskwright(*command, input='root ::= "a"\nspare ::= "b"', check=True)
    assert "warning: line 2, column 1" in result.stderr
