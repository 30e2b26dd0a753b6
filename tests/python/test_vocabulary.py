import json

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


def test_a_malformed_file_is_a_value_error(folder):
    (folder / "tokenizer.json").write_text("{")
    with pytest.raises(ValueError):
        mw.Vocabulary.load(folder)


@pytest.mark.parametrize("token", [-1, 10**6])
def test_a_token_out_of_range(vocabulary, token):
    with pytest.raises(IndexError):
        vocabulary.token_bytes(token)
