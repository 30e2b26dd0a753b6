import numpy as np
import pytest

import maskwright as mw
from byte_tokens import DlpackOnly


def random_masks(*shape):
    return np.random.default_rng(0).integers(-(2**31), 2**31, shape, dtype=np.int32)


def random_logits(*shape, dtype=np.float32):
    return np.random.default_rng(1).normal(size=shape).astype(dtype)


def expected(logits, masks):
    bits = np.unpackbits(masks.view(np.uint8), axis=-1, bitorder="little")
    return np.where(bits[..., : logits.shape[-1]], logits, -np.inf)


@pytest.mark.parametrize("wrap", [np.asarray, DlpackOnly])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("logit_shape", "mask_shape"),
    [((1,), (1,)), ((64,), (2,)), ((1001,), (32,)), ((3, 70), (3, 3)), ((3, 70), (3,))],
)
def test_masks_in_place(wrap, dtype, logit_shape, mask_shape):
    logits, masks = random_logits(*logit_shape, dtype=dtype), random_masks(*mask_shape)
    want = expected(logits, masks)
    mw.apply_mask(wrap(logits), wrap(masks))
    np.testing.assert_array_equal(logits, want)


def test_a_view_changes_nothing_around_it():
    logits, masks = random_logits(3, 4, 75), random_masks(6, 3)
    masks.flags.writeable = False
    want = logits.copy()
    want[::-1, -1, 1:71] = expected(logits[::-1, -1, 1:71], masks[::2])
    mw.apply_mask(logits[::-1, -1, 1:71], masks[::2])
    np.testing.assert_array_equal(logits, want)


def test_padding_past_the_mask_is_masked():
    logits = np.zeros(100, np.float32)
    mw.apply_mask(logits, np.array([-1], np.int32))
    assert logits.tolist() == [0] * 32 + [-np.inf] * 68


@pytest.mark.parametrize(
    ("logits", "mask", "error", "message"),
    [
        ([0.0] * 32, random_masks(1), TypeError, "NumPy array"),
        (np.zeros(32, np.int32), random_masks(1), TypeError, "float32"),
        (random_logits(32), np.zeros(1, np.int64), TypeError, "int32"),
        (random_logits(64)[::2], random_masks(1), ValueError, "contiguous"),
        (np.frombuffer(bytes(128), np.float32), random_masks(1), ValueError, "writable"),
        (np.frombuffer(bytearray(129), np.float32, offset=1), random_masks(1), ValueError, "align"),
        (random_logits(1, 1, 32), random_masks(1), ValueError, "dimensions"),
        (random_logits(3, 32), random_masks(2, 1), ValueError, "2 masks for 3 rows"),
        (random_logits(32), random_masks(2), ValueError, "too long"),
    ],
)
def test_bad_arrays_are_refused_untouched(logits, mask, error, message):
    before = np.array(logits)
    with pytest.raises(error, match=message):
        mw.apply_mask(logits, mask)
    np.testing.assert_array_equal(logits, before)


def test_half_precision_is_unsupported():
    with pytest.raises(mw.ConstraintError) as caught:
        mw.apply_mask(random_logits(32, dtype=np.float16), random_masks(1))
    assert caught.value.code == "unsupported"


def test_torch_tensors():
    torch = pytest.importorskip("torch")
    logits, masks = random_logits(2, 70), random_masks(2, 3)
    want = expected(logits, masks)
    mw.apply_mask(torch.from_numpy(logits), torch.from_numpy(masks))
    np.testing.assert_array_equal(logits, want)
