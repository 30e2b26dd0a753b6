"""What SGLang's sampler holds for a request."""

import functools
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from sglang.srt.constrained.base_grammar_backend import BaseGrammarObject
from sglang.srt.constrained.reasoner_grammar_backend import ReasonerGrammarObject
from sglang.srt.constrained.torch_ops.token_filter_torch_ops import set_token_filter_torch
from sglang.srt.utils.device import is_pin_memory_available

from .._core import BatchFiller, Constraint, Matcher
from ._strict import advance
from ._torch import has_kernels, mask_by_matchers, mask_logits

Format = dict[str, Any]

_MOST_THREADS = 4  # Each rank has a scheduler, and each scheduler fills every mask.


@dataclass
class _ResidentBatch:
    """One step's masks for a GPU. SGLang applies them before it moves any grammar on.

    It travels on the bitmask that SGLang asked for, since wrappers may fill any row of that.
    """

    words: int
    matchers: list[Matcher | None]
    is_filled: bool = False
    has_bitmask_rows: bool = False
    bitmask: torch.Tensor | None = None


class Masks:
    """SGLang asks this of a grammar, and its wrapper for reasoning asks it of the backend."""

    set_token_filter = staticmethod(set_token_filter_torch)

    @staticmethod
    def allocate_vocab_mask(vocab_size: int, batch_size: int, device: Any) -> torch.Tensor:
        """Pinned, since a copy from pageable memory would wait for the device."""
        shape = batch_size, (vocab_size + 31) // 32
        masks = torch.full(shape, -1, dtype=torch.int32, pin_memory=is_pin_memory_available())
        if torch.device(device).type == "cuda" and has_kernels(torch.device(device)):
            masks.resident_batch = _ResidentBatch(shape[1], [None] * batch_size)
        return masks

    @staticmethod
    def reset_vocab_mask(vocab_mask: torch.Tensor) -> None:
        vocab_mask.fill_(-1)
        vars(vocab_mask).pop("resident_batch", None)

    @staticmethod
    def move_vocab_mask(vocab_mask: torch.Tensor, device: Any) -> torch.Tensor | _ResidentBatch:
        batch: _ResidentBatch | None = vars(vocab_mask).pop("resident_batch", None)
        if batch is None or not batch.is_filled:
            return vocab_mask.to(device, non_blocking=True)
        if batch.has_bitmask_rows:
            batch.bitmask = vocab_mask.to(device, non_blocking=True)
        return batch

    @staticmethod
    def apply_vocab_mask(logits: torch.Tensor, vocab_mask: torch.Tensor | _ResidentBatch) -> None:
        if not isinstance(vocab_mask, _ResidentBatch):
            mask_logits(logits, vocab_mask)
            return
        mask_by_matchers(logits, vocab_mask.matchers, vocab_mask.words)
        if vocab_mask.bitmask is not None:
            mask_logits(logits, vocab_mask.bitmask)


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
        ours, has_others = {}, False
        for row, grammar in entries:
            is_answering = isinstance(grammar, ReasoningGrammar) and grammar.tokens_after_end >= 0
            inner = grammar.grammar if is_answering else grammar
            if isinstance(inner, Grammar):
                ours[row] = inner._matcher
            else:
                grammar.fill_vocab_mask(vocab_mask, row)
                has_others = True
        batch: _ResidentBatch | None = getattr(vocab_mask, "resident_batch", None)
        if batch is None:
            _fill_rows(ours, vocab_mask)
            return
        for row, matcher in ours.items():
            batch.matchers[row] = matcher
        batch.is_filled = True
        batch.has_bitmask_rows |= has_others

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
