"""Torch tensors on a real GPU. It needs no pytest, so bench/gpu_check can run it as a script.

tests/integrations/test_emulated_cuda.py runs it on the emulated device.
"""

import unittest

import numpy as np

import maskwright as mw
from sampling_reference import SETTINGS, check_distribution

try:
    import torch
except ImportError:
    torch = None

ROWS, WIDTH = 5, 50257


class CudaTensorCases(unittest.TestCase):
    __test__ = False
    device = "cuda"
    draws = 40_000

    def setUp(self):
        shape = (ROWS, (WIDTH + 31) // 32)
        self.masks = np.random.default_rng(0).integers(-(2**31), 2**31, shape, dtype=np.int32)
        bits = np.unpackbits(self.masks.view(np.uint8), axis=1, bitorder="little")
        self.denied = torch.tensor(bits[:, :WIDTH] == 0, device=self.device)

    def logits(self, dtype=None):
        """A strided view that starts at an odd address."""
        return torch.randn(ROWS, WIDTH + 4, device=self.device, dtype=dtype)[:, 1 : WIDTH + 1]

    def test_every_type_with_a_mask_from_anywhere(self):
        on_host = torch.from_numpy(self.masks)
        for dtype in (torch.float32, torch.float16, torch.bfloat16):
            for masks in (self.masks, on_host, on_host.to(self.device)):
                logits = self.logits(dtype)
                expected = logits.masked_fill(self.denied, -torch.inf)
                mw.apply_mask(logits, masks)
                self.assertTrue(torch.equal(logits, expected))

    def test_only_the_listed_rows(self):
        self.denied[[1, 2, 4]] = False
        for rows in ([3, 0], torch.tensor([3, 0], dtype=torch.int32, device=self.device)):
            logits = self.logits()
            expected = logits.masked_fill(self.denied, -torch.inf)
            mw.apply_mask(logits, self.masks, rows)
            self.assertTrue(torch.equal(logits, expected))

    def test_the_work_goes_to_the_current_stream(self):
        logits, masks = self.logits(), torch.tensor(self.masks, device=self.device)
        mw.apply_mask(logits, masks)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):  # It captures one stream, which it makes the current one.
            mw.apply_mask(logits, masks)
        logits.normal_()
        expected = logits.masked_fill(self.denied, -torch.inf)
        graph.replay()
        self.assertTrue(torch.equal(logits, expected))

    def test_a_host_mask_may_be_overwritten_at_once(self):
        logits, masks = self.logits(), torch.from_numpy(self.masks).pin_memory()
        expected = logits.masked_fill(self.denied, -torch.inf)
        mw.apply_mask(logits, masks)
        masks.numpy()[:] = 0
        self.assertTrue(torch.equal(logits, expected))

    def test_sampling_gives_the_cpus_tokens(self):
        temperature = [0, 0.7, 1, 1, 2]
        settings = {"top_k": np.array([0, 40, 0, 0, 9]), "top_p": 0.9, "min_p": 0.01, "seed": 5}
        for dtype in (torch.float32, torch.float16, torch.bfloat16):
            logits = self.logits(dtype)
            on_device = torch.tensor(temperature, dtype=torch.float64, device=self.device)
            tokens = mw.sample(logits, self.masks, on_device, **settings)
            self.assertEqual((tokens.device, tokens.dtype), (logits.device, torch.int64))
            expected = mw.sample(logits.cpu(), self.masks, temperature, **settings)
            self.assertEqual(tokens.tolist(), expected.tolist())

    def test_sampling_follows_the_distribution(self):
        def sample(logits, *arguments, **settings):
            on_device = torch.tensor(logits, device=self.device)
            return mw.sample(on_device, *arguments, **settings).cpu().numpy()

        for settings in SETTINGS:
            check_distribution(sample, settings, self.draws)

    def test_sampling_without_a_mask_or_a_seed(self):
        logits = self.logits()[:, :3000]
        self.assertEqual(mw.sample(logits[1], None, 0).item(), logits[1].argmax().item())
        self.assertNotEqual(mw.sample(logits, None).tolist(), mw.sample(logits, None).tolist())
        self.assertEqual(mw.sample(logits, np.zeros(3, np.int32)).tolist(), [-1] * ROWS)

    def test_a_graph_samples_with_the_settings_of_its_replay(self):
        logits, masks = self.logits(), torch.tensor(self.masks, device=self.device)
        top_p, seed = torch.ones(ROWS, device=self.device), torch.arange(ROWS, device=self.device)
        mw.sample(logits, masks, 0.8, top_p=top_p, seed=seed)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            tokens = mw.sample(logits, masks, 0.8, top_p=top_p, seed=seed)
            with self.assertRaisesRegex(ValueError, "cannot capture"):
                mw.sample(logits, self.masks, seed=seed)
        for share in (0.9, 0.1):
            logits.normal_()
            top_p.fill_(share)
            seed += ROWS
            graph.replay()
            expected = mw.sample(logits.cpu(), self.masks, 0.8, top_p=share, seed=seed.tolist())
            self.assertEqual(tokens.tolist(), expected.tolist())

    def test_resident_masks(self):
        pairs = [bytes([first, second]) for first in range(32, 127) for second in range(32, 127)]
        vocabulary = mw.Vocabulary([b"", *(bytes([byte]) for byte in range(256)), *pairs], [0])
        constraint = mw.Compiler(vocabulary).json_schema({"items": {"type": "string"}})
        resident, matchers = mw.ResidentMasks(), [None]
        for step in range(20):
            matchers.append(constraint.matcher(15))
            dtype = torch.bfloat16 if step % 2 else torch.float32
            logits = torch.randn(
                len(matchers), vocabulary.size + 9, device=self.device, dtype=dtype
            )
            expected, mask = logits.cpu(), np.empty(vocabulary.mask_words, np.int32)
            resident.apply(logits, matchers)
            for row, matcher in enumerate(matchers[1:], 1):
                matcher.fill_mask(mask)
                mw.apply_mask(expected[row], mask)
                matcher.accept(expected[row].argmax())
            self.assertTrue(torch.equal(logits.cpu(), expected))


@unittest.skipUnless(__name__ == "__main__" or (torch and torch.cuda.is_available()), "no GPU")
class TestCudaTensors(CudaTensorCases):
    __test__ = True


if __name__ == "__main__":
    unittest.main(defaultTest="TestCudaTensors")
