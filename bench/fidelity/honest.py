"""Checks that a reply names the values that its token budget changed.

Each case runs with room to spare, and then with budgets from the smallest that the server accepts
to the length of that whole answer. Every reply must be valid and within its budget. Every value
that differs from the whole answer must be in `steered`, or follow one that is. A budget that fits
the whole answer must change and name nothing. Batching changes the logits' last bits, so a pair
with a fault is run once more, alone.

It exits with 1 if a fault remains.
"""

import json
import re
import sys
from dataclasses import dataclass
from typing import Any

import prompts
import servers
import validity
from differences import unreported

from cases import CASES, Case, Json


@dataclass(frozen=True)
class Answer:
    tool: str | None
    text: str  # The content, or the call's arguments.
    steered: list[str]
    tokens: int

    @property
    def document(self) -> Any:
        return validity.parse(self.text)


@dataclass(frozen=True)
class Trial:
    case: Case
    budget: int
    whole: Answer
    cut: Answer

    @property
    def is_changed(self) -> bool:
        return (self.cut.tool, self.cut.document) != (self.whole.tool, self.whole.document)

    def fault(self) -> str | None:
        if not is_valid(self.case, self.cut):
            return "the reply is invalid"
        if self.cut.tokens > self.budget:
            return "the reply is over its budget"
        if self.budget >= self.whole.tokens and (self.cut.steered or self.is_changed):
            return "the whole answer fits, but was steered"
        if self.cut.tool != self.whole.tool and "" not in self.cut.steered:
            return "the tool changed without a report"
        if missed := unreported(self.whole.document, self.cut.document, self.cut.steered):
            return f"{', '.join(missed)} changed without a report"
        return None


def is_valid(case: Case, answer: Answer) -> bool:
    schemas = (
        {None: case.schema} if case.schema else {t["name"]: t["parameters"] for t in case.tools}
    )
    try:
        return answer.tool in schemas and validity.is_valid(answer.document, schemas[answer.tool])
    except ValueError:
        return False


def ask(client: servers.Client, case: Case, fields: Json) -> Answer:
    reply = client.chat(prompts.as_users_send_it(case) | fields)
    choice = reply["choices"][0]
    tool, text = None, choice["message"]["content"] or ""
    if calls := choice["message"].get("tool_calls"):
        tool, text = calls[-1]["function"]["name"], calls[-1]["function"]["arguments"]
    return Answer(tool, text, choice.get("steered") or [], reply["usage"]["completion_tokens"])


def smallest_budget(client: servers.Client, case: Case) -> int:
    try:
        ask(client, case, {"max_tokens": 1})
    except servers.Refusal as refusal:
        if found := re.search(r"at least (\d+) tokens", str(refusal)):
            return int(found[1])
        raise
    return 1


def budgets(smallest: int, whole: int, count: int) -> list[int]:
    """Evenly spaced up to one token too few, and then just enough."""
    spaced = {smallest + (whole - 1 - smallest) * step // (count - 2) for step in range(count - 1)}
    return sorted({max(budget, smallest) for budget in spaced | {whole}})


def sweep(client: servers.Client, case: Case, count: int) -> list[Trial]:
    whole = ask(client, case, {})
    if whole.steered:
        print(f"{case.name} is left out: it does not end within {servers.MAX_TOKENS} tokens")
        return []
    return [
        Trial(case, budget, whole, ask(client, case, {"max_tokens": budget}))
        for budget in budgets(smallest_budget(client, case), whole.tokens, count)
    ]


def fails_alone(client: servers.Client, suspect: Trial) -> bool:
    case, fields = suspect.case, servers.ALONE | {"max_tokens": suspect.budget}
    trial = Trial(case, suspect.budget, ask(client, case, servers.ALONE), ask(client, case, fields))
    if fault := trial.fault():
        print(f"FAULT {case.name} at {trial.budget}: {fault}\n  {trial.whole}\n  {trial.cut}")
        print(f"  request: {json.dumps(prompts.as_users_send_it(case) | fields)}", flush=True)
    return fault is not None


def main() -> int:
    parser = servers.argument_parser(__doc__)
    parser.add_argument("--every", type=int, default=3, metavar="N", help="take every Nth case")
    parser.add_argument("--budgets", type=int, default=6, help="the most for a case; at least 3")
    options = parser.parse_args()
    if options.every < 1 or options.budgets < 3:
        parser.error("--every must be at least 1, and --budgets at least 3")
    cases = CASES[:: options.every]
    with servers.maskwright(options) as client:
        sweeps = servers.for_each(cases, lambda case: sweep(client, case, options.budgets))
        trials = [trial for found in sweeps.values() for trial in found]
        suspects = [trial for trial in trials if trial.fault()]
        faults = sum(fails_alone(client, trial) for trial in suspects)
    sound = [trial for trial in trials if not trial.fault()]
    print(
        f"{len(trials)} budgets in {sum(map(bool, sweeps.values()))} cases: "
        f"{sum(t.is_changed for t in sound)} changed a value and said so, "
        f"{sum(bool(t.cut.steered) and not t.is_changed for t in sound)} named a value that came "
        f"out the same, {len(suspects)} were run again alone, and {faults} have a fault"
    )
    return 0 if trials and not faults else 1


if __name__ == "__main__":
    sys.exit(main())
