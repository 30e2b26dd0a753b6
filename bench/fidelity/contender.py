"""A server and a way to ask it."""

import argparse
import hashlib
import json
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from servers import Client, for_each

from cases import Case, Json

Replies = dict[str, Json]  # By the case's name.


@dataclass(frozen=True)
class Contender:
    name: str
    server: Callable[[argparse.Namespace], AbstractContextManager[Client]]
    request: Callable[[Case], Json]

    def run(self, cases: Sequence[Case], options: argparse.Namespace) -> Replies:
        print(f"running {len(cases)} cases: {self.name}", file=sys.stderr)
        with self.server(options) as client:
            return for_each(cases, lambda case: client.chat(self.request(case)))

    def run_or_recall(self, cases: Sequence[Case], options: argparse.Namespace) -> Replies:
        """Keeps each reply in the file of `--saved`. A case whose request has changed is rerun."""

        def key(case: Case) -> str:
            text = json.dumps([self.server.__name__, options.gguf.name, self.request(case)])
            return hashlib.sha256(text.encode()).hexdigest()

        path: Path | None = options.saved
        saved = json.loads(path.read_text()) if path and path.exists() else {}
        if missing := [case for case in cases if key(case) not in saved]:
            replies = self.run(missing, options)
            saved |= {key(case): replies[case.name] for case in missing}
            if path:
                path.write_text(json.dumps(saved))
        return {case.name: saved[key(case)] for case in cases}


def add_saved_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--saved", type=Path, help="a file that keeps llama-server's and unconstrained replies"
    )
