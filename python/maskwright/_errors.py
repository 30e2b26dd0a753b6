"""What the library reports: errors, narrowings, rejections, spans and statistics."""

from typing import Literal, NamedTuple

Code = Literal["invalid", "unsupported", "unsatisfiable", "limit", "budget"]


class ConstraintError(ValueError):
    """A constraint that cannot be compiled or started.

    `pointer` is the JSON pointer of the part of the schema at fault, and is empty for the root.
    """

    # Pickle passes only the message, and restores the attributes afterwards.
    def __init__(self, message: str, code: Code = "invalid", pointer: str = "") -> None:
        super().__init__(message)
        self.code = code
        self.pointer = pointer


class ConstraintWarning(NamedTuple):
    """Something that compiled, but that its author may not have meant."""

    pointer: str
    reason: str


class Narrowing(NamedTuple):
    """A place in the schema where some valid values cannot be generated."""

    pointer: str
    reason: str


class Rejection(NamedTuple):
    """Why a token or a text does not fit. The wording of `expected` and `message` may change.

    `offset` is how many bytes of the output still fit, and `pointer` is the JSON pointer of the
    value in the output that was being read there.
    """

    offset: int
    pointer: str
    expected: str
    message: str


class Span(NamedTuple):
    """Where a tag is, in bytes of the output. A control token counts as its name.

    The content lies between the tag's markers. Until it is `complete`, both ends are the output's.
    """

    start: int
    end: int
    content_start: int
    content_end: int
    complete: bool


class CacheStats(NamedTuple):
    """A compiler's cache. The first three count from the compiler's creation."""

    hits: int
    misses: int
    evictions: int
    entries: int
    bytes: int
    max_bytes: int
