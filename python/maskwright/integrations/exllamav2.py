"""Constrained generation with ExLlamaV2."""

import copy
from typing import Any, SupportsIndex

import numpy as np
import torch
from exllamav2.generator.filters import ExLlamaV2Filter
from numpy.typing import NDArray

from .._core import Constraint
from ._strict import advance
from ._torch import mask_logits

__all__ = ["Filter"]


class Filter(ExLlamaV2Filter):  # type: ignore[misc]
    """For a job's `filters`. The job's stop conditions must hold the vocabulary's end tokens.

    Given the job's `max_new_tokens`, less any draft tokens, the output is complete in time.
    """

    def __init__(
        self, model: Any, tokenizer: Any, constraint: Constraint, max_tokens: int | None = None
    ) -> None:
        super().__init__(model, tokenizer)
        self._start = constraint.matcher(max_tokens)
        self._matcher = self._start.fork()
        self._words = constraint.mask_words

    def clone(self, c: None = None) -> "Filter":
        twin = copy.copy(self)
        twin.background_result = None
        twin._matcher = self._matcher.fork()
        return twin

    def begin(self, prefix_str: str | None = "") -> None:
        if prefix_str:
            raise ValueError("a constraint cannot start inside a token; turn token_healing off")
        self._matcher = self._start.fork()

    def feed(self, token: SupportsIndex) -> None:
        advance(self._matcher, token)

    def can_mask_logits(self) -> bool:
        return True

    def prepare_logit_mask(self) -> bool:
        return True  # A mask takes less time than handing it to another thread would.

    def mask_logits(self, logits: torch.Tensor) -> torch.Tensor:
        mask_logits(logits, torch.from_numpy(self._mask()))
        return logits

    def next(self) -> tuple[list[int], list[int]]:
        """The allowed tokens, for a job that also has a filter that cannot mask logits."""
        bits = np.unpackbits(self._mask().view(np.uint8), bitorder="little")
        return np.flatnonzero(bits).tolist(), []

    def _mask(self) -> NDArray[np.int32]:
        mask = np.empty(self._words, np.int32)
        self._matcher.fill_mask(mask)
        return mask
