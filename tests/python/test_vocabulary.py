import gzip
import json
import struct
import types
from base64 import b64encode
from pathlib import Path

import pytest

import maskwright as mw


@pytest.fixture
def folder(tmp_path):
    byte_level = {"type": "ByteLevel", "add_prefix_space": False}
    tokenizer = {
        "added_tokens": [{"id": 3, "content": "<end>", "special": True}],
        "pre_tokenizer": byte_level,
        "decoder": byte_level,
        "model": {"type": "BPE", "vocab": {"a": 0, "Ġ": 1, "Ġa": 2}, "merges": ["Ġ a"]},
    }
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"eos_token": "<end>"}))
    return tmp_path


def test_loads_a_folder(folder):
    vocabulary = mw.Vocabulary.load(folder)
    assert (vocabulary.size, vocabulary.mask_words, vocabulary.eos_token_ids) == (4, 1, [3])
    assert [vocabulary.token_bytes(token) for token in range(4)] == [b"a", b" ", b" a", b""]


def test_loads_a_file_with_given_end_tokens_and_size(folder):
    vocabulary = mw.Vocabulary.load(str(folder / "tokenizer.json"), eos_token_ids=[3, 9], size=33)
    assert (vocabulary.size, vocabulary.mask_words, vocabulary.eos_token_ids) == (33, 2, [3, 9])


def test_a_missing_file_is_an_os_error(tmp_path):
    with pytest.raises(OSError, match="absent"):
        mw.Vocabulary.load(tmp_path / "absent.json")


def test_neither_a_path_nor_a_tokenizer_is_a_type_error():
    with pytest.raises(TypeError, match=r"a path or a tokenizers\.Tokenizer, not dict"):
        mw.Vocabulary.load({"a": 0})


def test_a_malformed_file_is_a_value_error(folder):
    (folder / "tokenizer.json").write_text("{")
    with pytest.raises(ValueError):
        mw.Vocabulary.load(folder)


@pytest.mark.parametrize("token", [-1, 10**6])
def test_a_token_out_of_range(vocabulary, token):
    with pytest.raises(IndexError):
        vocabulary.token_bytes(token)
    with pytest.raises(IndexError):
        vocabulary.token_name(token)


def texts_of(vocabulary):
    return [vocabulary.token_bytes(token) for token in range(vocabulary.size)]


def names_of(vocabulary):
    return [vocabulary.token_name(token) for token in range(vocabulary.size)]


def test_control_names_can_be_given():
    vocabulary = mw.Vocabulary([b"a", b"", b"<end>", b"\xff"], [2, 3], {1: "<é>"})
    assert names_of(vocabulary) == ["", "<é>", "<end>", "\ufffd"]
    with pytest.raises(ValueError, match="control token 4"):
        mw.Vocabulary([b"a", b""], [1], control_names={4: "<call>"})


@pytest.mark.parametrize("as_text", [False, True])
def test_added_markup_is_kept_out_of_strings_unless_asked_for_as_text(tmp_path, as_text):
    added = [{"id": 10, "content": "<end>", "special": True}, {"id": 11, "content": "<call>"}]
    vocab = {character: id for id, character in enumerate('"<>calxyzw')}
    text = json.dumps({"added_tokens": added, "model": {"vocab": vocab}})
    (tmp_path / "tokenizer.json").write_text(text)
    backend = types.SimpleNamespace(save=lambda path, pretty: Path(path).write_text(text))
    tokenizer = types.SimpleNamespace(backend_tokenizer=backend)
    options = {"added_tokens_as_text": True} if as_text else {}
    for vocabulary in (
        mw.Vocabulary.load(tmp_path, [10], **options),
        mw.Vocabulary.from_transformers(tokenizer, [10], 12, **options),
    ):
        assert names_of(vocabulary)[10:] == ["<end>", "" if as_text else "<call>"]
        matcher = mw.Compiler(vocabulary).json_schema({"type": "string"}).matcher()
        assert matcher.validate([0, 11]) == (2 if as_text else 1)


PIECES = [b"a", b"\xff\x00", b" ab", b"four"]


def test_tiktoken_is_widened_to_hold_its_end_tokens(tmp_path):
    lines = (b"%s %d\n" % (b64encode(piece), rank) for rank, piece in enumerate(PIECES))
    (tmp_path / "tiktoken.model").write_bytes(b"".join(lines))
    with pytest.raises(ValueError, match="pass eos_token_ids"):
        mw.Vocabulary.load(tmp_path)
    assert texts_of(mw.Vocabulary.load(tmp_path, [5])) == [*PIECES, b"", b""]
    added = {
        4: {"content": "<call>"},
        5: {"content": "end", "special": True},
        9: {"content": "<x>"},
    }
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"added_tokens_decoder": added}))
    assert names_of(mw.Vocabulary.load(tmp_path, [5]))[3:] == ["", "<call>", "end"]


def test_tekken_puts_control_tokens_first_and_drops_spare_ranks(tmp_path):
    tekken = {
        "config": {"default_vocab_size": 6, "default_num_special_tokens": 3},
        "vocab": [
            {"rank": rank, "token_bytes": b64encode(piece).decode()}
            for rank, piece in enumerate(PIECES)
        ],
        "special_tokens": [{"rank": 1, "token_str": "</s>"}],
    }
    (tmp_path / "tekken.json").write_text(json.dumps(tekken))
    vocabulary = mw.Vocabulary.load(tmp_path)
    assert texts_of(vocabulary) == [b"", b"", b"", *PIECES[:3]]
    assert vocabulary.eos_token_ids == [1]
    assert names_of(vocabulary)[:4] == ["", "</s>", "", ""]
    del tekken["special_tokens"]
    (tmp_path / "tekken.json").write_text(json.dumps(tekken))
    assert names_of(mw.Vocabulary.load(tmp_path))[:4] == ["<unk>", "<s>", "</s>", ""]


