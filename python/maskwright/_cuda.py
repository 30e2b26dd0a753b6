"""What the kernels need from torch, which is used only if the caller has imported it."""

import sys
from typing import Any

from ._errors import ConstraintError


def torch_of(array: object) -> Any:
    """The module, if `array` is a torch tensor, and otherwise None."""
    torch = sys.modules.get("torch")
    return torch if torch is not None and isinstance(array, torch.Tensor) else None


def is_gpu_tensor(array: Any) -> bool:
    return torch_of(array) is not None and bool(array.is_cuda)


def stream_of(logits: Any) -> int:
    torch = torch_of(logits)
    if torch is None:
        raise ConstraintError("logits on a GPU must be a torch tensor", "unsupported", "")
    stream: int = torch.cuda.current_stream(logits.device).cuda_stream
    return stream


def refuse_capture(what: str) -> None:
    if sys.modules["torch"].cuda.is_current_stream_capturing():
        raise ValueError(f"a CUDA graph cannot capture {what}, which comes from the host")


def beside(logits: Any, values: Any) -> Any:
    """`values` as a tensor on the logits' GPU. It does not wait for the device.

    A copy from pageable memory would. Values that are pinned already are staged too, since the
    caller may overwrite them as soon as this returns. torch keeps the stage until it has been read.
    """
    torch = sys.modules["torch"]
    tensor = torch.as_tensor(values)
    if tensor.is_cuda:
        return tensor.to(logits.device)
    refuse_capture("a mask, rows or settings")
    staged = torch.empty(tensor.shape, dtype=tensor.dtype, device="cpu", pin_memory=True)
    return staged.copy_(tensor).to(logits.device, non_blocking=True)
