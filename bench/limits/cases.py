"""Schemas that are meant to exhaust a compiler, that ask much of each step, or that grow."""

import json
from collections.abc import Callable
from typing import Any

Schema = dict[str, Any]


def chain(link: Callable[[Schema], Schema], length: int) -> Schema:
    """Definitions of which each is `link` of a reference to the next."""
    definitions = {f"d{i}": link({"$ref": f"#/$defs/d{i + 1}"}) for i in range(length)}
    return {"$ref": "#/$defs/d0", "$defs": {**definitions, f"d{length}": {"type": "integer"}}}


def pattern(regex: str) -> Schema:
    return {"type": "string", "pattern": f"^{regex}$"}


def record(names: list[str], value: Schema, **more: object) -> Schema:
    return {"type": "object", "properties": dict.fromkeys(names, value), **more}


def names(count: int) -> list[str]:
    return [f"field_{i}" for i in range(count)]


def array(items: Schema, **more: object) -> Schema:
    return {"type": "array", "items": items, **more}


def nested(opening: str, closing: str, levels: int) -> str:
    return opening * levels + "{}" + closing * levels


PRIMES = [n for n in range(2, 175) if all(n % d for d in range(2, n))]
STRING: Schema = {"type": "string"}
INTEGER: Schema = {"type": "integer"}

# Each gives a schema or its text.
EXTREMES: dict[str, Callable[[], Schema | str]] = {
    "100,000 nested schemas": lambda: nested('{"items":', "}", 100_000),
    "100,000 nested regex groups": lambda: pattern("(" * 100_000 + "a" + ")" * 100_000),
    "100 MB of text": lambda: {"description": "a" * 100_000_000},
    "20 million values": lambda: '{"enum":[' + "0," * 20_000_000 + "0]}",
    "$ref cycle": lambda: {"$ref": "#/$defs/a", "$defs": {"a": {"allOf": [{"$ref": "#"}]}}},
    "$ref chain of 100,000": lambda: chain(lambda ref: ref, 100_000),
    "nesting chain of 100,000": lambda: chain(lambda ref: array(ref, minItems=1), 100_000),
    "allOf doubling 100 times": lambda: chain(lambda ref: {"allOf": [ref, ref]}, 100),
    "oneOf doubling 60 times": lambda: chain(
        lambda ref: {"oneOf": [array(ref), array(ref, minItems=1)]}, 60
    ),
    "document doubling 100 times": lambda: chain(
        lambda ref: record(["a", "b"], ref, required=["a", "b"]), 100
    ),
    "document doubling 15 times": lambda: chain(lambda ref: array(ref, minItems=2), 15),
    "(a|b)*a(a|b){40}": lambda: pattern("(a|b)*a(a|b){40}"),
    "(a|b)*a(a|b){15}": lambda: pattern("(a|b)*a(a|b){15}"),
    "((a{1,100}){1,100}){1,100}": lambda: pattern("((a{1,100}){1,100}){1,100}"),
    "(a{1,300}){1,300}": lambda: pattern("(a{1,300}){1,300}"),
    "(\\p{L}{1,50} ?){1,200}": lambda: pattern(r"(\p{L}{1,50} ?){1,200}"),
    "26 lookaheads": lambda: pattern("".join(f"(?=.*{chr(97 + i)})" for i in range(26)) + ".*"),
    "2,000 large patterns": lambda: {
        "properties": {f"p{i}": pattern(f"{i}(a|b)*a(a|b){{12}}") for i in range(2000)}
    },
    "40 overlapping oneOf objects": lambda: {
        "oneOf": [record([name], STRING, required=[name]) for name in names(40)]
    },
    "40 overlapping oneOf pairs": lambda: {
        "oneOf": [record([f"a{i}", f"b{i}"], {"minimum": i}) for i in range(40)]
    },
    "40 overlapping oneOf patterns": lambda: {
        "type": "string",
        "oneOf": [{"pattern": f"x{i}y"} for i in range(40)],
    },
    "40 overlapping oneOf multiples": lambda: {
        "type": "integer",
        "oneOf": [{"multipleOf": prime} for prime in PRIMES],
    },
    "40 overlapping patternProperties": lambda: {
        "type": "object",
        "patternProperties": {f"x{i}y": {"minimum": i} for i in range(40)},
    },
    "40 dependencies": lambda: {
        "type": "object",
        "dependentRequired": {f"a{i}": [f"b{i}"] for i in range(40)},
    },
    "40 contains": lambda: array(INTEGER, allOf=[{"contains": {"const": i}} for i in range(40)]),
    "multipleOf 1e-300": lambda: {"type": "number", "multipleOf": 1e-300},
    "multipleOf 1e300": lambda: {"type": "number", "multipleOf": 1e300, "minimum": 1},
    "10,000 large multiples": lambda: {
        "properties": {f"p{i}": {"multipleOf": 9973 + i} for i in range(10_000)}
    },
    "minLength 150,000": lambda: {"type": "string", "minLength": 150_000},
    "minLength 50,000 of a pattern": lambda: {**pattern("([a-z]+ )*"), "minLength": 50_000},
    "2,000 strings that are not empty": lambda: array({**STRING, "minLength": 1}, minItems=2000),
    "minItems 60,000": lambda: array(STRING, minItems=60_000),
    "5,000 unique strings": lambda: array(STRING, minItems=5000, uniqueItems=True),
    "200 unique integers of 200": lambda: array(
        {**INTEGER, "minimum": 1, "maximum": 200}, minItems=200, uniqueItems=True
    ),
    "100 unique objects": lambda: array(
        record(["a", "b"], STRING, required=["a"]), minItems=100, uniqueItems=True
    ),
    "minProperties 20": lambda: {"type": "object", "minProperties": 20},
    "minProperties 100": lambda: {"type": "object", "minProperties": 100},
    "10,000 optional keys, 100 needed": lambda: record(names(10_000), STRING, minProperties=100),
    "10,000 required keys": lambda: record(names(10_000), STRING, required=names(10_000)),
    "500 live alternatives": lambda: array(
        {"anyOf": [record(["a", name], STRING) for name in names(500)]}, minItems=10
    ),
    "unnamed keys of 20,000 characters": lambda: {
        "type": "object",
        "propertyNames": {"minLength": 20_000},
        "minProperties": 2,
    },
    "an $id of 1 MB, used 20,000 times": lambda: {
        "$id": "https://example.com/" + "a" * 1_000_000 + "/",
        "anyOf": [{"$id": name} for name in names(20_000)],
    },
    "50,000 references into an array": lambda: {
        "$defs": {"list": {"anyOf": [STRING] * 50_000}},
        "properties": {name: {"$ref": "#/$defs/list/anyOf/49999"} for name in names(50_000)},
    },
    "a constant of 1 MB in 5,000 places": lambda: {
        "$defs": {"long": {"const": "a" * 1_000_000}},
        "properties": {f"p{i}": {"$ref": "#/$defs/long", "minimum": i} for i in range(5000)},
    },
    "a key of 1 MB in 5,000 places": lambda: {
        "$defs": {"long": record(["a" * 1_000_000], STRING)},
        "properties": {f"p{i}": {"$ref": "#/$defs/long", "minimum": i} for i in range(5000)},
    },
    "100,000 oneOf constants": lambda: {"oneOf": [{"const": name} for name in names(100_000)]},
    "50,000 anyOf ranges": lambda: {
        "anyOf": [{**INTEGER, "minimum": 3 * i, "maximum": 3 * i + 1} for i in range(50_000)]
    },
    "20,000 long divisions": lambda: {
        "enum": [10**300 + i for i in range(20_000)],
        "multipleOf": 10**150 + 7,
    },
    "a key of over 200 characters": lambda: {
        "type": "object",
        "not": {"propertyNames": {"maxLength": 200}},
    },
    "a constant of 4 MB": lambda: {"const": "ab " * 1_400_000},
}

