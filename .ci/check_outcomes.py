"""Fails if a corpus run broke a promise, or if less than a given share of its groups passed.

Copies the run's output from stdin. Its last line is a JSON object that counts each outcome.
"""

import json
import sys

PASSING = ("pass", "pass_any_order", "parsed_only", "unsatisfiable")
# An engine could pass by any of these without doing the work.
LESSER = ("pass_any_order", "narrowed", "unsatisfiable")
MOST_LESSER = 0.05
FATAL = ("invalid_accepted", "invalid", "dead_end", "over_budget", "crash", "timeout")


def main() -> None:
    least_share = float(sys.argv[1])
    lines = sys.stdin.read().splitlines()
    if not lines:
        sys.exit("the run printed nothing")
    print(*lines, sep="\n")
    counts = json.loads(lines[-1])

    if fatal := {outcome: counts[outcome] for outcome in FATAL if counts.get(outcome)}:
        sys.exit(f"broken promises: {fatal}")
    share = sum(counts.get(outcome, 0) for outcome in PASSING) / counts["groups"]
    if share < least_share:
        sys.exit(f"{share:.1%} passed, which is less than {least_share:.1%}")
    for outcome in LESSER:
        if counts.get(outcome, 0) > MOST_LESSER * counts["groups"]:
            sys.exit(f"more than {MOST_LESSER:.0%} of the groups are {outcome}")


if __name__ == "__main__":
    main()
