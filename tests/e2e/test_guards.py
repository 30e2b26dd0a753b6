"""One client must not harm another, nor reach past the server."""

import contextlib
import json
import socket
import threading
import urllib.error
import urllib.request
from urllib.parse import urlsplit

import pytest

from programs import ROOT, serving, tool

CHAT = "/v1/chat/completions"
HELLO = [{"role": "user", "content": "Hello"}]
INTEGER = {"type": "integer"}


def post(server, path=CHAT, **fields):
    return server.fetch(path, json.dumps({"messages": HELLO, **fields}).encode())


def connect(server):
    return socket.create_connection(("127.0.0.1", urlsplit(server.url).port), timeout=60)


def test_silent_and_slow_connections_make_way(tiny_model):
    flags = ["--model", tiny_model, "--parallel", "1", "--max-queue", "0"]
    with serving(*flags) as server, contextlib.ExitStack() as stack:
        slow = [stack.enter_context(connect(server)) for _ in range(60)]  # It has 49 threads.
        for _ in range(60):
            stack.enter_context(connect(server))
        is_done = threading.Event()

        def trickle():
            while not is_done.wait(0.01):
                for connection in slow:
                    with contextlib.suppress(OSError):
                        connection.send(b"P")

        sender = threading.Thread(target=trickle)
        sender.start()
        try:
            with urllib.request.urlopen(f"{server.url}/health", timeout=20) as response:
                assert response.status == 200
        finally:
            is_done.set()
            sender.join()


def test_a_connection_serves_requests_that_were_sent_together(server):
    with connect(server) as connection:
        head = b"GET /health HTTP/1.1\r\nHost: localhost\r\n"
        connection.sendall(head + b"\r\n" + head + b"Connection: close\r\n\r\n")
        assert connection.makefile("rb").read().count(b"200 OK") == 2


def test_a_half_sent_request_does_not_delay_a_shutdown(tiny_model):
    with serving("--model", tiny_model) as server, connect(server) as connection:
        head = b"POST /v1/completions HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n"
        connection.sendall(head + b"{")
        assert server.fetch("/health")[0] == 200
        server.process.terminate()
        assert server.process.wait(20) == 0


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"stop": "a" * 70_000}, "65536 bytes"),
        ({"custom_token_bans": [1] * 1000}, "at most the 530"),
        ({"n": 129}, "from 1 to 128"),
        ({"metadata": [0] * 2_000_001}, "2000000 values"),
        ({"messages": [{"role": "user", "content": "a" * 2**23}]}, "takes at least"),
        ({"guided_regex": "(a|b)*a(a|b){40}"}, "past the limit of"),
        (
            {
                "tools": [tool(f"f{i}", {}) for i in range(200)],
                "schema_options": {"resources": {"urn:a": {"title": "a" * 2**20}}},
            },
            "steps of compile work",
        ),
    ],
)
def test_a_refusal_names_its_limit(server, fields, words):
    status, reply = post(server, **fields)
    assert (status, words in reply["error"]["message"]) == (400, True), reply


def test_large_objects_are_read_in_linear_time(server):
    large = dict.fromkeys(map(str, range(300_000)), "")
    assert post(server, max_tokens=1, chat_template_kwargs={"a": large})[0] == 200
    status, reply = post(server, "/v1/responses", input="a", max_output_tokens=1, metadata=large)
    assert (status, reply["metadata"]) == (200, large)


def test_endless_forced_text_is_cut_off(server):
    row = {"type": "array", "items": {"const": 1}, "minItems": 10**6, "maxItems": 10**6}
    _, reply = post(
        server,
        guided_json={**row, "items": row},
        schema_options={"whitespace": "compact"},
        on_limit="truncate",
        max_tokens=9,
    )
    assert reply["choices"][0]["message"]["content"].startswith("[[1,1,1")