def gguf(model, typed_tokens):
    def string(text):
        return struct.pack("<Q", len(text.encode())) + text.encode()

    def array(kind, items):
        return struct.pack("<IIQ", 9, kind, len(items)) + b"".join(items)

    values = {
        "general.scale": struct.pack("<Id", 12, 0.5),
        "tokenizer.chat_template": struct.pack("<I", 8) + string("...<|im_end|>"),
        "tokenizer.ggml.model": struct.pack("<I", 8) + string(model),
        "tokenizer.ggml.tokens": array(8, [string(token) for token in typed_tokens]),
        "tokenizer.ggml.token_type": array(
            5, [struct.pack("<i", t) for t in typed_tokens.values()]
        ),
        "tokenizer.ggml.eos_token_id": struct.pack("<II", 4, 0),
    }
    head = b"GGUF" + struct.pack("<IQQ", 3, 0, len(values))
    return head + b"".join(string(key) + value for key, value in values.items())


def test_gguf_ignores_the_files_beside_it(folder):
    tokens = {"</s>": 3, "▁a": 1, "<0x0A>": 6, "<b>": 4, "<|im_end|>": 3, "[PAD5]": 4, "x": 5}
    (folder / "config.json").write_text('{"eos_token_id": 1}')
    (folder / "model.gguf").write_bytes(gguf("llama", tokens))
    vocabulary = mw.Vocabulary.load(folder / "model.gguf")
    assert texts_of(vocabulary) == [b"", b" a", b"\n", b"<b>", b"", b"", b""]
    assert vocabulary.eos_token_ids == [0, 4]


def test_gguf_names_its_control_tokens(tmp_path):
    path = tmp_path / "model.gguf"
    path.write_bytes(gguf("gpt2", {"</s>": 3, "<call>": 4, "<b>": 4, "[PAD3]": 4, "<|im_end|>": 1}))
    vocabulary = mw.Vocabulary.load(path)
    assert names_of(vocabulary) == ["</s>", "<call>", "", "", "<|im_end|>"]
    assert vocabulary.eos_token_ids == [0, 4]
    as_text = mw.Vocabulary.load(path, added_tokens_as_text=True)
    assert texts_of(as_text) == [b"", b"<call>", b"<b>", b"", b""]


def test_a_gguf_that_is_cut_anywhere_is_refused(tmp_path):
    whole, path = gguf("gpt2", {"</s>": 3, "Ġa": 1}), tmp_path / "model.gguf"
    path.write_bytes(whole)
    assert texts_of(mw.Vocabulary.load(path)) == [b"", b" a"]
    for size in range(4, len(whole)):
        path.write_bytes(whole[:size])
        with pytest.raises(ValueError, match="cut short"):
            mw.Vocabulary.load(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (gzip.compress(b"{}"), "no model.vocab"),
        (b"\n\x0e\n\x05<unk>", "this is not a"),
        (b"YQ== 0\nYg==\n", "every line"),
        (b"YQ== 0\nYg== 99999999\n", "every line"),
        (gguf("bert", {"a": 1}), "are supported"),
    ],
    ids=range(6),
)
def test_other_files_are_refused_by_name(tmp_path, content, message):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        mw.Vocabulary.load(tmp_path / "file", [0])


TIKTOKEN = "YQ== 0\nIGE= 1\n"
BYTE_LEVEL = '{"decoder": {"type": "ByteLevel"}, "model": {"vocab": {"a": 0, "Ġa": 1}}}'


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "content",
    [
        gguf("gpt2", {"a": 1, "Ġa": 1}),
        *(
            text.encode(encoding)
            for text in (TIKTOKEN, BYTE_LEVEL, "\n" * 300 + BYTE_LEVEL)
            for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be")
        ),
    ],
    ids=range(13),
)
def test_each_format_in_each_encoding_gzipped_or_not(tmp_path, content, pack):
    (tmp_path / "file").write_bytes(pack(content))
    assert texts_of(mw.Vocabulary.load(tmp_path / "file", [2], size=3)) == [b"a", b" a", b""]


def test_a_folder_may_hold_its_tokenizer_gzipped(folder):
    expected = mw.Vocabulary.load(folder)
    (folder / "tokenizer.json.gz").write_bytes(
        gzip.compress((folder / "tokenizer.json").read_bytes())
    )
    (folder / "tokenizer.json").unlink()
    for path in (folder, folder / "tokenizer.json.gz"):
        vocabulary = mw.Vocabulary.load(path)
        assert (texts_of(vocabulary), vocabulary.eos_token_ids) == (texts_of(expected), [3])


def test_the_files_beside_a_tokenizer_may_be_gzipped_too(folder):
    (folder / "generation_config.json").write_text('{"eos_token_id": 0}')
    for file in list(folder.iterdir()):
        Path(f"{file}.gz").write_bytes(gzip.compress(file.read_bytes()))
        file.unlink()
    assert mw.Vocabulary.load(folder).eos_token_ids == [0, 3]


def test_damaged_gzip_is_refused(tmp_path):
    (tmp_path / "file").write_bytes(gzip.compress(TIKTOKEN.encode())[:-6])
    with pytest.raises(OSError, match="cut short or damaged"):
        mw.Vocabulary.load(tmp_path / "file", [0])


def test_a_small_file_cannot_unpack_without_end(tmp_path):
    (tmp_path / "file").write_bytes(gzip.compress(b" " * 2**20) * 257)
    with pytest.raises(ValueError, match="more than 256 MiB"):
        mw.Vocabulary.load(tmp_path / "file", [0])
