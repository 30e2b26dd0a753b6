"""Constrains a decoding loop of your own. Random logits stand in for the model.

Usage: python python_library.py TOKENIZER_JSON_OR_MODEL_FOLDER
"""

import sys

import numpy as np

import maskwright as mw

SCHEMA = {
    "type": "object",
    "properties": {"name": {"type": "string"}, "age": {"type": "integer", "minimum": 0}},
    "required": ["name", "age"],
    "additionalProperties": False,
}

vocabulary = mw.Vocabulary.load(sys.argv[1])
matcher = mw.Compiler(vocabulary).json_schema(SCHEMA).matcher(max_tokens=60)
mask = np.zeros(vocabulary.mask_words, dtype=np.int32)
random = np.random.default_rng()

output = b""
while not matcher.finished:
    logits = random.standard_normal(vocabulary.size, dtype=np.float32)
    matcher.fill_mask(mask)
    mw.apply_mask(logits, mask)
    token = int(logits.argmax())
    matcher.accept(token)
    output += vocabulary.token_bytes(token)
print(output.decode())