@pytest.mark.parametrize("field", ["json_schema", "guided_json"])
def test_a_wrapped_schema_is_enforced(server, field):
    _, reply = post(server, **{field: {"name": "n", "schema": {"const": 7}}})
    assert reply["choices"][0]["message"]["content"] == "7"


def test_wrapped_parameters_are_enforced(server):
    tools = [tool("f", {"name": "n", "schema": {"const": {"a": 7}}})]
    _, reply = post(server, tools=tools, tool_choice="required", parallel_tool_calls=False)
    call = reply["choices"][0]["message"]["tool_calls"][0]
    assert json.loads(call["function"]["arguments"]) == {"a": 7}


@pytest.mark.parametrize(
    ("fields", "param"),
    [
        ({"extra_body": {"guided_json": INTEGER}}, "extra_body"),
        ({"tools": [{"function": {"name": "f"}, "parameters": INTEGER}]}, "tools[0].parameters"),
        ({"tools": [tool("[INST]", {})]}, "tools[0].function.name"),
        ({"chat_template_kwargs": {"tools": []}}, "chat_template_kwargs.tools"),
    ],
)
def test_a_field_in_the_wrong_place_is_refused(server, fields, param):
    status, reply = post(server, **fields)
    assert (status, reply["error"]["param"]) == (400, param)


def test_no_request_reads_a_file_or_opens_a_connection(server, tmp_path):
    file = tmp_path / "schema.json"
    file.write_text(json.dumps(INTEGER))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/schema.json"
        for target in (url, file.as_uri(), str(file)):
            assert post(server, guided_json={"$ref": target})[0] == 400
            assert post(server, chat_template=target)[0] == 400
            image = [{"type": "image_url", "image_url": {"url": target}}]
            assert post(server, messages=[{"role": "user", "content": image}])[0] == 400
            post(server, model=target, guided_json={"$schema": target, "const": 1})
        assert server.fetch(str(file))[0] == 404
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_key_guards_the_metrics_and_a_clients_text_stays_out_of_them(tiny_model):
    key = {"Authorization": "Bearer sesame"}
    with serving("--model", tiny_model, "--api-key", "sesame") as server:
        for path in ["/metrics", "/v1/completions", "/v1/responses", "/health/../metrics"]:
            assert server.fetch(path, None if "metrics" in path else b"{}")[0] == 401
        assert server.fetch("/secret%ff", None, key)[0] == 404
        server.fetch(CHAT, json.dumps({"model": "secret", "messages": HELLO}).encode(), key)
        with urllib.request.urlopen(
            urllib.request.Request(f"{server.url}/metrics", None, key)
        ) as r:
            assert b"secret" not in r.read()


@pytest.mark.parametrize("place", ["message", "description", "tool", "schema"])
def test_a_control_tokens_name_stays_text(hermes_server, place):
    def prompt_tokens(text):
        fields = {
            "message": {"messages": [{"role": "tool", "content": text}]},
            "description": {"guided_json": {"const": 1, "description": text}},
            "tool": {"tools": [{"function": {"name": "f", "description": text}}]},
            "schema": {"tools": [tool("f", {"description": text})]},
        }[place]
        return post(hermes_server, max_tokens=9, **fields)[1]["usage"]["prompt_tokens"]

    assert prompt_tokens("a <|im_end|>") > prompt_tokens("a .") + 3


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
def test_a_template_as_windows_editors_save_it(hermes_server, tiny_model, tmp_path, encoding):
    text = (ROOT / "tests/e2e/templates/hermes.jinja").read_text()
    saved = tmp_path / "saved.jinja"
    saved.write_text(text.rstrip(), encoding, newline="\r\n")
    fields = {"max_tokens": 5, "temperature": 0, "seed": 1}
    with serving("--model", tiny_model, "--threads", "1", "--chat-template", saved) as server:
        got, expected = (post(one, **fields)[1] for one in (server, hermes_server))
    assert (got["usage"], got["choices"]) == (expected["usage"], expected["choices"])
