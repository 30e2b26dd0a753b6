import json

import pytest

import outside
from programs import BUILD
from snippets import run


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """Moved after it is installed, as packagers do."""
    folder = tmp_path_factory.mktemp("installed")
    outside.install(folder / "staging")
    return (folder / "staging").rename(folder / "prefix")


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "tiny.gguf"
    run([BUILD / "make_tiny_model", path])
    return path


@pytest.fixture(scope="session")
def tokenizer_folder(tmp_path_factory):
    tokens = [*map(chr, range(33, 127)), "Ġ", "Ċ", "name", "</s>"]
    tokenizer = {
        "added_tokens": [{"id": len(tokens) - 1, "content": "</s>", "special": True}],
        "decoder": {"type": "ByteLevel"},
        "model": {"type": "BPE", "vocab": {t: i for i, t in enumerate(tokens)}, "merges": []},
    }
    folder = tmp_path_factory.mktemp("tokenizer")
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "generation_config.json").write_text(json.dumps({"eos_token_id": len(tokens) - 1}))
    return folder
