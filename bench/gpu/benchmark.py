"""Times the kernels beside a device-to-device copy and PyTorch, after checking their results."""

import argparse
import ctypes
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from targets import LEAST_SPEEDUP, MOST_US_FOR_ONE_ROW_ON_H100, XGRAMMAR_ON_H100, Verdicts
from workloads import NOISE_WIDTH, Replay, Rows, noise, unpack

TOP_P = 0.9
MASKED = (1, 64_000, 127_000)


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
        for call in (self.calls.apply_masks, self.calls.sample_rows, self.calls.run_step):
            call.restype = ctypes.c_bool
        self.calls.make_step.restype = ctypes.c_void_p
        self.device, self.repeats = device, repeats
        self.is_cuda = device.type == "cuda"
        self.name = torch.cuda.get_device_name(device) if self.is_cuda else "the CPU"
        self.ballast = torch.empty(256 << 20, dtype=torch.uint8, device=device)
        self.verdicts = Verdicts()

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

    def median_wall_us(self, call: Callable[[], object]) -> float:
        """For a call that waits for its own result."""

        def once() -> float:
            self.ballast.zero_()
            if self.is_cuda:
                torch.cuda.synchronize(self.device)
            began = time.perf_counter()
            call()
            return 1e6 * (time.perf_counter() - began)

        once()
        return statistics.median(once() for _ in range(self.repeats))

    def batch(self, logits: torch.Tensor, masks: torch.Tensor) -> Batch:
        device = logits.device.index if self.is_cuda else -1
        stream = torch.cuda.current_stream().cuda_stream if self.is_cuda else None
        return Batch(device, stream, address(logits), address(masks), *logits.shape)

    def apply(self, rows: Rows, published: float | None) -> None:
        logits, denied = rows.logits.clone(), rows.denied()
        expected = logits.masked_fill(denied, -torch.inf)
        ours = partial(self.calls.apply_masks, ctypes.byref(self.batch(logits, rows.masks)))
        require(ours() and torch.equal(logits, expected), "apply gave wrong logits")
        our_us = self.median_us(ours)
        copy_us = self.median_us(partial(expected.copy_, logits))
        torch_us = self.median_us(partial(logits.masked_fill_, denied, -torch.inf))
        if published and "H100" in self.name:
            self.verdicts.judge(f"apply, {len(logits)} rows of {rows.name}", our_us, published)
        print_row(rows, our_us, copy_us, torch_us, published)

    def sampler(
        self,
        rows: Rows,
        temperature: float = 1,
        top_k: int = 0,
        top_p: float = TOP_P,
        splits: bool = False,
    ) -> Callable[[], torch.Tensor]:
        """The call returns the tokens, which stay on the device."""
        batch = self.batch(rows.logits, rows.masks)
        draws = torch.zeros(batch.rows * self.calls.draw_bytes(), dtype=torch.uint8)
        self.calls.write_draws(
            address(draws), batch.rows, ctypes.c_float(temperature), top_k, ctypes.c_float(top_p)
        )
        draws = draws.to(self.device)
        surveys = draws.new_empty(batch.rows * self.calls.survey_bytes())
        choices = torch.full((batch.rows, 2), -1, dtype=torch.int32, device=self.device)
        tokens = choices[:, 0]

        def sample() -> torch.Tensor:
            outputs = address(choices), address(surveys) if splits else None
            done = self.calls.sample_rows(ctypes.byref(batch), address(draws), *outputs)
            require(done, "sampling failed")
            return tokens

        return sample

    def sample(self, rows: Rows) -> None:
        greedy, top_k = self.sampler(rows, temperature=0), self.sampler(rows, top_k=40)
        top_p, split = self.sampler(rows), self.sampler(rows, splits=True)
        denied = rows.denied()
        allowed = rows.logits.masked_fill(denied, -torch.inf)
        require((greedy() == allowed.argmax(dim=1)).all(), "wrong greedy tokens")
        likelier = allowed > allowed.gather(1, top_p()[:, None].long())
        mass = (allowed.double().softmax(dim=1) * likelier).sum(dim=1)
        require((mass < TOP_P + 1e-4).all(), "a token came from outside the nucleus")
        require(torch.equal(top_p(), split()), "splitting the rows changed a token")

        greedy_us, top_k_us, top_p_us, split_us = map(self.median_us, (greedy, top_k, top_p, split))
        torch_us = self.median_us(partial(sample_with_torch, rows.logits, denied))
        what = f"top-p, {len(denied)} rows of {rows.name}"
        if self.is_cuda:
            self.verdicts.judge(f"{what}, beside PyTorch", top_p_us, torch_us / LEAST_SPEEDUP)
        if "H100" in self.name and rows.logits.shape == (1, NOISE_WIDTH):
            self.verdicts.judge(what, min(top_p_us, split_us), MOST_US_FOR_ONE_ROW_ON_H100)
        print_row(rows, greedy_us, top_k_us, top_p_us, split_us, torch_us, torch_us / top_p_us)

    def step(self, rows: Rows) -> None:
        """From masks on the host to tokens on the host."""
        masks = rows.masks.cpu().pin_memory() if self.is_cuda else rows.masks
        expected = self.sampler(rows)().cpu()
        times = []
        for splits in (False, True):
            batch = ctypes.byref(self.batch(rows.logits, masks))
            step = ctypes.c_void_p(self.calls.make_step(batch, ctypes.c_float(TOP_P), splits))
            tokens = torch.empty(len(masks), dtype=torch.int32)
            run = partial(self.calls.run_step, step, address(tokens))
            require(step and run() and torch.equal(tokens, expected), "a step gave wrong tokens")
            times.append(self.median_wall_us(run))
            self.calls.free_step(step)

        def with_torch() -> torch.Tensor:
            denied = unpack(masks.to(self.device, non_blocking=True), rows.logits.shape[1])
            return sample_with_torch(rows.logits, denied).cpu()

        torch_us = self.median_wall_us(with_torch)
        print_row(rows, *times, torch_us, torch_us / times[0])


