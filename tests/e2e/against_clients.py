"""instructor and LangChain, unchanged but for the base URL.

They are slow to install, so ./run test leaves this file out. docs/server.md has the command.
"""

from typing import Literal

import instructor
import pytest
from langchain_openai import ChatOpenAI
from pydantic import BaseModel, Field


class Pet(BaseModel):
    kind: Literal["cat", "dog"]
    age: int = Field(ge=0, le=30)


class Owner(BaseModel):
    """A person and her pet."""

    name: str
    pet: Pet


PROMPT = "Ada has a cat who is 3 years old."


@pytest.fixture(params=["server", "hermes_server", "llama3_server", "real_server"])
def served(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("mode", ["TOOLS", "JSON_SCHEMA", "RESPONSES_TOOLS"])
def test_instructor(served, mode):
    client = instructor.from_openai(served.client(), mode=instructor.Mode[mode])
    fields = {"model": "any", "response_model": Owner, "max_retries": 0, "max_tokens": 150}
    owner = client.create(messages=[{"role": "user", "content": PROMPT}], **fields)
    assert isinstance(owner, Owner)


@pytest.mark.parametrize(
    ("method", "responses"),
    [("json_schema", False), ("function_calling", False), ("json_schema", True)],
)
def test_langchain(served, method, responses):
    model = ChatOpenAI(
        model="any",
        base_url=f"{served.url}/v1",
        api_key="unused",
        max_tokens=150,
        max_retries=0,
        use_responses_api=responses,
    ).with_structured_output(Owner, method=method)
    assert isinstance(model.invoke(PROMPT), Owner)
    assert isinstance(list(model.stream(PROMPT))[-1], Owner)
