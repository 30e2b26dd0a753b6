"""What the playground asks of the server: its files, /check and return_trace."""

import json
import re
import time
import urllib.request

import pytest

from programs import ENDLESS_STRING, ROOT, maskwright, schema_format, serving, tool

CHAT = "/v1/chat/completions"
HELLO = [{"role": "user", "content": "Hello"}]
SOURCES = ROOT / "server/playground"
AGE = {
    "type": "object",
    "properties": {"age": {"type": "integer", "minimum": 7, "maximum": 7}},
    "required": ["age"],
}
BROKEN = {"type": "object", "properties": {"a": {"type": "strng"}}, "required": ["a"]}


def get(server, path, **headers):
    with urllib.request.urlopen(urllib.request.Request(server.url + path, None, headers)) as reply:
        return reply.headers, reply.read().decode()


def test_a_browser_gets_the_page_and_a_program_still_gets_a_404(server):
    headers, page = get(server, "/", Accept="text/html,*/*;q=0.8")
    assert page == (SOURCES / "index.html").read_text()
    assert (headers["Content-Type"], headers["Vary"]) == ("text/html; charset=utf-8", "Accept")
    policy = headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none';")
    assert set(re.findall("'(.*?)'", policy)) == {"none", "self", "script"}
    for path, accept in [("/", "*/*"), ("/playground/embed.cmake", "text/html")]:
        status, reply = server.fetch(path, headers={"Accept": accept})
        assert (status, reply["error"]["code"]) == (404, "unknown_url")


def test_every_file_is_embedded_as_it_is_and_names_no_other_host(server):
    files = [file for file in SOURCES.iterdir() if file.suffix in (".css", ".js", ".svg")]
    assert len(files) > 3
    for file in files:
        assert get(server, f"/playground/{file.name}")[1] == file.read_text()
    for file in [*files, SOURCES / "index.html"]:
        assert not re.search(r'(?<!xmlns=")https?://', file.read_text()), file.name


def test_the_files_need_no_key_but_a_check_does_and_is_logged(tiny_model, tmp_path):
    log = tmp_path / "log"
    flags = ["--api-key", "k", "--request-log", log, "--served-model-name", "m"]
    with serving("--model", tiny_model, *flags) as server:
        assert "<html" in get(server, "/", Accept="text/html")[1]
        assert "import" in get(server, "/playground/main.js")[1]
        assert server.fetch("/")[0] == server.fetch("/playground/main.js", b"{}")[0] == 401
        for key, model, status in [("x", "m", 401), ("k", "other", 404), ("k", "m", 200)]:
            body = json.dumps({"regex": "secret", "model": model}).encode()
            assert server.fetch("/check", body, {"x-api-key": key})[0] == status
    entries = [json.loads(line) for line in log.read_text().splitlines()]
    assert [entry["status"] for entry in entries if entry["route"] == "/check"] == [401, 404, 200]
    assert "secret" not in log.read_text()


def test_a_check_gives_the_shortest_output_and_the_least_budget_that_works(server):
    reply = server.post("/check", response_format=schema_format(AGE))
    [found] = reply.pop("constraints")
    assert reply == {"status": "exact", "narrowings": [], "warnings": []}
    assert (json.loads(found["shortest"]), found["tool"]) == ({"age": 7}, None)
    body = {"messages": HELLO, "response_format": schema_format(AGE)}
    server.post(CHAT, **body, max_tokens=found["min_tokens"])
    assert server.refusal(CHAT, **body, max_tokens=found["min_tokens"] - 1)["code"] == "budget"


def test_a_check_reports_what_a_chat_request_would(server):
    schema = {"type": "string", "format": "regex", "minlength": 1}
    body = {"messages": HELLO, "guided_json": schema, "max_tokens": 20}
    checked, answered = server.post("/check", **body), server.post(CHAT, **body)
    assert checked["status"] == "narrowed"
    assert checked["narrowings"] == answered["narrowings"]
    assert checked["warnings"] == answered["warnings"]
    for refused in [{"guided_json": BROKEN}, {"regex": "a("}, {"grammar": "root ::= b"}]:
        assert server.refusal("/check", **refused) == server.refusal(
            CHAT, messages=HELLO, **refused
        )


def test_a_refusal_has_the_typos_that_the_check_command_finds(hermes_server):
    schema = BROKEN | {"minproperties": 1}
    printed = maskwright("check", "-", "--json", input=json.dumps(schema)).stdout
    [typo] = json.loads(printed)["schemas"][0]["warnings"]
    assert "did you mean 'minProperties'?" in typo["reason"]
    assert hermes_server.refusal("/check", guided_json=schema)["warnings"] == [typo]
    error = hermes_server.refusal("/check", tools=[tool("f", schema)], tool_choice="required")
    assert error["warnings"] == [typo | {"tool": "f"}]


