"""Compiles the grammars that are sent to vLLM and SGLang.

Their GBNF is written for XGrammar, in which a control token matches its own name: "</think>" in a
string lets the model end its reasoning with the token that it was trained to use. For us, text
never matches a control token, so each such name becomes a choice of the token or the text.
"""

import re
import weakref

from .._compiler import Compiler
from .._core import Constraint
from .._errors import ConstraintError

_STRING = r'"(?:[^"\\]|\\.)*"'
_STARTS_AS_GBNF = re.compile(r"\ufeff?(?:\s|(?:#|//).*\n)*[\w.-]+(?:\[[^\]]*\])?\s*::=")
# A string, or a part in which a quote does not start one: a comment, a class, a token or a macro.
_PART = re.compile(
    rf"(?P<string>{_STRING})|(?:#|//)[^\n]*|\[(?:[^\]\\]|\\.)*\]|<[^>]*>"
    rf'|\b(?:Regex|Substring|TagDispatch)\s*\((?:{_STRING}|[^"()]|\((?:{_STRING}|[^"()])*\))*\)',
    re.DOTALL,
)

_known_controls: weakref.WeakKeyDictionary[Compiler, dict[str, int]] = weakref.WeakKeyDictionary()


def compile_grammar(compiler: Compiler, text: str) -> Constraint:
    as_written = compiler.grammar(text)  # First, so that an error points into the caller's text.
    if not _STARTS_AS_GBNF.match(text):
        return as_written
    controls = {name: token for name, token in _controls(compiler).items() if name in text}
    if not controls:
        return as_written
    try:
        return compiler.grammar(_with_tokens(text, controls))
    except ConstraintError:
        return as_written  # A lazy or counted rule holds only text.


def _controls(compiler: Compiler) -> dict[str, int]:
    """By name. End tokens are left out, as XGrammar leaves them out."""
    if compiler not in _known_controls:
        vocabulary = compiler.vocabulary
        ends = set(vocabulary.eos_token_ids)
        _known_controls[compiler] = {
            name: token
            for token in reversed(range(vocabulary.size))
            if (name := vocabulary.token_name(token)) and token not in ends
        }
    return _known_controls[compiler]


def _with_tokens(gbnf: str, controls: dict[str, int]) -> str:
    longest_first = sorted(controls, key=len, reverse=True)
    name_or_escape = re.compile("|".join([r"\\.", *map(re.escape, longest_first)]), re.DOTALL)

    def either(found: re.Match[str]) -> str:
        name = found[0]
        return f'" (<[{controls[name]}]> | "{name}") "' if name in controls else name

    def rewritten(part: re.Match[str]) -> str:
        if part["string"] is None:
            return part[0]
        inside = name_or_escape.sub(either, part[0][1:-1])
        return part[0] if inside == part[0][1:-1] else f'("{inside}")'

    return _PART.sub(rewritten, gbnf)
