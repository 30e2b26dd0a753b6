"""The main promise: the official client's `parse` always returns an object."""

from concurrent.futures import ThreadPoolExecutor
from enum import Enum

import openai
import pytest
from pydantic import BaseModel, Field


class BedType(str, Enum):
    SINGLE = "single"
    DOUBLE = "double"
    QUEEN = "queen"
    KING = "king"
    SOFA = "sofa"


class Bed(BaseModel):
    type: BedType = Field(description="The kind of bed")
    count: int = Field(description="How many beds of this kind the room has")


class Room(BaseModel):
    id: str = Field(description="The room's number")
    name: str | None = Field(None, description="The room's name")
    view: str | None = Field(None, description="What can be seen from the window")
    smoking: bool | None = Field(None, description="Whether smoking is allowed")
    beds: list[Bed] | None = Field(None, description="The beds in the room")


class Hotel(BaseModel):
    rooms: list[Room] = Field(description="Every room in the hotel")


PROMPT = (
    "Room 101, the Garden Suite, looks onto the garden, is non-smoking and has one king bed. "
    "Room 102 has two single beds."
)


def parse(client, seed, max_tokens):
    return client.chat.completions.parse(
        model="any",
        messages=[{"role": "user", "content": PROMPT}],
        response_format=Hotel,
        seed=seed,
        temperature=0.8,
        top_p=0.95,
        max_tokens=max_tokens or openai.omit,
        timeout=None,
    )


@pytest.mark.parametrize("max_tokens", [None, 40])
@pytest.mark.parametrize("fixture", ["server", "real_server"])
def test_twenty_seeds_of_twenty_parse(request, fixture, max_tokens):
    client = request.getfixturevalue(fixture).client()
    with ThreadPoolExecutor(20) as pool:
        completions = list(pool.map(lambda seed: parse(client, seed, max_tokens), range(42, 62)))
    for completion in completions:
        assert isinstance(completion.choices[0].message.parsed, Hotel)
        assert completion.choices[0].finish_reason == "stop"
        assert completion.usage.completion_tokens <= (max_tokens or 4096)
    furnished = sum(bool(completion.choices[0].message.parsed.rooms) for completion in completions)
    steered = sum(completion.choices[0].stop_reason == "token_budget" for completion in completions)
    print(f"\n{fixture}, max_tokens={max_tokens}: {furnished} have rooms, {steered} were steered")
    # An empty hotel would parse too. In the tiny vocabulary, a room takes more than 40 tokens.
    assert furnished or (fixture, max_tokens) == ("server", 40)


def test_the_streaming_helper_parses_too(server):
    with server.client().chat.completions.stream(
        model="any",
        messages=[{"role": "user", "content": PROMPT}],
        response_format=Hotel,
        seed=42,
        max_tokens=40,
    ) as stream:
        assert isinstance(stream.get_final_completion().choices[0].message.parsed, Hotel)
