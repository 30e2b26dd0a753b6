"""A stand-in for a model, which writes what is most likely to mislead a parser."""

import numpy as np

from tool_cases import MARKERS, THINKING

PHRASES = [
    *("null", "true", "None", "NaN", "0", "7", "12", "-", ".", "e5", "_", "a", "AB"),
    *(" ", "  ", "\n", "\n\n", "\t", "\r", "\u00a0", "\\", "\\n", '\\"', "&amp;", "&lt;"),
    *('"', '""', '",', '"}', '"]', "'", ",", ":", "{", "}", "{}", "[", "]", "[]", "<", "</", ">"),
]


class Adversary:
    """Its drafts are whole markers and phrases. Its other tokens are mostly pieces of those."""

    def __init__(self, tokenizer, family, seed=0):
        self.random = np.random.default_rng(seed)
        tokens, texts = MARKERS[family]
        markers = [*tokens, *texts]

        def encode(text):
            return tokenizer.encode(text, add_special_tokens=False)

        def in_halves(text):  # An added token's name, in ordinary tokens.
            return encode(text[: len(text) // 2]) + encode(text[len(text) // 2 :])

        self.markers = [encode(text) for text in markers]
        self.phrases = [encode(text) for text in [*PHRASES, *THINKING[:2]]]
        self.phrases += [[tokenizer.eos_token_id], *map(in_halves, tokens)]
        self.pieces = np.unique(np.concatenate(self.markers + self.phrases))

    def draft(self, length):
        tokens = []
        while len(tokens) < length:
            kind = self.markers if self.random.random() < 0.4 else self.phrases
            tokens += kind[self.random.integers(len(kind))]
        return tokens[:length]

    def choose(self, allowed):
        pieces = self.pieces[allowed[self.pieces] != 0]
        if len(pieces) and self.random.random() < 0.85:
            return int(self.random.choice(pieces))
        return int(self.random.choice(np.flatnonzero(allowed)))
