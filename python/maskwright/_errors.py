"""What is reported about a constraint that is refused or narrowed."""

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


class Narrowing(NamedTuple):
    """A place in the schema where some valid values cannot be generated."""

    pointer: str
    reason: str
