"""For engines that expect a refused token to raise."""

from typing import SupportsIndex

from .._core import Matcher


def advance(matcher: Matcher, token: SupportsIndex) -> None:
    if not matcher.accept(token) and (rejection := matcher.explain(token)):
        raise ValueError(rejection.message)
