"""Times mw.sample with top-p on the CPU, beside masking and sampling in torch, on one thread.

torch gets its masks already unpacked into booleans. Exits with 1 if a ratio is under the target.
"""

import sys
import timeit
from functools import partial

import torch

import maskwright as mw

WIDTH = 128_256
TOP_P = 0.9
LEAST_RATIO = 10


def sample_with_torch(logits: torch.Tensor, denied: torch.Tensor) -> torch.Tensor:
    ranked, tokens = logits.masked_fill(denied, -torch.inf).softmax(dim=1).sort(descending=True)
    ranked.masked_fill_(ranked.cumsum(dim=1) - ranked >= TOP_P, 0)
    return tokens.gather(1, torch.multinomial(ranked, 1))


def median_us(call: partial[torch.Tensor]) -> float:
    return 1e6 * sorted(timeit.repeat(call, number=1, repeat=15))[7]


def main() -> int:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    print("| Rows | Masked tokens | mw.sample, µs | torch, µs | Ratio |")
    print("|---:" * 5 + "|")
    ratios = []
    for rows in (1, 16):
        for masked in (1, 64_000, 127_000):
            logits = 3 * torch.randn(rows, WIDTH)
            denied = torch.rand(rows, WIDTH).argsort(dim=1) < masked
            masks = ((~denied).view(rows, -1, 32).long() << torch.arange(32)).sum(dim=2).int()
            sample = partial(mw.sample, logits, masks, top_p=TOP_P)
            if denied.gather(1, sample()[:, None]).any():
                sys.exit("a masked token was drawn")
            ours, theirs = median_us(sample), median_us(partial(sample_with_torch, logits, denied))
            ratios.append(theirs / ours)
            print(f"| {rows} | {masked:,} | {ours:,.0f} | {theirs:,.0f} | {ratios[-1]:.0f} |")
    return int(min(ratios) < LEAST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
