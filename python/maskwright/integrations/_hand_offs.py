"""Says in an engine's log what is served by its own backend, and so without our promises."""

import logging
import threading

from .._errors import ConstraintError


class HandOffs:
    """Logs each kind once. Kinds hold nothing of a request, so there are only a few."""

    def __init__(self, logger: logging.Logger) -> None:
        self._logger = logger
        self._kinds: set[str] = set()
        self._lock = threading.Lock()

    def report(self, kind: str, backend: str, example: str = "") -> None:
        with self._lock:
            if kind in self._kinds:
                return
            self._kinds.add(kind)
        self._logger.warning(
            "Maskwright hands %s on to %s, and will not log this again%s",
            kind,
            backend,
            example and f". The first: {example}",
        )

    def report_tag(self, refusal: ConstraintError, backend: str) -> None:
        self.report(f"structural tags that it refuses ({refusal.code})", backend, str(refusal))
