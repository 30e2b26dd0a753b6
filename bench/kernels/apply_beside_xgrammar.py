"""Times apply_mask() on the CPU beside xgrammar's, as Python calls them. Exits with 1 if slower."""

import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
import xgrammar

import maskwright as mw

WIDTH = 128_256


def fastest_us(*calls: Callable[[], object]) -> list[float]:
    """The calls take turns, so that they meet the same machine."""
    best = [float("inf")] * len(calls)
    for _ in range(30):
        for index, call in enumerate(calls):
            start = time.perf_counter()
            call()
            best[index] = min(best[index], 1e6 * (time.perf_counter() - start))
    return best


def random_masks(rows: int, masked: int) -> torch.Tensor:
    random = np.random.default_rng(0)
    allowed = np.stack([random.permutation(WIDTH) >= masked for _ in range(rows)])
    return torch.from_numpy(np.packbits(allowed, axis=1, bitorder="little").view(np.int32))


def main() -> int:
    torch.set_num_threads(1)
    print("| Type | Rows | Masked | Maskwright, µs | xgrammar, µs | Ratio |")
    print("|---|---:|---:|---:|---:|---:|")
    is_slower = False
    for dtype in (torch.float32, torch.bfloat16):
        for rows in (1, 64):
            for masked in (1, 64_000, 127_000):
                masks = random_masks(rows, masked)
                ours = torch.randn(rows, WIDTH).to(dtype)
                theirs = ours.clone()
                our_us, their_us = fastest_us(
                    partial(mw.apply_mask, ours, masks),
                    partial(xgrammar.apply_token_bitmask_inplace, theirs, masks),
                )
                if not torch.equal(ours, theirs):
                    sys.exit("the two masked different logits")
                is_slower |= our_us > their_us
                print(
                    f"| {str(dtype).removeprefix('torch.')} | {rows} | {masked:,} | {our_us:,.1f} "
                    f"| {their_us:,.1f} | {their_us / our_us:.1f} |"
                )
    return int(is_slower)


if __name__ == "__main__":
    sys.exit(main())
