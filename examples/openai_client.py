"""Gets a pydantic object from a running `./run serve`, through the official client."""

import os

from openai import OpenAI
from pydantic import BaseModel, Field


class Person(BaseModel):
    name: str
    age: int = Field(ge=0)


client = OpenAI(
    base_url=os.environ.get("OPENAI_BASE_URL", "http://127.0.0.1:8000/v1"),
    api_key="unused",  # Unless the server was started with --api-key.
)
completion = client.chat.completions.parse(
    model=client.models.list().data[0].id,
    messages=[{"role": "user", "content": "Ada is 36 years old."}],
    response_format=Person,
    max_tokens=60,
    temperature=0,
)
print(repr(completion.choices[0].message.parsed))
