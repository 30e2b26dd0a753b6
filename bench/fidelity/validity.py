"""Judges a document with the jsonschema package, which shares no code with Maskwright."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import jsonschema  # type: ignore[import-untyped]

from cases import Json

_Standard = jsonschema.Draft202012Validator
_FORMATS = jsonschema.FormatChecker()


def parse(text: str) -> Any:
    """Raises ValueError unless `text` is one JSON document in which no key repeats."""

    def without_repeats(members: list[tuple[str, Any]]) -> Json:
        if len(dict(members)) < len(members):
            raise ValueError("a key repeats")
        return dict(members)

    return json.loads(text, object_pairs_hook=without_repeats)


def is_valid(document: Any, schema: Json) -> bool:
    return bool(_Standard(schema, format_checker=_FORMATS).is_valid(document))


def is_promised(document: Any, schema: Json) -> bool:
    """Whether it is valid, and has only declared keys, with the required ones in schema order."""
    return bool(_Orderly(schema, format_checker=_FORMATS).is_valid(document))


def _orderly_properties(validator: Any, declared: Json, value: Any, schema: Json) -> Iterator[Any]:
    yield from _Standard.VALIDATORS["properties"](validator, declared, value, schema)
    if not isinstance(value, dict):
        return
    if "additionalProperties" not in schema and value.keys() - declared.keys():
        yield jsonschema.ValidationError("a key is not declared")
    required = schema.get("required", [])
    if [key for key in value if key in required] != [key for key in declared if key in required]:
        yield jsonschema.ValidationError("the required keys are out of order")


def _is_date_time(value: Any) -> bool:
    """jsonschema checks this format only with the help of another package."""
    if not isinstance(value, str):
        return True
    datetime.strptime(value[:19].upper(), "%Y-%m-%dT%H:%M:%S")
    return bool(re.fullmatch(r"(\.\d+)?([Zz]|[+-]\d\d:\d\d)", value[19:]))


_FORMATS.checks("date-time", raises=ValueError)(_is_date_time)
_Orderly = jsonschema.validators.extend(_Standard, {"properties": _orderly_properties})
