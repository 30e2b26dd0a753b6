"""Each engine behind one interface, through the fastest calls that its package has."""

import json
import os
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any, ClassVar, NamedTuple

import numpy as np

from .workload import Kind, Source, Tokenizer


class Sequence(NamedTuple):
    """Bound as directly as Python allows, since a step can cost less than a few Python calls."""

    fill_mask: Callable[[], object]
    accept: Callable[[int], object]


class Engine(ABC):
    """The constructor does the work that depends on the vocabulary alone."""

    package: ClassVar[str]
    reads: ClassVar[tuple[Kind, ...]] = tuple(Kind)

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
    def compile(self, source: Source) -> Any:
        """`source` is of a kind that the engine reads. Any exception is a refusal."""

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
        vocabulary = self.module.Vocabulary(
            tokenizer.texts, [self.end_token], tokenizer.control_names
        )
        self._compiler = self.module.Compiler(vocabulary)

    def compile(self, source: Source) -> Any:
        if source.kind is Kind.SCHEMA:
            return self._compiler.json_schema(source.text)
        if source.kind is Kind.TAG:
            return self._compiler.structural_tag(source.text)
        return self._compiler.grammar(source.text, source.kind.value)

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
        self._control_names = set(tokenizer.control_names.values())

    def compile(self, source: Source) -> Any:
        if source.kind is Kind.SCHEMA:
            grammar = '{"grammars": [{"json_schema": ' + source.text + "}]}"
        elif source.kind is Kind.TAG:
            grammar = self._from_legacy_tag(json.loads(source.text))
        else:
            grammar = self.module.grammar_from(source.kind.value, source.text)
        matcher = self.module.LLMatcher(self._tokenizer, grammar, log_level=0)
        if matcher.is_error():
            raise ValueError(matcher.get_error())
        return matcher

    def _from_legacy_tag(self, tag: dict[str, Any]) -> Any:
        """It has no reader for the new form, and so that is refused."""
        calls = []
        for structure in tag["structures"]:
            begin, schema, end = (structure[key] for key in ("begin", "schema", "end"))
            trigger = next(filter(begin.startswith, tag["triggers"]))
            calls.append(
                self.module.StructTag(trigger=trigger, begin=begin, grammar=schema, end=end)
            )
        are_tokens = self._control_names.issuperset(tag["triggers"])
        return self.module.StructTag.to_grammar(calls, assume_special=are_tokens)

    def start(self, compiled: Any) -> Sequence:
        compiled.reset()  # Unlike a copy, this keeps the lexer states that it has built.
        fill_mask = partial(compiled.unsafe_compute_mask_ptr, *self._target)
        return Sequence(fill_mask, compiled.consume_token)


class Xgrammar(Engine):
    package = "xgrammar"
    is_dynamic = False

    def prepare(self, tokenizer: Tokenizer) -> None:
        texts = list(tokenizer.texts)
        for token, name in tokenizer.control_names.items():  # It knows a marker by its spelling.
            if token != self.end_token:
                texts[token] = name.encode()
        self._compiler = self.module.GrammarCompiler(
            self.module.TokenizerInfo(texts, stop_token_ids=[self.end_token]),
            max_threads=len(os.sched_getaffinity(0)),
            cache_limit_bytes=1 << 30,
            enable_dynamic_compilation=self.is_dynamic,
        )
        # Its own kind of tensor, which no call has to convert.
        self._tensor = import_module("tvm_ffi").from_dlpack(self.mask.reshape(1, -1))

    def compile(self, source: Source) -> Any:
        if source.kind is Kind.SCHEMA:
            # Strict mode would forbid undeclared properties that the schema allows.
            return self._compiler.compile_json_schema(source.text, strict_mode=False)
        if source.kind is Kind.GBNF:
            return self._compiler.compile_grammar(source.text)
        if source.kind is Kind.LARK:
            return self._compiler.compile_lark(source.text)
        legacy = json.loads(source.text) if '"structures"' in source.text else {}
        if "structures" not in legacy:
            return self._compiler.compile_structural_tag(source.text)
        calls = list(map(self.module.StructuralTagItem.model_validate, legacy["structures"]))
        return self._compiler.compile_structural_tag(calls, legacy["triggers"])

    def start(self, compiled: Any) -> Sequence:
        matcher = self.module.GrammarMatcher(compiled)._handle  # Past its Python wrapper.
        accept = matcher.accept_token
        fill_mask = partial(matcher.fill_next_token_bitmask, self._tensor, 0, False)
        return Sequence(fill_mask, lambda token: accept(token, False))


class XgrammarDynamic(Xgrammar):
    is_dynamic = True


class GlrmaskStatic(Engine):
    package = "glrmask"
    reads = (Kind.SCHEMA, Kind.LARK)
    strategy = "FAST_MASKS"
    preparation = "prepare_vocab_for_compile"

    def prepare(self, tokenizer: Tokenizer) -> None:
        texts = {token: text for token, text in enumerate(tokenizer.texts) if text}
        self._vocabulary = self.module.Vocab.from_id_to_bytes(texts)
        self._strategy = getattr(self.module.MaskStrategy, self.strategy)
        getattr(self.module._internal, self.preparation)(self._vocabulary)

    def compile(self, source: Source) -> Any:
        readers = self.module.Grammar
        read = readers.from_lark if source.kind is Kind.LARK else readers.from_json_schema
        grammar = read(source.text)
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
    reads = (Kind.SCHEMA,)

    def prepare(self, tokenizer: Tokenizer) -> None:
        tokens_by_text = defaultdict(list)
        for token, text in enumerate(tokenizer.texts):
            if text:
                tokens_by_text[text].append(token)
        self._vocabulary = self.module.Vocabulary(self.end_token, dict(tokens_by_text))
        self._target = self.mask.ctypes.data, self.mask.size, self.mask.itemsize

    def compile(self, source: Source) -> Any:
        regex = self.module.json_schema.build_regex_from_schema(source.text)
        return self.module.Index(regex, self._vocabulary)

    def start(self, compiled: Any) -> Sequence:
        guide = self.module.Guide(compiled, max_rollback=0)
        advance = guide.advance  # By default it would also list the next tokens.
        fill_mask = partial(guide.write_mask_into, *self._target)
        return Sequence(fill_mask, lambda token: advance(token, False))


OURS = "maskwright"
REFERENCE = "llguidance"  # The targets are set against it, so it too tries every case.
ENGINES: dict[str, type[Engine]] = {
    OURS: Maskwright,
    REFERENCE: Llguidance,
    "glrmask-static": GlrmaskStatic,
    "glrmask-dynamic": GlrmaskDynamic,
    "xgrammar": Xgrammar,
    "xgrammar-dynamic": XgrammarDynamic,
    "outlines-core": Outlines,
}
