"""Masks on every device that torch has."""

import torch

from .._core import apply_mask
from .._errors import ConstraintError


def mask_logits(logits: torch.Tensor, masks: torch.Tensor) -> None:
    """As apply_mask, which it calls where this build has a kernel for the device."""
    if logits.device.type in ("cpu", "cuda") and logits.stride(-1) == 1:
        try:
            apply_mask(logits.detach(), masks)
            return
        except ConstraintError as error:
            if error.code != "unsupported":
                raise
    mask_with_torch(logits, masks)


def mask_with_torch(logits: torch.Tensor, masks: torch.Tensor) -> None:
    shifts = torch.arange(32, dtype=torch.int32, device=logits.device)
    bits = (masks.to(logits.device).unsqueeze(-1) >> shifts & 1).flatten(-2)
    width = min(bits.shape[-1], logits.shape[-1])
    logits[..., :width].masked_fill_(bits[..., :width] == 0, -torch.inf)
    logits[..., width:] = -torch.inf
