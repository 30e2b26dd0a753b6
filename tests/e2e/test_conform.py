"""`maskwright conform`."""

import contextlib
import gzip
import html.parser
import json
import os
import pty
import re
import subprocess
from xml.etree import ElementTree

import jsonschema
import pytest

from programs import BUILD, maskwright, run
from saved_schemas import ENCODINGS, PERSON, WRAPPERS

ORDERED = {"properties": {"a": {}, "b": {}}}

# By the outcome that each must have. The wrong labels stand in for faults in the masks.
CASES = {
    "pass": {"schema": PERSON, "accept": ['{"café": "ab"}'], "reject": ["{}", '{"café": "ab"']},
    "pass_any_order": {"schema": ORDERED, "accept": ['{"b": 1, "a": 1}']},
    "unjudged": {"schema": {"type": "string", "pattern": "^(?!a)[ab]$"}},
    "unsatisfiable": {"schema": {"type": "integer", "minimum": 1, "maximum": 0}},
    "unreadable": {"schema": {}, "tests": [{"data": 1}]},
    "refused": {"schema": {"properties": {"a": {"type": "real"}}}},
    "valid_rejected": {"schema": {"maximum": 1}, "tests": [{"data": 2, "valid": True}]},
    "invalid_accepted": {"schema": {"maximum": 1}, "tests": [{"data": 1, "valid": False}]},
}
FAILURES = ["invalid_accepted", "valid_rejected", "refused", "unreadable"]


def lines(*cases):
    return "".join(json.dumps(case, ensure_ascii=False) + "\n" for case in cases)


def column(report, *fields):
    rows = [tuple(case[field] for field in fields) for case in report["cases"]]
    return rows if len(fields) > 1 else [row[0] for row in rows]


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    write("all.jsonl", lines(*({"id": name, **case} for name, case in CASES.items())))
    write("person.json", json.dumps(PERSON))
    return write


@pytest.fixture
def conform(tmp_path, write):
    return lambda *arguments, **options: maskwright("conform", *arguments, cwd=tmp_path, **options)


@pytest.fixture
def report(conform):
    def report(*arguments, status=0, **options):
        result = conform("--json", *arguments, **options)
        assert result.returncode == status, result.stdout + result.stderr
        return json.loads(result.stdout)

    return report


def test_each_case_gets_its_outcome(report):
    found = report("all.jsonl", status=1)
    assert found["version"] == 1
    assert column(found, "case", "name", "outcome") == [
        (line, name, name) for line, name in enumerate(CASES, 1)
    ]
    summary = found["summary"]
    assert (summary["cases"], summary["failed"], summary["instances"]) == (8, 4, 6)
    assert {name for name, count in summary["outcomes"].items() if count} == set(CASES)
    assert sum(summary["masks"]["buckets"]) == summary["masks"]["count"] > 0
    assert column(found, "pointer")[5] == "/properties/a/type"
    assert column(found, "document")[6:] == ["2", "1"]


def test_the_summary_starts_with_the_worst_failure(conform):
    text = conform("all.jsonl").stdout
    assert re.findall(r"^(\w+): all.jsonl:\d", text, re.MULTILINE) == FAILURES
    assert "8 cases, 4 failed" in text


def test_a_rejection_says_where_it_was_and_whether_the_label_is_in_doubt(report):
    wrong_label = {"schema": {"items": {"maximum": 1}}, "accept": ["[1, 2]"]}
    narrowed = {"schema": {"format": "regex"}, "accept": ['"(?<name>a)"']}
    first, second = column(report("-", input=lines(wrong_label, narrowed), status=1), "reason")
    assert first.endswith("so the label may be wrong")
    assert re.search(r"after \d+ bytes?$", second)
    found = report("-", input=lines({"regex": "a+", "accept": ["aaab"]}), status=1)
    assert "after 3 bytes;" in column(found, "reason")[0]


def test_unsatisfiable_fails_if_a_label_says_otherwise(report):
    found = report("-", input=lines({"schema": False, "accept": ["1"]}), status=1)
    assert column(found, "outcome") == ["refused"]


