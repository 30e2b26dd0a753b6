"""SGLang's masks for a GPU, on the emulated device."""

import json

import pytest
import torch
from sglang.srt.sampling.grammar_mask import build_grammar_mask

from cases import UNIQUE
from emulated_torch import GPU, LIBRARY, emulated_gpu
from test_sglang import SIZE, grammar


@pytest.mark.parametrize("is_reasoning", [False, True])
def test_sglang_uploads_a_bitmask_only_for_its_own_rows(sglang_backend, tokenizer, is_reasoning):
    backend = sglang_backend(
        tokenizer,
        SIZE,
        [tokenizer.eos_token_id],
        reasoning_parser="qwen3" if is_reasoning else None,
    )
    grammars = [
        None,
        grammar(backend, "json", json.dumps(UNIQUE)),
        grammar(backend, "regex", "[a-z ]{30}", is_reasoning),
    ]
    torch.manual_seed(0)
    for _ in range(6):
        expected = torch.randn(len(grammars), SIZE, dtype=torch.bfloat16)
        launches = LIBRARY.emulated_launches()
        with emulated_gpu() as gpu:
            logits = expected.to(GPU)
            gpu.uploaded_bytes = 0
            build_grammar_mask(grammars, vocab_size=SIZE, device="cuda").apply(logits)
            logits = logits.cpu()
        assert (gpu.uploaded_bytes > 0) == is_reasoning
        assert LIBRARY.emulated_launches() - launches == 2 + is_reasoning
        build_grammar_mask(grammars, vocab_size=SIZE, device="cpu").apply(expected)
        assert torch.equal(logits, expected)
        for row in (1, 2):
            grammars[row].accept_token(int(expected[row].argmax()))
