"""What the integrations' tests share."""

import json
import re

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

# Sums in brackets, in each notation. A random output is ended by the budget, or by chance.
SUMS = {
    "gbnf": 'root ::= "(" sum ")"\nsum ::= sum "+" term | term\nterm ::= [1-9] | root',
    "lark": '?start: "(" sum ")"\nsum: sum "+" term | term\nterm: /[1-9]/ | start',
}


def check_sum(text):
    assert re.fullmatch(r"\([1-9+()]+\)", text)
    reduced = None
    while reduced != text:
        reduced, text = text, re.sub(r"\d\+\d|\(\d\)", "1", text)
    assert text == "1"


def check(text, schema):
    jsonschema.validate(json.loads(text), schema)
