"""What the integrations' tests share."""

import json

import jsonschema

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

UNIQUE = {
    "type": "array",
    "items": {"enum": ["red", "green", "blue", "black"]},
    "uniqueItems": True,
    "minItems": 4,
}
CONDITIONAL = {
    "type": "object",
    "properties": {"country": {"enum": ["US", "CA"]}, "code": {"type": "string"}},
    "required": ["country", "code"],
    "additionalProperties": False,
    "if": {"properties": {"country": {"const": "US"}}},
    "then": {"properties": {"code": {"pattern": "^[0-9]{5}$"}}},
    "else": {"properties": {"code": {"pattern": "^[A-Z][0-9][A-Z]$"}}},
}
# Only the budget ends this in time.
LONG = {"type": "array", "items": {"type": "string"}, "minItems": 3}
SCHEMAS = [UNIQUE, CONDITIONAL, LONG]


def check(text, schema):
    jsonschema.validate(json.loads(text), schema)
