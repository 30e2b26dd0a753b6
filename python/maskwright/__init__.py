"""Constrained decoding: JSON Schema and regular expressions to token masks."""

from ._compiler import Compiler
from ._core import BatchFiller, Constraint, Matcher, Vocabulary, __version__, apply_mask
from ._errors import ConstraintError, Narrowing

__all__ = [
    "BatchFiller",
    "Compiler",
    "Constraint",
    "ConstraintError",
    "Matcher",
    "Narrowing",
    "Vocabulary",
    "__version__",
    "apply_mask",
]
