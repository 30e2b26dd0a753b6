"""What the library says about itself: rejections, statistics and docstrings."""

import inspect

import pytest

import maskwright as mw
from byte_tokens import EOS


@pytest.mark.parametrize("text", ['[1,"a"]', b'[1,"a"]'])
def test_explains_a_text(compiler, text):
    constraint = compiler.json_schema({"items": {"enum": [1, 2]}})
    rejection = constraint.explain(text)
    assert (rejection.offset, rejection.pointer) == (3, "/1")
    assert rejection.expected in rejection.message
    assert constraint.explain("[1, 2]") is None


def test_explains_a_token(compiler):
    matcher = compiler.choice(["no"]).matcher()
    assert matcher.explain(ord("n")) is None
    assert matcher.explain(EOS) == mw.Rejection(
        0, "", "`no`", "at byte 0: expected `no`, but found the end"
    )


def test_cache_stats(vocabulary):
    roomy, cramped = mw.Compiler(vocabulary), mw.Compiler(vocabulary, cache_bytes=1)
    for pattern in "aba":
        roomy.regex(pattern), cramped.regex(pattern)
    assert roomy.cache_stats()[:4] == (1, 2, 0, 2)
    assert 0 < roomy.cache_stats().bytes < roomy.cache_stats().max_bytes
    assert cramped.cache_stats() == mw.CacheStats(0, 3, 3, 0, 0, 1)


@pytest.mark.parametrize(
    "owner", [mw.BatchFiller, mw.Compiler, mw.Constraint, mw.Matcher, mw.Vocabulary]
)
def test_every_public_name_has_a_docstring(owner):
    members = [getattr(owner, name) for name in vars(owner) if not name.startswith("_")]
    for item in (owner, mw.apply_mask, *members):
        assert inspect.getdoc(item).endswith("."), item  # A bare signature does not.
