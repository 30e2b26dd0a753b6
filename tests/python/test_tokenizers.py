"""Tokenizer objects, of whichever version of `tokenizers` is installed."""

import json

import pytest

import maskwright as mw

tokenizers = pytest.importorskip("tokenizers")

BYTE_LEVEL = {
    "type": "ByteLevel",
    "add_prefix_space": False,
    "trim_offsets": False,
    "use_regex": True,
}


def tokenizer_of(model, **stages):
    text = json.dumps({"version": "1.0", "added_tokens": [], "model": model, **stages})
    return tokenizers.Tokenizer.from_str(text)


@pytest.fixture
def tokenizer():
    """It has no decoder, so only the pre-tokenizer says how its pieces are spelled."""
    model = {"type": "BPE", "vocab": {"a": 0, "Ġ": 1, "Ġa": 2}, "merges": [["Ġ", "a"]]}
    tokenizer = tokenizer_of(model, pre_tokenizer=BYTE_LEVEL)
    tokenizer.add_special_tokens(["end"])
    tokenizer.add_tokens(["<call>", "word"])
    return tokenizer


def spellings(vocabulary):
    return [vocabulary.token_name(t) or vocabulary.token_bytes(t) for t in range(vocabulary.size)]


@pytest.mark.parametrize("read", [mw.Vocabulary.load, mw.Vocabulary.from_transformers])
def test_a_tokenizer_is_read_with_the_tokens_that_were_added(tokenizer, read):
    assert spellings(read(tokenizer, [3])) == [b"a", b" ", b" a", "end", "<call>", b"word"]
    padded = read(tokenizer, [3], 7, added_tokens_as_text=True)
    assert spellings(padded)[3:] == ["end", b"<call>", b"word", b""]


def test_sentence_pieces():
    pieces = [["<unk>", 0.0], ["▁a", -1.0], ["<0x0A>", -2.0]]
    model = {"type": "Unigram", "unk_id": 0, "byte_fallback": True, "vocab": pieces}
    assert spellings(mw.Vocabulary.load(tokenizer_of(model), [0])) == ["<unk>", b" a", b"\n"]


def test_an_error_names_the_tokenizer_and_no_file(tokenizer):
    with pytest.raises(ValueError, match="declared for the tokenizer; pass eos_token_ids"):
        mw.Vocabulary.load(tokenizer)
