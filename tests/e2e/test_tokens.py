"""return_token_ids, /tokenize and /detokenize."""

import json

import pytest

from programs import END_TOKENS, ENDLESS_STRING, tool

HELLO = [{"role": "user", "content": "Hello"}]
TEXT = "Tide é\U0001f30a<|im_end|>"


def test_both_servers_forms_go_there_and_back(server):
    reply = server.post("/tokenize", prompt=TEXT, add_special_tokens=False, return_token_strs=True)
    tokens = reply["tokens"]
    assert (tokens[-1], reply["token_strs"][-1], reply["count"]) == (502, "<|im_end|>", len(tokens))
    assert reply["max_model_len"] == 8192
    assert server.post("/detokenize", tokens=tokens) == {"prompt": TEXT, "content": TEXT}

    pieces = server.post("/tokenize", content=TEXT, with_pieces=True)["tokens"]
    assert [piece["id"] for piece in pieces] == tokens
    spellings = [piece["piece"] for piece in pieces]
    assert (
        b"".join(s.encode() if isinstance(s, str) else bytes(s) for s in spellings) == TEXT.encode()
    )
    assert 502 not in server.post("/tokenize", content=TEXT, parse_special=False)["tokens"]


def test_bad_input_is_refused(server):
    assert server.refusal("/detokenize", tokens=[1, 530])["param"] == "tokens[1]"
    assert server.refusal("/tokenize", text="a")["param"] == "prompt"
    assert server.fetch("/tokenize", json.dumps({"prompt": "a" * 2**22}).encode())[0] == 413


@pytest.mark.parametrize("path", ["/v1/chat/completions", "/v1/completions"])
def test_the_ids_are_those_of_the_text_that_was_sent_also_after_a_revision(server, path):
    body = {"messages": HELLO} if "chat" in path else {"prompt": "Hello"}
    body |= {"guided_json": {"type": "array", "items": {"type": "string"}, "minItems": 1}}
    body |= {"logit_bias": ENDLESS_STRING, "max_tokens": 20, "seed": 1, "return_token_ids": True}
    reply = server.post(path, **body)
    [choice] = reply["choices"]
    *ids, end = choice["token_ids"]
    text = choice["message"]["content"] if "chat" in path else choice["text"]
    assert (server.post("/detokenize", tokens=ids)["prompt"], end in END_TOKENS) == (text, True)
    assert choice["steered"]
    assert len(choice["token_ids"]) == reply["usage"]["completion_tokens"]
    assert reply["prompt_token_ids"] == server.post("/tokenize", **body)["tokens"]

    events = server.events(path, **body)
    assert events[0]["prompt_token_ids"] == reply["prompt_token_ids"]
    assert [i for event in events for i in event["choices"][0]["token_ids"]] == choice["token_ids"]


def test_a_stream_of_calls_has_the_ids_of_its_markers(hermes_server):
    body = {"messages": HELLO, "tools": [tool("f", None)], "tool_choice": "required"}
    body |= {"parallel_tool_calls": False, "return_token_ids": True}
    events = hermes_server.events("/v1/chat/completions", **body)
    ids = [i for event in events for i in event["choices"][0]["token_ids"]]
    assert "<tool_call>" in hermes_server.post("/detokenize", tokens=ids)["prompt"]


@pytest.mark.parametrize("path", ["/v1/responses", "/v1/messages"])
def test_the_other_routes_have_both_lists_at_the_top(server, path):
    body = {"input" if "responses" in path else "messages": HELLO, "guided_choice": ["yes"]}
    ids = server.post(path, **body, return_token_ids=True)["token_ids"]
    assert server.post("/detokenize", tokens=ids[:-1])["prompt"] == "yes"
    assert "token_ids" not in server.post(path, **body)
