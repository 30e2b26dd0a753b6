"""Makes Maskwright vLLM's backend for JSON Schema, regex, choice, grammars and structural tags.

vLLM has no registry of backends, so install() wraps some of its methods. The front end's check of
a request compiles the constraint, so that a bad one is a 400, and marks the request as ours. The
engine's manager then takes our backend for such requests, and hands it the whole request, which is
where the token budget comes from.

vLLM reports any output that ends on an end token as complete, and an agent runs a call that looks
complete. So the budget never steers a tool call: it is cut off, and reported as `length`.
"""

import functools
import inspect
import json
import threading
from collections.abc import Callable
from typing import Any

from vllm.entrypoints.openai.chat_completion.protocol import ChatCompletionRequest
from vllm.entrypoints.openai.responses.protocol import ResponsesRequest
from vllm.exceptions import VLLMValidationError
from vllm.logger import init_logger
from vllm.sampling_params import SamplingParams
from vllm.v1.structured_output import StructuredOutputManager
from vllm.v1.structured_output.backend_types import StructuredOutputGrammar

from .._compiler import Compiler
from .._core import Constraint, Vocabulary
from .._errors import ConstraintError
from ._key_options import key_options

NAME = "maskwright"

_logger = init_logger(f"vllm.{NAME}")  # vLLM shows only the loggers beneath its own.
_vocabulary_lock = threading.Lock()


@functools.lru_cache(maxsize=4)
def _compiler(tokenizer: Any, size: int, ends: frozenset[int]) -> Compiler:
    """A request's stop tokens are end tokens, so other ones make another vocabulary."""
    return Compiler(Vocabulary.from_transformers(tokenizer, sorted(ends), size))


def _compile(params: Any, settings: Any, tokenizer: Any, size: int, ends: set[int]) -> Constraint:
    wanted = params.structured_outputs
    with _vocabulary_lock:
        compiler = _compiler(tokenizer, size, frozenset(ends))
    if wanted.structural_tag is not None:
        return compiler.structural_tag(wanted.structural_tag)
    if wanted.grammar is not None:
        return compiler.grammar(wanted.grammar)
    if wanted.regex is not None:
        return compiler.regex(wanted.regex)
    if wanted.choice is not None:
        is_text = isinstance(wanted.choice, str)
        return compiler.choice(json.loads(wanted.choice) if is_text else wanted.choice)
    is_compact = wanted.disable_any_whitespace or settings.disable_any_whitespace
    keys = key_options(params.extra_args)
    if wanted.disable_additional_properties or settings.disable_additional_properties:
        keys["extra_keys"] = "forbid"
    return compiler.json_schema(
        {"type": "object"} if wanted.json_object else wanted.json,
        whitespace="compact" if is_compact else "flexible",
        **keys,
    )


def _closes_in_time(params: Any) -> bool:
    is_tag = params.structured_outputs.structural_tag is not None  # It may hold calls.
    on_limit = (params.extra_args or {}).get("on_limit", "truncate" if is_tag else "close")
    if on_limit not in ("close", "truncate"):
        raise ConstraintError(f"on_limit must be close or truncate, not {on_limit!r}")
    return bool(on_limit == "close")


class Grammar(StructuredOutputGrammar):  # type: ignore[misc]
    """`room` gives the tokens that are left for the document, while that is still to start."""

    def __init__(self, constraint: Constraint, room: Callable[[], int | None]) -> None:
        self._constraint = constraint
        self._room = room
        self.reset()

    def reset(self) -> None:
        self._budget = self._room()
        self._matcher = self._constraint.matcher(self._budget)
        self._length = 0

    def accept_tokens(self, request_id: str, tokens: list[int]) -> bool:
        before = self._length
        for token in tokens:
            if self._matcher.finished:  # Drafts, and ignore_eos, go on past the end.
                break
            if not self._matcher.accept(token):
                self.rollback(self._length - before)
                return False
            self._length += 1
        return True

    def validate_tokens(self, tokens: list[int]) -> list[int]:
        before = self._length
        for token in tokens:
            if self._matcher.finished or not self._matcher.accept(token):
                break
            self._length += 1
        valid = tokens[: self._length - before]
        self.rollback(len(valid))
        return valid

    def rollback(self, num_tokens: int) -> None:
        self._matcher.rollback(num_tokens)
        self._length -= num_tokens

    def fill_bitmask(self, bitmask: Any, batch_index: int) -> None:
        if self._length == 0 and self._room() != self._budget:  # Reasoning has used some.
            self.reset()
        self._matcher.fill_mask(bitmask.numpy()[batch_index])

    def is_terminated(self) -> bool:
        return self._matcher.finished


class Backend:
    def __init__(self, manager: Any) -> None:
        self._config = manager.vllm_config
        self._tokenizer = manager.tokenizer
        self._may_reason = manager.reasoner_cls is not None and not manager.enable_in_reasoning

    def grammar_for(self, request: Any) -> Grammar:
        config, params = self._config, request.sampling_params
        constraint = _compile(
            params,
            config.structured_outputs_config,
            self._tokenizer,
            config.model_config.get_vocab_size(),
            params.all_stop_token_ids,
        )
        if not _closes_in_time(params):
            return Grammar(constraint, lambda: None)
        in_context = config.model_config.max_model_len - request.num_prompt_tokens
        limit = min(request.max_tokens, in_context)
        if not self._may_reason:
            return Grammar(constraint, lambda: limit)

        # Reasoning may end anywhere in a step's drafts. If it leaves too little, vLLM cuts off
        # even a minimal document. The request is not kept, since it holds the grammar.
        output, drafts = request.output_token_ids, config.num_speculative_tokens
        return Grammar(constraint, lambda: max(limit - len(output) - drafts, constraint.min_tokens))

    def destroy(self) -> None:
        _compiler.cache_clear()


