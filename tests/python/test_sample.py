"""mw.sample, against a reference that sorts each row in NumPy."""

import numpy as np
import pytest

import maskwright as mw
from sampling_reference import SETTINGS, check_distribution, probabilities, random_rows


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_the_distribution(settings):
    check_distribution(mw.sample, settings, draws=40_000)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_each_row_has_its_own_settings(dtype):
    logits, masks = random_rows(300, 1001)
    logits = logits.astype(dtype)
    random = np.random.default_rng(1)
    settings = {
        "temperature": random.choice([0, 0.5, 1, 3], 300),
        "top_k": random.choice([-1, 0, 1, 3, 50, 10**12], 300),
        "top_p": random.choice([0, 0.3, 0.9, 1], 300).tolist(),
        "min_p": random.choice([0, 0, 0.2, 1], 300).astype(np.float32),
        "seed": random.integers(0, 2**64, 300, np.uint64),
    }
    before = logits.copy()
    tokens = mw.sample(logits, masks, **settings)
    assert (tokens.dtype, tokens.shape) == (np.int64, (300,))
    np.testing.assert_array_equal(logits, before)
    for row, token in enumerate(tokens):
        own = {name: values[row] for name, values in settings.items()}
        assert mw.sample(logits[row], masks[row], **own) == token
        del own["seed"]
        assert probabilities(logits[row], masks[row], **own)[token] > 0


def test_seeds():
    logits = np.zeros((50, 1000), np.float32)
    seeded = mw.sample(logits, None, seed=7)
    assert len(set(seeded)) > 40
    assert (seeded == mw.sample(logits, None, seed=7)).all()
    assert (seeded != mw.sample(logits, None, seed=8)).any()
    assert (mw.sample(logits, None) != mw.sample(logits, None)).any()
    assert mw.sample(logits[:2], None, seed=[2**64 - 1, -1]).tolist() == 2 * [
        mw.sample(logits[0], None, seed=-1)
    ]


def test_layouts_and_padding():
    logits, masks = random_rows(4, 100)
    best = [probabilities(row, masks[0]).argmax() for row in logits]
    padded = np.hstack([logits, np.full((4, 40), 99, np.float32)])
    padded[:, 100:128] = -np.inf
    logits.flags.writeable = False
    for same in (logits, np.asfortranarray(logits), padded):
        assert mw.sample(same, masks[0], temperature=0).tolist() == best
    assert mw.sample(logits[:0], masks[:0], top_k=[]).shape == (0,)


def test_an_unusable_row_still_gives_an_allowed_token():
    logits = np.array([[np.nan, 9, -np.inf]] * 100, np.float32)
    assert set(mw.sample(logits, np.array([0b101], np.int32), seed=0)) == {0, 2}


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"temperature": -1}, ValueError, "temperature must be finite and at least 0, not -1"),
        ({"temperature": [1, float("nan")]}, ValueError, "temperature must be"),
        ({"temperature": "1"}, TypeError, "temperature must be a number"),
        ({"temperature": None}, TypeError, "temperature must be a number"),
        ({"top_k": 0.9}, TypeError, "top_k must be an integer"),
        ({"top_k": True}, TypeError, "top_k must be an integer"),
        ({"top_k": np.array([1, -2])}, ValueError, "top_k must be"),
        ({"top_p": 1.5}, ValueError, "top_p must be from 0 to 1"),
        ({"min_p": [0.1]}, ValueError, "but there are 2 rows"),
        ({"seed": 2**64}, ValueError, "seed must be"),
        ({"masks": np.array([[1], [0]], np.int32)}, ValueError, "row 1 allows no token"),
        ({"masks": np.ones((3, 1), np.int32)}, ValueError, "3 masks for 2 rows"),
        ({"masks": np.ones(2, np.int32)}, ValueError, "too long"),
        ({"masks": np.ones(1, bool)}, TypeError, "int32"),
        ({"logits": [1.0]}, TypeError, "NumPy array or a torch tensor"),
        ({"logits": np.zeros((1, 2, 3))}, ValueError, "one or two dimensions"),
        ({"logits": np.zeros(3, np.int32)}, TypeError, "dtype"),
    ],
)
def test_bad_input(arguments, error, message):
    with pytest.raises(error, match=message):
        mw.sample(**{"logits": np.zeros((2, 32), np.float32), "masks": None, **arguments})


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16", "float64"])
def test_torch_tensors(dtype):
    torch = pytest.importorskip("torch")
    logits, masks = random_rows(20, 500)
    tensor = torch.tensor(logits, requires_grad=True).to(getattr(torch, dtype))
    tokens = mw.sample(tensor, torch.from_numpy(masks), top_p=torch.full((20,), 0.9), seed=3)
    assert tokens.dtype == torch.int64
    plain = tensor.detach().float().numpy()
    assert tokens.tolist() == mw.sample(plain, masks, top_p=0.9, seed=3).tolist()
    torch.manual_seed(0)
    first, second = mw.sample(tensor, masks), mw.sample(tensor, masks)
    torch.manual_seed(0)
    assert mw.sample(tensor, masks).tolist() == first.tolist() != second.tolist()
