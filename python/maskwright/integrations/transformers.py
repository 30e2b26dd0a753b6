"""Constrained generation with Hugging Face transformers."""

import weakref
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import torch
import transformers

from .._compiler import Compiler
from .._core import Constraint, Vocabulary
from .._types import adapter_for
from ._rows import Rows
from ._torch import mask_by_matchers

__all__ = ["LogitsProcessor", "compiler_for", "generate"]

_T = TypeVar("_T")

# By tokenizer, and then by whatever else the vocabulary depends on.
_compilers: weakref.WeakKeyDictionary[Any, dict[object, Compiler]] = weakref.WeakKeyDictionary()


def compiler_for(model: Any, tokenizer: Any) -> Compiler:
    """A compiler with the model's end tokens and width. It is kept as long as the tokenizer."""
    declared = model.generation_config.eos_token_id
    ends = (declared,) if isinstance(declared, int) else tuple(declared or ())
    size = model.config.get_text_config(decoder=True).vocab_size
    known = _compilers.setdefault(tokenizer, {})
    key = (ends, size, len(tokenizer))
    if key not in known:
        known[key] = Compiler(Vocabulary.from_transformers(tokenizer, ends or None, size))
    return known[key]


class LogitsProcessor(transformers.LogitsProcessor):  # type: ignore[misc, unused-ignore]
    """For `model.generate(logits_processor=[...])`, one call at a time.

    It takes one constraint for all prompts, or one for each. Given the same `max_new_tokens` as
    `generate`, every output is complete within it.
    """

    def __init__(
        self, constraint: Constraint | Sequence[Constraint], max_new_tokens: int | None = None
    ) -> None:
        self._rows = Rows(constraint, max_new_tokens)

    def reset(self) -> None:
        """Makes the next call the start of a generation.

        New prompts are noticed without this, unless they are the last ones with a token added, or
        with a part of their output and at most one more token.
        """
        self._rows.reset()

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        matchers = self._rows.matchers(input_ids.cpu().numpy())
        level = torch.zeros_like(scores)
        mask_by_matchers(level, matchers, self._rows.mask_words)
        masked = torch.where(level == 0, scores, level)  # generate() may return the raw scores.
        # Where an earlier processor, such as min_new_tokens, has left no allowed token, it yields.
        return torch.where(masked.amax(-1, keepdim=True) == -torch.inf, level, masked)


def generate(
    model: Any,
    tokenizer: Any,
    prompt: str | Sequence[Mapping[str, Any]],
    output_type: type[_T],
    *,
    max_new_tokens: int = 512,
    **options: Any,
) -> _T:
    """Returns an instance of `output_type`, which is any type that pydantic can describe.

    `prompt` is a list of chat messages, or a text, which becomes the user's message if the
    tokenizer has a chat template. `options` go to `model.generate`. The type's own validators run
    afterwards, and can raise pydantic's ValidationError.
    """
    adapter = adapter_for(output_type)
    compiler = compiler_for(model, tokenizer)
    processor = LogitsProcessor(compiler.json_schema(adapter.json_schema()), max_new_tokens)
    if isinstance(prompt, str) and not getattr(tokenizer, "chat_template", True):
        inputs = tokenizer(prompt, return_tensors="pt")
    else:
        messages = [{"role": "user", "content": prompt}] if isinstance(prompt, str) else prompt
        inputs = tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_dict=True, return_tensors="pt"
        )
    options["logits_processor"] = [*(options.get("logits_processor") or ()), processor]
    options["return_dict_in_generate"] = True
    output = model.generate(**inputs.to(model.device), max_new_tokens=max_new_tokens, **options)

    start = 1 if model.config.is_encoder_decoder else inputs["input_ids"].shape[1]
    vocabulary = compiler.vocabulary
    ends = set(vocabulary.eos_token_ids)
    text = bytearray()  # The tokenizer's own decoding may tidy the spaces inside strings.
    for token in output.sequences[0, start:].tolist():
        if token in ends:
            break
        text += vocabulary.token_bytes(token)
    instance: _T = adapter.validate_json(text)
    return instance
