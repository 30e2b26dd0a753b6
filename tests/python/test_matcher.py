import gc
import json
import random

import numpy as np
import pytest

import maskwright as mw
from byte_tokens import EOS, TOKENS, WORDS, YES, DlpackOnly, allowed, tokens_in

FIRST = {ord("y"), ord("n"), YES}


@pytest.fixture
def matcher(compiler):
    return compiler.choice(["yes", "no"]).matcher()


def test_steps_to_the_end(matcher):
    assert allowed(matcher) == FIRST
    assert matcher.accept(ord("n")) is True
    assert (matcher.forced_bytes(), matcher.can_finish) == (b"o", False)
    assert matcher.accept(np.int64(ord("o")))
    assert (allowed(matcher), matcher.can_finish, matcher.finished) == ({EOS}, True, False)
    assert matcher.accept(EOS)
    assert matcher.finished


@pytest.mark.parametrize("token", [ord("x"), EOS, len(TOKENS), -1, 2**32 + YES, 2**70])
def test_a_refused_token_changes_nothing(matcher, token):
    assert matcher.accept(token) is False
    assert matcher.validate([token]) == 0
    assert allowed(matcher) == FIRST


@pytest.mark.parametrize("token", ["y", 121.0, None])
def test_a_token_is_an_integer(matcher, token):
    with pytest.raises(TypeError):
        matcher.accept(token)


def test_validate_counts_without_advancing(matcher):
    assert matcher.validate(np.array([ord("y"), ord("e"), ord("x"), ord("s")])) == 2
    assert allowed(matcher) == FIRST


def test_a_fork_rolls_back_on_its_own(matcher):
    matcher.accept(YES)
    fork = matcher.fork()
    fork.rollback(1)
    assert (allowed(fork), allowed(matcher)) == (FIRST, {EOS})


@pytest.mark.parametrize("n", [-1, 2])
def test_rolling_back_too_far_changes_nothing(matcher, n):
    matcher.accept(YES)
    with pytest.raises(ValueError):
        matcher.rollback(n)
    assert allowed(matcher) == {EOS}


def test_a_matcher_outlives_what_made_it():
    matcher = mw.Compiler(mw.Vocabulary(TOKENS, [EOS])).choice(["yes", "no"]).matcher()
    gc.collect()
    assert allowed(matcher) == FIRST


@pytest.mark.parametrize(
    "view",
    [
        lambda rows: rows[1],
        lambda rows: rows[1:2],
        lambda rows: rows[1].view(np.uint32),
        lambda rows: DlpackOnly(rows[1]),
    ],
)
def test_fills_one_row_of_a_batch(matcher, view):
    rows = np.zeros((3, WORDS), np.int32)
    matcher.fill_mask(view(rows))
    assert [tokens_in(row) for row in rows] == [set(), FIRST, set()]


@pytest.mark.parametrize(
    ("mask", "error"),
    [
        ([0] * WORDS, TypeError),
        (np.zeros(WORDS, np.int64), TypeError),
        (np.zeros(WORDS, np.float32), TypeError),
        (np.zeros(WORDS, ">i4"), TypeError),
        (np.zeros(WORDS - 1, np.int32), ValueError),
        (np.zeros(WORDS + 1, np.int32), ValueError),
        (np.zeros((2, WORDS), np.int32), ValueError),
        (np.zeros(2 * WORDS, np.int32)[::2], ValueError),
        (np.frombuffer(bytes(4 * WORDS), np.int32), ValueError),
        (np.frombuffer(bytearray(4 * WORDS + 1), np.int32, offset=1), ValueError),
    ],
)
def test_a_bad_mask_is_refused_untouched(matcher, mask, error):
    with pytest.raises(error):
        matcher.fill_mask(mask)
    assert not np.any(mask)


@pytest.mark.parametrize("shortfall", [1, 1000])
def test_a_budget_below_the_minimum_is_refused(compiler, shortfall):
    constraint = compiler.regex("a{5}")
    assert constraint.min_tokens == 6
    with pytest.raises(mw.ConstraintError) as caught:
        constraint.matcher(max_tokens=6 - shortfall)
    assert caught.value.code == "budget"


@pytest.mark.parametrize("seed", range(5))
def test_random_tokens_close_within_the_budget(compiler, seed):
    constraint = compiler.json_schema({"type": "array", "items": {"type": "string"}, "minItems": 2})
    budget = constraint.min_tokens + 10
    matcher, choose, text = constraint.matcher(budget), random.Random(seed).choice, b""
    for _ in range(budget):
        token = choose(sorted(allowed(matcher)))
        assert matcher.accept(token)
        text += TOKENS[token]
        if matcher.finished:
            break
    assert matcher.finished
    assert len(json.loads(text)) >= 2


def test_draft_masks(compiler):
    matcher = compiler.choice(["no", "nay"]).matcher()
    masks = np.zeros((4, WORDS), np.int32)
    assert matcher.fill_draft_masks(b"nxo", masks) == 1
    assert [tokens_in(mask) for mask in masks[:2]] == [set(b"n"), set(b"ao")]
    assert (masks[2:] == -1).all()
    assert allowed(matcher) == set(b"n")
    with pytest.raises(ValueError, match="3 rows"):
        matcher.fill_draft_masks(b"no", masks)
