"""Masks on every device that torch has."""

import functools
import warnings
from collections.abc import Sequence

import numpy as np
import torch

from .._core import Matcher, ResidentMasks, apply_mask, cuda_device_name

_KERNEL_TYPES = (torch.float32, torch.float16, torch.bfloat16)

_resident = ResidentMasks()


@functools.cache
def has_kernels(device: torch.device) -> bool:
    """Warns, once, of a GPU on which they cannot run."""
    if device.type != "cuda":
        return bool(device.type == "cpu")
    try:
        if torch.version.hip:
            raise OSError("there are no kernels for ROCm")
        cuda_device_name(torch.cuda.current_device() if device.index is None else device.index)
    except OSError as error:
        warnings.warn(
            f"maskwright will mask logits on {device} with torch, which is slower, because {error}",
            RuntimeWarning,
            stacklevel=1,
        )
        return False
    return True


def _suits_kernels(logits: torch.Tensor) -> bool:
    return has_kernels(logits.device) and logits.dtype in _KERNEL_TYPES and logits.stride(-1) == 1


def mask_logits(logits: torch.Tensor, masks: torch.Tensor) -> None:
    """As apply_mask, which it calls where this build has a kernel for the device."""
    if _suits_kernels(logits):
        apply_mask(logits.detach(), masks)
    else:
        mask_with_torch(logits, masks)


def mask_by_matchers(logits: torch.Tensor, matchers: Sequence[Matcher | None], words: int) -> None:
    """As ResidentMasks.apply, on any device. The matchers' masks have `words` words."""
    if _suits_kernels(logits):
        _resident.apply(logits.detach(), matchers)
        return
    masks = np.full((len(matchers), words), -1, np.int32)
    for mask, matcher in zip(masks, matchers, strict=True):
        if matcher is not None:
            matcher.fill_mask(mask)
    mask_with_torch(logits, torch.from_numpy(masks))


def mask_with_torch(logits: torch.Tensor, masks: torch.Tensor) -> None:
    shifts = torch.arange(32, dtype=torch.int32, device=logits.device)
    bits = (masks.to(logits.device).unsqueeze(-1) >> shifts & 1).flatten(-2)
    width = min(bits.shape[-1], logits.shape[-1])
    logits[..., :width].masked_fill_(bits[..., :width] == 0, -torch.inf)
    logits[..., width:] = -torch.inf
