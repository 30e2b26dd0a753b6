"""Pickles and copies behave as their originals."""

import copy
import gc
import multiprocessing
import pickle
import random
from concurrent.futures import ProcessPoolExecutor

import pytest

import maskwright as mw
from byte_tokens import EOS, TOKENS, accepts, allowed
from maskwright import _pickling

PERSON = {
    "properties": {"name": {"$ref": "urn:name"}, "mail": {"format": "email"}, "age": {"enum": [7]}},
    "required": ["name", "mail"],
    "type": "object",
}
OPTIONS = {
    "key_order": "any",
    "assert_formats": False,
    "default_dialect": "draft7",
    "resources": {"urn:name": {"type": "string", "minLength": 2}},
    "whitespace": "indent",
    "indent": 1,
    "extra_keys": "forbid",
    "leading_space": True,
}
TAG = {
    "type": "structural_tag",
    "format": {
        "type": "tag",
        "begin": "<a>",
        "content": {"type": "json_schema", "json_schema": {"type": "array"}},
        "end": "</a>",
    },
}
CONSTRAINTS = {
    "schema": lambda compiler: compiler.json_schema(PERSON, **OPTIONS),
    "regex": lambda compiler: compiler.regex("[a-c]{2,}(yes)+"),
    "choice": lambda compiler: compiler.choice(iter(["yes", "yesterday", "é"])),
    "grammar": lambda compiler: compiler.grammar('start: "(" start* ")"\nspare: "x"', "lark"),
    "substring": lambda compiler: compiler.substring("yes or no, yes"),
    "tag": lambda compiler: compiler.structural_tag(TAG),
}


def through_pickle(thing):
    return pickle.loads(pickle.dumps(thing))


every_copy = pytest.mark.parametrize("duplicate", [through_pickle, copy.copy, copy.deepcopy])


def state_of(matcher):
    flags = matcher.can_finish, matcher.finished, matcher.budget_binds
    return allowed(matcher), flags, matcher.forced_bytes(), matcher.spans()


def contents_of(vocabulary):
    tokens = range(vocabulary.size)
    spellings = [(vocabulary.token_bytes(t), vocabulary.token_name(t)) for t in tokens]
    return spellings, vocabulary.eos_token_ids


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_a_vocabulary(protocol):
    tokens = [b"a", b"\0\xff", b"", b"text", b"\xfe<end>", b"long" * 20_000, b"", b"a"]
    vocabulary = mw.Vocabulary(tokens, [6, 4], {3: "<é>"})
    assert contents_of(pickle.loads(pickle.dumps(vocabulary, protocol))) == contents_of(vocabulary)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_what_never_changes_is_its_own_copy(compiler, duplicate):
    for thing in (compiler.vocabulary, compiler.regex("a")):
        assert duplicate(thing) is thing


class LabelledCompiler(mw.Compiler):
    def __init__(self, vocabulary, label):
        super().__init__(vocabulary, cache_bytes=1 << 20)
        self.label = label


@every_copy
def test_a_compiler_keeps_all_but_its_cache(vocabulary, duplicate):
    compiler = LabelledCompiler(vocabulary, "mine")
    compiler.regex("a")
    twin = duplicate(compiler)
    assert (type(twin), twin.label) == (LabelledCompiler, "mine")
    assert (twin.cache_stats().max_bytes, twin.cache_stats().entries) == (1 << 20, 0)
    assert contents_of(twin.vocabulary) == contents_of(vocabulary)
    assert accepts(through_pickle(twin.regex("b+")), "bb")


@pytest.mark.parametrize("kind", CONSTRAINTS)
def test_a_constraint_outlives_its_compiler(kind):
    constraint = CONSTRAINTS[kind](mw.Compiler(mw.Vocabulary(TOKENS, [EOS])))
    gc.collect()
    twin = through_pickle(through_pickle(constraint))
    for name in ("min_tokens", "narrowings", "warnings", "mask_words"):
        assert getattr(twin, name) == getattr(constraint, name)


def test_a_constraint_is_pickled_as_it_was_compiled(compiler):
    schema, choices = {"const": 1}, ["a"]
    constraints = [compiler.json_schema(schema), compiler.choice(choices)]
    schema["const"], choices[0] = 2, "b"
    assert all(map(accepts, through_pickle(constraints), "1a"))


