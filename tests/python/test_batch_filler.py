import os
import signal
import threading
import time

import numpy as np
import pytest

import maskwright as mw
from byte_tokens import WORDS, DlpackOnly

TEXT = b'{"id": [12, 345], "tag": "ab"}'


@pytest.fixture
def matchers(compiler):
    """One at each place in the text, and a None."""
    matchers = [compiler.json_schema({"type": "object"}).matcher()]
    for byte in TEXT:
        matchers.append(matchers[-1].fork())
        assert matchers[-1].accept(byte)
    return [*matchers, None]


def one_by_one(matchers):
    masks = np.full((len(matchers), WORDS), -1, np.int32)
    for matcher, row in zip(matchers, masks, strict=True):
        if matcher is not None:
            matcher.fill_mask(row)
    return masks


def agrees(filler, matchers, view=np.asarray):
    masks = np.full((len(matchers), WORDS), 7, np.int32)
    filler.fill_masks(iter(matchers), view(masks))
    return np.array_equal(masks, one_by_one(matchers))


@pytest.mark.parametrize("view", [np.asarray, DlpackOnly])
@pytest.mark.parametrize("threads", [1, 3])
def test_equals_single_fills(matchers, threads, view):
    filler = mw.BatchFiller(threads)
    for rows in (0, 1, len(matchers)):
        assert agrees(filler, matchers[:rows], view)


@pytest.mark.parametrize("threads", [-1, 0, 10**6])
def test_a_bad_thread_count_is_refused(threads):
    with pytest.raises(ValueError, match="threads"):
        mw.BatchFiller(threads)


@pytest.mark.parametrize(
    ("masks", "error"),
    [
        (np.zeros((8, WORDS), np.int64), TypeError),
        (np.zeros(8 * WORDS, np.int32), ValueError),
        (np.zeros((9, WORDS), np.int32), ValueError),
        (np.zeros((4, 2 * WORDS), np.int32), ValueError),
        (np.zeros((8, WORDS + 1), np.int32), ValueError),
        (np.zeros((16, WORDS), np.int32)[::2], ValueError),
        (np.zeros((8, WORDS), np.int32)[::-1], ValueError),
        (np.broadcast_to(np.zeros(WORDS, np.int32), (8, WORDS)), ValueError),
    ],
)
def test_bad_masks_are_refused(matchers, masks, error):
    filler = mw.BatchFiller(2)
    with pytest.raises(error):
        filler.fill_masks(matchers[:8], masks)
    assert not masks.any()
    assert agrees(filler, matchers)


def test_bad_matchers_are_refused(matchers):
    filler, masks = mw.BatchFiller(2), np.zeros((2, WORDS), np.int32)
    with pytest.raises(ValueError, match="twice"):
        filler.fill_masks([matchers[0], matchers[0]], masks)
    with pytest.raises(TypeError, match="Matcher or None"):
        filler.fill_masks([matchers[0], "a"], masks)
    assert not masks.any()
    assert agrees(filler, matchers)


@pytest.mark.parametrize(
    "use",
    [
        lambda matcher: matcher.accept(0),
        lambda matcher: matcher.rollback(0),
        lambda matcher: matcher.fork(),
        lambda matcher: matcher.fill_mask(np.zeros(WORDS, np.int32)),
        lambda matcher: mw.BatchFiller(1).fill_masks([matcher], np.zeros((1, WORDS), np.int32)),
    ],
)
def test_another_thread_runs_meanwhile_but_cannot_use_the_matchers(matchers, use):
    batch = [matchers[-3].fork() for _ in range(2000)]
    filler, masks = mw.BatchFiller(2), np.zeros((len(batch), WORDS), np.int32)
    refused = threading.Event()
    deadline = time.monotonic() + 30

    def repeat(call):
        while not refused.is_set() and time.monotonic() < deadline:
            try:
                call()
            except RuntimeError:
                refused.set()

    thread = threading.Thread(target=repeat, args=[lambda: use(batch[0])])
    thread.start()
    repeat(lambda: filler.fill_masks(batch, masks))
    thread.join()
    assert refused.is_set()
    assert agrees(filler, batch)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_of_fork_can_use_and_drop_a_filler(matchers):
    filler = mw.BatchFiller(3)
    assert agrees(filler, matchers)
    child = os.fork()
    if child == 0:
        status = 1
        try:
            signal.alarm(30)
            inherited_agrees = agrees(filler, matchers)
            del filler
            status = 0 if inherited_agrees and agrees(mw.BatchFiller(2), matchers) else 1
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0
    assert agrees(filler, matchers)
