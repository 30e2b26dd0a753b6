"""Constrained decoding: JSON Schema, regular expressions and structural tags to token masks."""

from ._compiler import Compiler
from ._core import (
    BatchFiller,
    Constraint,
    Matcher,
    ResidentMasks,
    Vocabulary,
    __version__,
    apply_mask,
)
from ._errors import CacheStats, ConstraintError, ConstraintWarning, Narrowing, Rejection, Span
from ._sampling import sample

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
    "ResidentMasks",
    "Span",
    "Vocabulary",
    "__version__",
    "apply_mask",
    "sample",
]
