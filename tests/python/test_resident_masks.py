"""On the CPU. test_cuda_tensors.py has the device."""

import numpy as np
import pytest

import maskwright as mw


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_it_equals_filling_and_applying(compiler, vocabulary, dtype):
    resident, random = mw.ResidentMasks(), np.random.default_rng(0)
    constraint = compiler.json_schema({"type": "array"})
    matchers = [None]
    for _ in range(40):
        matchers.append(constraint.matcher(30))
        logits = random.standard_normal((len(matchers), vocabulary.size + 40)).astype(dtype)
        expected, mask = logits.copy(), np.empty(vocabulary.mask_words, np.int32)
        resident.apply(logits, matchers)
        for row, matcher in enumerate(matchers[1:], 1):
            matcher.fill_mask(mask)
            mw.apply_mask(expected[row], mask)
            matcher.accept(expected[row].argmax())
        np.testing.assert_array_equal(logits, expected)


def test_bad_input(compiler, vocabulary):
    apply, matcher = mw.ResidentMasks().apply, compiler.regex("a").matcher()
    logits = np.zeros((2, vocabulary.size), np.float32)
    other = mw.Compiler(mw.Vocabulary([b"a", b""], [1])).regex("a").matcher()
    with pytest.raises(ValueError, match="1 matchers for 2 rows"):
        apply(logits, [matcher])
    with pytest.raises(ValueError, match="different sizes"):
        apply(logits, [matcher, other])
    with pytest.raises(ValueError, match="too large for 32 logits"):
        apply(logits[:, :32], [matcher, None])
    with pytest.raises(TypeError, match="Matcher or None"):
        apply(logits, [matcher, "a"])
    with pytest.raises(TypeError, match="dtype"):
        apply(logits.astype(float), [matcher, None])
    assert not logits.any()
