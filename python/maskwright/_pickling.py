"""The format of pickles.

A pickle holds the calls that made an object, and none of its tables, so it does not depend on how
those are laid out. Each is a call of `restore(FORMAT, kind, *state)`:

    kind          state
    "vocabulary"  the tokens, packed as python/pickling.cpp describes, and the end tokens
    "constraint"  the vocabulary, a method of _core.Compiler, and that method's arguments
    "matcher"     the constraint, max_tokens, and the tokens that were accepted

A Compiler is pickled as its class, with a state that starts with FORMAT.

Stored pickles name this module and `restore`, so neither may move. A change to any state, even to
the arguments of a method, needs a new FORMAT.
"""

import contextlib
import functools
import pickle
from collections.abc import Callable, Iterator
from typing import Any

from . import _core

FORMAT = 1

# A worker gets the same vocabulary and constraint again with each task, so recent ones are kept.
_KEPT_VOCABULARIES = 2
_KEPT_CONSTRAINT_BYTES = 64 << 20


def compile_with_source(
    compiler: _core.Compiler, vocabulary: _core.Vocabulary, method: str, arguments: tuple[Any, ...]
) -> _core.Constraint:
    """Compiles a constraint that can be pickled, since it remembers this call."""
    constraint: _core.Constraint = getattr(compiler, method)(*arguments)
    constraint._source = (vocabulary, method, arguments)
    return constraint


def reduce(kind: str, *state: object) -> tuple[Callable[..., object], tuple[object, ...]]:
    return restore, (FORMAT, kind, *state)


def restore(*format_kind_and_state: Any) -> object:
    with reading(format_kind_and_state) as (kind, *state):
        return _RESTORERS[kind](*state)


@contextlib.contextmanager
def reading(state: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
    """Yields what follows the state's format. Any fault in the state raises UnpicklingError."""
    try:
        if state[0] != FORMAT:
            raise pickle.UnpicklingError(
                f"this pickle is in format {state[0]!r}, but Maskwright {_core.__version__} reads "
                f"only format {FORMAT}; load it with the version that wrote it"
            )
        yield state[1:]
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise pickle.UnpicklingError(
            f"this pickle is damaged, or holds what Maskwright {_core.__version__} refuses: {error}"
        ) from error


@functools.lru_cache(_KEPT_VOCABULARIES)
def _vocabulary(packed: bytes, ends: tuple[int, ...]) -> _core.Vocabulary:
    return _core.unpack_vocabulary(packed, ends)


@functools.lru_cache(_KEPT_VOCABULARIES)
def _compiler_for(vocabulary: _core.Vocabulary) -> _core.Compiler:
    return _core.Compiler(vocabulary, _KEPT_CONSTRAINT_BYTES)


def _constraint(
    vocabulary: _core.Vocabulary, method: str, arguments: tuple[Any, ...]
) -> _core.Constraint:
    return compile_with_source(_compiler_for(vocabulary), vocabulary, method, arguments)


def _matcher(
    constraint: _core.Constraint, max_tokens: int | None, tokens: tuple[int, ...]
) -> _core.Matcher:
    matcher = constraint.matcher(max_tokens)
    for position, token in enumerate(tokens):
        if not matcher.accept(token):
            raise pickle.UnpicklingError(
                f"Maskwright {_core.__version__} does not allow the token at position {position} "
                "of this pickled matcher; load it with the version that wrote it"
            )
    return matcher


_RESTORERS: dict[str, Callable[..., object]] = {
    "vocabulary": _vocabulary,
    "constraint": _constraint,
    "matcher": _matcher,
}
