"""`vllm serve` with the plug-in, through OpenAI's client. The worker is vllm_worker.py's."""

import json
import os
import subprocess
import sys
import time

import httpx2
import openai
import pytest

from cases import CONDITIONAL, LONG, SUMS, UNIQUE, check, check_sum
from tool_cases import named, record, tools


@pytest.fixture(scope="module")
def ask(model_folder, tmp_path_factory):
    socket = tmp_path_factory.mktemp("vllm") / "socket"
    drafting = {"method": "ngram", "num_speculative_tokens": 3, "prompt_lookup_max": 2}
    command = [
        *(sys.executable, "-m", "vllm.entrypoints.cli.main", "serve", model_folder),
        *("--uds", socket, "--worker-cls", "vllm_worker.Worker", "--max-model-len", "256"),
        *("--distributed-executor-backend", "uni", "--enforce-eager", "--no-enable-prefix-caching"),
        *("--speculative-config", json.dumps(drafting)),
        *("--enable-auto-tool-choice", "--tool-call-parser", "hermes"),
    ]
    http = httpx2.Client(transport=httpx2.HTTPTransport(uds=str(socket)))
    client = openai.OpenAI(base_url="http://vllm/v1", api_key="unused", http_client=http)

    def is_ready():
        try:
            return bool(client.models.list())
        except openai.APIConnectionError:
            return False

    def ask(schema=None, **fields):
        if schema:
            wanted = {"name": "a", "schema": schema}
            fields["response_format"] = {"type": "json_schema", "json_schema": wanted}
        messages = [{"role": "user", "content": "Hello"}]
        reply = client.chat.completions.create(model=model_folder, messages=messages, **fields)
        return reply.choices

    environment = {**os.environ, "MASKWRIGHT_VLLM": "1", "VLLM_NO_USAGE_STATS": "1"}
    with subprocess.Popen(command, env=environment) as server:
        try:
            while not is_ready():
                assert server.poll() is None, "the server stopped"
                time.sleep(0.5)
            yield ask
        finally:
            server.terminate()


@pytest.mark.parametrize("schema", [UNIQUE, CONDITIONAL, LONG])
def test_documents_are_valid_and_in_time(ask, schema):
    for choice in ask(schema, max_tokens=40, n=4):
        assert choice.finish_reason == "stop"
        check(choice.message.content, schema)


@pytest.mark.parametrize("grammar", SUMS.values(), ids=SUMS)
def test_a_grammar_is_served(ask, grammar):
    for choice in ask(max_tokens=12, n=4, extra_body={"structured_outputs": {"grammar": grammar}}):
        assert choice.finish_reason == "stop"
        check_sum(choice.message.content)


def test_a_small_budget_is_a_400_unless_truncation_is_asked_for(ask):
    with pytest.raises(openai.BadRequestError, match="needs at least"):
        ask(CONDITIONAL, max_tokens=3)
    [choice] = ask(CONDITIONAL, max_tokens=3, extra_body={"vllm_xargs": {"on_limit": "truncate"}})
    assert choice.finish_reason == "length"


def test_a_call_is_valid_or_else_ends_in_length(ask):
    schema = record(colours=UNIQUE)  # XGrammar would allow repeats.
    call = {"tools": tools({"put": schema}), "tool_choice": named("put"), "n": 4}
    for choice in ask(max_tokens=200, **call):
        [made] = choice.message.tool_calls
        check(made.function.arguments, schema)
    assert {choice.finish_reason for choice in ask(max_tokens=20, **call)} == {"length"}
