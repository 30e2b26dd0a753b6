"""The share of values that Maskwright gets right, beside llama-server and the model alone.

All run one GGUF file with one libllama, greedily. llama-server does not show the model a schema,
so it runs both with and without one in the prompt.

It exits with 1 if Maskwright has fewer values right than any of the others.
"""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

import prompts
import servers
from contender import Contender, Replies, add_saved_flag
from scoring import answer_in, marks

from cases import CASES, KINDS, Case

OURS = Contender("maskwright", servers.maskwright, prompts.as_users_send_it)
PEERS = [
    Contender("llama-server", servers.llama_server, prompts.told_only_of_tools),
    Contender("llama-server, told", servers.llama_server, prompts.told_and_constrained),
    Contender("unconstrained", servers.maskwright, prompts.unconstrained),
]


def all_marks(cases: Sequence[Case], replies: Replies) -> list[bool]:
    return [mark for case in cases for mark in marks(case, answer_in(replies[case.name]))]


def print_table(cases: Sequence[Case], results: dict[str, Replies]) -> None:
    rows = {"all": list(cases)}
    rows |= {half: [c for c in cases if c.half == half] for half in ("tuning", "held-out")}
    rows |= {kind: [c for c in cases if c.kind == kind] for kind in KINDS}
    print(f"{'':10}{'values':>6}" + "".join(f"{name:>20}" for name in results))
    for label, chosen in rows.items():
        if chosen:
            columns = [all_marks(chosen, replies) for replies in results.values()]
            shares = [f"{sum(column)} ({sum(column) / len(column):.1%})" for column in columns]
            print(f"{label:10}{len(columns[0]):6}" + "".join(f"{share:>20}" for share in shares))


def print_mistakes(cases: Sequence[Case], replies: Replies) -> None:
    for case in cases:
        if case.half == "tuning" and not all(marks(case, answer_in(replies[case.name]))):
            print(f"{case.name}: {case.prompt}\n  {json.dumps(answer_in(replies[case.name]))}")


def main() -> int:
    parser = servers.argument_parser(__doc__)
    parser.add_argument("--llama-server", type=Path, help="the default is beside our libllama")
    parser.add_argument("--cases", choices=["all", "tuning", "quarter"], default="all")
    add_saved_flag(parser)
    parser.add_argument("--mistakes", action="store_true", help="print ours, in the tuning half")
    options = parser.parse_args()
    cases = {
        "all": CASES,
        "tuning": [case for case in CASES if case.half == "tuning"],
        "quarter": [case for case in CASES if case.is_in_quarter],
    }[options.cases]
    peers = {peer.name: peer.run_or_recall(cases, options) for peer in PEERS}
    ours = OURS.run(cases, options)
    if options.mistakes:
        print_mistakes(cases, ours)
    print_table(cases, {OURS.name: ours} | peers)
    best = max(sum(all_marks(cases, replies)) for replies in peers.values())
    return 0 if sum(all_marks(cases, ours)) >= best else 1


if __name__ == "__main__":
    sys.exit(main())
