"""What a reply says when the budget changed it, and the defaults that keep answers whole."""

import json

import openai
import pytest

from programs import ENDLESS_STRING, maskwright, schema_format, serving, tool

NOTE = {"type": "object", "properties": {"note": {"type": "string"}}, "required": ["note"]}
ENDLESS = {"logit_bias": ENDLESS_STRING, "temperature": 0}
NOTE_BODY = {"guided_json": NOTE, "logit_bias": ENDLESS_STRING, "temperature": 0}


@pytest.mark.parametrize(("on_limit", "reason"), [(None, "stop"), ("report", "length")])
def test_chat_names_the_value_whole_and_streamed(server, on_limit, reason):
    fields = {"max_tokens": 60, "extra_body": {**NOTE_BODY, "on_limit": on_limit}}
    [whole] = server.chat(**fields).choices
    assert json.loads(whole.message.content)["note"].startswith("aaa")
    assert (whole.finish_reason, whole.stop_reason) == (reason, "token_budget")
    assert whole.steered == ["/note"]
    chunks = [chunk.choices[0] for chunk in server.chat(stream=True, **fields)]
    assert "".join(chunk.delta.content or "" for chunk in chunks) == whole.message.content
    assert (chunks[-1].finish_reason, chunks[-1].steered) == (reason, ["/note"])


def test_completions_and_responses_name_it_too(server):
    client = server.client()
    body = {**NOTE_BODY, "on_limit": "report"}
    completion = client.completions.create(model="any", prompt="x", max_tokens=60, extra_body=body)
    assert (completion.choices[0].finish_reason, completion.choices[0].steered) == (
        "length",
        ["/note"],
    )
    asked = {"model": "any", "input": "x", "max_output_tokens": 60, "extra_body": body}
    *_, last = client.responses.create(stream=True, **asked)
    for response in (client.responses.create(**asked), last.response):
        assert (response.status, response.steered) == ("incomplete", ["/note"])


def test_an_answer_that_just_fits_is_not_steered(server):
    fields = {"response_format": schema_format({"enum": [[1, 2], [3, "four"]]}), "seed": 1}
    roomy = server.chat(**fields)
    tight = server.chat(max_tokens=roomy.usage.completion_tokens, **fields).choices[0]
    assert tight.message.content == roomy.choices[0].message.content
    assert tight.stop_reason is None
    assert "steered" not in tight.model_extra


@pytest.mark.parametrize(("on_limit", "reason"), [(None, "length"), ("close", "tool_calls")])
def test_a_steered_call_does_not_look_complete(server, on_limit, reason):
    [choice] = server.chat(
        tools=[tool("save", NOTE)],
        tool_choice="required",
        max_tokens=90,
        extra_body={"on_limit": on_limit},
        **ENDLESS,
    ).choices
    assert "note" in json.loads(choice.message.tool_calls[0].function.arguments)
    assert (choice.finish_reason, choice.steered) == (reason, ["/note"])


def test_a_call_that_gave_way_to_an_answer_is_reported(hermes_server):
    [choice] = hermes_server.chat(
        tools=[tool("save", {"properties": {"a": {"const": "x" * 40}}, "required": ["a"]})],
        response_format=schema_format({"type": "boolean"}),
        logit_bias={str(ord("<")): 100},
        max_tokens=30,
    ).choices
    assert (choice.finish_reason, choice.steered, choice.message.tool_calls) == (
        "length",
        [""],
        None,
    )


def keys_written(server, **options):
    schema = {"type": "object", "properties": {"a": {"const": 1}, "b": {"const": 1}}}
    bias = {str(ord(character)): 4 for character in '",ab'}
    body = {"guided_json": schema, "schema_options": {"whitespace": "compact", **options}}
    choices = server.chat(n=64, seed=0, max_tokens=60, logit_bias=bias, extra_body=body).choices
    return {tuple(json.loads(choice.message.content)) for choice in choices}


def test_keys_are_the_declared_ones_in_any_order(server):
    assert {("b", "a")} <= keys_written(server) <= {(), ("a",), ("b",), ("a", "b"), ("b", "a")}
    assert ("b", "a") not in keys_written(server, key_order="schema")
    assert set().union(*keys_written(server, extra_keys="allow")) - {"a", "b"}


def first_character(server, route, **body):
    prompt = (
        {"prompt": "x"}
        if route == "completions"
        else {"messages": [{"role": "user", "content": "x"}]}
    )
    body = {"guided_json": {"const": 7}, "logit_bias": {str(ord(" ")): 100}, **prompt, **body}
    _, reply = server.fetch(f"/v1/{route}", json.dumps(body).encode())
    [choice] = reply["choices"]
    return (choice.get("text") or choice["message"]["content"])[0], reply["usage"][
        "completion_tokens"
    ]


