"""`maskwright check`."""

import gzip
import json

import jsonschema
import pytest

from programs import maskwright
from saved_schemas import ENCODINGS, NOT_SCHEMAS, PERSON, WRAPPERS

SHORTEST_PERSON = '{"café":"aa"}'


@pytest.fixture
def check(tmp_path):
    def run(*arguments, **options):
        return maskwright("check", *arguments, cwd=tmp_path, **options)

    return run


@pytest.fixture
def verdict(check):
    """The exit status, and the one schema's entry."""

    def run(schema, *flags):
        result = check("--json", *flags, "-", input=json.dumps(schema))
        report = json.loads(result.stdout)
        assert report["version"] == 1
        [entry] = report["schemas"]
        return result.returncode, entry

    return run


def test_each_schema_gets_a_verdict_and_the_worst_sets_the_status(check, tmp_path):
    (tmp_path / "exact.json").write_text('{"type": "string", "minlength": 3}')
    (tmp_path / "narrowed.json").write_text('{"items": {"format": "regex"}}')
    (tmp_path / "refused.json").write_text('{"properties": {"a/b": {"minimum": "1"}}}')
    (tmp_path / "torn.json").write_text('{\n"type": ')

    assert check("exact.json").stdout == (
        "exact.json: exact\n"
        "  warning at /minlength: an unknown keyword is ignored; did you mean 'minLength'?\n"
        '  shortest document: ""\n'
    )
    assert check("exact.json", "narrowed.json").returncode == 0
    assert check("refused.json", "exact.json").returncode == 1
    result = check(".", "missing.json")
    assert result.returncode == 2
    for line in [
        "exact.json: exact\n",
        "narrowed.json: narrowed\n  narrowed at /items/format: ",
        "refused.json: refused\n  invalid at /properties/a~1b/minimum: ",
        "torn.json: unreadable\n  not JSON: parse error at line 2",
        "missing.json: unreadable\n  cannot read the file: No such file",
    ]:
        assert line in result.stdout


def test_json_has_the_code_the_pointer_and_the_reason(verdict):
    status, entry = verdict({"items": {"$ref": "other.json"}})
    assert (status, entry["status"], entry["shortest"]) == (1, "refused", None)
    assert entry["error"]["pointer"] == "/items/$ref"
    assert "other.json" in entry["error"]["reason"]
    assert verdict(False)[1]["error"]["code"] == "unsatisfiable"


@pytest.mark.parametrize("schema", [{"items": {"format": "regex"}}, {"type": "array", "itmes": {}}])
def test_strict_fails_on_a_narrowing_or_a_warning(verdict, schema):
    assert (verdict(schema)[0], verdict(schema, "--strict")[0]) == (0, 1)
    assert verdict(PERSON, "--strict")[0] == 0


@pytest.mark.parametrize(
    ("schema", "shortest"),
    [
        (PERSON, SHORTEST_PERSON),
        ({"enum": ["longer", [1], "four"]}, "[1]"),
        ({"type": "integer", "minimum": 95, "multipleOf": 7}, "98"),
        ({"type": "array", "minItems": 2, "uniqueItems": True}, "[0,1]"),
        ({"type": "string", "pattern": "^x+-y$"}, '"x-y"'),
    ],
)
def test_the_shortest_document(verdict, schema, shortest):
    jsonschema.validate(json.loads(shortest), schema)
    assert verdict(schema)[1]["shortest"] == shortest


def test_a_shortest_document_past_the_limit_is_only_a_warning(verdict):
    status, entry = verdict({"type": "string", "minLength": 5_000_000})
    assert (status, entry["status"], entry["shortest"]) == (0, "exact", None)
    assert "no shortest document" in entry["warnings"][0]["reason"]


@pytest.mark.parametrize(
    ("keywords", "pointer", "words"),
    [
        ({"max_length": 1}, "/max_length", "'maxLength'"),
        ({"items": {"requried": ["a"]}}, "/items/requried", "'required'"),
        ({"$defs": {"a": {"ref": "#"}}}, "/$defs/a/ref", "'$ref'"),
        ({"inclusiveMinimum": 1}, "/inclusiveMinimum", "'minimum'"),
        ({"format": "datetime"}, "/format", "'date-time'"),
        ({"properties": {"color": {}}, "required": ["colour"]}, "/required/0", "'color'"),
        ({**PERSON, "required": ["height"]}, "/required/0", "no others"),
        ({"then": False}, "/then", "'if'"),
        ({"nullable": True}, "/nullable", "openapi-3.0"),
        ({"$schema": "http://json-schema.org/draft-04/schema#", "const": 1}, "/const", "draft"),
        ({"name": "f", "parameters": PERSON}, "/parameters", "wrapper"),
    ],
)
def test_what_has_no_effect_gets_a_warning(verdict, keywords, pointer, words):
    [warning] = verdict({"type": "object", **keywords})[1]["warnings"]
    assert warning["pointer"] == pointer
    assert words in warning["reason"]


