"""Short texts and the values that they state. A model wrote the texts and labelled them.

Each kind is a list of groups, and a group is a few texts that share a schema or a set of tools.
Whole groups are split, so no schema that a prompt was tuned on is in the held-out half.
"""

from collections.abc import Sequence

from . import dates, enums, lists, maps, nesting, numeric, optional, tools, unions
from .case import Calls, Case, Extraction, Json

__all__ = ["CASES", "KINDS", "Case", "Json"]

KINDS: dict[str, Sequence[Extraction | Calls]] = {
    "optional": optional.GROUPS,
    "maps": maps.GROUPS,
    "unions": unions.GROUPS,
    "lists": lists.GROUPS,
    "dates": dates.GROUPS,
    "numbers": numeric.GROUPS,
    "enums": enums.GROUPS,
    "nesting": nesting.GROUPS,
    "tools": tools.GROUPS,
}

CASES = [
    case
    for kind, groups in KINDS.items()
    for number, group in enumerate(groups)
    for case in group.cases(kind, number)
]
