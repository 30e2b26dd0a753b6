"""Errors, routes and flags."""

import json
import re
import signal

import openai
import pytest

from programs import ENDLESS_STRING, NEVER_END, maskwright, schema_format, serving

CHAT = "/v1/chat/completions"


def body(**fields):
    return json.dumps({"messages": [{"role": "user", "content": "Hi"}], **fields}).encode()


def refusal(server, **fields):
    with pytest.raises(openai.BadRequestError) as raised:
        server.chat(**fields)
    return raised.value.body


def test_it_listens_on_loopback_and_is_healthy(server):
    assert server.url.startswith("http://127.0.0.1:")
    assert server.fetch("/health") == (200, {"status": "ok"})


def test_it_lists_its_model(server):
    (model,) = server.client().models.list().data
    assert model.id.startswith("tiny")
    assert server.client().models.retrieve(model.id) == model


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("schema", "code", "pointer"),
    [
        ({"type": "integer", "minimum": 5, "maximum": 4}, "unsatisfiable", ""),
        ({"properties": {"a": {"pattern": "("}}}, "invalid", "/properties/a/pattern"),
        ({"type": "string", "pattern": r"(a)\1"}, "unsupported", "/pattern"),
    ],
)
def test_a_bad_schema_is_a_400_before_any_streaming(server, schema, code, pointer, stream):
    error = refusal(server, response_format=schema_format(schema), stream=stream)
    assert (error["code"], error["param"], error["pointer"]) == (code, "response_format", pointer)


def test_a_budget_that_is_too_small_names_a_minimum_that_works(server):
    fields = {"response_format": schema_format({"const": "a long constant"})}
    error = refusal(server, **fields, max_tokens=2)
    assert (error["code"], error["param"]) == ("budget", "max_tokens")
    minimum = int(error["message"].split("at least ")[1].split()[0])
    content = server.chat(**fields, max_tokens=minimum).choices[0].message.content
    assert json.loads(content) == "a long constant"


def test_a_constraint_field_of_another_server_is_never_ignored(server):
    assert refusal(server, extra_body={"format": "json"})["param"] == "format"


def test_a_prompt_that_is_too_long_gives_both_sizes(server):
    error = refusal(server, prompt="\x01" * 9000)
    assert (error["code"], error["param"]) == ("context_length_exceeded", "messages")
    assert re.search(r"takes 90\d\d tokens, and the context holds 8192$", error["message"])


def test_a_schema_that_is_too_long_to_show_says_how_to_hide_it(server):
    fields = {"response_format": schema_format({"const": 1, "description": "\x01" * 9000})}
    assert "show_schema" in refusal(server, **fields)["message"]
    assert (
        server.chat(**fields, extra_body={"show_schema": False}).choices[0].message.content == "1"
    )


@pytest.mark.parametrize(
    ("path", "data", "status"),
    [
        ("/v1/nothing", None, 404),
        ("/v1/models/other", None, 404),
        (CHAT, b"", 400),
        (CHAT, b"{'python': True}", 400),
        (CHAT, b'{"messages": "\xff"}', 400),
        (CHAT, b'{"a":' * 200_000, 400),
        (CHAT, body(logit_bias={"999999": 1}), 400),
        (CHAT, b" " * (17 << 20), 413),
    ],
    ids=["route", "model", "empty", "syntax", "encoding", "deep", "token", "large"],
)
def test_every_error_has_openais_shape(server, path, data, status):
    actual, reply = server.fetch(path, data)
    assert actual == status
    assert list(reply["error"]) == ["message", "type", "param", "code"]
    assert reply["error"]["message"]


def test_a_long_body_labelled_as_a_form_is_still_json(server):
    assert server.fetch(CHAT, body(max_tokens=1, user="x" * 20_000))[0] == 200


def test_an_api_key_guards_every_route_but_health(tiny_model):
    with serving("--model", tiny_model, "--api-key", "sesame") as server:
        assert server.fetch("/health")[0] == 200
        for path, data in [("/v1/models", None), ("/v1/nothing", None), (CHAT, body())]:
            assert server.fetch(path, data)[0] == 401
        for wrong in ["sesam", "sesamE", "sesamesesame"]:
            with pytest.raises(openai.AuthenticationError, match="API key"):
                server.client(wrong).models.list()
        assert server.client("sesame").models.list().data


