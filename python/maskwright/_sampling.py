"""The fused sampler, for NumPy and torch."""

import secrets
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core, _cuda
from ._errors import ConstraintError

_LARGEST_FLOAT = float(np.finfo(np.float32).max)
_LARGEST_INT = 2**63 - 1


@dataclass(frozen=True)
class _Setting:
    name: str
    dtype: str
    least: float
    most: float
    allowed: str

    def read(self, value: Any, logits: Any) -> Any:
        """A Python number, or a vector with a value for each row, where the logits are."""
        if type(value) is int or (type(value) is float and self.dtype == "float32"):
            return self._read_number(value)
        if getattr(value, "is_cuda", False) and getattr(logits, "is_cuda", False):
            return self._read_on_gpu(value, logits)
        values = np.asarray(value.tolist() if _cuda.torch_of(value) else value)
        if isinstance(value, list | tuple) and all(type(one) is int for one in value):
            values = np.array([self._read_number(one) for one in value], self.dtype)
        self._check_type(values.dtype.kind in ("iuf" if self.dtype == "float32" else "iu"))
        if values.ndim == 0:
            return self._read_number(values.item())
        self._check_shape(values, logits)
        if values.size:
            self._read_number(values.min().item())
            self._read_number(values.max().item())
        values = np.ascontiguousarray(values, self.dtype)
        return _cuda.beside(logits, values) if getattr(logits, "is_cuda", False) else values

    def _read_number(self, value: float) -> float:
        if not self.least <= value <= self.most:
            raise ValueError(f"{self.name} must be {self.allowed}, not {value}")
        if self.dtype == "float32":
            return float(value)
        return value - 2**64 if value > _LARGEST_INT else value

    def _read_on_gpu(self, values: Any, logits: Any) -> Any:
        """Checking the range would mean waiting for the device, so the kernel clamps to it."""
        torch = _cuda.torch_of(values)
        self._check_type(self.dtype == "float32" or not values.is_floating_point())
        if values.ndim == 0:
            values = values.expand(len(logits))
        self._check_shape(values, logits)
        return values.detach().to(logits.device, getattr(torch, self.dtype)).contiguous()

    def _check_type(self, fits: bool) -> None:
        if not fits:
            kind = "a number" if self.dtype == "float32" else "an integer"
            raise TypeError(f"{self.name} must be {kind}, or one for each row")

    def _check_shape(self, values: Any, logits: Any) -> None:
        if tuple(values.shape) != (len(logits),):
            shape, rows = tuple(values.shape), len(logits)
            raise ValueError(f"{self.name} has the shape {shape}, but there are {rows} rows")


_TEMPERATURE = _Setting("temperature", "float32", 0, _LARGEST_FLOAT, "finite and at least 0")
_TOP_K = _Setting("top_k", "int64", -1, _LARGEST_INT, "positive, or 0 or -1 for no limit")
_TOP_P = _Setting("top_p", "float32", 0, 1, "from 0 to 1")
_MIN_P = _Setting("min_p", "float32", 0, 1, "from 0 to 1")
_SEED = _Setting("seed", "int64", -(2**63), 2**64 - 1, "an integer of 64 bits")


def sample(
    logits: Any,
    masks: Any,
    temperature: Any = 1.0,
    top_k: Any = 0,
    top_p: Any = 1.0,
    min_p: Any = 0.0,
    seed: Any = None,
) -> Any:
    """Draws a token that its mask allows from each row of logits, which are only read.

    `masks` is as for apply_mask, or None to allow everything. Each setting is a number, or has a
    value for each row. The same seed gives the same draw, so change it at every step. Without one,
    torch tensors use torch's generator.

    Returns int64 tokens: a tensor on the logits' device, or a NumPy array. On a GPU, the work is
    queued on torch's current stream, and a mask that allows nothing gives -1. On the CPU, that
    raises ValueError.
    """
    torch = _cuda.torch_of(logits)
    logits = _read_logits(logits)
    matrix = logits[None] if logits.ndim == 1 else logits
    is_on_gpu = torch is not None and logits.is_cuda
    rows, width = matrix.shape
    given = zip(
        (_TEMPERATURE, _TOP_K, _TOP_P, _MIN_P), (temperature, top_k, top_p, min_p), strict=True
    )
    settings = (
        *(setting.read(value, matrix) for setting, value in given),
        _read_seed(seed, matrix),
    )

    arrays, place = (torch, {"device": logits.device}) if is_on_gpu else (np, {})
    if masks is None:
        masks = arrays.full(((width + 31) // 32,), -1, dtype=arrays.int32, **place)
    elif is_on_gpu:
        masks = _cuda.beside(logits, masks)
    draws = arrays.empty(rows * _core.DRAW_WORDS, dtype=arrays.int64, **place)
    choices = arrays.empty(2 * rows, dtype=arrays.int32, **place)
    _core.sample_rows(matrix, masks, settings, draws, choices)

    if is_on_gpu:
        tokens = choices[::2].long()
    else:
        tokens = choices[::2].astype(np.int64)
        if rows and tokens.min() < 0:
            raise ValueError(f"the mask of row {tokens.argmin()} allows no token")
        if torch is not None:
            tokens = torch.from_numpy(tokens)
    return tokens[0] if logits.ndim == 1 else tokens


def _read_logits(logits: Any) -> Any:
    """In a type and layout that the kernels take, which is seldom a copy."""
    torch = _cuda.torch_of(logits)
    if torch is None and not isinstance(logits, np.ndarray):
        raise TypeError("the logits must be a NumPy array or a torch tensor")
    if logits.ndim not in (1, 2):
        raise ValueError("the logits must have one or two dimensions")
    if torch is None:
        if logits.dtype == np.float64:
            logits = logits.astype(np.float32)
        return logits if logits.strides[-1] == logits.itemsize else np.ascontiguousarray(logits)
    if logits.device.type not in ("cpu", "cuda"):
        raise ConstraintError("the logits must be in CPU or CUDA memory", "unsupported", "")
    logits = logits.detach()
    if logits.dtype == torch.float64:
        logits = logits.float()
    return logits if logits.stride(-1) == 1 else logits.contiguous()


def _read_seed(seed: Any, logits: Any) -> Any:
    if seed is not None:
        if getattr(seed, "is_cuda", False) and seed.ndim == 0:
            raise ValueError("seeds on a GPU must be a vector, with one for each row")
        return _SEED.read(seed, logits)
    torch = _cuda.torch_of(logits)
    if torch is None:
        return secrets.randbits(63)
    # On a GPU, each replay of a graph then has new seeds.
    return torch.randint(_LARGEST_INT, (len(logits),), device=logits.device)