# Each is realistic, and gives a schema and a value under it.
DEMANDING: dict[str, Callable[[], tuple[Schema, object]]] = {
    "100 open objects": lambda: (
        array({"anyOf": [record(["id", "note", n], STRING, required=[n]) for n in names(100)]}),
        [{"note": "a few words", "other": "more", n: "value"} for n in names(100)[::9]],
    ),
    "a map of 3,000 keys": lambda: (
        {"type": "object", "additionalProperties": INTEGER},
        dict.fromkeys(names(3000), 7),
    ),
    "an enum of 50,000": lambda: (array({"enum": names(50_000)}), names(50_000)[::499]),
    "1,000 unique integers": lambda: (
        array(INTEGER, uniqueItems=True),
        [i * 7919 % 10_007 for i in range(1000)],
    ),
    "\\p{L}": lambda: (
        array(pattern(r"\p{Lu}\p{L}+([ '-]\p{L}+)*")),
        ["Zoë d'Arc", "Дмитрий Иванов", "Nguyễn Văn An", "Ελένη", "Jean-Luc"] * 8,
    ),
}

# Each takes a size. The number is a large one among real schemas.
FAMILIES: dict[str, tuple[int, Callable[[int], Schema]]] = {
    "properties": (600, lambda n: record(names(n), STRING, required=names(20))),
    "enum values": (10_000, lambda n: {"enum": names(n)}),
    "kilobytes of description": (4000, lambda n: {**STRING, "description": "word " * 200 * n}),
    "definitions": (1000, lambda n: chain(lambda ref: record(["a", "b"], ref), n)),
    "distinct patterns": (
        100,
        lambda n: {"properties": {f"p{i}": pattern(f"{i}-[a-z]{{2,8}}") for i in range(n)}},
    ),
    "regex alternatives": (200, lambda n: pattern(f"({'|'.join(names(n))})")),
    "anyOf constants": (5000, lambda n: {"anyOf": [{"const": name} for name in names(n)]}),
    "tagged oneOf branches": (
        50,
        lambda n: {"oneOf": [record(["a"], {"const": i}, required=["a"]) for i in range(n)]},
    ),
}


def text_of(schema: Schema | str) -> str:
    return schema if isinstance(schema, str) else json.dumps(schema)
