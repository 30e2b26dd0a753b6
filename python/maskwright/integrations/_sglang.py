"""SGLang's `--grammar-backend maskwright`."""

import json
import logging
from collections.abc import Callable, Iterable
from typing import Any

from sglang.srt.constrained.base_grammar_backend import BaseGrammarBackend, InvalidGrammarObject
from sglang.srt.constrained.reasoner_grammar_backend import (
    ReasonerGrammarBackend,
    ReasonerGrammarObject,
)
from sglang.srt.parser.reasoning_parser import ReasoningParser
from sglang.srt.runtime_context import get_serving

from .._compiler import Compiler
from .._core import Constraint, Vocabulary
from .._errors import ConstraintError
from ._key_options import key_options
from ._sglang_grammar import Format, Grammar, Masks, ReasoningGrammar

_logger = logging.getLogger(__name__)


class _Recharging(BaseGrammarBackend):  # type: ignore[misc]
    """SGLang weighs a cached grammar only once, and a constraint grows while it is used."""

    def get_cached_or_future_value(self, key: tuple[str, str], require_reasoning: bool) -> Any:
        if key in self.cache:
            self.set_cache(key, self.cache[key])
        return super().get_cached_or_future_value(key, require_reasoning)


class _ReasoningBackend(_Recharging, ReasonerGrammarBackend):  # type: ignore[misc]
    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        if getattr(self, "_grammar_object_cls", None) is ReasonerGrammarObject:
            self._grammar_object_cls = ReasoningGrammar


class Backend(Masks, _Recharging):
    is_support_token_filter = True

    def __init__(self, tokenizer: Any, size: int, ends: list[int] | None) -> None:
        super().__init__()
        self._compiler = Compiler(Vocabulary.from_transformers(tokenizer, ends, size))
        self._is_compact = bool(get_serving().constrained_json_disable_any_whitespace)
        self._keys = key_options()

    def dispatch_json(self, key_string: str) -> Any:
        schema = "true" if key_string == "$$ANY$$" else key_string
        try:
            constraint = self._compiler.json_schema(
                schema, whitespace="compact" if self._is_compact else "flexible", **self._keys
            )
        except ConstraintError as error:
            return InvalidGrammarObject(str(error))
        layout = {
            "any_order": self._keys["key_order"] == "any",
            "max_whitespace_cnt": 0 if self._is_compact else None,
        }
        return _grammar(
            constraint, lambda: {"type": "json_schema", "json_schema": json.loads(schema), **layout}
        )

    def dispatch_regex(self, key_string: str) -> Any:
        try:
            constraint = self._compiler.regex(key_string)
        except ConstraintError as error:
            return InvalidGrammarObject(str(error))
        return _grammar(constraint, lambda: {"type": "regex", "pattern": key_string})

    def dispatch_ebnf(self, key_string: str) -> Any:
        try:
            constraint = self._compiler.grammar(key_string)
        except ConstraintError as error:
            return InvalidGrammarObject(str(error))
        return _grammar(constraint, lambda: {"type": "grammar", "grammar": key_string})

    def dispatch_structural_tag(self, key_string: str) -> Any:
        try:
            return _grammar(self._compiler.structural_tag(_with_schemas(key_string)))
        except ConstraintError as error:
            return InvalidGrammarObject(str(error))

    def compile_framed_grammar(self, grammar: Grammar, frame: Callable[[Format], Format]) -> Any:
        """Puts an answer into the messages that some reasoning parsers expect around it."""
        if grammar.as_format is None:
            return None
        return self.dispatch_structural_tag(json.dumps(frame(grammar.as_format())))

    def reset(self) -> None:
        super().reset()
        self._compiler = Compiler(self._compiler.vocabulary)


def _grammar(constraint: Constraint, as_format: Callable[[], Format] | None = None) -> Grammar:
    for pointer, reason in constraint.narrowings:
        _logger.warning("The schema is narrowed at '%s': %s", pointer, reason)
    return Grammar(constraint, as_format)


def _with_schemas(tag: str) -> str:
    """To SGLang, a format whose schema is null or missing takes any value."""
    try:
        root = json.loads(tag)
    except (ValueError, RecursionError):
        return tag
    pending, is_changed = [root], False
    while pending:
        part = pending.pop()
        if isinstance(part, list):
            pending += part
        elif isinstance(part, dict):
            is_value = part.get("type") in ("json_schema", "qwen_xml_parameter")
            if is_value and part.get("json_schema") is None:
                part["json_schema"], is_changed = {}, True
            pending += [part.get(key) for key in ("format", "content", "elements", "tags")]
    return json.dumps(root) if is_changed else tag


def create_backend(
    server_args: Any, tokenizer: Any, vocab_size: int, eos_token_ids: Iterable[int] | None
) -> Any:
    serving = get_serving()
    backend = Backend(tokenizer, vocab_size, sorted(eos_token_ids) if eos_token_ids else None)
    if not serving.reasoning_parser:
        return backend
    # SGLang wraps only its own backends.
    parser = ReasoningParser(serving.reasoning_parser, stream_reasoning=False, tokenizer=tokenizer)
    return _ReasoningBackend(
        backend, parser, tokenizer, enable_strict_thinking=serving.enable_strict_thinking
    )
