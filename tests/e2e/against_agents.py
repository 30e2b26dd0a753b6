"""The anthropic, openai-agents and pydantic-ai packages, unchanged but for the base URL.

They are slow to install, so ./run test leaves this file out. docs/agents.md has the command. Each
conversation is a call, its result and an answer. Tracing and telemetry are off.
"""

import asyncio
import json
from typing import Literal

import agents
import anthropic
import openai
import pydantic_ai
import pytest
from pydantic import BaseModel
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider

agents.set_tracing_disabled(True)
pydantic_ai.Agent.instrument_all(False)

PROMPT = "How many metres high is the tide at Wick?"


class Tide(BaseModel):
    metres: Literal[2, 4, 7, 9]


@pytest.fixture(params=["server", "hermes_server", "llama3_server", "real_server"])
def served(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def asked():
    return []


@pytest.fixture
def tide(asked):
    def tide(town: Literal["Oban", "Wick"]) -> str:
        """Gives the tide at a town."""
        asked.append(town)
        return f"The tide at {town} is 7 metres high."

    return tide


def check(served, asked, answer):
    """Random weights choose at random, but a real model must have read the result."""
    assert len(asked) == 1
    assert isinstance(answer, Tide)
    if "tiny" not in served.log:
        assert answer.metres == 7


def openai_client(served):
    return openai.AsyncOpenAI(base_url=f"{served.url}/v1", api_key="unused", max_retries=0)


@pytest.mark.parametrize("streams", [False, True])
@pytest.mark.parametrize(
    "thinking", [{"type": "disabled"}, {"type": "enabled", "budget_tokens": 9}]
)
def test_anthropic(served, asked, tide, streams, thinking):
    messages = anthropic.Anthropic(base_url=served.url, api_key="unused", max_retries=0).messages
    history = [{"role": "user", "content": PROMPT}]
    fields = {"model": "any", "messages": history, "thinking": thinking}
    fields["tools"] = [anthropic.beta_tool(tide).to_dict()]

    def ask(**more):
        more |= fields | {"max_tokens": 300, "extra_body": {"temperature": 0}}
        if not streams:
            return messages.parse(**more)
        with messages.stream(**more) as stream:
            return stream.get_final_message()

    first = ask(tool_choice={"type": "any", "disable_parallel_tool_use": True})
    anthropic.types.Message.model_validate(json.loads(first.to_json()))
    assert first.stop_reason == "tool_use"
    usage = first.usage.input_tokens + first.usage.cache_read_input_tokens
    assert messages.count_tokens(**fields).input_tokens == usage

    call = first.content[-1]
    result = {"type": "tool_result", "tool_use_id": call.id, "content": tide(**call.input)}
    history += [
        {"role": "assistant", "content": first.content},
        {"role": "user", "content": [result]},
    ]
    second = ask(tool_choice={"type": "none"}, output_format=Tide)
    assert second.stop_reason == "end_turn"
    check(served, asked, second.parsed_output)


@pytest.mark.parametrize("streams", [False, True])
@pytest.mark.parametrize("route", [agents.OpenAIResponsesModel, agents.OpenAIChatCompletionsModel])
def test_openai_agents(served, asked, tide, streams, route):
    agent = agents.Agent(
        name="Harbour",
        model=route("any", openai_client(served)),
        # Random weights would go on calling it.
        tools=[agents.function_tool(tide, is_enabled=lambda *_: not asked)],
        output_type=Tide,
        model_settings=agents.ModelSettings(
            tool_choice="required", parallel_tool_calls=False, temperature=0, verbosity="low"
        ),
    )

    async def run():
        if not streams:
            return await agents.Runner.run(agent, PROMPT)
        result = agents.Runner.run_streamed(agent, PROMPT)
        assert [event async for event in result.stream_events()]
        return result

    check(served, asked, asyncio.run(run()).final_output)


@pytest.mark.parametrize("streams", [False, True])
@pytest.mark.parametrize("route", [OpenAIChatModel, OpenAIResponsesModel, AnthropicModel])
def test_pydantic_ai(served, asked, tide, streams, route):
    if route is AnthropicModel:
        provider = AnthropicProvider(base_url=served.url, api_key="unused")
    else:
        provider = OpenAIProvider(openai_client=openai_client(served))

    # It requires a call at each turn, and takes the answer as a call too. So offer one at a time.
    async def before_the_result(_, tools):
        return [] if asked else tools

    async def after_the_result(_, tools):
        return tools if asked else []

    agent = pydantic_ai.Agent(
        route("any", provider=provider),
        tools=[tide],
        output_type=Tide,
        capabilities=[
            pydantic_ai.capabilities.PrepareTools(before_the_result),
            pydantic_ai.capabilities.PrepareOutputTools(after_the_result),
        ],
        # Greedy. It sends no temperature to Anthropic's route.
        model_settings={"parallel_tool_calls": False, "extra_body": {"min_p": 1}},
    )

    async def run():
        if not streams:
            return (await agent.run(PROMPT)).output
        async with agent.run_stream(PROMPT) as result:
            return await result.get_output()

    check(served, asked, asyncio.run(run()))