def test_a_leading_space_follows_a_raw_prompt_and_never_starts_a_message(server):
    assert first_character(server, "completions") == (" ", 3)
    assert first_character(server, "completions", schema_options={"leading_space": False}) == (
        "7",
        2,
    )
    assert first_character(server, "chat/completions", schema_options={"leading_space": True}) == (
        "7",
        3,
    )


@pytest.mark.parametrize(
    ("flags", "first"),
    [
        (["--no-leading-space", "--leading-space"], " "),
        (["--leading-space", "--no-leading-space"], "7"),
        (["--no-leading-space", "--leading-space=yes"], " "),
    ],
)
def test_the_last_leading_space_flag_wins(tiny_model, flags, first):
    with serving("--model", tiny_model, "--threads", "1", *flags) as server:
        assert first_character(server, "completions")[0] == first


def test_a_leading_space_value_that_is_neither_true_nor_false_is_refused(tmp_path):
    done = maskwright("serve", "--model", tmp_path / "absent.gguf", "--leading-space=banana")
    assert done.returncode != 0
    assert "--leading-space" in done.stderr


def test_flags_bring_the_earlier_defaults_back(tiny_model):
    flags = ["--key-order", "schema", "--extra-keys", "allow", "--no-leading-space"]
    flags += ["--no-soft-landing", "--on-limit", "close"]
    with serving("--model", tiny_model, "--threads", "1", *flags) as server:
        assert set().union(*keys_written(server)) - {"a", "b"}
        assert ("b", "a") not in keys_written(server, extra_keys="forbid")
        assert first_character(server, "completions")[0] == "7"
        [choice] = server.chat(
            tools=[tool("save", NOTE)], tool_choice="required", max_tokens=90, **ENDLESS
        ).choices
        assert (choice.finish_reason, choice.steered) == ("tool_calls", [""])


def test_a_constrained_completion_has_room_by_default(server):
    completion = server.client().completions.create(
        model="any", prompt="x", extra_body={"guided_regex": "(a,){40}"}
    )
    assert completion.choices[0].text == "a," * 40


@pytest.mark.parametrize(
    ("fields", "param"),
    [
        ({"nvext": {"guided_json": NOTE}}, "nvext.guided_json"),
        ({"nvext": {"guided_regex": "a+"}}, "nvext.guided_regex"),
        ({"input": {"guided_json": {}}}, "input.guided_json"),
        ({"config": {"responseSchema": " {}"}}, "config.responseSchema"),
        ({"options": [{}, {"format": "json"}]}, "options[1].format"),
        (
            {"metadata": {"a": {"response_format": {"type": "json_object"}}}},
            "metadata.a.response_format",
        ),
    ],
)
def test_a_constraint_inside_an_unknown_field_is_refused(server, fields, param):
    with pytest.raises(openai.BadRequestError) as caught:
        server.chat(max_tokens=1, extra_body=fields)
    assert (caught.value.param, caught.value.code) == (param, "unsupported")


def test_notes_inside_unknown_fields_are_not_constraints(server):
    notes = {"nvext": {"guided_json": None, "response_id": "r1"}, "metadata": {"grammar": "en"}}
    notes["app"] = {"information": {"a": 1}, "infrastructure": ["k8s"], "schema": "v2"}
    assert server.chat(max_tokens=1, extra_body=notes).usage.completion_tokens == 1


def test_batch_counts_steered_rows_apart_also_after_resuming(tiny_model, tmp_path):
    bodies = [{**NOTE_BODY, "max_tokens": 60}, {"guided_choice": ['"steered":[']}]
    lines = [
        json.dumps({"custom_id": str(i), "url": "/v1/completions", "body": {"prompt": "x", **body}})
        for i, body in enumerate(bodies)
    ]
    (tmp_path / "in").write_text("\n".join(lines))
    for _ in range(2):
        done = maskwright(
            "batch", "--model", tiny_model, "--input", tmp_path / "in", "--output", tmp_path / "out"
        )
        assert "1 succeeded, 1 had values changed by the token budget, and 0 failed" in done.stderr


def test_generate_names_the_pointers(tiny_model, tmp_path):
    (tmp_path / "s.json").write_text(json.dumps(NOTE))
    flags = ["--max-tokens", 12, "--temperature", 1000, "--seed", 1]  # Few tokens end a string.
    done = maskwright(
        "generate", "--model", tiny_model, "--schema", tmp_path / "s.json", *flags, "x"
    )
    assert "note" in json.loads(done.stdout)
    assert "the token budget steered /note;" in done.stderr
