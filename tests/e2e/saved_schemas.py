"""The forms in which people save a schema, for every command that reads one."""

import json

PERSON = {
    "type": "object",
    "properties": {"café": {"type": "string", "minLength": 2}, "age": {"type": "integer"}},
    "required": ["café"],
    "additionalProperties": False,
}

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]

_NAMED = {"name": "person", "strict": True, "schema": PERSON}
_FORMAT = {"type": "json_schema", "json_schema": _NAMED}
_FUNCTION = {"name": "person", "parameters": PERSON}
_TOOL = {"type": "function", "function": _FUNCTION}
_REQUEST = {"model": "m", "messages": [], "response_format": _FORMAT}

# Each with the pointer of its schema.
WRAPPERS = [
    ("/schema", _NAMED),
    ("/schema", {"type": "json_object", "schema": PERSON}),
    ("/json_schema/schema", _FORMAT),
    ("/json_schema", {"type": "json_schema", "json_schema": PERSON}),
    ("/json_schema", {"unique_id": 1, "json_schema": json.dumps(PERSON)}),
    ("/response_format/json_schema/schema", _REQUEST),
    ("/body/response_format/json_schema/schema", {"custom_id": "1", "body": _REQUEST}),
    ("/text/format/schema", {"input": "", "text": {"format": {"type": "json_schema", **_NAMED}}}),
    ("/guided_json", {"messages": [], "guided_json": PERSON}),
    ("/parameters", _FUNCTION),
    ("/parameters", {"type": "function", **_FUNCTION}),
    ("/function/parameters", _TOOL),
    ("/0/function/parameters", [_TOOL]),
    ("/tools/0/function/parameters", {"messages": [], "tools": [_TOOL]}),
    ("/input_schema", {"name": "person", "input_schema": PERSON}),
    ("/inputSchema", {"name": "person", "inputSchema": PERSON, "outputSchema": {}}),
]

NOT_SCHEMAS = [
    3,
    "person",
    [],
    {"name": "Ada", "age": 36},
    {"name": "person", "schema": None},
    {"type": "json_object"},
    {"type": "json_schema", "json_schema": {"name": "person", "shema": PERSON}},
    {"type": "function", "function": {"name": "person"}},
    {"model": "m", "messages": []},
]
