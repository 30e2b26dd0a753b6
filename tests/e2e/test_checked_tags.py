"""Structural tags in `check` and `conform`."""

import json
from pathlib import Path

import pytest

from programs import maskwright
from saved_schemas import ENCODINGS
from saved_tags import (
    LEGACY,
    SHORTEST,
    TAG,
    TOWN,
    WRAPPED_TAGS,
    Json,
    between,
    structural_tag,
    text,
    value,
)

STYLES = [
    "json",
    "qwen_xml",
    "minimax_xml",
    "deepseek_xml",
    "deepseek_v4_1_xml",
    "glm_xml",
    "kimi_k3_xml",
    "cohere_xml",
    "minimax_m3_xml",
    "gemma",
    "pythonic",
]


def check(saved: object, *flags: object) -> Json:
    report = json.loads(maskwright("check", "--json", *flags, "-", input=json.dumps(saved)).stdout)
    assert report["version"] == 1
    [entry] = report["schemas"]
    return entry


def conform(cases: list[Json], *flags: object) -> list[Json]:
    lines = "".join(json.dumps(case) + "\n" for case in cases)
    report = json.loads(maskwright("conform", "--json", *flags, "-", input=lines).stdout)
    assert report["version"] == 1
    return report["cases"]


@pytest.mark.parametrize(("pointer", "saved"), WRAPPED_TAGS)
def test_check_finds_a_tag_however_it_was_saved(pointer: str, saved: object) -> None:
    entry = check(saved)
    assert (entry["notation"], entry["wrapped_at"]) == ("structural_tag", pointer)
    assert (entry["status"], entry["warnings"], entry["shortest"]) == ("exact", [], SHORTEST)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_check_reads_a_tag_saved_on_windows(tmp_path: Path, encoding: str) -> None:
    saved = json.dumps({"response_format": TAG}, indent=2, ensure_ascii=False)
    (tmp_path / "tag.json").write_bytes(saved.replace("\n", "\r\n").encode(encoding))
    assert maskwright("check", "tag.json", cwd=tmp_path).stdout == (
        f"tag.json: exact\n  the tag is at /response_format\n  shortest document: {SHORTEST}\n"
    )


@pytest.mark.parametrize(
    "saved",
    [
        {"format": {"type": "json_schema", "name": "town", "schema": TOWN}},
        {"format": value(TOWN)},
        {"properties": {"structural_tag": TAG["format"]["content"]["json_schema"]}},
    ],
)
def test_a_schema_is_not_taken_for_a_tag(saved: Json) -> None:
    entry = check(saved)
    assert (entry["notation"], entry["status"]) == ("schema", "exact")


def test_refusals_and_warnings_point_into_the_tag() -> None:
    elements = [{"type": "any_text", "exclude": ["a"]}, value({"type": "string", "minlength": 1})]
    warnings = check(structural_tag({"type": "sequence", "elements": elements}))["warnings"]
    assert [(each["pointer"], each["reason"].split("; ")[-1]) for each in warnings] == [
        ("/format/elements/0/exclude", "did you mean 'excludes'?"),
        ("/format/elements/1/json_schema/minlength", "did you mean 'minLength'?"),
    ]
    refused = check(LEGACY | {"triggers": ["<b"]})
    assert (refused["status"], refused["error"]["pointer"]) == ("refused", "/structures/0/begin")
    assert "structural_tag" in check(TAG["format"])["warnings"][0]["reason"]


def test_formats_over_tokens_need_the_tokenizer(tiny_model: Path) -> None:
    tag = structural_tag(
        between({"type": "token", "token": "<tool_result>"}, text("a"), "<|halt|>")
    )
    without = check(tag)
    assert without["status"] == "refused"
    assert "--tokenizer" in without["warnings"][0]["reason"]
    entry = check(tag, "--tokenizer", tiny_model)
    assert (entry["warnings"], entry["shortest"]) == ([], "<tool_result>a<|halt|>")
    assert conform([tag], "--tokenizer", tiny_model)[0]["outcome"] == "unjudged"


def test_conform_replays_labelled_texts() -> None:
    cases = {
        "pass": {"structural_tag": json.dumps(TAG), "accept": [SHORTEST], "reject": ["<a>{}</a>"]},
        "valid_rejected": {"structural_tag": TAG, "accept": [SHORTEST + " "]},
        "invalid_accepted": {"structural_tag": LEGACY, "reject": [SHORTEST]},
        "unreadable": {"structural_tag": TAG, "accept": [], "options": {"key_order": "any"}},
    }
    results = conform(list(cases.values()))
    assert [result["outcome"] for result in results] == list(cases)
    assert all("the label may be wrong" in result["reason"] for result in results[1:3])


@pytest.mark.parametrize("flag", ["--tokenizer"])
def test_control_tokens_are_replayed_and_sampled_by_name(tiny_model: Path, flag: str) -> None:
    tag = structural_tag(between("<tool_result>", text("a"), "<|endoftext|>"))
    whole = "<tool_result>a<|endoftext|>"
    case = {"structural_tag": tag, "accept": [whole], "reject": ["<tool_result>a"]}
    [result] = conform([case], flag, tiny_model)
    assert (result["outcome"], result["instances"], result["document"]) == ("pass", 2, whole)


def test_walks_enter_optional_calls_and_every_style_is_judged(tiny_model: Path) -> None:
    schema = {
        "properties": {"s": {"type": "string"}, "any": {}, "l": {"items": {"type": "number"}}},
        "required": ["s", "l"],
        "type": "object",
    }
    calls = [between("<call name=f>", value(schema, style=style), "</call>") for style in STYLES]
    tags = [structural_tag({"triggers": ["<call name="], "tags": [call]}) for call in calls]
    results = conform(tags, "--tokenizer", tiny_model, "--spare-tokens", 600)
    assert [result["outcome"] for result in results] == ["pass"] * len(STYLES)
    assert sum("<call name=f>" in result["document"] for result in results) > len(STYLES) / 2
