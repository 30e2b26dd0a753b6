"""Python types as schemas, by way of pydantic, which only those who pass a type need."""

import functools
import operator
import sys
import types
import typing
from typing import TYPE_CHECKING, Annotated, Any, get_args, get_origin

if TYPE_CHECKING:
    from pydantic import TypeAdapter


def is_type(value: object) -> bool:
    """Also true of the likes of `list[int]` and `int | None`."""
    return isinstance(value, type) or get_origin(value) is not None


def adapter_for(kind: Any) -> "TypeAdapter[Any]":
    try:
        from pydantic import TypeAdapter
    except ImportError as error:
        raise ImportError("a type as a schema needs `pip install pydantic`") from error
    return TypeAdapter(kind if sys.version_info >= (3, 12) else _backported(kind, {}))


def _backported(kind: Any, known: dict[Any, Any]) -> Any:
    """Before Python 3.12, pydantic takes only the TypedDict of typing_extensions."""
    import typing_extensions as extensions

    if typing.is_typeddict(kind):
        if kind not in known:
            make: Any = extensions.TypedDict
            copy = known[kind] = make(kind.__name__, {})
            copy.__doc__ = kind.__doc__
            for name, hint in extensions.get_type_hints(kind, include_extras=True).items():
                hint = _backported(hint, known)
                mark: Any = get_origin(hint)
                if mark not in (extensions.Required, extensions.NotRequired):
                    is_required = name in kind.__required_keys__
                    hint = (extensions.Required if is_required else extensions.NotRequired)[hint]
                copy.__annotations__[name] = hint
        return known[kind]

    origin, arguments = get_origin(kind), get_args(kind)
    changed = tuple(_backported(argument, known) for argument in arguments)
    if all(map(operator.is_, arguments, changed)):
        return kind
    if origin is types.UnionType:
        return functools.reduce(operator.or_, changed)
    return origin[changed if len(changed) > 1 or origin is Annotated else changed[0]]
