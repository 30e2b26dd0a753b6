"""Constrained generation with llama-cpp-python."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._compiler import Compiler
from .._core import Constraint, Vocabulary, apply_mask
from ._rows import Rows

__all__ = ["LogitsProcessor", "compiler_for"]


def compiler_for(llama: Any) -> Compiler:
    """A new compiler for a `llama_cpp.Llama`."""
    return Compiler(Vocabulary.load(llama.model_path, size=llama.n_vocab()))


class LogitsProcessor:
    """For `logits_processor=[...]`, one call at a time.

    Given the same `max_tokens` as the call, the output is complete within it.
    """

    def __init__(self, constraint: Constraint, max_tokens: int | None = None) -> None:
        self._rows = Rows(constraint, max_tokens)

    def reset(self) -> None:
        """Makes the next call the start of a generation.

        A new prompt is noticed without this, unless it is the last one with a token added, or with
        a part of its output and at most one more token.
        """
        self._rows.reset()

    def __call__(
        self, input_ids: NDArray[np.intc], scores: NDArray[np.float32]
    ) -> NDArray[np.float32]:
        masked = np.array(scores)  # `scores` is a field of an array of records.
        apply_mask(masked, self._rows.masks(np.array([input_ids], np.int64))[0])
        return masked
