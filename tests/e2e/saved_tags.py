"""Structural tags, and the forms in which people save them."""

import json
from typing import Any

Json = dict[str, Any]

TOWN = {"type": "object", "properties": {"town": {"enum": ["Tromsø", "Å"]}}, "required": ["town"]}
OUTPUT = r'<a>\{\s*"town"\s*:\s*"(Tromsø|Å)"\s*\}</a>'
SHORTEST = '<a>{"town":"Å"}</a>'


def structural_tag(outermost: Json) -> Json:
    return {"type": "structural_tag", "format": outermost}


def between(begin: str | Json, content: Json, end: str | Json) -> Json:
    return {"type": "tag", "begin": begin, "content": content, "end": end}


def value(schema: Json | bool, **options: object) -> Json:
    return {"type": "json_schema", "json_schema": schema, **options}


def text(constant: str) -> Json:
    return {"type": "const_string", "value": constant}


TAG = structural_tag(between("<a>", value(TOWN), "</a>"))
LEGACY = {
    "type": "structural_tag",
    "structures": [{"begin": "<a>", "schema": TOWN, "end": "</a>"}],
    "triggers": ["<a"],
    "at_least_one": True,
}

_REQUEST = {"messages": [], "tools": [{"name": "f", "parameters": {}}], "response_format": TAG}

# Each with the pointer of its tag.
WRAPPED_TAGS = [
    ("", TAG),
    ("", LEGACY),
    ("", {"format": TAG["format"]}),
    ("", json.dumps(TAG)),
    ("/structural_tag", {"structural_tag": TAG}),
    ("/response_format", _REQUEST),
    ("/body/response_format", {"custom_id": "1", "body": _REQUEST}),
    ("/text/format", {"input": "", "text": {"format": TAG}}),
    (
        "/extra_body/structured_outputs/structural_tag",
        {"extra_body": {"structured_outputs": {"structural_tag": json.dumps(TAG)}}},
    ),
]