def test_names_data_and_annotations_get_no_warning(verdict):
    schema = {
        "title": "T",
        "x-minlength": 1,
        "_format": "date",
        "@type": "Person",
        "properties": {"minlength": {"default": {"typ": 1}}, "schema": {"format": "int32"}},
        "examples": [{"requried": 1}],
        "tests": 3,
    }
    status, entry = verdict(schema, "--strict")
    assert (status, entry["warnings"], entry["wrapped_at"]) == (0, [], "")


def test_a_schema_without_keywords_gets_a_warning_unless_it_is_empty(verdict):
    assert "any JSON" in verdict({"age": {"type": "integer"}})[1]["warnings"][0]["reason"]
    assert verdict({}, "--strict")[0] == 0


@pytest.mark.parametrize(("pointer", "wrapper"), WRAPPERS)
def test_a_wrapped_schema_is_unwrapped(verdict, pointer, wrapper):
    status, entry = verdict(wrapper, "--strict")
    assert (status, entry["wrapped_at"], entry["shortest"]) == (0, pointer, SHORTEST_PERSON)


@pytest.mark.parametrize("content", NOT_SCHEMAS)
def test_a_file_without_a_schema_never_allows_anything(verdict, content):
    status, entry = verdict(content)
    assert (status, entry["status"]) == (2, "unreadable")
    assert "schema" in entry["error"]["reason"]


def test_each_tool_of_a_list_is_checked(check):
    tools = [{"name": "a", "input_schema": PERSON}, {"name": "b", "input_schema": False}]
    for content in (tools, {"model": "m", "messages": [], "tools": tools}):
        lines = check("-", input=json.dumps(content)).stdout.splitlines()
        assert [line for line in lines if line[0] != " "] == ["-:1 (a): exact", "-:2 (b): refused"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_encodings_and_line_ends_change_nothing(check, tmp_path, encoding, pack):
    text = "\n" + json.dumps(PERSON, indent=2, ensure_ascii=False) + "\n\n"
    (tmp_path / "a.json").write_bytes(pack(text.replace("\n", "\r\n").encode(encoding)))
    assert check("a.json").stdout == f"a.json: exact\n  shortest document: {SHORTEST_PERSON}\n"


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("```json\n{}\n```", "Markdown"),
        ('{\n  // Why\n  "type": "null"}', "comments"),
        ('{"$id": "http://a#\\"b", "enum": [1,\n]}', "comma"),
        ("{'type': 'null'}", "double quotes"),
        ('{"maximum": NaN}', "NaN"),
    ],
)
def test_what_is_nearly_json_is_refused_with_advice(check, text, advice):
    result = check("-", input=text)
    assert result.returncode == 2
    assert advice in result.stdout.rpartition(";")[2]


def test_yaml_under_the_name_of_json_is_refused(check, tmp_path):
    (tmp_path / "a.json").write_text("type: object\n")
    result = check("a.json")
    assert (result.returncode, "YAML" in result.stdout) == (2, True)


def test_flags_say_how_schemas_are_read(verdict):
    date = {"type": "string", "format": "date"}
    assert len(verdict(date)[1]["shortest"]) == len('"2000-01-01"')
    assert verdict(date, "--no-assert-formats")[1]["shortest"] == '""'
    assert verdict({"const": "abc"}, "--dialect", "draft4")[1]["shortest"] == "0"
    assert verdict({"const": [1]}, "--indent", 3)[1]["shortest"] == "[\n   1\n]"


@pytest.mark.parametrize(
    ("reference", "resource"),
    [
        ("b.json", "lib/sub/b.json"),
        ("lib/sub/b.json", "lib/sub/b.json"),
        ("urn:b", "lib/sub/b.json"),
        ("urn:other", "urn:other=lib/sub/b.json"),
        ("sub/b.json", "lib"),
        ("urn:b", "lib"),
        ("https://example.com/v1/sub/b.json", "https://example.com/v1=lib"),
    ],
)
def test_resources_answer_references(verdict, tmp_path, reference, resource):
    (tmp_path / "lib/sub").mkdir(parents=True)
    (tmp_path / "lib/sub/b.json").write_text('{"$id": "urn:b", "const": 77}', encoding="utf-16")
    (tmp_path / "lib/torn.json").write_text("{")
    assert verdict({"$ref": reference}, "--resource", resource)[1]["shortest"] == "77"


def test_a_resource_that_is_not_json_refuses_what_refers_to_it(verdict, tmp_path):
    (tmp_path / "torn.json").write_text("{")
    status, entry = verdict({"$ref": "torn.json"}, "--resource", "torn.json")
    assert status == 1
    assert "not JSON" in entry["error"]["reason"]


def test_control_characters_never_reach_the_terminal(check):
    schema = {"properties": {"\x1b[2J": {"minlength": 1}}}
    assert r"/properties/\x1B[2J/minlength" in check("-", input=json.dumps(schema)).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "SCHEMA"),
        (["."], "no .json"),
        (["-", "--dialect", "draft5"], "draft4, draft6"),
        (["-", "--resource", "missing.json"], "cannot read missing.json"),
    ],
)
def test_bad_usage_exits_with_2(check, arguments, message):
    result = check(*arguments, input="{}")
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
