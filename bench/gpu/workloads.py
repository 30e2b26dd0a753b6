"""Rows of logits and masks for benchmark.py."""

import array
from dataclasses import dataclass
from pathlib import Path

import torch

NOISE_WIDTH = 128_000
REPLAY_VERSION = 1


@dataclass
class Rows:
    name: str
    logits: torch.Tensor
    masks: torch.Tensor

    def denied(self) -> torch.Tensor:
        return unpack(self.masks, self.logits.shape[1])


def unpack(masks: torch.Tensor, width: int) -> torch.Tensor:
    """True for the tokens that are masked."""
    bits = masks.unsqueeze(-1) >> torch.arange(32, dtype=torch.int32, device=masks.device)
    return (bits & 1).flatten(1)[:, :width] == 0


def noise(rows: int, masked: int, device: torch.device) -> Rows:
    """The masked tokens are placed at random, as in xgrammar's own benchmark."""
    allowed = torch.rand(rows, NOISE_WIDTH, device=device).argsort(dim=1) >= masked
    bits = allowed.view(rows, -1, 32).long() << torch.arange(32, device=device)
    logits = 3 * torch.randn(rows, NOISE_WIDTH, device=device)
    return Rows(f"noise, {masked:,} masked", logits, bits.sum(dim=2).to(torch.int32))


class Replay:
    """A file of record_replay's."""

    def __init__(self, path: Path, device: torch.device) -> None:
        content = bytearray(path.read_bytes())
        version, width = array.array("i", content[:8].ljust(8, b"\0"))
        step_words = width + (width + 31) // 32
        if version != REPLAY_VERSION or width < 1 or (len(content) - 8) % (4 * step_words):
            raise SystemExit(f"{path} is not a whole replay of version {REPLAY_VERSION}")
        steps = torch.frombuffer(content, dtype=torch.int32)[2:].view(-1, step_words).to(device)
        self.logits, self.masks = steps[:, :width].view(torch.float32), steps[:, width:]
        self.widest = int(unpack(self.masks, width).sum(dim=1).argmin())

    def rows(self, count: int) -> Rows:
        """Random steps. The first has the widest mask, so a lone row is not an easy one."""
        chosen = torch.randint(len(self.logits), (count,))
        chosen[0] = self.widest
        name = f"replay, {self.logits.shape[1]:,} wide"
        return Rows(name, self.logits[chosen].contiguous(), self.masks[chosen].contiguous())
