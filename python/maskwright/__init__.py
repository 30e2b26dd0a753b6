"""Constrained decoding: JSON Schema, regular expressions and structural tags to token masks."""

from ._compiler import Compiler
from ._core import BatchFiller, Constraint, Matcher, Vocabulary, __version__, apply_mask
from ._errors import CacheStats, ConstraintError, ConstraintWarning, Narrowing, Rejection, Span

__all__ = [
    "BatchFiller",
    "CacheStats",
    "Compiler",
    "Constraint",
    "ConstraintError",
    "ConstraintWarning",
    "Matcher",
    "Narrowing",
    "Rejection",
    "Span",
    "Vocabulary",
    "__version__",
    "apply_mask",
]
