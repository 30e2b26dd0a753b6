"""Each kind of vocabulary against its own tokenizer's decoding, token by token.

GGUF is in test_llama_cpp.py. MASKWRIGHT_TOKENIZERS may name a folder of more models, each a folder
with a tokenizer.json.gz.
"""

import gzip
import os
from base64 import b64encode
from pathlib import Path

import mistral_common
import pytest
import tiktoken.load
import tokenizers
import transformers
from mistral_common.tokens.tokenizers.base import SpecialTokenPolicy
from mistral_common.tokens.tokenizers.tekken import Tekkenizer

import maskwright as mw

TEKKEN = Path(mistral_common.__file__).parent / "data" / "tekken_240911.json"
MORE = os.environ.get("MASKWRIGHT_TOKENIZERS")


def texts_of(vocabulary):
    return [vocabulary.token_bytes(token) for token in range(vocabulary.size)]


def assert_decodes_alike(vocabulary, tokenizer):
    """tokenizers decodes only to text, so parts of characters are checked inside real text."""
    texts = texts_of(vocabulary)
    for token, added in tokenizer.get_added_tokens_decoder().items():
        if name := vocabulary.token_name(token):
            assert name == added.content
            texts[token] = b"" if added.special else name.encode()  # It skips only special tokens.
    first = tokenizer.token_to_id("a")  # A text's first space may be dropped.
    decoded = tokenizer.decode_batch([[first, token] for token in range(vocabulary.size)])
    assert [f"a{text.decode(errors='replace')}" for text in texts] == decoded

    sample = "".join(map(chr, [*range(0x21, 0xD800, 7), *range(0x10000, 0x110000, 997)]))
    tokens = [first, *tokenizer.encode(sample, add_special_tokens=False).ids]
    assert b"".join(texts[token] for token in tokens).decode(errors="replace") == tokenizer.decode(
        tokens
    )


def test_a_model_folder(model_folder):
    vocabulary = mw.Vocabulary.load(model_folder)
    declared = transformers.GenerationConfig.from_pretrained(model_folder).eos_token_id
    assert vocabulary.eos_token_ids == [declared]
    assert_decodes_alike(
        vocabulary, tokenizers.Tokenizer.from_file(f"{model_folder}/tokenizer.json")
    )


def test_a_transformers_tokenizer(tokenizer):
    assert_decodes_alike(mw.Vocabulary.from_transformers(tokenizer), tokenizer.backend_tokenizer)


@pytest.mark.parametrize("packed", sorted(Path(MORE).glob("*/tokenizer.json.gz")) if MORE else [])
def test_more_tokenizers(packed, tmp_path):
    path = tmp_path / "tokenizer.json"
    path.write_bytes(gzip.decompress(packed.read_bytes()))
    tokenizer = tokenizers.Tokenizer.from_file(str(path))
    added = tokenizer.get_added_tokens_decoder()
    end = max(token for token, entry in added.items() if entry.special)
    assert_decodes_alike(mw.Vocabulary.load(path, [end]), tokenizer)


@pytest.fixture(scope="module")
def tekken_texts():
    tekken = Tekkenizer.from_file(TEKKEN)
    return [tekken.id_to_byte_piece(t, SpecialTokenPolicy.IGNORE) for t in range(tekken.n_words)]


def test_tekken(tekken_texts):
    vocabulary = mw.Vocabulary.load(TEKKEN)
    assert texts_of(vocabulary) == tekken_texts
    tekken = Tekkenizer.from_file(TEKKEN)
    assert vocabulary.eos_token_ids == [tekken.eos_id]
    assert all(vocabulary.token_name(token) == tekken.id_to_piece(token) for token in range(20))


def test_mistrals_tokenizer_in_transformers_and_vllm(tekken_texts):
    from vllm.tokenizers.mistral import MistralTokenizer

    tokenizer = transformers.MistralCommonBackend(TEKKEN)
    for wrapper in (tokenizer, MistralTokenizer(tokenizer)):
        assert texts_of(mw.Vocabulary.from_transformers(wrapper)) == tekken_texts


def test_tiktoken(tekken_texts, tmp_path, monkeypatch):
    """Tekken's ranks are real ones of tiktoken's kind."""
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")
    path, pieces = tmp_path / "ranks.tiktoken", list(filter(None, tekken_texts))
    path.write_bytes(b"".join(b"%s %d\n" % (b64encode(p), rank) for rank, p in enumerate(pieces)))
    ranks = tiktoken.load.load_tiktoken_bpe(str(path))
    encoding = tiktoken.Encoding("test", pat_str=".", mergeable_ranks=ranks, special_tokens={})
    expected = encoding.decode_tokens_bytes(range(encoding.n_vocab))
    assert texts_of(mw.Vocabulary.load(path, [len(pieces)])) == [*expected, b""]
