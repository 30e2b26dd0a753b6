"""Tags and grammars that are meant to exhaust a compiler or a matcher."""

from collections.abc import Callable
from typing import Any

from limits.cases import INTEGER, STRING, names, record

Format = dict[str, Any]


def tag(content: Format) -> Format:
    return {"type": "structural_tag", "format": content}


def calls(count: int, schema: Format, style: str) -> Format:
    content = {"type": "json_schema", "json_schema": schema, "style": style}
    tags = [{"begin": f"<f={name}>", "content": content, "end": "</f>"} for name in names(count)]
    return tag({"type": "triggered_tags", "triggers": ["<f="], "tags": tags, "at_least_one": True})


def repeat(content: Format, count: int) -> Format:
    return {"type": "repeat", "min": count, "max": count, "content": content}


def doubling(line: str, levels: int) -> str:
    """Rules of which each is `line`, with its own number and the next."""
    return "\n".join(line.format(i, i + 1) for i in range(levels))


WORDS: Format = {"type": "regex", "pattern": "[a-z ]+"}

TAGS: dict[str, Callable[[], Format | str]] = {
    "10,000 nested formats": lambda: (
        '{"format":' + '{"type":"optional","content":' * 10_000 + "{}" + "}" * 10_001
    ),
    "repeats of repeats": lambda: tag(repeat(repeat(repeat(WORDS, 1000), 1000), 1000)),
    "500 ambiguous repeats": lambda: tag(repeat(WORDS, 500)),
    "10,000 tools": lambda: calls(10_000, record(["a"], STRING), "json"),
    "2,000 parameters": lambda: calls(1, record(names(2000), INTEGER), "qwen_xml"),
    "10,000 excluded words": lambda: tag({"type": "any_text", "excludes": names(10_000)}),
}

GRAMMARS: dict[str, Callable[[], str]] = {
    "100,000 nested groups": lambda: "root ::= " + "(" * 100_000 + '"a"' + ")" * 100_000,
    "a chain of 50,000 rules": lambda: (
        "root ::= r0\n" + doubling('r{0} ::= "a" r{1} | "b"', 50_000) + '\nr50000 ::= "c"'
    ),
    "text doubling 100 times": lambda: (
        "root ::= r0\n" + doubling("r{0} ::= r{1} r{1}", 100) + "\nr100 ::= [a-z]"
    ),
    "terminal doubling 100 times": lambda: (
        "start: T0\n" + doubling('T{0}: T{1} "," T{1} | "x"', 100) + '\nT100: "a"'
    ),
    "nested counts": lambda: "root ::= (([a-z]{1,300} [ ,]?){1,300} [.]?){1,300}",
    "(a|b)*a(a|b){40}": lambda: "start: /(a|b)*a(a|b){40}/",
    "its complement": lambda: "start: T\nT: ~/(a|b)*a(a|b){40}/",
    "100,000 alternatives": lambda: "root ::= " + " | ".join(f'"{n}"' for n in names(100_000)),
    "palindromes": lambda: "root ::= " + " | ".join(f'"{c}" root "{c}"' for c in "etaoinsr ") + "|",
    "any text in pairs": lambda: "root ::= . root . | .",
    "triple recursion": lambda: 'root ::= root [a-z] root [a-z ] root | [a-z] | " " root " "',
    "counted recursion": lambda: (
        "root ::= [a-z] x{0,30} [a-z ]\nx ::= root{0,30} [a-z] y | .\ny ::= (x . root){0,30}"
    ),
    "ambiguous captures": lambda: (
        "start: item+\nitem[capture]: few | few item few | %json {}\nfew[max_chars=3]: /.+/"
    ),
}
