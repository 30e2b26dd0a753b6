"""Converting and caching Hugging Face folders."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import folders
from folders import END_OF_TEXT, THINK, TURN_END, TURN_START, amend, write_folder
from probe import LoadError, describe, probe, run, user

HI = 256


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def folder(tmp_path):
    write_folder(tmp_path / "tiny")
    return tmp_path / "tiny"


def prompt(model, text="hi"):
    return run(model, {"messages": [user(text)]})[0]["prompt"]


def relative_error(model, weights):
    forced = [65, 200, 7, HI]
    reply = run(model, {"messages": [user("hi, what is in this folder?")], "forced": forced})[0]
    expected = folders.reference_logits(weights, reply["prompt"] + forced)[-len(forced) - 1 :]
    return np.linalg.norm(reply["logits"] - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize(
    ("architecture", "options"),
    [
        ("llama", {}),
        ("llama", {"tied": True, "dtype": "BF16"}),
        ("qwen2", {"dtype": "F16", "shards": 3}),
        ("qwen3", {"tied": True}),
    ],
)
def test_logits_match_the_reference(tmp_path, architecture, options):
    weights = write_folder(tmp_path / "m", architecture, **options)
    probe("float32", tmp_path / "m", tmp_path / "exact.gguf")
    assert relative_error(tmp_path / "exact.gguf", weights) < 0.01
    assert relative_error(tmp_path / "m", weights) < 0.05


def test_end_tokens_come_from_the_generation_config(folder):
    amend(folder / "config.json", eos_token_id=2)
    amend(folder / "generation_config.json", eos_token_id=[END_OF_TEXT, THINK, TURN_START])
    ends = [END_OF_TEXT, TURN_START, TURN_END, THINK]
    assert describe(f"{folder}/") == {"name": "tiny", "end_tokens": ends}
    (folder / "generation_config.json").unlink()
    assert describe(folder)["end_tokens"] == [2, TURN_END]


def test_the_library_and_the_server_agree_on_control_and_end_tokens(folder):
    more = ["<|eot_id|>", "<tool_call>", "[CALL]", "<table>", "word"]
    added = folders.tokenizer()["added_tokens"]
    added += [{"id": id, "content": text} for id, text in enumerate(more, THINK + 1)]
    amend(folder / "tokenizer.json", added_tokens=added)
    amend(folder / "tokenizer_config.json", chat_template="{{ messages[0].content }}<|eot_id|>")
    [both] = probe("vocabularies", folder)
    assert both["server"] == both["library"]
    assert both["server"]["end_tokens"] == [END_OF_TEXT, TURN_END, THINK + 1]
    assert both["server"]["names"][THINK:][:6] == ["<think>", *more[:3], "", ""]


def test_each_place_for_a_chat_template(folder):
    assert prompt(folder) == [TURN_START, HI, TURN_END]
    named = [{"name": "tool_use", "template": "a"}, {"name": "default", "template": "b"}]
    amend(folder / "tokenizer_config.json", chat_template=named)
    assert prompt(folder) == list(b"b")
    (folder / "chat_template.jinja").write_text("c\n")
    assert prompt(folder) == list(b"c")
    (folder / "chat_template.jinja").unlink()
    (folder / "tokenizer_config.json").unlink()
    assert prompt(folder, "x") == list(b"User: x\n\nAssistant:")


def test_normalizer_and_stripping_tokens(folder):
    added = folders.tokenizer()["added_tokens"]
    added[1]["rstrip"] = added[2]["lstrip"] = True
    amend(folder / "tokenizer.json", normalizer={"type": "NFC"}, added_tokens=added)
    assert prompt(folder, " e\u0301\n") == [TURN_START, *"é".encode(), TURN_END]


@pytest.mark.parametrize(
    ("stages", "expected"),
    [
        ({"normalizer": {"type": "Prepend"}}, ["▁a", "b", "<s>", "▁a", "▁", "<0x21>"]),
        (
            {"pre_tokenizer": {"type": "Metaspace", "prepend_scheme": "first"}},
            ["▁a", "b", "<s>", "a", "▁", "<0x21>"],
        ),
        ({}, ["ab", "<s>", "a", "▁", "<0x21>"]),
    ],
)
def test_sentencepiece(folder, stages, expected):
    pieces = ["<unk>", "<s>", "</s>", *(f"<0x{b:02X}>" for b in range(256))]
    pieces += ["▁", "a", "b", "ab", "▁a"]
    vocab = {piece: id for id, piece in enumerate(pieces)}
    model = {"type": "BPE", "byte_fallback": True, "vocab": vocab, "merges": ["▁ a", "a b"]}
    folders.write_json(folder / "tokenizer.json", {"model": model} | stages)
    (folder / "generation_config.json").unlink()
    amend(folder / "tokenizer_config.json", bos_token={"content": "<s>"}, eos_token="</s>")
    amend(folder / "tokenizer_config.json", chat_template="ab{{ bos_token }}a !")
    assert [pieces[id] for id in prompt(folder)] == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_editors_save_them(folder, encoding):
    (folder / "chat_template.jinja").write_text("{% if true %}\né\n{% endif %}\n", "utf-8")
    for path in [*folder.glob("*.json"), folder / "chat_template.jinja"]:
        path.write_text(path.read_text("utf-8"), encoding, newline="\r\n")
    assert prompt(folder) == list("é\n".encode())


def test_converts_once_and_again_after_a_change(folder, cache):
    with ThreadPoolExecutor() as pool:
        assert len(list(pool.map(describe, [folder] * 3))) == 3
    [first] = cache.rglob("*.gguf")
    written = first.stat().st_mtime_ns
    describe(folder)
    assert first.stat().st_mtime_ns == written

    # Another fine-tune, with the same size and the same time of modification.
    path = folder / "model.safetensors"
    before = path.stat()
    weights = folders.random_weights("llama", seed=1)
    folders.write_safetensors(path, weights)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert relative_error(folder, weights) < 0.05
    assert len(list(cache.rglob("*.gguf"))) == 1


@pytest.mark.parametrize(
    ("file", "changes", "message"),
    [
        ("config.json", {"model_type": "gpt2"}, "'gpt2', but only llama, qwen2 and qwen3"),
        ("config.json", {"hidden_size": None}, "config.json: hidden_size is missing"),
        ("config.json", {"hidden_size": "128"}, "hidden_size must be a whole number"),
        ("config.json", {"num_attention_heads": 0}, "num_attention_heads must be from 1"),
        ("config.json", {"intermediate_size": 96}, "is 80x128, but config.json implies 96x128"),
        ("config.json", {"num_hidden_layers": 3}, "the weights lack model.layers.2"),
        ("config.json", {"num_hidden_layers": 1}, "the weights hold model.layers.1"),
        ("config.json", {"vocab_size": 100}, "beyond the model's vocab_size"),
        ("config.json", {"hidden_act": "gelu"}, "hidden_act cannot be converted"),
        ("config.json", {"quantization_config": {}}, "quantization_config cannot be converted"),
        ("config.json", {"rope_scaling": {"type": "longrope"}}, "rope_scaling.type cannot be"),
        ("generation_config.json", {"eos_token_id": [999]}, r"eos_token_id\[0\] is beyond"),
        ("tokenizer.json", {"pre_tokenizer": {"type": "Whitespace"}}, "of an unknown kind"),
        ("tokenizer.json", {"normalizer": {"type": "Lowercase"}}, "of an unknown kind"),
        ("tokenizer.json", {"added_tokens": [{"id": 260, "content": "hi"}]}, "unusable token"),
        ("tokenizer_config.json", {"chat_template": "\n{% if %}"}, "chat template, line 2"),
    ],
)
def test_bad_settings_are_named(folder, file, changes, message):
    amend(folder / file, **changes)
    with pytest.raises(LoadError, match=message):
        describe(folder)


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("model.safetensors", lambda data: data[:-1], "is cut short"),
        ("model.safetensors", lambda data: data[:50], "is cut short"),
        ("model.safetensors", lambda data: b"", "is cut short"),
        ("model.safetensors", lambda data: b"version https://...", "Git LFS pointer"),
        ("model.safetensors", lambda data: data.replace(b"F32", b"I32"), "I32, not F32"),
        ("model.safetensors", lambda data: data.replace(b"[0, ", b"[4, "), "does not fit"),
        ("model.safetensors", None, "only safetensors are read"),
        ("config.json", lambda data: data[:-2] + b",}", "config.json is not valid JSON.* line"),
        ("config.json", lambda data: b"[]", "does not hold a JSON object"),
        ("config.json", None, "has no config.json"),
        ("tokenizer.json", None, "cannot read .*tokenizer.json"),
    ],
)
def test_damaged_files_are_named_and_nothing_is_cached(folder, cache, file, damage, message):
    if damage:
        (folder / file).write_bytes(damage((folder / file).read_bytes()))
    else:
        (folder / file).unlink()
    with pytest.raises(LoadError, match=message):
        describe(folder)
    assert [path.name for path in cache.rglob("*") if path.is_file()] in ([], ["lock"])


def test_an_unusable_cache_is_named(folder, cache):
    cache.write_text("a file")
    with pytest.raises(LoadError, match=f"cannot use {cache}"):
        describe(folder)
