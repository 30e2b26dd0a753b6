"""SGLang's `--grammar-backend maskwright`.

EBNF and structural tags go on to SGLang's XGrammar backend. Its masks have our layout, so one batch
can hold both kinds.
"""

import functools
import logging
from collections.abc import Callable, Iterable
from typing import Any

import torch
from sglang.srt.constrained.base_grammar_backend import (
    BaseGrammarBackend,
    BaseGrammarObject,
    InvalidGrammarObject,
)
from sglang.srt.constrained.reasoner_grammar_backend import ReasonerGrammarBackend
from sglang.srt.parser.reasoning_parser import ReasoningParser
from sglang.srt.runtime_context import get_serving

from .._compiler import Compiler
from .._core import Constraint, Vocabulary
from .._errors import ConstraintError
from ._key_options import key_options
from ._strict import advance
from ._torch import mask_logits

_logger = logging.getLogger(__name__)


class _Masks:
    """SGLang asks this of a grammar, and its wrapper for reasoning asks it of the backend."""

    @staticmethod
    def allocate_vocab_mask(vocab_size: int, batch_size: int, device: Any) -> torch.Tensor:
        return torch.full((batch_size, (vocab_size + 31) // 32), -1, dtype=torch.int32)

    @staticmethod
    def reset_vocab_mask(vocab_mask: torch.Tensor) -> None:
        vocab_mask.fill_(-1)

    @staticmethod
    def move_vocab_mask(vocab_mask: torch.Tensor, device: Any) -> torch.Tensor:
        return vocab_mask.to(device, non_blocking=True)

    @staticmethod
    def apply_vocab_mask(logits: torch.Tensor, vocab_mask: torch.Tensor) -> None:
        mask_logits(logits, vocab_mask)


class Grammar(_Masks, BaseGrammarObject):  # type: ignore[misc]
    def __init__(self, constraint: Constraint) -> None:
        super().__init__()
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

    def copy(self) -> "Grammar":
        """As with SGLang's own backends, the copy is at the start."""
        return Grammar(self._constraint)


class Backend(_Masks, BaseGrammarBackend):  # type: ignore[misc]
    def __init__(self, tokenizer: Any, size: int, ends: list[int] | None) -> None:
        super().__init__()
        self._tokenizer = tokenizer
        self._compiler = Compiler(Vocabulary.from_transformers(tokenizer, ends, size))
        self._is_compact = bool(get_serving().constrained_json_disable_any_whitespace)
        self._keys = key_options()

    @functools.cached_property
    def _xgrammar(self) -> Any:
        from sglang.srt.constrained.xgrammar_backend import XGrammarGrammarBackend

        vocabulary = self._compiler.vocabulary
        return XGrammarGrammarBackend(
            self._tokenizer,
            vocab_size=vocabulary.size,
            model_eos_token_ids=vocabulary.eos_token_ids,
            any_whitespace=not self._is_compact,
        )

    def dispatch_json(self, key_string: str) -> Any:
        schema = "true" if key_string == "$$ANY$$" else key_string
        return _grammar(
            lambda: self._compiler.json_schema(
                schema, whitespace="compact" if self._is_compact else "flexible", **self._keys
            )
        )

    def dispatch_regex(self, key_string: str) -> Any:
        return _grammar(lambda: self._compiler.regex(key_string))

    def dispatch_ebnf(self, key_string: str) -> Any:
        return self._xgrammar.dispatch_ebnf(key_string)

    def dispatch_structural_tag(self, key_string: str) -> Any:
        return self._xgrammar.dispatch_structural_tag(key_string)


def _grammar(compile_constraint: Callable[[], Constraint]) -> Any:
    try:
        constraint = compile_constraint()
    except ConstraintError as error:
        return InvalidGrammarObject(str(error))
    for pointer, reason in constraint.narrowings:
        _logger.warning("The schema is narrowed at '%s': %s", pointer, reason)
    return Grammar(constraint)


def create_backend(
    server_args: Any, tokenizer: Any, vocab_size: int, eos_token_ids: Iterable[int] | None
) -> Any:
    serving = get_serving()
    if serving.enable_strict_thinking:
        raise ValueError("--grammar-backend maskwright does not support --enable-strict-thinking")
    backend = Backend(tokenizer, vocab_size, sorted(eos_token_ids) if eos_token_ids else None)
    if not serving.reasoning_parser:
        return backend
    # SGLang wraps only its own backends.
    parser = ReasoningParser(serving.reasoning_parser, stream_reasoning=False, tokenizer=tokenizer)
    return ReasonerGrammarBackend(backend, parser, tokenizer)