def test_labels_are_about_values_and_texts_are_taken_as_they_are(report):
    tests = '[{"data": [1.0, 1e2], "valid": true}]'
    case = f'{{"schema": {{"items": {{"type": "integer"}}}}, "tests": {tests}}}'
    assert column(report("-", "--indent", 1, input=case), "outcome") == ["pass"]
    spaced = lines({"schema": True, "accept": ["[1,2]"], "reject": ["[1, 2]"]})
    report("-", "--whitespace", "compact", input=spaced)
    report("-", input=spaced, status=1)


def test_a_case_may_have_options_or_be_a_regex(report):
    options = {"key_order": "any", "resources": {"urn:a": ORDERED}}
    cases = lines(
        {"schema": {"$ref": "urn:a"}, "options": options, "accept": ['{"b":1,"a":1}']},
        {"regex": "[a-c]{2}", "accept": ["ab"], "reject": ["a", "abc"]},
    )
    assert column(report("-", input=cases), "outcome", "samples") == [("pass", 4)] * 2


def test_a_folder_is_searched_for_every_kind_of_file(report, write):
    labelled = {"description": "bench", "schema": PERSON, "tests": [{"data": 1, "valid": False}]}
    write("in/a.JSON", json.dumps(PERSON))
    write("in/b.jsonl.gz", gzip.compress(lines(PERSON, labelled).encode()))
    write("in/c.ndjson", lines(True))
    write("in/deeper/bench.json", json.dumps(labelled, indent=2))
    write("in/lines.json", lines(PERSON, PERSON))
    write("in/pretty.jsonl", json.dumps(PERSON, indent=2))
    write("in/.hidden.json", "{")
    write("in/README.md", "{")
    assert column(report("in", "in/a.JSON"), "file", "case", "instances") == [
        ("in/a.JSON", 1, 0),
        ("in/b.jsonl.gz", 1, 0),
        ("in/b.jsonl.gz", 2, 1),
        ("in/c.ndjson", 1, 0),
        ("in/deeper/bench.json", 1, 1),
        ("in/lines.json", 1, 0),
        ("in/lines.json", 2, 0),
        ("in/pretty.jsonl", 1, 0),
    ]


def test_the_official_suite_is_read_by_its_conventions(report, write):
    def group(schema, data, valid):
        return {"description": "g", "schema": schema, "tests": [{"data": data, "valid": valid}]}

    remote = {"$ref": "http://localhost:1234/sub/one.json"}
    groups = [
        group({"const": 1}, 2, True),
        group({"format": "date"}, "x", True),
        group(ORDERED, {"b": 1, "a": 1}, True),
        group(remote, 2, False),
    ]
    write("suite/remotes/sub/one.json", '{"enum": [1]}')
    write("suite/tests/draft4/a.json", json.dumps(groups))
    formats = [group({"format": "date"}, "x", False)]
    write("suite/tests/draft4/optional/format/date.json", json.dumps(formats))
    assert column(report("suite/tests"), "outcome") == ["pass"] * 5


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_encodings_and_blank_lines_change_nothing(report, write, encoding, line_end):
    text = "\n" + lines(CASES["pass"]) + " \t\n" + lines(PERSON).strip()
    write("saved.jsonl", text.replace("\n", line_end).encode(encoding))
    found = column(report("saved.jsonl"), "case", "outcome", "instances")
    assert found == [(2, "pass", 3), (4, "pass", 0)]


def test_wrapped_schemas_are_unwrapped(report):
    found = report("-", input=lines(PERSON, *(wrapper for _, wrapper in WRAPPERS)))
    assert column(found, "wrapped_at") == ["", *(pointer for pointer, _ in WRAPPERS)]
    assert len(set(column(found, "document"))) == 1


def test_a_schema_that_constrains_nothing_passes_with_a_warning(conform, report):
    assert "warning: 1 case" in conform("-", input='{"Schema": {}}').stdout
    assert "any JSON" in report("-", input='{"a": 1}')["cases"][0]["warnings"][0]["reason"]


