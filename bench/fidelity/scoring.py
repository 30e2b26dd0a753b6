"""Reads the answer in a reply, and counts the expected values that it has right.

Both are lenient, which helps the unconstrained model most: its answer need not be valid.
"""

import contextlib
import json
import re
from collections.abc import Iterator
from typing import Any

from cases import Case, Json


def answer_in(reply: Json) -> Any:
    """The first call, or else the first JSON object in the text, or else None."""
    message = reply["choices"][0]["message"]
    if message.get("tool_calls"):
        call = message["tool_calls"][0]["function"]
        return {"tool": call["name"], "arguments": _first_object(call["arguments"])}
    return _first_object(message.get("content") or "")


def _first_object(text: str) -> Any:
    with contextlib.suppress(ValueError):
        return json.JSONDecoder().raw_decode(text, text.index("{"))[0]
    return None


def marks(case: Case, answer: Any) -> list[bool]:
    """For each scalar that the case expects, whether the answer has it in the same place."""
    return [answer is not None and is_right for is_right in _compare(case.expected, answer)]


def _compare(expected: Any, actual: Any) -> Iterator[bool]:
    if isinstance(expected, dict):
        members = {k.casefold(): v for k, v in actual.items()} if isinstance(actual, dict) else {}
        for key, value in expected.items():
            yield from _compare(value, members.get(key.casefold()))
    elif isinstance(expected, list):
        items = dict(enumerate(actual)) if isinstance(actual, list) else {}
        for index, value in enumerate(expected):
            yield from _compare(value, items.get(index))
    else:
        yield _normal(expected) == _normal(actual)


def _normal(value: Any) -> tuple[type, Any]:
    """Ignores case, quotes around a number, and the spelling of UTC. The type parts 1 from true."""
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        with contextlib.suppress(ValueError, OverflowError):
            return float, float(value)
    if isinstance(value, str):
        return str, re.sub(r"(:\d\d)(\.0+)?(z|\+00:00)?$", r"\1", value.strip().casefold())
    return type(value), value
