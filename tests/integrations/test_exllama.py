"""ExLlama's Python classes, with its CUDA extension left out: nothing here calls into that."""

import importlib.machinery
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import MagicMock

import pytest
import torch

import maskwright as mw
import snippets
from cases import SCHEMAS, check
from maskwright.integrations._torch import mask_with_torch

for name in ("exllamav2_ext", "exllamav3_ext"):
    spec = importlib.machinery.ModuleSpec(name, loader=object(), origin=f"{name}.so")
    sys.modules[name] = MagicMock(__spec__=spec)

import exllamav2  # noqa: E402
import exllamav3  # noqa: E402

from maskwright.integrations import exllamav2 as v2  # noqa: E402
from maskwright.integrations import exllamav3 as v3  # noqa: E402

BUDGET = 40


@pytest.fixture(scope="module")
def compiler(model_folder):
    torch.manual_seed(0)
    return mw.Compiler(mw.Vocabulary.load(model_folder))


@pytest.fixture(scope="module")
def tokenizer2(model_folder):
    return exllamav2.ExLlamaV2Tokenizer(exllamav2.ExLlamaV2Config(model_folder))


@pytest.fixture(scope="module")
def tokenizer3(model_folder):
    return exllamav3.Tokenizer.from_config(exllamav3.Config.from_directory(model_folder))


@pytest.mark.parametrize("schema", SCHEMAS)
def test_v2_masks_logits(compiler, tokenizer2, schema):
    constrained = v2.Filter(None, tokenizer2, compiler.json_schema(schema), BUDGET)
    for _ in range(2):
        constrained.begin("")
        tokens = []
        while tokens[-1:] != [tokenizer2.eos_token_id]:
            assert constrained.can_mask_logits() and constrained.get_next(mask=True)
            logits = constrained.mask_logits(torch.randn(compiler.vocabulary.size + 32))
            constrained.feed(logits.argmax().view(1, 1))
            tokens.append(int(logits.argmax()))
        assert len(tokens) <= BUDGET
        check(tokenizer2.decode(torch.tensor(tokens[:-1])), schema)


def test_v2_lists_tokens_and_clones(compiler, tokenizer2):
    first = v2.Filter(None, tokenizer2, compiler.regex("7"))
    [seven] = tokenizer2.encode("7")[0].tolist()
    with ThreadPoolExecutor(1) as pool:
        first.background_next(pool)
        second = first.clone()
        assert first.get_next() == ([seven], [])
    first.feed(seven)
    assert first.get_next()[0] == compiler.vocabulary.eos_token_ids
    assert second.get_next()[0] == [seven]
    with pytest.raises(ValueError, match="expected the end"):
        first.feed(seven)


def run_v3(constrained, size):
    tokens, has_ended = [], False
    while not has_ended:
        logits = torch.randn(1, size)
        mask_with_torch(logits, constrained.get_next_logit_mask())
        tokens.append(int(logits.argmax()))
        has_ended = constrained.feed(tokens[-1])
    return tokens


@pytest.mark.parametrize("schema", SCHEMAS)
def test_v3_rewinds_across_the_end_and_its_trigger(compiler, tokenizer3, schema):
    size, trigger = compiler.vocabulary.size, 1
    constrained = v3.Filter(tokenizer3, compiler.json_schema(schema), BUDGET, trigger)
    assert not constrained.feed(500) and not constrained.feed(trigger)
    tokens = run_v3(constrained, size)
    constrained.rewind(5)
    tokens = tokens[:-5] + run_v3(constrained, size)
    assert len(tokens) <= BUDGET
    check(tokenizer3.decode(torch.tensor(tokens[:-1])), schema)

    constrained.rewind(len(tokens) + 1)
    assert not constrained.is_active
    constrained.feed(trigger)
    check(tokenizer3.decode(torch.tensor(run_v3(constrained, size)[:-1])), schema)


def test_the_docs(model_folder, tokenizer2, tokenizer3, tmp_path, monkeypatch):
    """In this process, where the packages load without their extensions."""
    (tmp_path / "path/to").mkdir(parents=True)
    (tmp_path / "path/to/model").symlink_to(model_folder)
    monkeypatch.chdir(tmp_path)
    page = snippets.snippets_in(snippets.ROOT / "docs/integrations.md")
    [snippet] = [snippet for snippet in page if snippet.needs == ["exllamav3"]]
    names = {}
    exec(snippet.text, names)
    assert names["filters_for_v2"](None, tokenizer2)[0].get_next()[0]
    assert names["filters_for_v3"](tokenizer3)[0].get_next_logit_mask().any()
