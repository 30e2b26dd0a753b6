"""`check` and `conform` on YAML, OpenAPI documents, tool lists and files that refer to others."""

import json
from xml.etree import ElementTree

import pytest

from programs import maskwright, run
from saved_schemas import ENCODINGS

PETS = """\
openapi: 3.0.3
info: {title: Pets, version: 1.0.0}
paths:
  x-note: no schema here
  /pets/{id}:
    parameters:
      - {name: id, in: path, schema: {type: integer, minimum: 0, exclusiveMinimum: true}}
    post:
      requestBody:
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Pet'}
            example: {schema: 3}
      responses:
        200:
          headers:
            x-count: {schema: {enum: [7]}}
        default: {$ref: '#/components/responses/Problem'}
      callbacks:
        done:
          '{$request.body#/url}':
            put: {parameters: [{schema: {enum: [8]}}]}
components:
  responses:
    Problem: {content: {text/plain: {schema: {enum: [no]}}}}
  schemas:
    Pet:
      type: object
      required: [tag]
      properties:
        tag: {$ref: '#/components/schemas/Tag'}
        friends: {type: array, items: {$ref: '#/components/schemas/Pet'}}
    Tag: {type: string, minLength: 9, nullable: true}
    Broken: {type: string, minLength: short}
    Owner: {type: array, minItems: 1, items: {$ref: '#/components/schemas/Broken'}}
"""


@pytest.fixture
def write(tmp_path):
    def write(files):
        for name, content in files.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content if isinstance(content, str) else json.dumps(content))

    return write


@pytest.fixture
def check(tmp_path):
    def check(*arguments, status=0, cwd=".", **options):
        result = maskwright("check", "--json", *arguments, cwd=tmp_path / cwd, **options)
        assert result.returncode == status, result.stdout + result.stderr
        return json.loads(result.stdout)

    return check


def shortest(report, key="file"):
    return {entry[key]: entry["shortest"] for entry in report["schemas"]}


def skipped(report):
    return {entry["path"]: entry["reason"] for entry in report["skipped"]}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_yaml_is_read_as_editors_save_it(check, tmp_path, encoding):
    text = "# A comment\ntype: array\nminItems: 1\nitems:\n  enum: [é]\n"
    (tmp_path / "a.YML").write_text(text, encoding, newline="\r\n")
    assert shortest(check(".")) == {"./a.YML": '["é"]'}


def test_yaml_on_standard_input_may_hold_several_documents(check):
    assert shortest(check("-", input="const: 1\n---\nconst: 2\n"), "case") == {1: "1", 2: "2"}
    check("-", input="note: any text is YAML\n", status=2)


def test_every_schema_of_an_openapi_document_is_checked(check, write):
    write({"pets.yaml": PETS})
    report = check("pets.yaml", status=1)
    post = "/paths/~1pets~1{id}/post"
    assert list(shortest(report, "wrapped_at").items()) == [
        ("/paths/~1pets~1{id}/parameters/0/schema", "1"),
        (f"{post}/requestBody/content/application~1json/schema", '{"tag":null}'),
        (f"{post}/responses/200/headers/x-count/schema", "7"),
        ("/components/responses/Problem/content/text~1plain/schema", '"no"'),
        (f"{post}/callbacks/done/{{$request.body#~1url}}/put/parameters/0/schema", "8"),
        ("/components/schemas/Pet", '{"tag":null}'),
        ("/components/schemas/Tag", "null"),
        ("/components/schemas/Broken", None),
        ("/components/schemas/Owner", None),
    ]
    assert [entry["error"]["pointer"] for entry in report["schemas"][-2:]] == [
        "/minLength",
        "file:pets.yaml#/components/schemas/Broken/minLength",
    ]


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ({"openapi": "3.1.0"}, "77"),
        ({"openapi": "3.1.0", "jsonSchemaDialect": "http://json-schema.org/draft-04/schema#"}, "0"),
        ({"swagger": "2.0"}, "0"),
        ({}, "77"),
    ],
)
def test_an_openapi_version_sets_the_dialect(check, head, expected):
    document = {**head, "components": {"schemas": {"A": {"const": 77}}}}
    assert shortest(check("-", input=json.dumps(document))) == {"-": expected}


def test_an_openapi_document_keeps_its_dialect_when_a_schema_refers_to_it(check, write):
    positive = "pets.yaml#/paths/~1pets~1{id}/parameters/0/schema"
    write({"pets.yaml": PETS, "a.json": pair("pets.yaml#/components/schemas/Tag", positive)})
    assert shortest(check("a.json", "--resource", "pets.yaml")) == {"a.json": "[null,1]"}


