"""The responses route through the official client."""

import openai
import pytest
from openai.types.responses import Response, ResponseStreamEvent
from pydantic import BaseModel, TypeAdapter

from programs import NEVER_END


class Person(BaseModel):
    name: str
    age: int


ASK = {"model": "any", "input": "Ada is 36.", "max_output_tokens": 80}


@pytest.mark.parametrize("fixture", ["server", "real_server"])
def test_parse_returns_the_object_also_from_a_stream(request, fixture):
    responses = request.getfixturevalue(fixture).client().responses
    assert isinstance(responses.parse(**ASK, text_format=Person).output_parsed, Person)
    with responses.stream(**ASK, text_format=Person) as stream:
        deltas = [event.delta for event in stream if event.type == "response.output_text.delta"]
        assert stream.get_final_response().output_parsed == Person.model_validate_json(
            "".join(deltas)
        )


def test_a_call_is_parsed_and_its_output_goes_back(server):
    responses = server.client().responses
    tools = [openai.pydantic_function_tool(Person)]
    fields = ASK | {"tools": tools, "tool_choice": {"type": "function", "name": "Person"}}
    fields |= {"extra_body": {"on_limit": "close"}}  # Random weights may run into the budget.
    first = responses.parse(**fields)
    with responses.stream(**fields) as stream:
        for response in [first, stream.get_final_response()]:
            (call,) = response.output
            assert isinstance(call.parsed_arguments, Person)

    result = {"type": "function_call_output", "call_id": call.call_id, "output": "Saved."}
    history = [{"role": "user", "content": ASK["input"]}, *first.output, result]
    second = responses.parse(**fields | {"input": history})
    assert second.usage.input_tokens > first.usage.input_tokens + 20


@pytest.mark.parametrize("tool_choice", ["none", "required"])
def test_every_event_has_the_clients_type_and_the_stream_equals_the_whole(
    hermes_server, tool_choice
):
    tools = [{"type": "function", "name": "now", "parameters": None, "strict": True}]
    fields = ASK | {"tools": tools, "tool_choice": tool_choice, "reasoning": {"effort": "low"}}
    fields |= {"max_output_tokens": 200, "extra_body": {"seed": 1, "logit_bias": NEVER_END}}
    whole = hermes_server.client().responses.create(**fields)
    Response.model_validate(whole.to_dict())
    events = list(hermes_server.client().responses.create(**fields, stream=True))
    adapter = TypeAdapter(ResponseStreamEvent)
    for number, event in enumerate(events):
        assert adapter.validate_python(event.to_dict()).sequence_number == number

    def text_of(item):
        return item.arguments if item.type == "function_call" else item.content[0].text

    kinds = ["reasoning", "message" if tool_choice == "none" else "function_call"]
    assert [item.type for item in whole.output][:2] == kinds
    for index, item in enumerate(whole.output):
        deltas = [e.delta for e in events if e.type.endswith(".delta") and e.output_index == index]
        assert "".join(deltas) == text_of(item) == text_of(events[-1].response.output[index])
    assert (events[-1].type, events[-1].response.usage) == (f"response.{whole.status}", whole.usage)
    is_cut = tool_choice == "none" or "steered" in whole.model_extra
    assert whole.status == ("incomplete" if is_cut else "completed")


def test_instructions_and_parts_make_the_same_prompt_as_chat(server):
    content = [{"type": "input_text", "text": "Hello"}]
    response = server.client().responses.create(
        model="any",
        instructions="Be brief",
        input=[{"role": "user", "content": content}],
        max_output_tokens=9,
        extra_body={"seed": 1, "logit_bias": NEVER_END},
    )
    messages = [{"role": "system", "content": "Be brief"}, {"role": "user", "content": "Hello"}]
    chat = server.chat(messages=messages, max_tokens=9, seed=1, logit_bias=NEVER_END)
    assert response.output_text == chat.choices[0].message.content
    assert response.incomplete_details.reason == "max_output_tokens"


@pytest.mark.parametrize(
    ("fields", "param"),
    [
        ({"previous_response_id": "resp_1"}, "previous_response_id"),
        ({"tool_choice": {"type": "web_search"}}, "tool_choice.type"),
        ({"input": [{"type": "input_text", "text": "a"}]}, "input[0].type"),
        (
            {"text": {"format": {"type": "json_schema", "json_schema": {}}}},
            "text.format.json_schema",
        ),
        ({"text": {"format": {"type": "json_schema", "schema": False}}}, "text.format"),
    ],
)
def test_what_it_cannot_do_is_refused_by_name(server, fields, param):
    with pytest.raises(openai.BadRequestError) as raised:
        server.client().responses.create(**ASK | fields)
    assert raised.value.body["param"] == param
