"""Each engine behind one interface, through the fastest calls that its package has."""

import os
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any, ClassVar, NamedTuple

import numpy as np

from .workload import Tokenizer


class Sequence(NamedTuple):
    """Bound as directly as Python allows, since a step can cost less than a few Python calls."""

    fill_mask: Callable[[], object]
    accept: Callable[[int], object]


class Engine(ABC):
    """The constructor does the work that depends on the vocabulary alone."""

    package: ClassVar[str]

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.module: Any = self.load()
        self.end_token = tokenizer.end_token
        self.mask = np.zeros(tokenizer.mask_words, np.int32)
        self._words = self.mask.data
        self.prepare(tokenizer)

    @classmethod
    def load(cls) -> object:
        return import_module(cls.package.replace("-", "_"))

    @abstractmethod
    def prepare(self, tokenizer: Tokenizer) -> None: ...

    @abstractmethod
    def compile(self, schema: str) -> Any:
        """Any exception is a refusal."""

    @abstractmethod
    def start(self, compiled: Any) -> Sequence:
        """Ends the last sequence, if there was one."""

    def allows(self, token: int) -> bool:
        return bool(self._words[token // 32] >> token % 32 & 1)

    def can_finish(self, sequence: Sequence) -> bool:
        sequence.fill_mask()
        return self.allows(self.end_token)


class Maskwright(Engine):
    package = "maskwright"

    def prepare(self, tokenizer: Tokenizer) -> None:
        vocabulary = self.module.Vocabulary(tokenizer.texts, [self.end_token])
        self._compiler = self.module.Compiler(vocabulary)

    def compile(self, schema: str) -> Any:
        return self._compiler.json_schema(schema)

    def start(self, compiled: Any) -> Sequence:
        matcher = compiled.matcher()
        return Sequence(partial(matcher.fill_mask, self.mask), matcher.accept)


class Llguidance(Engine):
    package = "llguidance"

    def prepare(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = self.module.LLTokenizer(
            tokenizer.json,
            n_vocab=len(tokenizer.texts),
            eos_token=self.end_token,
            slices=self.module.LLTokenizer.json_slices(),
        )
        self._target = self.mask.ctypes.data, self.mask.nbytes

    def compile(self, schema: str) -> Any:
        grammar = '{"grammars": [{"json_schema": ' + schema + "}]}"
        matcher = self.module.LLMatcher(self._tokenizer, grammar, log_level=0)
        if matcher.is_error():
            raise ValueError(matcher.get_error())
        return matcher

    def start(self, compiled: Any) -> Sequence:
        compiled.reset()  # Unlike a copy, this keeps the lexer states that it has built.
        fill_mask = partial(compiled.unsafe_compute_mask_ptr, *self._target)
        return Sequence(fill_mask, compiled.consume_token)


class Xgrammar(Engine):
    package = "xgrammar"
    is_dynamic = False

    def prepare(self, tokenizer: Tokenizer) -> None:
        self._compiler = self.module.GrammarCompiler(
            self.module.TokenizerInfo(tokenizer.texts, stop_token_ids=[self.end_token]),
            max_threads=len(os.sched_getaffinity(0)),
            cache_limit_bytes=1 << 30,
            enable_dynamic_compilation=self.is_dynamic,
        )
        # Its own kind of tensor, which no call has to convert.
        self._tensor = import_module("tvm_ffi").from_dlpack(self.mask.reshape(1, -1))

    def compile(self, schema: str) -> Any:
        # Strict mode would forbid undeclared properties that the schema allows.
        return self._compiler.compile_json_schema(schema, strict_mode=False)

    def start(self, compiled: Any) -> Sequence:
        matcher = self.module.GrammarMatcher(compiled)._handle  # Past its Python wrapper.
        accept = matcher.accept_token
        fill_mask = partial(matcher.fill_next_token_bitmask, self._tensor, 0, False)
        return Sequence(fill_mask, lambda token: accept(token, False))


class XgrammarDynamic(Xgrammar):
    is_dynamic = True


class GlrmaskStatic(Engine):
    package = "glrmask"
    strategy = "FAST_MASKS"
    preparation = "prepare_vocab_for_compile"

    def prepare(self, tokenizer: Tokenizer) -> None:
        texts = {token: text for token, text in enumerate(tokenizer.texts) if text}
        self._vocabulary = self.module.Vocab.from_id_to_bytes(texts)
        self._strategy = getattr(self.module.MaskStrategy, self.strategy)
        getattr(self.module._internal, self.preparation)(self._vocabulary)

    def compile(self, schema: str) -> Any:
        grammar = self.module.Grammar.from_json_schema(schema)
        return grammar.compile(self._vocabulary, mask_strategy=self._strategy)

    def start(self, compiled: Any) -> Sequence:
        self._state = compiled.start()
        return Sequence(partial(self._state.fill_mask, self.mask), self._state.commit_token)

    def can_finish(self, sequence: Sequence) -> bool:
        return bool(self._state.is_accepting())  # Its masks have no end token.


class GlrmaskDynamic(GlrmaskStatic):
    strategy = "FAST_COMPILE"
    preparation = "prepare_vocab_for_dynamic_compile"


class Outlines(Engine):
    package = "outlines-core"

    def prepare(self, tokenizer: Tokenizer) -> None:
        tokens_by_text = defaultdict(list)
        for token, text in enumerate(tokenizer.texts):
            if text:
                tokens_by_text[text].append(token)
        self._vocabulary = self.module.Vocabulary(self.end_token, dict(tokens_by_text))
        self._target = self.mask.ctypes.data, self.mask.size, self.mask.itemsize

    def compile(self, schema: str) -> Any:
        regex = self.module.json_schema.build_regex_from_schema(schema)
        return self.module.Index(regex, self._vocabulary)

    def start(self, compiled: Any) -> Sequence:
        guide = self.module.Guide(compiled, max_rollback=0)
        advance = guide.advance  # By default it would also list the next tokens.
        fill_mask = partial(guide.write_mask_into, *self._target)
        return Sequence(fill_mask, lambda token: advance(token, False))


OURS = "maskwright"
REFERENCE = "llguidance"  # The targets are set against it, so it too tries every schema.
ENGINES: dict[str, type[Engine]] = {
    OURS: Maskwright,
    REFERENCE: Llguidance,
    "glrmask-static": GlrmaskStatic,
    "glrmask-dynamic": GlrmaskDynamic,
    "xgrammar": Xgrammar,
    "xgrammar-dynamic": XgrammarDynamic,
    "outlines-core": Outlines,
}
