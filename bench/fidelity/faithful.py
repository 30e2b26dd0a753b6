"""Checks that a constraint keeps every value of an answer that the model would give anyway.

Each case runs unconstrained, under two prompts. If the answer is a bare JSON document that is
valid, and has only declared keys with the required ones in order, the same prompt runs again under
the schema. Batching changes the logits' last bits, so a pair that differs is run once more, alone.

It exits with 1 if a value still differs, or if no answer could be compared.
"""

import json
import sys
from collections.abc import Callable

import prompts
import servers
import validity
from contender import Contender, add_saved_flag

from cases import CASES, Case, Json

PROMPTS = [
    Contender("with the schema in the prompt", servers.maskwright, prompts.unconstrained),
    Contender("after an example", servers.maskwright, prompts.after_an_example),
]


def text_of(reply: Json) -> str:
    return str(reply["choices"][0]["message"]["content"])


def is_promised(case: Case, free: Json) -> bool:
    try:
        document = validity.parse(text_of(free))
    except ValueError:
        return False
    is_whole = free["choices"][0]["finish_reason"] == "stop" and text_of(free).startswith("{")
    return is_whole and validity.is_promised(document, prompts.answer_schema(case))


def agree(free: Json, constrained: Json) -> bool:
    if free["usage"]["prompt_tokens"] != constrained["usage"]["prompt_tokens"]:
        sys.exit("the constraint changed the prompt, so the replies cannot be compared")
    return bool(json.loads(text_of(free)) == json.loads(text_of(constrained)))


def breaks_alone(client: servers.Client, case: Case, prompt: Json) -> bool:
    request = prompt | servers.ALONE | prompts.silent_constraint(case)
    free, constrained = client.chat(prompt | servers.ALONE), client.chat(request)
    if not is_promised(case, free) or agree(free, constrained):
        return False
    print(f"CHANGED {case.name}: {text_of(free)!r} became {text_of(constrained)!r}")
    print(f"  request: {json.dumps(request)}", flush=True)
    return True


def check(
    client: servers.Client, prompt: Callable[[Case], Json], free: dict[str, Json]
) -> tuple[int, int, int]:
    """How many answers are promised, differ in a batch, and still differ alone."""
    cases = [case for case in CASES if is_promised(case, free[case.name])]
    replies = servers.for_each(
        cases, lambda case: client.chat(prompt(case) | prompts.silent_constraint(case))
    )
    suspects = [case for case in cases if not agree(free[case.name], replies[case.name])]
    changed = sum(breaks_alone(client, case, prompt(case)) for case in suspects)
    return len(cases), len(suspects), changed


def main() -> int:
    parser = servers.argument_parser(__doc__)
    add_saved_flag(parser)
    options = parser.parse_args()
    holds = True
    for prompt in PROMPTS:
        free = prompt.run_or_recall(CASES, options)
        with servers.maskwright(options) as client:
            promised, rerun, changed = check(client, prompt.request, free)
        print(
            f"{prompt.name}: {promised} of {len(CASES)} answers are covered by the promise, "
            f"{rerun} were run again alone, and {changed} changed",
            flush=True,
        )
        holds &= promised > 0 and changed == 0
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
