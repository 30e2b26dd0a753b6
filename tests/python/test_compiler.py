import json
import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from types import MappingProxyType

import pydantic
import pytest

import maskwright as mw
from byte_tokens import accepts


class Bed(pydantic.BaseModel):
    count: int


BED = {"type": "object", "properties": {"count": {"type": "integer"}}, "required": ["count"]}


def refusal(compile_constraint, *args, **options):
    with pytest.raises(mw.ConstraintError) as caught:
        compile_constraint(*args, **options)
    return caught.value


@pytest.mark.parametrize(
    "schema",
    [
        BED,
        json.dumps(BED),
        *(json.dumps(BED).encode(e) for e in ("utf-8", "utf-8-sig", "utf-16")),
        MappingProxyType(BED),
        Bed,
    ],
)
def test_every_form_of_schema(compiler, schema):
    constraint = compiler.json_schema(schema)
    assert constraint.narrowings == []
    assert accepts(constraint, '{"count": 2}')
    assert not accepts(constraint, '{"count": "2"}')


def test_generic_types(compiler):
    constraint = compiler.json_schema(list[Bed])
    assert accepts(constraint, '[{"count": 2}]')
    assert not accepts(constraint, "[{}]")


def test_boolean_schemas(compiler):
    assert accepts(compiler.json_schema(True), "[null]")
    assert refusal(compiler.json_schema, False).code == "unsatisfiable"


def test_regex_and_choice(compiler):
    for constraint in compiler.regex("é|a\\.b"), compiler.choice(iter(["é", "a.b"])):
        assert [accepts(constraint, text) for text in ("é", "a.b", "axb")] == [True, True, False]


def test_one_string_is_not_a_list_of_choices(compiler):
    with pytest.raises(TypeError):
        compiler.choice("yes")


def test_formats_can_be_annotations(compiler):
    schema = {"type": "string", "format": "date"}
    assert not accepts(compiler.json_schema(schema), '"soon"')
    assert accepts(compiler.json_schema(schema, assert_formats=False), '"soon"')


def test_the_options_for_keys_and_a_leading_space(compiler):
    schema = {"properties": {"a": {}, "b": {}}}
    changed = compiler.json_schema(schema, "required", extra_keys="forbid", leading_space=True)
    for text, by_default in [('{"b":1,"a":2}', False), ('{"c":1}', True), (" {}", False)]:
        assert accepts(compiler.json_schema(schema), text) == by_default
        assert accepts(changed, text) != by_default


def test_the_default_dialect_applies(compiler):
    """Draft 7 ignores what stands beside a $ref."""
    schema = {"definitions": {"n": {"type": "integer"}}, "$ref": "#/definitions/n", "minimum": 5}
    assert not accepts(compiler.json_schema(schema), "1")
    assert accepts(compiler.json_schema(schema, default_dialect="draft7"), "1")


@pytest.mark.parametrize("resource", [BED, json.dumps(BED)])
def test_resources_as_dicts_or_text(compiler, resource):
    constraint = compiler.json_schema({"$ref": "urn:bed"}, resources={"urn:bed": resource})
    assert accepts(constraint, '{"count": 2}')
    assert not accepts(constraint, "{}")


@pytest.mark.parametrize("option", ["key_order", "extra_keys", "default_dialect"])
def test_an_unknown_option_value_is_named(compiler, option):
    error = refusal(compiler.json_schema, True, **{option: "other"})
    assert error.code == "invalid"
    assert option in str(error)


@pytest.mark.parametrize(
    "schema", ["{", '"\ud800"', b"\xff", 7, None, {"const": float("nan")}, {"enum": {1}}]
)
def test_what_is_not_a_schema_is_invalid(compiler, schema):
    assert refusal(compiler.json_schema, schema).code == "invalid"


def test_a_very_deep_dict_hits_a_limit(compiler):
    schema = {}
    for _ in range(100_000):
        schema = {"items": schema}
    assert refusal(compiler.json_schema, schema).code == "limit"


def test_an_error_has_a_pointer_and_crosses_processes(compiler):
    error = refusal(compiler.json_schema, {"properties": {"é": {"pattern": "("}}})
    assert isinstance(error, ValueError)
    assert (error.code, error.pointer) == ("invalid", "/properties/é/pattern")
    copy = pickle.loads(pickle.dumps(error))
    assert (str(copy), copy.code, copy.pointer) == (str(error), error.code, error.pointer)


def test_a_narrowing_has_a_pointer_and_a_reason(compiler):
    constraint = compiler.json_schema({"type": "array", "items": {"format": "regex"}})
    [narrowing] = constraint.narrowings
    assert narrowing.pointer.startswith("/items")
    assert "regex" in narrowing.reason


def test_threads_share_a_compiler(compiler):
    def accepts_only_its_own(number):
        constraint = compiler.json_schema({"const": number % 8})
        return [n for n in range(8) if accepts(constraint, str(n))] == [number % 8]

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(accepts_only_its_own, range(64)))


@pytest.mark.parametrize(
    "pattern",
    [
        re.compile(r"ab+", re.IGNORECASE),
        re.compile(r"a . # note", re.VERBOSE | re.DOTALL),
        re.compile(r"\w\W?"),
        re.compile(r"\w\W?", re.ASCII),
        re.compile(r"a\N{LATIN SMALL LETTER E WITH ACUTE}|[^][]."),
    ],
)
def test_a_compiled_pattern_keeps_its_meaning(compiler, pattern):
    constraint = compiler.regex(pattern)
    for text in ["a", "AB", "abB", "a\n", "a\r", "é", "aé", "a-", "]a"]:
        assert accepts(constraint, text) == bool(pattern.fullmatch(text)), text


def test_a_repair_is_a_warning(compiler):
    (warning,) = compiler.json_schema({"type": "STRING"}).warnings
    assert warning.pointer == "/type"