def test_a_bad_file_or_line_costs_only_itself(report, write, tmp_path):
    numbers = lines(*({"const": 7**n} for n in range(20)))
    write("in/binary.json", bytes(range(256)))
    write("in/cut.jsonl.gz", gzip.compress(numbers.encode(), compresslevel=0)[:55])
    write("in/deep.json", "[" * 100_000)
    write("in/empty.jsonl", "")
    write("in/good.json", "true")
    write("in/latin.jsonl", b'{"const": "\xe9"}\n{"const": 1}\n')
    (tmp_path / "in/link.json").symlink_to("nowhere")
    os.mkfifo(tmp_path / "in/pipe.json")
    assert column(report("in", status=1), "file", "outcome") == [
        ("in/binary.json", "unreadable"),
        *[("in/cut.jsonl.gz", "pass")] * 3,
        ("in/cut.jsonl.gz", "unreadable"),
        ("in/deep.json", "unreadable"),
        ("in/empty.jsonl", "unreadable"),
        ("in/good.json", "pass"),
        ("in/latin.jsonl", "unreadable"),
        ("in/latin.jsonl", "pass"),
        ("in/link.json", "unreadable"),
    ]
    report("in/binary.json", status=2)


def test_a_case_that_takes_too_long_is_stopped(report):
    found = report("person.json", "--samples", 2**31 - 1, "--timeout", 0.05, status=1)
    assert column(found, "outcome") == ["timeout"]


def test_samples_are_valid_and_depend_only_on_the_seed(report, write):
    schemas = [{**PERSON, "title": str(n)} for n in range(7)]
    write("many.jsonl", lines(*schemas))

    def samples(*flags):
        return column(report("many.jsonl", *flags), "case", "document")

    whole = samples("--seed", 5, "--jobs", 1)
    for _, document in whole:
        jsonschema.validate(json.loads(document), PERSON)
    assert samples("--seed", 5, "--jobs", 3) == whole != samples("--seed", 6)
    for shard in range(3):
        assert samples("--seed", 5, "--shard", f"{shard + 1}/3") == whole[shard::3]
    assert samples("--shard", "9/9") == []


def test_a_tokenizer_supplies_the_tokens(report, write):
    vocabulary = {token: i for i, token in enumerate(["</s>", "a", "b", "abab"])}
    tokenizer = {
        "model": {"type": "BPE", "vocab": vocabulary},
        "decoder": {"type": "ByteLevel"},
        "added_tokens": [{"id": 0, "content": "</s>", "special": True}],
    }
    write("tokenizer/tokenizer.json", json.dumps(tokenizer))
    write("tokenizer/tokenizer_config.json", '{"eos_token": "</s>"}')
    cases = lines({"regex": "(ab)+", "accept": ["abababab"]}, {"regex": "a|c", "accept": ["c"]})
    found = report("-", "--tokenizer", "tokenizer", "--samples", 0, input=cases)
    assert column(found, "outcome") == ["pass", "unjudged"]
    assert found["summary"]["masks"]["count"] == 3


def test_a_model_writes_the_samples(report, tiny_model):
    flags = ["--model", tiny_model, "--threads", 1, "--samples", 2, "--spare-tokens", 20]
    found = report("all.jsonl", *flags, status=1)
    assert column(found, "outcome") == list(CASES)
    assert column(found, "samples") == [2, 2, 2, 0, 0, 0, 0, 0]

    def sample(seed):
        return column(report("person.json", *flags, "--seed", seed), "document")[0]

    jsonschema.validate(json.loads(sample(1)), PERSON)
    assert sample(1) == sample(1) != sample(2)


def test_a_schema_too_long_for_the_context_is_unjudged(report, tiny_model):
    flags = ["--model", tiny_model, "--threads", 1, "--context", 256]
    found = report("-", *flags, input=lines({"regex": "[a-z]{5000}"}, PERSON))
    assert column(found, "outcome") == ["unjudged", "pass"]


