"""Times the kernels beside a device-to-device copy and PyTorch, after checking their results."""

import argparse
import ctypes
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial

import torch

WIDTH = 128_000
TOP_P = 0.9
LEAST_SPEEDUP = 5
# The microseconds that xgrammar publishes for its CUDA kernel, by rows and masked tokens.
XGRAMMAR_ON_H100 = {
    (64, 1): 9.7,
    (64, 64_000): 39,
    (64, 127_000): 26,
    (512, 1): 37,
    (512, 64_000): 257,
    (512, 127_000): 158,
}


class Batch(ctypes.Structure):
    _fields_ = (
        ("device", ctypes.c_int),
        ("stream", ctypes.c_void_p),
        ("logits", ctypes.c_void_p),
        ("masks", ctypes.c_void_p),
        ("rows", ctypes.c_int),
        ("width", ctypes.c_int),
    )


def address(tensor: torch.Tensor) -> ctypes.c_void_p:
    return ctypes.c_void_p(tensor.data_ptr())


def require(holds: object, fault: str) -> None:
    if not holds:
        sys.exit(fault)


class Bench:
    def __init__(self, library: str, device: torch.device, repeats: int) -> None:
        self.calls = ctypes.CDLL(library)
        self.calls.apply_masks.restype = self.calls.sample_rows.restype = ctypes.c_bool
        self.device, self.repeats = device, repeats
        self.is_cuda = device.type == "cuda"
        self.name = torch.cuda.get_device_name(device) if self.is_cuda else "the CPU"
        self.ballast = torch.empty(256 << 20, dtype=torch.uint8, device=device)
        self.missed: list[str] = []

    def time_once_us(self, call: Callable[[], object]) -> float:
        self.ballast.zero_()  # Empties the cache, and keeps a GPU busy while the call is queued.
        if not self.is_cuda:
            began = time.perf_counter()
            call()
            return 1e6 * (time.perf_counter() - began)
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        call()
        end.record()
        end.synchronize()
        return 1e3 * float(start.elapsed_time(end))

    def median_us(self, call: Callable[[], object]) -> float:
        call()
        return statistics.median(self.time_once_us(call) for _ in range(self.repeats))

    def inputs(self, rows: int, masked: int) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Logits, which of them are masked, and the same as bitmasks."""
        logits = 3 * torch.randn(rows, WIDTH, device=self.device)
        denied = torch.rand(rows, WIDTH, device=self.device).argsort(dim=1) < masked
        bits = (~denied).view(rows, -1, 32).long() << torch.arange(32, device=self.device)
        return logits, denied, bits.sum(dim=2).to(torch.int32)

    def batch(self, logits: torch.Tensor, masks: torch.Tensor) -> Batch:
        device = logits.device.index if self.is_cuda else -1
        stream = torch.cuda.current_stream().cuda_stream if self.is_cuda else None
        return Batch(device, stream, address(logits), address(masks), len(logits), WIDTH)

    def apply(self, rows: int, masked: int) -> None:
        logits, denied, masks = self.inputs(rows, masked)
        expected = logits.masked_fill(denied, -torch.inf)
        ours = partial(self.calls.apply_masks, ctypes.byref(self.batch(logits, masks)))
        require(ours() and torch.equal(logits, expected), "apply gave wrong logits")
        our_us = self.median_us(ours)
        copy_us = self.median_us(partial(expected.copy_, logits))
        torch_us = self.median_us(partial(logits.masked_fill_, denied, -torch.inf))
        published = XGRAMMAR_ON_H100.get((rows, masked))
        if published and "H100" in self.name and our_us >= published:
            self.missed.append(f"apply, {rows} rows, {masked:,} masked")
        print(
            f"| {rows} | {masked:,} | {our_us:,.1f} | {copy_us:,.1f} | {torch_us:,.1f} "
            f"| {published or ''} |"
        )

    def sampler(
        self, batch: Batch, choices: torch.Tensor, temperature: float, top_k: int, top_p: float
    ) -> Callable[[], object]:
        draws = torch.zeros(batch.rows * self.calls.draw_bytes(), dtype=torch.uint8)
        self.calls.write_draws(
            address(draws), batch.rows, ctypes.c_float(temperature), top_k, ctypes.c_float(top_p)
        )
        draws = draws.to(self.device)
        return lambda: self.calls.sample_rows(ctypes.byref(batch), address(draws), address(choices))

    def sample(self, rows: int, masked: int) -> None:
        logits, denied, masks = self.inputs(rows, masked)
        choices = torch.full((rows, 2), -1, dtype=torch.int32, device=self.device)
        sampler = partial(self.sampler, self.batch(logits, masks), choices)
        greedy, top_k, top_p = sampler(0, 0, 1), sampler(1, 40, TOP_P), sampler(1, 0, TOP_P)

        allowed = logits.masked_fill(denied, -torch.inf)
        require(greedy() and (choices[:, 0] == allowed.argmax(dim=1)).all(), "wrong greedy tokens")
        require(top_p(), "sampling failed")
        likelier = allowed > allowed.gather(1, choices[:, :1].long())
        mass = (allowed.double().softmax(dim=1) * likelier).sum(dim=1)
        require((mass < TOP_P + 1e-4).all(), "a token came from outside the nucleus")

        greedy_us, top_k_us, top_p_us = map(self.median_us, (greedy, top_k, top_p))
        torch_us = self.median_us(partial(sample_with_torch, logits, denied))
        if self.is_cuda and torch_us < LEAST_SPEEDUP * top_p_us:
            self.missed.append(f"sampling, {rows} rows, {masked:,} masked")
        print(
            f"| {rows} | {masked:,} | {greedy_us:,.1f} | {top_k_us:,.1f} | {top_p_us:,.1f} "
            f"| {torch_us:,.1f} | {torch_us / top_p_us:.1f} |"
        )


def sample_with_torch(logits: torch.Tensor, denied: torch.Tensor) -> torch.Tensor:
    ranked, tokens = logits.masked_fill(denied, -torch.inf).softmax(dim=1).sort(descending=True)
    ranked.masked_fill_(ranked.cumsum(dim=1) - ranked >= TOP_P, 0)
    return tokens.gather(1, torch.multinomial(ranked, 1))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the path of libkernel_calls.so")
    parser.add_argument("--device", type=torch.device, default="cuda", help="cuda, or cpu")
    parser.add_argument("--rows", type=int, nargs="+", default=[1, 64, 512])
    parser.add_argument("--repeats", type=int, default=50)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    bench = Bench(arguments.library, arguments.device, arguments.repeats)
    shapes = [(rows, masked) for rows in arguments.rows for masked in (1, 64_000, 127_000)]

    print(f"Median µs on {bench.name}, for rows of {WIDTH:,} float32 logits\n")
    print("| Rows | Masked | Apply | Copy | PyTorch | xgrammar, as published for an H100 |")
    print("|---:" * 6 + "|")
    for shape in shapes:
        bench.apply(*shape)
    print("\n| Rows | Masked | Greedy | Top-k, top-p | Top-p | PyTorch's top-p | Ratio |")
    print("|---:" * 7 + "|")
    for shape in shapes:
        bench.sample(*shape)
    for target in bench.missed:
        print(f"Missed the target: {target}")
    return int(bool(bench.missed))


if __name__ == "__main__":
    sys.exit(main())
