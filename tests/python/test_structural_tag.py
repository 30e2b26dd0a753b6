import json

import pydantic
import pytest

import maskwright as mw
from byte_tokens import accepts

CALL = {"type": "tag", "begin": "<é>", "content": {"json_schema": {"type": "array"}}, "end": "</>"}
TAG = {
    "type": "structural_tag",
    "format": {"type": "triggered_tags", "triggers": ["<é"], "tags": [CALL]},
}


class TagModel(pydantic.BaseModel):
    format: dict


@pytest.mark.parametrize("tag", [TAG, json.dumps(TAG), json.dumps(TAG).encode(), TagModel(**TAG)])
def test_a_tag_is_text_a_dict_or_a_model(compiler, tag):
    constraint = compiler.structural_tag(tag)
    assert accepts(constraint, "so <é>[1]</>")
    assert not accepts(constraint, "so <é>{}</>")


def test_spans_are_byte_offsets_by_opening_marker(compiler):
    matcher = compiler.structural_tag(TAG).matcher()
    output = "so <é>[1]</> <é>[".encode()
    assert all(map(matcher.accept, output))
    whole, begun = matcher.spans()["<é>"]
    assert output[whole.start : whole.end].decode() == "<é>[1]</>"
    assert output[whole.content_start : whole.content_end] == b"[1]"
    assert (whole.complete, begun) == (True, mw.Span(14, 19, 18, 19, False))


def test_a_bad_tag_has_a_pointer(compiler):
    with pytest.raises(mw.ConstraintError, match="begin") as error:
        compiler.structural_tag({"format": {"type": "tag", "end": "x"}})
    assert (error.value.code, error.value.pointer) == ("invalid", "/format")


def test_a_tag_is_charged_for_its_schemas(compiler):
    schema = {"enum": [f"value {number}" for number in range(1000)]}
    large = compiler.structural_tag({"format": {"json_schema": schema}})
    assert large.memory_bytes > compiler.json_schema(schema).memory_bytes > 9000