@pytest.mark.parametrize("name", ["it's $a (b).jsonl", "-dash.jsonl", "tab\t'\\n\x1b.jsonl"])
def test_each_failure_has_a_command_that_reproduces_it(conform, write, tmp_path, name):
    needs_flags = {"schema": {"$ref": "urn:p", "maxProperties": 0}, "reject": ['{"café":"ab"}']}
    write(name, lines(*CASES.values(), needs_flags))
    flags = ["--dialect=draft7", "--no-assert-formats", "--resource", "urn:p=person.json"]
    result = conform(*flags, "--seed", 3, "--report", "out.json", "--shard", "1/1", "--", name)
    written = (tmp_path / "out.json").read_text()
    failures = [case for case in json.loads(written)["cases"] if "reproduce" in case]
    assert len(failures) == 5
    for failure in failures:
        assert f"reproduce: {failure['reproduce']}\n" in result.stdout
        again = run("bash", "-c", failure["reproduce"] + " --json", cwd=tmp_path)
        assert again.returncode != 0
        fields = ("case", "outcome", "reason", "document")
        assert column(json.loads(again.stdout), *fields) == [tuple(map(failure.get, fields))]
    assert (tmp_path / "out.json").read_text() == written


HOSTILE = '</pre><script>alert(1)</script><img src="x"> ]]> & \x00\x1b\uffff'


@pytest.fixture
def hostile_report(conform, write, tmp_path):
    schema = {"properties": {HOSTILE: {"$ref": HOSTILE}}}
    write(
        "<b>.jsonl", lines({"id": HOSTILE, "schema": schema}, {"regex": "a", "accept": [HOSTILE]})
    )

    def read(name):
        assert conform("all.jsonl", "<b>.jsonl", "--report", name).returncode == 1
        return (tmp_path / name).read_text(encoding="utf-8")

    return read


def test_junit_tells_failures_from_errors(hostile_report):
    root = ElementTree.fromstring(hostile_report("new/folder/out.xml"))
    assert [root.get(total) for total in ("tests", "failures", "errors")] == ["10", "5", "1"]
    assert [suite.get("name") for suite in root] == ["all.jsonl", "<b>.jsonl"]
    assert [error.get("type") for error in root.iter("error")] == ["unreadable"]
    assert all("--case" in failure.text for failure in root.iter("failure"))
    assert "<script>" in root[1][0].get("name")


def test_the_page_is_self_contained_and_text_stays_text(hostile_report):
    tags, attributes, texts = set(), set(), []

    class Page(html.parser.HTMLParser):
        def handle_starttag(self, tag, pairs):
            tags.add(tag)
            attributes.update(name for name, _ in pairs)

        def handle_data(self, data):
            texts.append(data)

    page = hostile_report("out.HTML")
    Page().feed(page)
    assert not tags & {"script", "img", "link"}
    assert not attributes & {"src", "href"}
    assert "url(" not in page
    assert {"Outcomes", "Causes", "Timings", "Failures", *CASES} <= set(texts)
    assert any('<script>alert(1)</script><img src="x">' in text for text in texts)
    assert any("<b>.jsonl" in text for text in texts)


def test_a_report_is_never_read_as_input_or_written_over_one(conform, report, tmp_path):
    for _ in range(2):
        assert report(".", "--report", "out.json", status=1)["summary"]["cases"] == len(CASES) + 1
    result = conform(".", "--report", "person.json")
    assert (result.returncode, "overwrite" in result.stderr) == (2, True)
    assert json.loads((tmp_path / "person.json").read_text()) == PERSON


def test_only_a_terminal_gets_a_progress_bar(conform, tmp_path):
    assert "\r" not in conform("all.jsonl").stderr
    reader, terminal = pty.openpty()
    command = [BUILD / "maskwright", "conform", "all.jsonl"]
    subprocess.run(command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=terminal)
    os.close(terminal)
    shown = ""
    with contextlib.suppress(OSError):  # A terminal ends with EIO.
        while piece := os.read(reader, 4096):
            shown += piece.decode()
    os.close(reader)
    assert shown.endswith("\r\x1b[K")
    assert f"checking [{'#' * 10}{'.' * 10}] 4/8" in shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.json"], "cannot read missing.json: No such file"),
        (["--shard", "0/2"], "--shard"),
        (["--shard", "3/2"], "--shard"),
        (["--shard", "1"], "--shard"),
        (["--case", 2], "no case 2"),
        (["--samples", -1], "--samples"),
        (["--tokenizer", "missing"], "missing"),
        (["--tokenizer", "a", "--model", "b"], "excludes"),
        (["--report", "person.json/out.json"], "cannot write"),
    ],
)
def test_bad_usage_exits_with_2(conform, arguments, message):
    result = conform("person.json", *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
