"""--allow-origin and --request-log."""

import http.client
import json

import pytest

from programs import maskwright, serving

CHAT = "/v1/chat/completions"
PAGE = "http://localhost:3000"
ASK = {
    "model": "secret",
    "messages": [{"role": "user", "content": "secret"}],
    "guided_choice": ["secret"],
}


def send(server, method, path=CHAT, body=None, **headers):
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"))
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request(method, path, body and json.dumps(body), headers)
    with connection.getresponse() as response:
        response.read()
    connection.close()
    return response


def allowed(response):
    return response.getheader("Access-Control-Allow-Origin")


def test_no_origin_is_allowed_by_default(server):
    assert allowed(send(server, "OPTIONS", Origin=PAGE)) is None
    assert allowed(send(server, "POST", body=ASK, Origin=PAGE)) is None


@pytest.mark.parametrize("flag", ["HTTP://localhost:3000/", "*"])
def test_an_allowed_page_can_read_replies_streams_and_errors(tiny_model, flag):
    flags = ["--allow-origin", "app://a", "--allow-origin", flag, "--api-key", "k"]
    with serving("--model", tiny_model, *flags) as server:
        asked = send(server, "OPTIONS", Origin=PAGE, Access_Control_Request_Headers="x-api-key")
        assert (asked.status, allowed(asked)) == (204, PAGE)
        assert asked.getheader("Access-Control-Allow-Headers") == "x-api-key"
        for key, stream, status in [("k", False, 200), ("k", True, 200), ("x", False, 401)]:
            reply = send(server, "POST", body=ASK | {"stream": stream}, Origin=PAGE, x_api_key=key)
            assert (reply.status, allowed(reply)) == (status, PAGE)
        other = send(server, "OPTIONS", Origin=PAGE + "1")
        assert (other.status, allowed(other)) == ((204, PAGE + "1") if flag == "*" else (401, None))


@pytest.mark.parametrize(
    ("flag", "value", "words"),
    [
        ("--allow-origin", "localhost:3000", "is no origin"),
        ("--allow-origin", PAGE + "/app", "is no origin"),
        ("--request-log", "/", "cannot write /"),
    ],
)
def test_a_bad_value_stops_the_server(tiny_model, flag, value, words):
    done = maskwright("serve", "--model", tiny_model, "--port", 0, flag, value, timeout=60)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr


def test_the_log_has_a_line_for_each_request_and_nothing_of_the_clients(tiny_model, tmp_path):
    log = tmp_path / "requests.jsonl"
    log.write_text("earlier\n")
    with serving("--model", tiny_model, "--api-key", "secret", "--request-log", log) as server:
        send(server, "POST", body=ASK, x_api_key="secret")
        send(server, "POST", "/v1/messages", ASK | {"stream": True}, x_api_key="secret")
        send(server, "POST", body=ASK | {"secret_grammar": "a"}, x_api_key="secret")
        send(server, "POST", "/tokenize?secret", ASK, x_api_key="secrets")
        send(server, "GET", "/secret", x_api_key="secret")
        send(server, "GET", "/health")
        server.process.terminate()
        assert server.process.wait(20) == 0
    first, *lines = log.read_text().splitlines()
    assert (first, "secret" in log.read_text()) == ("earlier", False)
    entries = [json.loads(line) for line in lines]
    seen = [
        (e["route"], e["status"], e["code"], e["stream"], e["output_tokens"] > 0) for e in entries
    ]
    assert sorted(seen, key=str) == [
        ("/tokenize", 401, "invalid_api_key", False, False),
        (CHAT, 200, None, False, True),
        (CHAT, 400, "unsupported", False, False),
        ("/v1/messages", 200, None, True, True),
        (None, 404, "unknown_url", False, False),
    ]
