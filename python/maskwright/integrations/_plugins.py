"""The entry points that vLLM and SGLang call in each of their processes, whether wanted or not."""

import os
from importlib.metadata import version
from typing import Any


def vllm() -> None:
    switch = os.environ.get("MASKWRIGHT_VLLM", "")
    if switch in ("", "0"):
        return
    if switch != "1":
        raise ValueError(f"MASKWRIGHT_VLLM must be 0 or 1, not {switch!r}")
    try:
        from . import _vllm

        _vllm.install()
    except (ImportError, AttributeError, TypeError) as error:
        raise RuntimeError(
            f"Maskwright's plug-in does not fit vLLM {version('vllm')}: {error}. It was made for "
            "vLLM 0.35. Install that, or unset MASKWRIGHT_VLLM."
        ) from error


def sglang() -> None:
    from sglang.srt.constrained.base_grammar_backend import register_grammar_backend
    from sglang.srt.server_args import add_grammar_backend_choices

    def create(*arguments: Any) -> Any:
        from . import _sglang

        return _sglang.create_backend(*arguments)

    register_grammar_backend("maskwright", create)
    add_grammar_backend_choices(["maskwright"])
