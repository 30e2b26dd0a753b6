"""Fails if a corpus run broke a promise, or if less than a given share of its groups passed.

Copies the run's output from stdin. Its last line is a JSON object that counts each outcome.
"""

import json
import sys

PASSING = ("pass", "pass_any_order", "parsed_only", "unsatisfiable")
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
        sys.exit(f"{share:.1%} passed, which is less than {least_share:.0%}")


if __name__ == "__main__":
    main()
