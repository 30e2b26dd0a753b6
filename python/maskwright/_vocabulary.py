"""Finds the file behind a tokenizer object, so that one reader serves every kind."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ._core import Vocabulary


def from_tokenizer(
    tokenizer: Any,
    eos_token_ids: Sequence[int] | None,
    size: int | None,
    added_tokens_as_text: bool,
) -> Vocabulary:
    """Reads a tokenizers.Tokenizer. Its versions 0.x and 1.x differ, but both have `save`."""
    if not hasattr(tokenizer, "save"):
        raise TypeError(
            f"expected a path or a tokenizers.Tokenizer, not {type(tokenizer).__name__}; "
            "for a tokenizer of transformers, use Vocabulary.from_transformers"
        )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "tokenizer.json")
        tokenizer.save(str(path), pretty=False)
        try:
            return Vocabulary.load(
                path, eos_token_ids, size, added_tokens_as_text=added_tokens_as_text
            )
        except ValueError as error:  # The caller has never heard of the file.
            message = str(error).replace(str(path), "the tokenizer")
            raise ValueError(message) from None


def from_transformers(
    tokenizer: Any,
    eos_token_ids: Sequence[int] | None,
    size: int | None,
    added_tokens_as_text: bool,
) -> Vocabulary:
    if hasattr(tokenizer, "to_str"):  # Not transformers' wrapper, but the Tokenizer inside one.
        return from_tokenizer(tokenizer, eos_token_ids, size, added_tokens_as_text)
    if eos_token_ids is None:
        if tokenizer.eos_token_id is None:
            raise ValueError("the tokenizer has no end token; pass eos_token_ids")
        eos_token_ids = [tokenizer.eos_token_id]
    if size is None:
        size = len(tokenizer)

    if backend := getattr(tokenizer, "backend_tokenizer", None):
        # Its own file would lack the tokens that were added since.
        return from_tokenizer(backend, eos_token_ids, size, added_tokens_as_text)

    inner = tokenizer
    for wrapped in ("tokenizer", "instruct_tokenizer", "tokenizer"):  # Mistral's, in layers.
        inner = getattr(inner, wrapped, inner)
    file = getattr(inner, "file_path", None) or getattr(tokenizer, "vocab_file", None)
    if file is None:
        raise TypeError(
            f"cannot read the tokens of a {type(tokenizer).__name__}; "
            "use Vocabulary.load, or pass their bytes to Vocabulary"
        )
    return Vocabulary.load(file, eos_token_ids, size, added_tokens_as_text=added_tokens_as_text)