def test_an_empty_api_key_does_not_leave_the_server_open(tiny_model):
    result = maskwright("serve", "--model", tiny_model, "--port", 0, "--api-key", "", timeout=60)
    assert (result.returncode, result.stderr) == (2, "maskwright: the API key is empty\n")


def test_flags_set_the_name_and_the_defaults(tiny_model, server):
    flags = ["--served-model-name", "mine", "--max-tokens", "3", "--on-limit", "truncate"]
    with serving("--model", tiny_model, *flags, "--no-show-schema") as other:
        fields = {"response_format": schema_format({"const": "a long constant"})}
        completion = other.chat(model="mine", **fields)
        assert (completion.model, completion.choices[0].finish_reason) == ("mine", "length")
        plain = server.chat(max_tokens=3, logit_bias=NEVER_END)
        assert completion.usage.total_tokens == plain.usage.total_tokens
        with pytest.raises(openai.NotFoundError, match="yours"):
            other.chat(model="yours")


def test_a_document_closes_at_the_end_of_the_context(tiny_model):
    with serving("--model", tiny_model, "--context", "256") as server:
        completion = server.chat(
            response_format=schema_format({"type": "string"}), logit_bias=ENDLESS_STRING
        )
    assert "aaaa" in json.loads(completion.choices[0].message.content)
    assert completion.usage.total_tokens == 256


def test_metrics_count_what_happened(tiny_model):
    with serving("--model", tiny_model) as server:
        fields = {"response_format": schema_format({"type": "string"}), "max_tokens": 9}
        fields["extra_body"] = {"soft_landing": False}  # A discarded draft has masks too.
        usages = [server.chat(**fields, logit_bias=ENDLESS_STRING).usage for _ in range(2)]
        refusal(server, max_tokens=0)
        metrics = server.metrics()
    expected = {
        'requests_total{status="200"}': 2,
        'requests_total{status="400"}': 1,
        "requests_waiting": 0,
        "prompt_tokens_total": 2 * usages[0].prompt_tokens,
        "cached_prompt_tokens_total": usages[0].prompt_tokens - 1,
        "generated_tokens_total": 18,
        "closed_by_budget_total": 2,
        "compile_seconds_count": 2,
        "constraint_cache_hits_total": 1,
        "constraint_cache_misses_total": 1,
        'mask_seconds_bucket{le="+Inf"}': 18 - metrics["forced_tokens_total"],
    }
    assert {name: metrics[name] for name in expected} == expected
    assert metrics["forced_tokens_total"] >= 2


def test_sigterm_lets_a_stream_finish_and_the_log_holds_no_secret(tiny_model):
    with serving("--model", tiny_model, "--threads", "1", "--api-key", "sesame") as server:
        messages = [{"role": "user", "content": "my secret"}]
        with server.client("sesame") as client:
            stream = client.chat.completions.create(
                model="any", messages=messages, max_tokens=2000, logit_bias=NEVER_END, stream=True
            )
            server.process.send_signal(signal.SIGTERM)
            assert list(stream)[-1].choices[0].finish_reason == "length"
        assert server.process.wait() == 0
        log = server.log + server.process.stderr.read()
    assert "finishing the requests" in log
    assert "sesame" not in log and "secret" not in log


@pytest.mark.parametrize(
    ("flag", "content", "message"),
    [("--model", "text", "not a GGUF file"), ("--chat-template", "{% oops %}", "line 1")],
)
def test_a_file_that_cannot_be_used_is_named(tiny_model, tmp_path, flag, content, message):
    (tmp_path / "bad").write_text(content)
    flags = {"--model": tiny_model, flag: tmp_path / "bad"}
    result = maskwright("serve", "--port", 0, *sum(flags.items(), ()), timeout=60)
    assert result.returncode == 2
    assert str(tmp_path / "bad") in result.stderr and message in result.stderr


def test_a_port_in_use_is_reported_before_the_model_is_read(server):
    result = maskwright("serve", "--model", "missing.gguf", "--port", server.url.split(":")[-1])
    assert result.returncode == 2
    assert "the port is in use" in result.stderr


def test_the_log_says_where_tokens_are_sampled(server):
    assert re.search(r"masking and sampling on (the CPU|CUDA device \d+) \(.+\)\n", server.log)
