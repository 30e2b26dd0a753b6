"""Finds the values that differ between two documents, and that no pointer accounts for."""

from collections.abc import Iterator, Sequence
from typing import Any


def unreported(whole: Any, cut: Any, steered: Sequence[str]) -> list[str]:
    """The pointers of the differences that are not in, under or after any value in `steered`.

    For {"a": [1, 2], "b": 3} and {"a": [1], "b": 4}, the differences are /a/1 and /b. The pointer
    /a accounts for both, and /b only for itself.
    """
    before, after = dict(_walk(whole, "")), dict(_walk(cut, ""))
    orders = [list(before), list(after)]
    differences = [
        pointer
        for pointer in before | after
        if pointer not in before or pointer not in after or before[pointer] != after[pointer]
    ]
    return [p for p in differences if not any(_accounts_for(s, p, orders) for s in steered)]


def _walk(value: Any, pointer: str) -> Iterator[tuple[str, Any]]:
    """Every value in document order, with its type in place of an array or object."""
    if not isinstance(value, dict | list):
        yield pointer, value
        return
    yield pointer, type(value)
    for key, child in value.items() if isinstance(value, dict) else enumerate(value):
        yield from _walk(child, f"{pointer}/{str(key).replace('~', '~0').replace('/', '~1')}")


def _accounts_for(named: str, pointer: str, orders: list[list[str]]) -> bool:
    if f"{pointer}/".startswith(f"{named}/"):
        return True
    if shared := [order for order in orders if named in order and pointer in order]:
        return any(order.index(named) < order.index(pointer) for order in shared)
    # Each is in one document only. The two begin alike, so their positions can be compared.
    return any(
        first.index(named) <= second.index(pointer)
        for first, second in (orders, orders[::-1])
        if named in first and pointer in second
    )
