"""llama-cpp-python with a real model, and GGUF vocabularies against llama.cpp's decoding."""

import os
import subprocess
from pathlib import Path

import gguf
import pytest
from llama_cpp import Llama, LogitsProcessorList

import maskwright as mw
import snippets
from cases import MODEL, SCHEMAS, check
from maskwright.integrations.llama_cpp import LogitsProcessor, compiler_for

BUDGET = 40


@pytest.fixture(scope="module")
def llama():
    """Maskwright's command line downloads the model, and leaves it in its cache as GGUF."""
    program = Path(os.environ["MASKWRIGHT_BUILD_DIR"], "maskwright")
    subprocess.run([program, "generate", "--model", MODEL, "--choice", "a", "b", "Hi"], check=True)
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "maskwright/models")
    path = max(cache.glob(f"converted/{Path(MODEL).name}-*/*.gguf"), key=os.path.getmtime)
    return Llama(str(path), n_threads=1, n_threads_batch=1, verbose=False)


@pytest.mark.parametrize("schema", SCHEMAS)
def test_one_processor_serves_several_chats(llama, schema):
    processor = LogitsProcessor(compiler_for(llama).json_schema(schema), BUDGET)
    for prompt in ("Hello", "Hello", "Tell me a long story."):
        [choice] = llama.create_chat_completion(
            [{"role": "user", "content": prompt}],
            logits_processor=LogitsProcessorList([processor]),
            max_tokens=BUDGET,
            temperature=1,
            seed=0,
        )["choices"]
        assert choice["finish_reason"] == "stop"
        check(choice["message"]["content"], schema)


def assert_decodes_alike(llama):
    vocabulary = mw.Vocabulary.load(llama.model_path, added_tokens_as_text=True)
    assert vocabulary.size == llama.n_vocab()
    assert llama.token_eos() in vocabulary.eos_token_ids
    # After another token, since a text's first space may be dropped.
    [first] = [token for token in range(vocabulary.size) if vocabulary.token_bytes(token) == b"a"][
        :1
    ]
    for token in range(vocabulary.size):
        expected = llama.detokenize([first, token])[1:]
        if len(vocabulary.token_bytes(token)) <= 32:  # The size of detokenize()'s buffer.
            assert vocabulary.token_bytes(token) == expected, token


def test_byte_level_vocabulary(llama):
    assert_decodes_alike(llama)


def test_sentence_piece_vocabulary(tmp_path):
    kinds = gguf.TokenType
    tokens = {"<unk>": kinds.UNKNOWN, "<s>": kinds.CONTROL, "</s>": kinds.CONTROL}
    tokens |= {f"<0x{byte:02X}>": kinds.BYTE for byte in range(256)}
    tokens |= dict.fromkeys(["▁", "▁the", "é▁▁"], kinds.NORMAL)
    tokens |= {"<table>": kinds.USER_DEFINED, "  ": kinds.USER_DEFINED, "<spare>": kinds.UNUSED}
    writer = gguf.GGUFWriter(tmp_path / "vocabulary.gguf", "llama")
    writer.add_tokenizer_model("llama")
    writer.add_token_list(list(tokens))
    writer.add_token_types(list(tokens.values()))
    writer.add_eos_token_id(2)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()
    assert_decodes_alike(Llama(str(tmp_path / "vocabulary.gguf"), vocab_only=True, verbose=False))


def test_the_docs(llama, tmp_path):
    snippets.run_those_that_need("llama_cpp", tmp_path, {"model.gguf": llama.model_path})
