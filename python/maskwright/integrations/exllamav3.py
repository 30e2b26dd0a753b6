"""Constrained generation with ExLlamaV3."""

from typing import Any

import torch
from exllamav3.generator.filter import Filter as BaseFilter

from .._core import Constraint
from ._strict import advance

__all__ = ["Filter"]


class Filter(BaseFilter):  # type: ignore[misc]
    """For a job's `filters`. It ends the job with the vocabulary's end token.

    Given `max_tokens`, the output is complete within that many. Given `trigger_token`, such as the
    end of a model's reasoning, the constraint and the count start after it.
    """

    def __init__(
        self,
        tokenizer: Any,
        constraint: Constraint,
        max_tokens: int | None = None,
        trigger_token: int | None = None,
    ) -> None:
        super().__init__(tokenizer, trigger_token, None, eos_after_completed=True)
        self._start = constraint.matcher(max_tokens)
        self._mask = torch.empty((1, constraint.mask_words), dtype=torch.int32)
        self.reset()

    def reset(self) -> None:
        self._matcher = self._start.fork()

    def accept_token(self, token: int) -> None:
        advance(self._matcher, token)

    def rollback_tokens(self, num_tokens: int) -> bool:
        self._matcher.rollback(num_tokens)
        return True

    def get_next_logit_mask(self) -> torch.Tensor:
        self._matcher.fill_mask(self._mask)
        return self._mask

    def is_completed(self) -> bool:
        return self._matcher.finished

    def use_background_worker(self) -> bool:
        return False  # A mask takes less time than handing it to another thread would.
