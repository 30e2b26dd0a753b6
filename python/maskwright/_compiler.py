"""Turns Python's forms of a schema into the JSON text that the extension compiles."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from . import _core, _pickling
from ._errors import CacheStats, ConstraintError
from ._types import adapter_for, is_type

Schema = str | bytes | bool | Mapping[str, Any] | type
Dialect = Literal["draft4", "draft6", "draft7", "2019-09", "2020-12", "openapi-3.0"]
KeyOrder = Literal["schema", "required", "any"]
ExtraKeys = Literal["allow", "forbid"]

_FLAG_LETTERS = {re.A: "a", re.I: "i", re.M: "m", re.S: "s", re.U: "u", re.X: "x"}


class Compiler:
    """Compiles constraints for one vocabulary, and caches recent ones up to `cache_bytes`.

    It is safe to share between threads. What cannot be enforced raises ConstraintError. A copy or a
    pickle of it starts with an empty cache.
    """

    def __init__(
        self, vocabulary: _core.Vocabulary, cache_bytes: int = _core.DEFAULT_CACHE_BYTES
    ) -> None:
        self._compiler = _core.Compiler(vocabulary, cache_bytes)
        self._vocabulary = vocabulary

    def __getstate__(self) -> tuple[Any, ...]:
        of_subclass = vars(self).copy()
        del of_subclass["_compiler"], of_subclass["_vocabulary"]
        return _pickling.FORMAT, self._vocabulary, self.cache_stats().max_bytes, of_subclass

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        with _pickling.reading(state) as (vocabulary, cache_bytes, of_subclass):
            Compiler.__init__(self, vocabulary, cache_bytes)
            vars(self).update(of_subclass)

    def _compile(self, method: str, *arguments: object) -> _core.Constraint:
        return _pickling.compile_with_source(self._compiler, self._vocabulary, method, arguments)

    @property
    def vocabulary(self) -> _core.Vocabulary:
        """The one that it compiles for."""
        return self._vocabulary

    def cache_stats(self) -> CacheStats:
        """`bytes` is as of the last compile call: constraints grow while they are used."""
        return self._compiler.cache_stats()

    def json_schema(
        self,
        schema: Schema,
        key_order: KeyOrder = "schema",
        assert_formats: bool = True,
        default_dialect: Dialect = "2020-12",
        resources: Mapping[str, Schema] | None = None,
        whitespace: Literal["flexible", "compact", "indent"] = "flexible",
        indent: int = 2,
        extra_keys: ExtraKeys = "allow",
        leading_space: bool = False,
    ) -> _core.Constraint:
        """The output is a JSON document that is valid under `schema`.

        A schema is JSON text, a dict, a bool, or a type that pydantic can describe.
        `default_dialect` applies where there is no `$schema`. `resources` holds schemas by URI,
        for a `$ref` that leaves the schema; nothing is ever downloaded. `whitespace="indent"`
        lays the document out as `json.dumps` does with that `indent`.

        Models give the best answers with `key_order="required"`, where only required keys keep the
        schema's order, and `extra_keys="forbid"`, where an object that declares properties and is
        silent about others gets no others. With `leading_space`, one space or line break may
        precede the document, as it would after a raw prompt.
        """
        if not 0 <= indent <= 255:
            raise ConstraintError("indent must be from 0 to 255")
        texts = {uri: _json_text(value) for uri, value in resources.items()} if resources else {}
        return self._compile(
            "json_schema",
            _json_text(schema),
            key_order,
            assert_formats,
            default_dialect,
            texts,
            whitespace,
            indent,
            extra_keys,
            leading_space,
        )

    def regex(self, pattern: str | re.Pattern[str]) -> _core.Constraint:
        """The whole output matches `pattern`.

        Text is read as ECMA-262, and as Python and Rust read it where ECMA-262 has no such syntax.
        A compiled pattern keeps its flags, and Python's meaning of `.`, `\\d`, `\\s` and `\\w`.
        """
        if isinstance(pattern, re.Pattern):
            pattern = _with_inline_flags(pattern)
        return self._compile("regex", _unicode(pattern))

    def choice(self, choices: Iterable[str]) -> _core.Constraint:
        """The output is one of `choices`."""
        if isinstance(choices, str):
            raise TypeError("choices must be a list of strings, not one string")
        return self._compile("choice", [_unicode(choice) for choice in choices])

    def grammar(
        self, text: str, syntax: Literal["auto", "gbnf", "lark"] = "auto"
    ) -> _core.Constraint:
        """The output is a text that a context-free grammar derives.

        "gbnf" includes xgrammar's EBNF, and "lark" is as llguidance and OpenAI read it. An error
        has the line and the column.
        """
        return self._compile("grammar", _unicode(text), syntax)

    def substring(self, text: str) -> _core.Constraint:
        """The output is a span of `text`, which may be empty."""
        return self._compile("substring", _unicode(text))

    def structural_tag(self, tag: str | bytes | Mapping[str, Any]) -> _core.Constraint:
        """The output has the format of one of xgrammar's structural tags, new or legacy.

        A tag is JSON text, a dict, or a pydantic model such as xgrammar's StructuralTag. Each of
        its schemas is cached by itself, and is read with `extra_keys="forbid"`.
        """
        if hasattr(tag, "model_dump_json"):
            tag = tag.model_dump_json(by_alias=True)
        return self._compile("structural_tag", _json_text(tag, "tag"))


def _unicode(text: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"expected a string, not {type(text).__name__}")
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError as error:
            raise ConstraintError(f"the text is not valid Unicode: {error}") from error
    return text


def _with_inline_flags(pattern: re.Pattern[str]) -> str:
    def by_code_point(escape: re.Match[str]) -> str:
        try:
            return rf"\U{ord(unicodedata.lookup(escape[1])):08X}" if escape[1] else escape[0]
        except (KeyError, TypeError):  # Python compiled it, so it is in a comment.
            return escape[0]

    letters = "".join(letter for flag, letter in _FLAG_LETTERS.items() if pattern.flags & flag)
    return f"(?{letters})" + re.sub(r"\\N\{([^}]*)\}|\\.", by_code_point, _unicode(pattern.pattern))


def _json_text(schema: Schema, name: str = "schema") -> str:
    if isinstance(schema, str):
        return _unicode(schema)
    if is_type(schema):
        schema = adapter_for(schema).json_schema()
    try:
        if isinstance(schema, bytes):
            return schema.decode(json.detect_encoding(schema))
        return json.dumps(schema, allow_nan=False, default=_as_dict)
    except RecursionError as error:
        raise ConstraintError(f"the {name} is nested too deeply", "limit") from error
    except (TypeError, ValueError) as error:
        raise ConstraintError(f"the {name} is not JSON: {error}") from error


def _as_dict(value: object) -> dict[str, Any]:
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"it holds a value of type {type(value).__name__}")