@pytest.mark.parametrize(
    ("fields", "text", "offset"),
    [
        ({"guided_json": AGE}, '{"age": 7}', None),
        ({"guided_json": AGE}, '{"age": 8}', 8),
        ({"regex": "é+"}, "éée", 4),
        ({"regex": "é+"}, "", 0),
        ({"regex": "aé+"}, "a" + "é" * 500, None),
        ({"grammar": 'root ::= "(" root ")" | "x"'}, "((x)", 4),
    ],
    ids=range(6),
)
def test_a_text_is_rejected_at_its_first_misfit(server, fields, text, offset):
    [found] = server.post("/check", **fields, text=text)["constraints"]
    if offset is None:
        assert found["rejection"] is None
    else:
        assert found["rejection"]["offset"] == offset
        assert found["rejection"]["expected"] in found["rejection"]["message"]


def test_each_tool_is_checked_and_one_that_is_left_out_narrows(hermes_server):
    tools = [tool("f", AGE), tool("g", None)]
    reply = hermes_server.post("/check", tools=tools, text="{}")
    found = [(c["tool"], json.loads(c["shortest"]), c["rejection"]) for c in reply["constraints"]]
    assert (reply["status"], found[1]) == ("exact", ("g", {}, None))
    assert (found[0][:2], found[0][2]["offset"]) == (("f", {"age": 7}), 1)
    reply = hermes_server.post("/check", tools=[tool("broken", BROKEN), *tools])
    assert (reply["status"], reply["warnings"][0]["tool"]) == ("narrowed", "broken")
    assert [found["tool"] for found in reply["constraints"]] == ["f", "g"]


def test_a_check_refuses_bad_input(server):
    assert "nothing to check" in server.refusal("/check", text="a")["message"]
    assert server.refusal("/check", regex="a", text=1)["param"] == "text"
    assert server.refusal("/check", regex="a", text="a" * 65537)["code"] == "limit"
    assert server.refusal("/check", regex="a", gramar_text_ebnf="a")["code"] == "unsupported"
    assert server.fetch("/check", json.dumps({"regex": "a" * 2**22}).encode())[0] == 413


def test_a_check_leaves_out_a_long_output_and_gives_up_on_a_slow_text(server):
    [found] = server.post("/check", guided_json={"type": "array", "minItems": 5000})["constraints"]
    assert (found["shortest"], found["min_tokens"] > 4096) == (None, True)
    error = server.refusal(
        "/check", grammar='root ::= root root root | "a" root "a" | "a"', text="a" * 65535
    )
    assert (error["code"], error["param"]) == ("limit", "text")


@pytest.mark.parametrize("leaf", ['"[]"', '%json {"type": "array"}'])
def test_a_check_gives_up_in_time_on_a_text_that_turns_slow_late(server, leaf):
    grammar = f'start: "b"* slow\nslow: slow slow slow | leaf slow leaf | leaf\nleaf: {leaf}'
    start = time.monotonic()
    error = server.refusal("/check", grammar=grammar, text="b" * 40_000 + "[]" * 12_000)
    assert (error["code"], error["param"]) == ("limit", "text")
    assert time.monotonic() - start < 20  # Judging all of it would take many minutes.
    [found] = server.post("/check", grammar=grammar, text="b[]c")["constraints"]
    assert found["rejection"]["offset"] == 3


def test_a_trace_spells_the_reply_and_changes_nothing_in_it(server):
    body = {"messages": HELLO, "seed": 3, "max_tokens": 200, "return_token_ids": True}
    body["regex"] = "[0-9]{2} is the answer to [é\U0001f30a]{3}"
    [plain] = server.post(CHAT, **body)["choices"]
    [choice] = server.post(CHAT, **body, return_trace=True)["choices"]
    trace = choice.pop("trace")
    assert choice == plain
    assert len(trace) == len(plain["token_ids"])
    spelled = b"".join(bytes(entry["bytes"] or []) for entry in trace)
    assert spelled.decode() == plain["message"]["content"]
    assert {entry["source"] for entry in trace} == {"sampled", "forced"}
    overruled = [entry for entry in trace if entry["preferred"]]
    assert overruled
    for entry in overruled:
        assert entry["source"] == "sampled"
        assert entry["preferred"]["token"] != entry["token"]
        assert entry["preferred"]["logprob"] < 0

    del body["return_token_ids"]
    events = server.events(CHAT, **body, return_trace=True)
    assert [entry for event in events for entry in event["choices"][0]["trace"]] == trace


def test_a_trace_shows_where_the_budget_took_over(server):
    body = {"messages": HELLO, "guided_json": {"type": "string"}, "logit_bias": ENDLESS_STRING}
    [choice] = server.post(CHAT, **body, max_tokens=12, seed=1, return_trace=True)["choices"]
    assert choice["steered"] == [""]
    assert "steered" in [entry["source"] for entry in choice["trace"]]


@pytest.mark.parametrize("path", ["/v1/completions", "/v1/responses", "/v1/messages"])
def test_only_chat_has_a_trace(server, path):
    error = server.refusal(path, return_trace=True, max_tokens=1)
    assert "return_trace is not supported" in error["message"]