@every_copy
@pytest.mark.parametrize("spare_tokens", [None, 0, 9])
@pytest.mark.parametrize("kind", CONSTRAINTS)
def test_a_matcher_at_every_step(compiler, kind, spare_tokens, duplicate):
    constraint = CONSTRAINTS[kind](compiler)
    budget = None if spare_tokens is None else constraint.min_tokens + spare_tokens
    matcher, history, chance = constraint.matcher(budget), [], random.Random(1)
    for _ in range(80):
        twin = duplicate(matcher.fork())
        assert state_of(twin) == state_of(matcher)
        if history:
            count = chance.randint(1, len(history))
            twin.rollback(count)
            assert state_of(twin) == history[-count]
        with pytest.raises(ValueError, match="cannot roll back"):
            twin.rollback(len(history) + 1)
        if history and chance.random() < 0.2:
            matcher.rollback(1)
            history.pop()
        else:
            history.append(state_of(matcher))
            assert matcher.accept(chance.choice(sorted(allowed(matcher))))


@every_copy
def test_a_copy_of_a_matcher_is_independent(compiler, duplicate):
    matcher = compiler.regex("ab").matcher()
    assert duplicate(matcher).accept(ord("a"))
    assert allowed(matcher) == {ord("a")}


def test_a_vocabulary_is_written_once_and_prepared_once(compiler):
    matchers = [compiler.regex(f"a{{{count}}}").matcher() for count in range(10)]
    assert pickle.dumps([compiler, *matchers]).count(b"yes") == 1
    assert through_pickle(compiler).vocabulary is through_pickle(compiler.vocabulary)


def finish(compiler, matcher):
    while not matcher.finished:
        matcher.accept(min(allowed(matcher)))
    return compiler.regex("b"), matcher


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_another_process_carries_on(compiler, method):
    matcher = compiler.regex("a+z").matcher(max_tokens=5)
    matcher.accept(ord("a"))
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        constraint, finished = pool.submit(finish, compiler, matcher).result()
    assert accepts(constraint, "b")
    assert finished.finished
    finished.rollback(2)
    assert allowed(finished) == {ord("z")}


def test_an_unknown_format_is_named(compiler, monkeypatch):
    constraint = compiler.regex("a")
    with monkeypatch.context() as later:
        later.setattr(_pickling, "FORMAT", 99)
        things = compiler.vocabulary, compiler, constraint, constraint.matcher()
        pickles = [pickle.dumps(thing) for thing in things]
    for pickled in pickles:
        with pytest.raises(pickle.UnpicklingError, match=r"in format 99, but .* only format 1"):
            pickle.loads(pickled)
    with pytest.raises(pickle.UnpicklingError, match="in format 99"):
        copy.copy(compiler).__setstate__((99,))


def test_format_1_stays_readable():
    restore = pickle.loads(b"cmaskwright._pickling\nrestore\n.")
    vocabulary = restore(1, "vocabulary", b"\2\0\0\0001\7\0\0\0<e>", (1,))
    assert contents_of(vocabulary) == ([(b"1", ""), (b"", "<e>")], [1])
    arguments = '{"enum": [1]}', "schema", True, "2020-12", {}, "flexible", 2, "allow", False
    constraint = restore(1, "constraint", vocabulary, "json_schema", arguments)
    assert restore(1, "matcher", constraint, 2, (0,)).can_finish

    with pytest.raises(pickle.UnpicklingError, match="token at position 1"):
        restore(1, "matcher", constraint, None, (0, 0))


@pytest.mark.parametrize(
    ("intact", "damaged"),
    [
        (b"matcher", b"mutcher"),
        (b"regex", b"rugex"),
        (b"(ab)+", b"(ab(+"),
        (b"\6\0\0\0yes", b"\6\0\0\7yes"),
    ],
)
def test_damage_is_named(compiler, intact, damaged):
    pickled = pickle.dumps(compiler.regex("(ab)+").matcher())
    assert pickled.count(intact) == 1
    with pytest.raises(pickle.UnpicklingError, match="damaged"):
        pickle.loads(pickled.replace(intact, damaged))


@pytest.mark.parametrize("state", [(), (1,), (1, "no vocabulary", 0, {})])
def test_damage_to_a_compiler_is_named(state):
    with pytest.raises(pickle.UnpicklingError, match="damaged"):
        object.__new__(mw.Compiler).__setstate__(state)
