"""The real model is heard: simple prompts return the values that they state.

With -s, this prints the figures in docs/server.md.
"""

import json
from concurrent.futures import ThreadPoolExecutor

from programs import schema_format


def record(**properties):
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def typed(name):
    return lambda description=None: (
        {"type": name} | ({"description": description} if description else {})
    )


string, integer, number = map(typed, ["string", "integer", "number"])

CASES = [
    (
        "Ada is 36 years old.",
        record(name=string(), age=integer()),
        {"name": "Ada", "age": 36},
    ),
    (
        "Extract the details: Omar Haddad, aged 58, lives in Toronto.",
        record(name=string("Full name"), age=integer("Age in years"), city=string("Home city")),
        {"name": "Omar Haddad", "age": 58, "city": "Toronto"},
    ),
    (
        "What is the capital of Spain?",
        record(capital=string()),
        {"capital": "Madrid"},
    ),
    (
        "The novel Emma was published by Jane Austen in 1815.",
        record(title=string(), author=string(), year=integer()),
        {"title": "Emma", "author": "Jane Austen", "year": 1815},
    ),
    (
        "A lamp costs 12.5 euros, and we have 40 in stock.",
        record(price=number("The price in euros"), stock=integer("How many are in stock")),
        {"price": 12.5, "stock": 40},
    ),
    (
        "Train 608 runs from Vienna to Prague.",
        record(train=integer(), origin=string(), destination=string()),
        {"train": 608, "origin": "Vienna", "destination": "Prague"},
    ),
    (
        "Review: The room was dirty and the staff were rude. Awful.",
        record(sentiment={"enum": ["positive", "negative"]}),
        {"sentiment": "negative"},
    ),
    (
        "Milo is a 3 year old cat.",
        record(name=string(), species={"enum": ["dog", "cat", "fish"]}, age=integer()),
        {"name": "Milo", "species": "cat", "age": 3},
    ),
    (
        "The winners were Kim, Lars and Noor.",
        record(winners={"type": "array", "items": string()}),
        {"winners": ["Kim", "Lars", "Noor"]},
    ),
    (
        "You can reach Eva Stone at eva@stone.org.",
        record(name=string(), email=string("Her email address")),
        {"name": "Eva Stone", "email": "eva@stone.org"},
    ),
    (
        "Hugo works for Nokia in Helsinki, Finland.",
        record(name=string(), company=string(), office=record(city=string(), country=string())),
        {"name": "Hugo", "company": "Nokia", "office": {"city": "Helsinki", "country": "Finland"}},
    ),
    (
        "Hello.",
        record(value=string("The capital of Germany")),
        {"value": "Berlin"},
    ),
]


def right_values(server, instruct=lambda schema: [], show_schema=False):
    def count(case):
        prompt, schema, expected = case
        completion = server.chat(
            messages=[*instruct(schema), {"role": "user", "content": prompt}],
            response_format=schema_format(schema),
            temperature=0,
            max_tokens=100,
            extra_body={"show_schema": show_schema},
        )
        actual = json.loads(completion.choices[0].message.content)
        return sum(actual[key] == value for key, value in expected.items())

    with ThreadPoolExecutor(len(CASES)) as pool:
        return sum(pool.map(count, CASES))


def whole_schema(schema):
    text = json.dumps(schema, separators=(",", ":"))
    return [{"role": "system", "content": f"Reply with JSON that follows this schema:\n{text}"}]


def test_simple_prompts_return_the_stated_values(real_server):
    total = sum(len(expected) for _, _, expected in CASES)
    outlined = right_values(real_server, show_schema=True)
    hidden = right_values(real_server)
    whole = right_values(real_server, whole_schema)
    print(f"\nof {total} values: outline {outlined}, nothing {hidden}, whole schema {whole}")
    assert outlined >= 0.8 * total
