import pytest

import maskwright as mw
from byte_tokens import accepts

GBNF = 'root ::= "(" root* ")"'
LARK = 'start: "(" start* ")"'


@pytest.mark.parametrize(
    ("text", "syntax"), [(GBNF, "auto"), (GBNF, "gbnf"), (LARK, "auto"), (LARK, "lark")]
)
def test_a_grammar_is_gbnf_or_lark(compiler, text, syntax):
    constraint = compiler.grammar(text, syntax=syntax)
    assert accepts(constraint, "(()())")
    assert not accepts(constraint, "(()")


def test_an_unknown_syntax_is_refused(compiler):
    with pytest.raises(ValueError, match="lark"):
        compiler.grammar(GBNF, syntax="yacc")


def test_a_typo_has_a_place_and_a_suggestion(compiler):
    with pytest.raises(mw.ConstraintError, match=r"(?s)line 1, column 10.*'value'") as error:
        compiler.grammar('root ::= valeu\nvalue ::= "1"')
    assert error.value.code == "invalid"


def test_an_unused_rule_is_a_warning(compiler):
    (warning,) = compiler.grammar(GBNF + '\nspare ::= "x"').warnings
    assert "'spare'" in warning.reason


def test_captures_are_spans(compiler):
    matcher = compiler.grammar('start: "é=" n\nn[capture]: /[0-9]+/').matcher()
    assert all(map(matcher.accept, "é=42".encode()))
    assert matcher.spans() == {"n": [mw.Span(3, 5, 3, 5, True)]}


def test_a_substring_quotes_its_source(compiler):
    constraint = compiler.substring("naïve text")
    assert accepts(constraint, "ïve t")
    assert not accepts(constraint, "naive")
