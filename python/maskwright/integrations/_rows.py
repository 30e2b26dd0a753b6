"""Matchers for engines that show a logits processor only the tokens so far.

Such an engine may reorder its rows (beam search), come back to a shorter text (assisted decoding)
or start on other prompts, and says nothing of it. So a row's matcher is rolled back to where the
row agrees with what it held in the last call, and fed the rest: a mask depends only on the tokens
that follow the prompt.

The prompts are the rows of a generation's first call. A later call belongs to that generation if it
has the same prompts, and every row but for its last token is the start of a row of the last call.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .._core import Constraint, Matcher

Tokens = NDArray[np.int64]


class Rows:
    def __init__(
        self, constraints: Constraint | Sequence[Constraint], max_tokens: int | None
    ) -> None:
        listed = [constraints] if isinstance(constraints, Constraint) else list(constraints)
        if not listed or not all(isinstance(item, Constraint) for item in listed):
            raise TypeError("expected a Constraint, or a list with one for each prompt")
        self._starts = [constraint.matcher(max_tokens) for constraint in listed]
        self.mask_words = listed[0].mask_words
        self.reset()

    def reset(self) -> None:
        self._last: Tokens = np.empty((0, 0), np.int64)
        self._prompt_length = 0
        self._matchers: list[Matcher] = []
        self._accepted: list[int] = []

    def masks(self, tokens: Tokens) -> NDArray[np.int32]:
        masks = np.empty((len(tokens), self.mask_words), np.int32)
        for mask, matcher in zip(masks, self.matchers(tokens), strict=True):
            matcher.fill_mask(mask)
        return masks

    def matchers(self, tokens: Tokens) -> Sequence[Matcher]:
        """One for each row. Past an end token or a refused one, a row's matcher stays as it is.

        Finished rows go on with padding. Refused tokens come from drafts, and from beams that were
        kept only for want of others; the engine discards both.
        """
        if not self._continues(tokens):
            self._start(tokens)
        start = self._prompt_length
        width = min(tokens.shape[1], self._last.shape[1])
        agrees = tokens[:, start:width] == self._last[:, start:width]
        common = np.logical_and.accumulate(agrees, axis=1).sum(axis=1).tolist()

        for row, matcher in enumerate(self._matchers):
            kept = min(self._accepted[row], common[row])
            matcher.rollback(self._accepted[row] - kept)
            for token in tokens[row, start + kept :]:
                if matcher.finished or not matcher.accept(token):
                    break
                kept += 1
            self._accepted[row] = kept
        self._last = tokens.copy()
        return self._matchers

    def _continues(self, tokens: Tokens) -> bool:
        last, start, length = self._last, self._prompt_length, tokens.shape[1]
        if len(tokens) != len(last) or not start <= length <= last.shape[1] + 1:
            return False
        if not np.array_equal(tokens[:, :start], last[:, :start]):
            return False
        before, known = tokens[:, start : length - 1], last[:, start : length - 1]
        moved = before[(before != known).any(axis=1)]
        return all((known == row).all(axis=1).any() for row in moved)

    def _start(self, prompts: Tokens) -> None:
        rows_each, left_over = divmod(len(prompts), len(self._starts))
        if left_over or not rows_each:
            raise ValueError(f"there are {len(self._starts)} constraints for {len(prompts)} rows")
        self._matchers = [start.fork() for start in self._starts for _ in range(rows_each)]
        self._accepted = [0] * len(prompts)
        self._prompt_length = prompts.shape[1]
        self._last = prompts
