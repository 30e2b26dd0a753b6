"""Grammars in `check` and `conform`."""

import gzip
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from programs import maskwright
from saved_schemas import ENCODINGS
from saved_tags import Json, between, structural_tag

GBNF = '# Sums.\nroot ::= "é=" sum\nsum ::= sum "+" sum | [0-9] | "(" sum ")"\n'
LARK = '// Sums.\nstart: "é=" sum\nsum: sum "+" sum\n  | /[0-9]/ | "(" sum ")"\n%ignore " "\n'
TYPO = 'root ::= "a"\n  | valeu\nvalue ::= "b"\n'
CARET = "      | valeu\n        ^\n"


def check(saved: str, *flags: object) -> Json:
    [entry] = json.loads(maskwright("check", "--json", *flags, "-", input=saved).stdout)["schemas"]
    return entry


def conform(cases: list[Json], *flags: object) -> list[Json]:
    lines = "".join(json.dumps(case) + "\n" for case in cases)
    return json.loads(maskwright("conform", "--json", *flags, "-", input=lines).stdout)["cases"]


def in_tag(grammar: str) -> Json:
    return structural_tag(between("<a>", {"type": "grammar", "grammar": grammar}, "</a>"))


def test_a_folder_gives_its_grammars_beside_its_schemas(tmp_path: Path) -> None:
    files = {"a.gbnf": GBNF, "b.EBNF": LARK, "c.json": "true", "d.lark": LARK, "e.txt": GBNF}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "f.gbnf.gz").write_bytes(gzip.compress(GBNF.encode()))
    report = json.loads(maskwright("conform", "--json", ".", cwd=tmp_path).stdout)
    assert report["version"] == 1
    assert [(each["file"], each["notation"]) for each in report["cases"]] == [
        ("./a.gbnf", "grammar"),
        ("./b.EBNF", "grammar"),
        ("./c.json", "schema"),
        ("./d.lark", "grammar"),
        ("./f.gbnf.gz", "grammar"),
    ]
    assert {(each["outcome"], each["samples"]) for each in report["cases"]} == {("pass", 4)}


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(("name", "text"), [("a.gbnf", GBNF), ("a.lark", LARK), ("a.txt", LARK)])
def test_check_reads_a_grammar_saved_on_windows(
    tmp_path: Path, encoding: str, name: str, text: str
) -> None:
    (tmp_path / name).write_bytes(text.replace("\n", "\r\n").encode(encoding))
    done = maskwright("check", name, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, f"{name}: exact\n  shortest document: é=0\n")


def test_yaml_with_a_property_named_start_is_not_a_grammar() -> None:
    assert check("properties:\n  start:\n    type: string\n")["notation"] == "schema"


def test_an_error_has_its_line_its_column_and_a_caret(tmp_path: Path) -> None:
    (tmp_path / "a.gbnf").write_text(TYPO)
    done = maskwright("check", "a.gbnf", cwd=tmp_path)
    assert done.returncode == 1
    assert done.stdout.startswith("a.gbnf: refused\n  invalid at line 2, column 5: ")
    assert done.stdout.endswith("did you mean 'value'?\n" + CARET)

    flags = ["--report", "r.xml", "--report", "r.html", "--report", "r.json"]
    assert CARET in maskwright("conform", "a.gbnf", *flags, cwd=tmp_path).stdout
    failure = ElementTree.parse(tmp_path / "r.xml").find(".//failure")
    assert failure.get("message").endswith("'value'?") and "valeu\n      ^" in failure.text
    assert "valeu\n      ^</pre>" in (tmp_path / "r.html").read_text()
    [cause] = json.loads((tmp_path / "r.json").read_text())["summary"]["causes"]
    assert "line" not in cause["reason"] and "\n" not in cause["reason"]


def test_an_error_inside_a_tag_also_has_its_pointer() -> None:
    output = maskwright("check", "-", input=json.dumps(in_tag(TYPO))).stdout
    assert "invalid at /format/content: line 2, column 5: " in output
    assert output.endswith(CARET)


def test_warnings_are_reported_and_fail_a_strict_check() -> None:
    text = 'start: %json {"type": "string", "minlength": 1}\nspare: "a"\n'
    for saved, pointer in ((text, ""), (json.dumps(in_tag(text)), "/format/content")):
        typo, unused = check(saved)["warnings"]
        assert typo["pointer"] == unused["pointer"] == pointer
        assert typo["reason"].startswith("line 1, ") and "'minLength'" in typo["reason"]
        assert unused["reason"].startswith("line 2, ") and "'spare'" in unused["reason"]
    assert conform([{"grammar": text}])[0]["warnings"] == check(text)["warnings"]
    assert maskwright("check", "-", input=text).returncode == 0
    assert maskwright("check", "--strict", "-", input=text).returncode == 1


def test_conform_replays_labelled_texts() -> None:
    cases = {
        "pass": {"grammar": LARK, "syntax": "lark", "accept": ["é= 1+(2)"], "reject": ["é=(1"]},
        "valid_rejected": {"grammar": GBNF, "accept": ["é= 1"]},
        "invalid_accepted": {"structural_tag": in_tag(GBNF), "reject": ["<a>é=1+2</a>"]},
        "refused": {"grammar": LARK, "syntax": "gbnf"},
        "unreadable": {"grammar": GBNF, "syntax": "yacc"},
    }
    results = conform(list(cases.values()))
    assert [result["outcome"] for result in results] == list(cases)
    assert all("the label may be wrong" in result["reason"] for result in results[1:3])


def test_samples_of_a_grammar_inside_a_tag_are_judged(tiny_model: Path) -> None:
    results = conform([in_tag(GBNF), in_tag(LARK)], "--tokenizer", tiny_model, "--samples", 8)
    assert [(each["outcome"], each["samples"]) for each in results] == [("pass", 8)] * 2


def test_references_to_tokens_need_the_tokenizer(tiny_model: Path) -> None:
    text = 'root ::= <tool_result> "a"'
    without = check(text)
    assert without["status"] == "refused"
    assert "--tokenizer" in without["warnings"][0]["reason"]
    case = {"grammar": text, "accept": ["<tool_result>a"], "reject": ["a"]}
    [result] = conform([case], "--tokenizer", tiny_model)
    assert (result["outcome"], result["document"]) == ("pass", "<tool_result>a")


def test_a_model_writes_samples_of_a_grammar(tiny_model: Path) -> None:
    [result] = conform([{"grammar": GBNF}], "--model", tiny_model, "--spare-tokens", 12)
    assert (result["outcome"], result["samples"]) == ("pass", 4)
