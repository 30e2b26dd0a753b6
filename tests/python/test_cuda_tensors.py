"""Torch tensors on a real GPU. It needs no pytest, so bench/gpu_check can run it as a script."""

import unittest

import numpy as np

import maskwright as mw

try:
    import torch
except ImportError:
    torch = None

ROWS, WIDTH = 5, 50257


@unittest.skipUnless(__name__ == "__main__" or (torch and torch.cuda.is_available()), "no GPU")
class TestCudaTensors(unittest.TestCase):
    device = "cuda"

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


if __name__ == "__main__":
    unittest.main()
