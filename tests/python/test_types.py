"""Python types as schemas."""

from dataclasses import dataclass
from typing import Annotated, Literal, TypedDict

import pytest
from pydantic import Field

from byte_tokens import accepts


@dataclass
class Point:
    x: int
    label: Literal["a", "b"] = "a"


class Named(TypedDict):
    name: Annotated[str, Field(max_length=2)]


class Tree(Named, total=False):
    children: "list[Tree]"
    at: Point | None


@pytest.mark.parametrize(
    ("kind", "good", "bad"),
    [
        (Point, ['{"x":1}', '{"x":1,"label":"b"}'], ["{}", '{"x":1,"label":"c"}']),
        (
            Tree,
            ['{"name":"a"}', '{"name":"a","children":[{"name":"b","at":{"x":1}}]}'],
            ["{}", '{"name":"abc"}', '{"name":"a","children":[{}]}', '{"name":"a","at":{}}'],
        ),
        (dict[str, Named] | None, ["null", '{"k":{"name":""}}'], ['{"k":{}}']),
        (Annotated[list[Named], Field(min_length=1)], ['[{"name":""}]'], ["[]"]),
    ],
)
def test_language(compiler, kind, good, bad):
    constraint = compiler.json_schema(kind)
    assert [text for text in good + bad if accepts(constraint, text)] == good
