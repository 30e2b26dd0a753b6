"""The soak's seeded requests, good and bad, and the documents in their replies."""

import json
from dataclasses import dataclass
from random import Random
from typing import Any

Json = dict[str, Any]

CHAT = "/v1/chat/completions"
MESSAGES = [{"role": "user", "content": "Fill it in."}]


def value_schema(random: Random, depth: int) -> Json:
    low = random.randrange(-1000, 1000)
    choices: list[Json] = [
        {"type": "string", "maxLength": random.randrange(1, 30)},
        {"type": "string", "pattern": f"^{abs(low)}-[a-f]{{2,{random.randrange(2, 9)}}}$"},
        {"type": "string", "format": random.choice(["date", "uuid", "ipv4"])},
        {"type": "integer", "minimum": low, "maximum": low + 500, "multipleOf": 7},
        {"type": "number", "exclusiveMinimum": low},
        {"enum": [low, f"v{low}", None]},
        {"oneOf": [{"type": "integer", "minimum": low}, {"type": "integer", "maximum": low + 9}]},
    ]
    if depth > 0:
        item = value_schema(random, depth - 1)
        choices.append({"type": "array", "items": item, "uniqueItems": True, "maxItems": 4})
        choices.append(object_schema(random, depth - 1))
    return random.choice(choices)


def object_schema(random: Random, depth: int) -> Json:
    names = [f"k{name}" for name in random.sample(range(10**6), random.randrange(1, 6))]
    return {
        "type": "object",
        "properties": {name: value_schema(random, depth) for name in names},
        "required": names[:1],
        "additionalProperties": random.random() < 0.3,
    }


@dataclass
class Request:
    path: str
    body: Json
    schema: Json

    def documents(self, reply: bytes) -> list[str]:
        if self.body.get("stream"):
            events = [line[6:] for line in reply.split(b"\n") if line.startswith(b"data: {")]
            deltas = [json.loads(event)["choices"][0]["delta"] for event in events]
            return ["".join(delta.get("content") or "" for delta in deltas)]
        parsed = json.loads(reply)
        if "output" in parsed:
            return [parsed["output"][0]["content"][0]["text"]]
        if "tools" in self.body:
            calls = parsed["choices"][0]["message"]["tool_calls"]
            return [call["function"]["arguments"] for call in calls]
        return [c["text"] if "text" in c else c["message"]["content"] for c in parsed["choices"]]


def response_format(schema: Json) -> Json:
    return {"type": "json_schema", "json_schema": {"name": "x", "schema": schema}}


def good_request(random: Random, schema: Json) -> Request:
    chat = {"messages": MESSAGES, "max_tokens": 128}
    tool = {"type": "function", "function": {"name": "f", "parameters": schema}}
    text = {"format": {"type": "json_schema", "name": "x", "schema": schema}}
    kinds: list[tuple[str, Json]] = [
        (CHAT, {**chat, "response_format": response_format(schema)}),
        (CHAT, {**chat, "response_format": response_format(schema), "stream": True}),
        (CHAT, {**chat, "guided_json": schema, "n": 2, "logprobs": True, "stop": ["}"]}),
        (CHAT, {**chat, "tools": [tool], "tool_choice": "required", "max_tokens": 160}),
        ("/v1/completions", {"prompt": "{", "max_tokens": 128, "json_schema": schema, "tfs": 0.9}),
        ("/v1/responses", {"input": "Fill it in.", "max_output_tokens": 128, "text": text}),
    ]
    path, body = random.choice(kinds)
    return Request(
        path, {**body, "show_schema": False, "ignore_eos": random.random() < 0.1}, schema
    )


def malformed_body(random: Random, request: Request) -> bytes:
    good = json.dumps(request.body).encode()
    schemas: list[Json] = [
        {"type": "integer", "minimum": 5, "maximum": 4},
        {"type": "string", "pattern": "(" * 1000},
        {"type": "string", "pattern": "((a{99}){99}){99}"},
        {"$ref": "#/nowhere"},
        {"type": "strnig"},
    ]
    bad_schema = json.dumps(random.choice(schemas)).encode()
    return random.choice(
        [
            good[: random.randrange(len(good))],
            good.replace(json.dumps(request.schema).encode(), bad_schema),
            good.replace(b"{", b'{"\xff":0,', 1),
            good[:-1] + b',"temperature":"hot"}',
            good[:-1] + b',"grammar":"root ::= x"}',
            b"[" * 100_000,
            random.randbytes(200),
        ]
    )