def test_an_openapi_document_may_be_split_over_files(check, write):
    write(
        {
            "api/main.yaml": "openapi: 3.0.0\npaths:\n  /a: {$ref: paths/a.yaml}\n",
            "api/paths/a.yaml": "get: {parameters: [{schema: {$ref: '../types.yaml#/Id'}}]}\n",
            "api/types.yaml": "Id: {$ref: '#/Long'}\nLong: {enum: [12345]}\n",
        }
    )
    assert shortest(check("api"), "wrapped_at") == {
        "file:api/paths/a.yaml#/get/parameters/0/schema": "12345"
    }
    write({"one.json": True})
    alone = skipped(check("api/main.yaml", "one.json"))
    assert "api/paths/a.yaml is not among the arguments" in alone["api/main.yaml#/paths/~1a/$ref"]


def test_a_response_that_is_not_there_is_an_error(check):
    text = "openapi: 3.1.0\ncomponents: {responses: {A: {$ref: '#/components/responses/B'}}}"
    [entry] = check("-", input=text, status=2)["schemas"]
    assert "points at nothing" in entry["error"]["reason"]


@pytest.mark.parametrize(
    "wrap",
    [list, lambda tools: {"tools": tools}, lambda tools: {"id": 1, "result": {"tools": tools}}],
)
@pytest.mark.parametrize("name", ["tools.json", "log.jsonl"])
def test_a_tool_list_has_input_and_output_schemas(check, write, wrap, name):
    output = {"$ref": "#/$defs/a", "$defs": {"a": {"const": 2}}}
    tools = [
        {"name": "a", "inputSchema": {"const": 1}, "outputSchema": output},
        {"name": "b", "inputSchema": {"const": 3}, "outputSchema": {"maxItems": "few"}},
    ]
    write({name: wrap(tools)})
    found = shortest(check(name, status=1), "name")
    assert found == {"a": "1", "a, output": "2", "b": "3", "b, output": None}


@pytest.mark.parametrize(
    ("argument", "expected"),
    [
        ("pets.yaml#/components/schemas/Pet", ['{"tag":null}']),
        ("pets.yaml#/components/schemas/Pet/properties/tag", ["null"]),
        ("pets.yaml#/components/responses", ['"no"']),
        ("pets.yaml#/paths/~1pets~1%7Bid%7D/parameters", ["1"]),
        ("a#b.json#/$defs/a", ["0"]),
        ("a#b.json#/$defs", ["0", "5"]),
        ("a#b.json", ["0", "5"]),
        ("tools.json#/0", ["[[]]"]),
        ("tools.json#/0/inputSchema", ["[[]]"]),
        ("rows.jsonl#/data", ["1", "2"]),
    ],
)
def test_a_pointer_selects_a_part(check, write, argument, expected):
    old = {"a": {"const": 77}, "b": {"$ref": "#/$defs/b/x/1", "x": [False, {"enum": [5]}]}}
    nested = {"type": "array", "minItems": 1, "items": {"$ref": "#/$defs/a"}}
    nested["$defs"] = {"a": {"type": "array", "items": {"$ref": "#"}}}
    write(
        {
            "pets.yaml": PETS,
            "a#b.json": {"$schema": "http://json-schema.org/draft-04/schema#", "$defs": old},
            "tools.json": [{"name": "t", "inputSchema": nested}],
            "rows.jsonl": '{"data": {"const": 1}}\n{"data": {"const": 2}}\n',
        }
    )
    assert [entry["shortest"] for entry in check(argument)["schemas"]] == expected


@pytest.mark.parametrize("argument", ["a.json#/missing", "a.json#type", "a.gbnf#/root"])
def test_a_pointer_at_nothing_is_bad_input(check, write, argument):
    write({"a.json": {"type": "null"}, "a.gbnf": 'root ::= "a"'})
    assert "pointer" in check(argument, status=2)["schemas"][0]["error"]["reason"]


def pair(first, second):
    return {"type": "array", "minItems": 2, "prefixItems": [{"$ref": first}, {"$ref": second}]}


def test_references_follow_the_folders(check, write):
    write(
        {
            "v1/a.json": pair("id.json", "../id.json"),
            "v1/id.json": {"const": 1},
            "id.json": {"$ref": "my%20lib/types.yaml#two"},
            "my lib/types.yaml": "$defs:\n  b: {$anchor: two, const: 2}\n",
        }
    )
    assert shortest(check("."))["./v1/a.json"] == "[1,2]"
    assert shortest(check("..", cwd="v1"))["../v1/a.json"] == "[1,2]"
    assert shortest(check("a.json", "--resource", "..", cwd="v1")) == {"a.json": "[1,2]"}


def test_files_may_refer_to_each_other(check, write):
    write(
        {
            "a.json": {"type": "array", "minItems": 1, "items": {"$ref": "b.json"}},
            "b.json": {"type": "array", "items": {"$ref": "a.json"}},
        }
    )
    assert shortest(check("a.json", "b.json")) == {"a.json": "[[]]", "b.json": "[]"}


def test_an_id_names_the_nearest_file_that_has_it(check, write):
    for version in (1, 2):
        write(
            {
                f"v{version}/a.json": {"$id": "https://example.com/a", **pair("b", "c.json")},
                f"v{version}/b.schema.json": {"$id": "https://example.com/b", "const": version},
                f"v{version}/c.json": {"const": 9},
            }
        )
    found = shortest(check("v1", "v2"))
    assert (found["v1/a.json"], found["v2/a.json"]) == ("[1,9]", "[2,9]")
    write({"top.json": {"$ref": "https://example.com/b"}})
    top = check("top.json", "v1", "v2", status=1)["schemas"][0]
    assert "both have this $id" in top["warnings"][0]["reason"]


