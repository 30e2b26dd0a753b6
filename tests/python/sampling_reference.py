"""Sampling by its definition, in NumPy."""

import numpy as np

SETTINGS = [
    {},
    {"temperature": 0.5},
    {"top_k": 4},
    {"top_p": 0.7},
    {"min_p": 0.2},
    {"temperature": 1.5, "top_k": 12, "top_p": 0.9, "min_p": 0.1},
]


def random_rows(rows, width):
    random = np.random.default_rng(0)
    logits = 2 * random.standard_normal((rows, width), np.float32)
    return logits, random.integers(-(2**31), 2**31, (rows, (width + 31) // 32), np.int32)


def probabilities(logits, mask, temperature=1.0, top_k=0, top_p=1.0, min_p=0.0):
    allowed = np.flatnonzero(np.unpackbits(mask.view(np.uint8), bitorder="little")[: len(logits)])
    ranked = allowed[np.argsort(-logits[allowed], kind="stable")]
    if temperature == 0 or top_k > 0:
        ranked = ranked[: 1 if temperature == 0 else top_k]
    odds = np.exp((logits[ranked].astype(float) - float(logits[ranked[0]])) / (temperature or 1))
    is_kept = (odds.cumsum() - odds < top_p * odds.sum()) & (odds >= min_p)
    is_kept[0] = True
    result = np.zeros(len(logits))
    result[ranked[is_kept]] = odds[is_kept] / odds[is_kept].sum()
    return result


def check_distribution(sample, settings, draws):
    """A chi-square test, with the rare tokens as one class. `sample` takes and returns NumPy."""
    (logits,), (mask,) = random_rows(1, 200)
    expected = draws * probabilities(logits, mask, **settings)
    tokens = sample(np.tile(logits, (draws, 1)), mask, seed=1, **settings)
    counts = np.bincount(tokens, minlength=len(logits))
    assert not counts[expected == 0].any()
    is_rare = expected < 5
    expected = np.append(expected[~is_rare], expected[is_rare].sum())
    counts = np.append(counts[~is_rare], counts[is_rare].sum())
    chi_square = ((counts - expected)[expected > 0] ** 2 / expected[expected > 0]).sum()
    freedom = np.count_nonzero(expected) - 1
    assert freedom > 0
    # Wilson and Hilferty's approximation of what chance exceeds once in 10,000 times.
    assert chi_square < freedom * (1 - 2 / (9 * freedom) + 3.72 * (2 / (9 * freedom)) ** 0.5) ** 3
