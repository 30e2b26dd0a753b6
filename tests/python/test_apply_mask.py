import ctypes
import sys
from types import SimpleNamespace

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
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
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


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("rows", [[], [2, 0], range(1, 3), np.array([3, 3])])
def test_only_the_listed_rows_are_masked(dtype, rows):
    logits, masks = random_logits(4, 70, dtype=dtype), random_masks(4, 3)
    want = logits.copy()
    want[rows] = expected(logits, masks)[rows]
    mw.apply_mask(logits, masks, rows)
    np.testing.assert_array_equal(logits, want)


@pytest.mark.parametrize(
    ("rows", "error", "message"),
    [
        ([0, 2], ValueError, "no row 2 among 2"),
        ([0, -1], ValueError, "no row -1"),
        ([0, 2**70], ValueError, "no row"),
        ([0, 1.0], TypeError, "integer"),
        (np.array([False, True]), TypeError, "booleans"),
        (1, TypeError, "iterable"),
    ],
)
def test_bad_rows_are_refused_untouched(rows, error, message):
    logits = random_logits(2, 32)
    with pytest.raises(error, match=message):
        mw.apply_mask(logits, random_masks(1), rows)
    np.testing.assert_array_equal(logits, random_logits(2, 32))


class OnMissingGpu:
    """An array that claims to be on a CUDA device which no machine has."""

    device = "cuda:9999"
    is_cuda = True

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **_options):
        capsule = self.array.__dlpack__()
        pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
            ("PyCapsule_GetPointer", ctypes.pythonapi)
        )
        after_data = pointer(capsule, b"dltensor") + ctypes.sizeof(ctypes.c_void_p)
        (ctypes.c_int32 * 2).from_address(after_data)[:] = [2, 9999]
        return capsule


@pytest.fixture
def streams_asked_for(monkeypatch):
    """Stands in for torch. test_cuda_tensors.py has the real one."""
    devices = []

    def current_stream(device):
        devices.append(device)
        return SimpleNamespace(cuda_stream=0)

    def empty(shape, **_options):
        staged = SimpleNamespace(to=lambda device, non_blocking: OnMissingGpu(staged.values))
        staged.copy_ = lambda source: vars(staged).update(values=source.values) or staged
        return staged

    def as_tensor(values):
        if isinstance(values, OnMissingGpu):
            return SimpleNamespace(is_cuda=True, to=lambda device: values)
        return SimpleNamespace(is_cuda=False, values=values, shape=values.shape, dtype=values.dtype)

    cuda = SimpleNamespace(current_stream=current_stream, is_current_stream_capturing=lambda: False)
    torch = SimpleNamespace(Tensor=OnMissingGpu, empty=empty, as_tensor=as_tensor, cuda=cuda)
    monkeypatch.setitem(sys.modules, "torch", torch)
    return devices


class OtherLibrarysRows(list):
    is_cuda = True


@pytest.mark.parametrize(
    "rows", [None, [1], OnMissingGpu(np.array([1], np.int32)), OtherLibrarysRows([1])]
)
def test_a_gpu_tensor_goes_to_cuda_on_its_current_stream(streams_asked_for, rows):
    logits = random_logits(2, 32)
    with pytest.raises(OSError, match="CUDA"):
        mw.apply_mask(OnMissingGpu(logits), random_masks(2, 1), rows)
    assert streams_asked_for == ["cuda:9999"]
    np.testing.assert_array_equal(logits, random_logits(2, 32))


@pytest.mark.usefixtures("streams_asked_for")
def test_what_does_not_suit_a_gpu_is_refused(compiler):
    logits, mask = OnMissingGpu(random_logits(2, 32)), random_masks(1)
    with pytest.raises(TypeError, match="float64 on the CPU"):
        mw.apply_mask(OnMissingGpu(random_logits(32, dtype=np.float64)), mask)
    with pytest.raises(TypeError, match="int32"):
        mw.apply_mask(logits, mask, OnMissingGpu(np.array([1], np.int64)))
    with pytest.raises(ValueError, match="no row 2"):
        mw.apply_mask(logits, mask, [2])
    with pytest.raises(mw.ConstraintError, match="torch tensor"):
        mw.apply_mask(DlpackOnly(logits), mask)
    with pytest.raises(ValueError, match="CPU memory"):
        mw.apply_mask(random_logits(32), OnMissingGpu(mask))
    with pytest.raises(ValueError, match="CPU memory"):
        compiler.regex("a").matcher().fill_mask(OnMissingGpu(random_masks(9)))


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_torch_tensors(dtype):
    torch = pytest.importorskip("torch")
    logits, masks = random_logits(2, 70), random_masks(2, 3)
    tensor = torch.tensor(logits).to(getattr(torch, dtype))
    want = expected(tensor.float().numpy(), masks)
    mw.apply_mask(tensor, torch.from_numpy(masks))
    np.testing.assert_array_equal(tensor.float(), want)
