"""The package's CUDA paths, with real torch and transformers, on the emulated device."""

import numpy as np
import pytest
import torch

import maskwright as mw
import test_cuda_tensors
from cases import UNIQUE, check
from emulated_torch import HAS_KERNELS, LIBRARY, emulated_gpu, through_the_gpu
from maskwright.integrations.transformers import LogitsProcessor, compiler_for
from test_transformers import random_model

assert HAS_KERNELS, "run this with build/python-emulated on PYTHONPATH"

pytestmark = pytest.mark.filterwarnings("error:maskwright will mask")


class TestEmulatedTensors(test_cuda_tensors.CudaTensorCases):
    __test__ = True
    draws = 150

    def setUp(self):
        context = emulated_gpu()
        self.gpu = context.__enter__()
        self.addCleanup(context.__exit__, None, None, None)
        super().setUp()

    def test_nothing_from_the_host_waits_for_the_device(self):
        logits = self.logits()[:, :64]
        mw.apply_mask(logits, np.ones(2, np.int32), [1, 2])
        mw.sample(logits, torch.ones(2, dtype=torch.int32), top_k=[1, 2, 3, 4, 5])
        assert self.gpu.uploaded_bytes == 8 + 8 + 8 + 40
        assert self.gpu.blocking_uploads == 0


def test_transformers_uploads_only_recipes(tokenizer):
    model = random_model(tokenizer, 0)
    constraint = compiler_for(model, tokenizer).json_schema(UNIQUE)
    inputs = tokenizer(["Colours:", "More colours:"], padding=True, return_tensors="pt")

    def generate(processor):
        output = model.generate(**inputs, logits_processor=[processor], max_new_tokens=20)
        return output[:, inputs.input_ids.shape[1] :]

    expected = generate(LogitsProcessor(constraint, 20))
    check(tokenizer.decode(expected[0], skip_special_tokens=True), UNIQUE)
    for _ in range(2):  # The first run makes the sets resident.
        before = LIBRARY.emulated_uploaded_bytes()
        assert torch.equal(generate(through_the_gpu(LogitsProcessor(constraint, 20))), expected)
    uploaded = LIBRARY.emulated_uploaded_bytes() - before
    assert 0 < uploaded < expected.numel() * 4 * constraint.mask_words / 10