def test_dynamic_references_cross_files(check, write):
    item = {"$dynamicAnchor": "item"}
    listed = {"type": "array", "minItems": 1, "items": {"$dynamicRef": "#item"}}
    write(
        {
            "list.json": {**listed, "$defs": {"item": item}},
            "sevens.json": {"$ref": "list.json", "$defs": {"item": {**item, "const": 7}}},
        }
    )
    assert shortest(check("list.json", "sevens.json")) == {"list.json": "[0]", "sevens.json": "[7]"}


def test_resources_find_each_other_by_name_and_win_over_a_sibling(check, write):
    write(
        {
            "a.json": {"$ref": "b.json"},
            "b.json": {"const": 1},
            "x/b.json": {"$ref": "c.yaml"},
            "y/c.yaml": "const: 2",
        }
    )
    assert shortest(check("a.json", "--resource", "x", "--resource", "y")) == {"a.json": "2"}
    found = check("a.json", "b.json", "--resource", "b.json=y/c.yaml")
    assert shortest(found)["a.json"] == "2"


def test_a_file_that_is_no_argument_is_not_read(check, write):
    write({"a.json": {"items": {"$ref": "b.json"}}, "b.json": True})
    [entry] = check("a.json", status=1)["schemas"]
    [warning] = entry["warnings"]
    assert warning["pointer"] == entry["error"]["pointer"] == "/items/$ref"
    assert "b.json is not among the arguments" in warning["reason"]


def test_what_is_skipped_is_said(check, write, tmp_path):
    others = {
        "in/.git/config": "",
        "in/README.md": "",
        "in/compose.yaml": "services: {web: {image: a}}",
        "in/stack.yml": "Value: !Ref Name",
        "in/vendor/package.json": {"name": "a"},
    }
    write({"in/a.json": True, **others})
    report = check("in", "--exclude", "vendor/")
    assert list(shortest(report)) == ["in/a.json"]
    names = ["in/.git", "in/README.md", "in/compose.yaml", "in/stack.yml", "in/vendor"]
    assert sorted(skipped(report)) == names
    for command in ("check", "conform"):
        text = maskwright(command, "in", "--exclude", "vendor", cwd=tmp_path).stdout
        assert all(f"\n  {name}\n" in text for name in names)
    check("in/stack.yml", status=2)
    for broken in ("tpye: [", "type: number\nmaximum: .inf"):
        write({"in/broken.yaml": broken})
        check("in", "--exclude", "*/package.json", status=2)
    write({"only/compose.yaml": "services: {}"})
    assert maskwright("check", "only", cwd=tmp_path).returncode == 2


def test_conform_judges_linked_schemas_and_reproduces_their_failures(write, tmp_path):
    write(
        {
            "in/pets.yaml": PETS,
            "in/a.json": {"$ref": "pets.yaml#/components/schemas/Owner"},
            "in/b.json": pair("pets.yaml#/components/schemas/Pet", "b.json#/prefixItems/0"),
        }
    )
    part = "in/pets.yaml#/components/schemas/Owner"
    report = json.loads(maskwright("conform", "in", part, "--json", cwd=tmp_path).stdout)
    outcomes = {name: count for name, count in report["summary"]["outcomes"].items() if count}
    assert outcomes == {"pass": 8, "refused": 4}
    for failure in (case for case in report["cases"] if "reproduce" in case):
        again = run("bash", "-c", failure["reproduce"] + " --json", cwd=tmp_path)
        [case] = json.loads(again.stdout)["cases"]
        assert (case["reason"], case["pointer"]) == (failure["reason"], failure["pointer"])


def test_reports_name_what_did_not_simply_pass(write, tmp_path):
    write(
        {
            "in/clean.json": True,
            "in/doubt.json": {"type": "string", "pattern": "^(?!a)[ab]$"},
            "in/narrow.json": {"type": "string", "format": "regex"},
            "in/typo.json": {"type": "string", "minlength": 1},
            "in/<b>.txt": "",
        }
    )
    maskwright("conform", "in", "--report", "a.html", "--report", "a.xml", cwd=tmp_path, check=True)
    top, *rest = (tmp_path / "a.html").read_text().split("<h2>")
    assert ">3</b>passed" in top
    assert ">1</b>unjudged" in top
    sections = dict(section.split("</h2>") for section in rest)
    names = {"Unjudged": "doubt", "Narrowed": "narrow", "Warned": "typo", "Skipped": "&lt;b&gt;"}
    for heading, name in names.items():
        assert f"in/{name}." in sections[heading]
        assert "clean.json" not in sections[heading]
    assert len(list(ElementTree.parse(tmp_path / "a.xml").iter("skipped"))) == 1
