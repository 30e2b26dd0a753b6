"""Constrained decoding: JSON Schema and regular expressions to token masks."""

from ._compiler import Compiler
from ._core import BatchFiller, Constraint, Matcher, Vocabulary, __version__, apply_mask
from ._errors import CacheStats, ConstraintError, Narrowing, Rejection

__all__ = [
    "BatchFiller",
    "CacheStats",
    "Compiler",
    "Constraint",
    "ConstraintError",
    "Matcher",
    "Narrowing",
    "Rejection",
    "Vocabulary",
    "__version__",
    "apply_mask",
]
