"""What SGLang's sampler holds for a request."""

import functools
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import torch
from sglang.srt.constrained.base_grammar_backend import BaseGrammarObject
from sglang.srt.constrained.reasoner_grammar_backend import ReasonerGrammarObject
from sglang.srt.constrained.torch_ops.token_filter_torch_ops import set_token_filter_torch
from sglang.srt.utils.device import is_pin_memory_available

from .._core import BatchFiller, Constraint, Matcher
from ._strict import advance
from ._torch import mask_logits

Format = dict[str, Any]

_MOST_THREADS = 4  # Each rank has a scheduler, and each scheduler fills every mask.


class Masks:
    """SGLang asks this of a grammar, and its wrapper for reasoning asks it of the backend."""

    set_token_filter = staticmethod(set_token_filter_torch)

    @staticmethod
    def allocate_vocab_mask(vocab_size: int, batch_size: int, device: Any) -> torch.Tensor:
        """Pinned, since a copy from pageable memory would wait for the device."""
        shape = batch_size, (vocab_size + 31) // 32
        return torch.full(shape, -1, dtype=torch.int32, pin_memory=is_pin_memory_available())

    @staticmethod
    def reset_vocab_mask(vocab_mask: torch.Tensor) -> None:
        vocab_mask.fill_(-1)

    @staticmethod
    def move_vocab_mask(vocab_mask: torch.Tensor, device: Any) -> torch.Tensor:
        return vocab_mask.to(device, non_blocking=True)

    @staticmethod
    def apply_vocab_mask(logits: torch.Tensor, vocab_mask: torch.Tensor) -> None:
        mask_logits(logits, vocab_mask)


class Grammar(Masks, BaseGrammarObject):  # type: ignore[misc]
    """`as_format` gives a schema, a regex or a grammar as a part of a structural tag."""

    def __init__(self, constraint: Constraint, as_format: Callable[[], Format] | None) -> None:
        super().__init__()
        self.as_format = as_format
        self._constraint = constraint
        self._matcher = constraint.matcher()

    def accept_token(self, token: int) -> None:
        if not self._matcher.finished:
            advance(self._matcher, token)
            self.current_token = token

    def try_accept_tokens(self, tokens: list[int]) -> bool:
        if self._matcher.finished or self._matcher.validate(tokens) < len(tokens):
            return False
        for token in tokens:
            self.accept_token(token)
        return True

    def rollback(self, k: int) -> None:
        self._matcher.rollback(k)

    def is_terminated(self) -> bool:
        return self._matcher.finished

    def fill_vocab_mask(self, vocab_mask: torch.Tensor, idx: int) -> None:
        self._matcher.fill_mask(vocab_mask.numpy()[idx])

    @staticmethod
    def fill_vocab_mask_batched(entries: Iterable[Any], vocab_mask: torch.Tensor) -> None:
        """SGLang gives a batch's first grammar all of its rows, also those still reasoning."""
        ours = {}
        for row, grammar in entries:
            is_answering = isinstance(grammar, ReasoningGrammar) and grammar.tokens_after_end >= 0
            inner = grammar.grammar if is_answering else grammar
            if isinstance(inner, Grammar):
                ours[row] = inner._matcher
            else:
                grammar.fill_vocab_mask(vocab_mask, row)
        _fill_rows(ours, vocab_mask)

    def memory_size_bytes(self) -> int:
        return self._constraint.memory_bytes

    def copy(self) -> "Grammar":
        """As with SGLang's own backends, the copy is at the start."""
        return Grammar(self._constraint, self.as_format)


class ReasoningGrammar(ReasonerGrammarObject):  # type: ignore[misc]
    """SGLang's wrapper for reasoning, which by itself would fill a batch row by row."""

    fill_vocab_mask_batched = staticmethod(Grammar.fill_vocab_mask_batched)


@functools.cache
def _filler() -> BatchFiller:
    return BatchFiller(max(1, min(_MOST_THREADS, (os.cpu_count() or 1) // 2)))


def _fill_rows(matchers: Mapping[int, Matcher], vocab_mask: torch.Tensor) -> None:
    """Fills each matcher's row in one call, and leaves the other rows as they are."""
    if not matchers:
        return
    rows, masks = sorted(matchers), vocab_mask.numpy()
    in_order = [matchers[row] for row in rows]
    if rows[-1] - rows[0] + 1 == len(rows):
        _filler().fill_masks(in_order, masks[rows[0] : rows[-1] + 1])
    else:
        packed = np.empty((len(rows), masks.shape[1]), np.int32)
        _filler().fill_masks(in_order, packed)
        masks[rows] = packed
