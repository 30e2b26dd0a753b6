"""A vocabulary in which each byte is its own token, so that text is easy to feed."""

import numpy as np

TOKENS = [*(bytes([byte]) for byte in range(256)), b"", b"yes"]
EOS, YES = 256, 257
WORDS = 9


class DlpackOnly:
    """Like a torch tensor, it offers its memory through DLPack alone."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


def tokens_in(mask):
    return set(np.flatnonzero(np.unpackbits(mask.view(np.uint8), bitorder="little")).tolist())


def allowed(matcher):
    mask = np.full(WORDS, -1, np.int32)
    matcher.fill_mask(mask)
    return tokens_in(mask)


def accepts(constraint, text):
    tokens = [*text.encode(), EOS]
    return constraint.matcher().validate(tokens) == len(tokens)