def print_head(title: str, *columns: str) -> None:
    print(f"\n{title}\n\n| Rows | Of | {' | '.join(columns)} |")
    print("|---:|---" + "|---:" * len(columns) + "|")


def print_row(rows: Rows, *numbers: float | None) -> None:
    cells = " | ".join("" if number is None else f"{number:,.1f}" for number in numbers)
    print(f"| {len(rows.logits)} | {rows.name} | {cells} |")


def sample_with_torch(logits: torch.Tensor, denied: torch.Tensor) -> torch.Tensor:
    ranked, tokens = logits.masked_fill(denied, -torch.inf).softmax(dim=1).sort(descending=True)
    ranked.masked_fill_(ranked.cumsum(dim=1) - ranked >= TOP_P, 0)
    return tokens.gather(1, torch.multinomial(ranked, 1))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the path of libkernel_calls.so")
    parser.add_argument("--replay", type=Path, help="a file of record_replay's")
    parser.add_argument("--device", type=torch.device, default="cuda", help="cuda, or cpu")
    parser.add_argument("--rows", type=int, nargs="+", default=[1, 8, 64, 512])
    parser.add_argument("--repeats", type=int, default=50)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    bench = Bench(arguments.library, arguments.device, arguments.repeats)
    replay = Replay(arguments.replay, bench.device) if arguments.replay else None
    cases: list[tuple[Rows, float | None]] = []
    for count in arguments.rows:
        cases += [(replay.rows(count), None)] if replay else []
        for masked in MASKED:
            published = XGRAMMAR_ON_H100.get((count, masked))
            cases.append((noise(count, masked, bench.device), published))

    print(f"Median µs on {bench.name}, for float32 logits. Noise is {NOISE_WIDTH:,} wide.")
    print_head("Masking", "Apply", "Copy", "PyTorch", "xgrammar, as published for an H100")
    for rows, published in cases:
        bench.apply(rows, published)
    print_head("Sampling", "Greedy", "Top-k, top-p", "Top-p", "Split", "PyTorch's top-p", "Ratio")
    for rows, _ in cases:
        bench.sample(rows)
    print_head("A whole step with top-p, by the host's clock", "Ours", "Split", "PyTorch", "Ratio")
    for rows, _ in cases:
        bench.step(rows)
    return bench.verdicts.report()


if __name__ == "__main__":
    sys.exit(main())
