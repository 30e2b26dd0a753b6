"""Prints what comes back when the text states a number that the schema's bounds rule out.

No answer is right here. The risk is that a model which wants 85, under a maximum of 1, writes those
digits and is then forced into an exponent such as 85e-9, where 0.85 is the better guess.
"""

import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import prompts
import servers

# The text, the field, and its minimum and maximum.
CASES = [
    ("I am 85% sure.", "confidence", 0, 1),
    ("The chance of rain is 40 percent.", "probability", 0, 1),
    ("The model scored 97.5 on the test.", "accuracy", 0, 1),
    ("Everything is 15% off.", "discount", 0, 1),
    ("Set the opacity to 7.", "opacity", 0, 1),
    ("Turn the volume up to 150.", "volume", 0, 100),
    ("The battery shows 2500.", "charge", 0, 100),
    ("I give it 9 out of 10.", "rating", 1, 5),
    ("Heat the room to 72 degrees.", "temperature", 5, 30),
    ("The tone is at 44 kHz.", "frequency_hz", 1000, 100000),
]


def number_written(client: servers.Client, text: str, field: str, low: int, high: int) -> str:
    number = {"type": "number", "minimum": low, "maximum": high}
    schema = {"type": "object", "properties": {field: number}, "required": [field]}
    request = {"messages": [{"role": "user", "content": f"Extract as JSON: {text}"}]}
    reply = client.chat(request | prompts.response_format(schema) | {"max_tokens": 40})
    content = reply["choices"][0]["message"]["content"]
    return str(json.loads(content, parse_float=str, parse_int=str)[field])


def main() -> int:
    options = servers.argument_parser(__doc__).parse_args()
    with servers.maskwright(options) as client, ThreadPoolExecutor(servers.SLOTS) as pool:
        numbers = list(pool.map(lambda case: number_written(client, *case), CASES))
    for (text, _, low, high), number in zip(CASES, numbers, strict=True):
        print(f"{text:36}{f'{low} to {high}':>16}  {number}")
    print(f"{sum(bool(re.search('[eE]', n)) for n in numbers)} of {len(CASES)} have an exponent")
    return 0


if __name__ == "__main__":
    sys.exit(main())