def _unsteered_if_call(request: Any, params: Any) -> Any:
    """A call comes as a structural tag, as Mistral's grammar, or if forced as a JSON Schema."""
    wanted = params.structured_outputs
    if wanted is None:
        return params
    is_parsers_grammar = getattr(request, "_grammar_from_parser", False)
    if is_parsers_grammar:  # Like a tag, it covers the whole turn, with its free text.
        params.extra_args = {"on_limit": "truncate", **(params.extra_args or {})}
    if not request.tools or request.tool_choice in (None, "none"):
        return params
    mode = getattr(request.tool_choice, "mode", request.tool_choice)  # Of allowed_tools.
    if wanted.structural_tag is not None or is_parsers_grammar or mode != "auto":
        params.extra_args = {**(params.extra_args or {}), "on_limit": "truncate"}
    return params


def _chat_params(original: Any, self: Any, max_tokens: int, default_sampling_params: Any) -> Any:
    return _unsteered_if_call(self, original(self, max_tokens, default_sampling_params))


def _response_params(
    original: Any, self: Any, default_max_tokens: int, default_sampling_params: Any = None
) -> Any:
    return _unsteered_if_call(self, original(self, default_max_tokens, default_sampling_params))


def _check_request(
    original: Any, self: Any, model_config: Any, structured_outputs_config: Any, tokenizer: Any
) -> None:
    wanted = self.structured_outputs
    is_possible = structured_outputs_config is not None and tokenizer is not None
    if (
        wanted is None
        or wanted.json_object is False
        or not is_possible
        or model_config.is_diffusion
    ):
        original(self, model_config, structured_outputs_config, tokenizer)  # It passes or refuses.
        return

    # A stop token in the middle of a tag or a grammar can leave it no output.
    names_tokens = wanted.structural_tag is not None or wanted.grammar is not None
    ends = {tokenizer.eos_token_id, *(self.all_stop_token_ids if names_tokens else ())}
    size = model_config.get_vocab_size()
    try:
        constraint = _compile(self, structured_outputs_config, tokenizer, size, ends)
        if _closes_in_time(self):
            constraint.matcher(self.max_tokens)
    except ConstraintError as error:
        raise VLLMValidationError(str(error), parameter="structured_outputs") from error
    if wanted.whitespace_pattern:
        _logger.warning_once("whitespace_pattern has no effect, as with vLLM's own backends")
    for pointer, reason in constraint.narrowings:
        _logger.warning("The schema is narrowed at '%s': %s", pointer, reason)
    wanted._backend = NAME


def _get_backend(original: Any, self: Any, backend_name: str) -> Any:
    if backend_name == NAME and NAME not in self.backends:
        self.backends[NAME] = Backend(self)
    return original(self, backend_name)


def _create_grammar(original: Any, request: Any, backend: Any) -> Any:
    if isinstance(backend, Backend):
        return backend.grammar_for(request)
    return original(request, backend)


def _wrapped(owner: type, name: str, wrapper: Callable[..., Any]) -> Any:
    """What is to replace a method, provided that it takes the arguments that `wrapper` expects."""
    original = getattr(owner, name)
    expected = list(inspect.signature(wrapper).parameters)[1:]
    if list(inspect.signature(original).parameters) != expected:
        raise TypeError(f"{owner.__name__}.{name} does not take ({', '.join(expected)})")

    @functools.wraps(original)
    def method(*arguments: Any, **keywords: Any) -> Any:
        return wrapper(original, *arguments, **keywords)

    return method if expected[0] == "self" else staticmethod(method)


def install() -> None:
    """Raises AttributeError or TypeError, and changes nothing, if vLLM is not as expected."""
    key_options()  # A mistyped variable stops the start, and not each request.
    if missing := sorted(Grammar.__abstractmethods__):
        raise TypeError(f"its grammars must have {', '.join(missing)}")
    if hasattr(StructuredOutputManager, "_has_maskwright"):
        return
    wrappers: list[tuple[type, str, Callable[..., Any]]] = [
        (ChatCompletionRequest, "to_sampling_params", _chat_params),
        (ResponsesRequest, "to_sampling_params", _response_params),
        (SamplingParams, "_validate_structured_outputs", _check_request),
        (StructuredOutputManager, "_get_backend", _get_backend),
        (StructuredOutputManager, "_create_grammar", _create_grammar),
    ]
    methods = [(owner, name, _wrapped(owner, name, wrapper)) for owner, name, wrapper in wrappers]
    for owner, name, method in methods:
        setattr(owner, name, method)
    StructuredOutputManager._has_maskwright = True
    _logger.info(
        "Maskwright is the backend for JSON Schema, regex and choice, grammars and structural tags"
    )
