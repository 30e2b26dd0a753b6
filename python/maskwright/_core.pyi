import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol, SupportsIndex

from ._errors import CacheStats, ConstraintWarning, Narrowing, Rejection, Span

__version__: str
DEFAULT_CACHE_BYTES: int
DRAW_WORDS: int

class _Array(Protocol):
    """A NumPy array, a torch tensor, or anything else that speaks DLPack."""

    def __dlpack__(self) -> Any: ...

class _Tokenizer(Protocol):
    """A tokenizers.Tokenizer."""

    def save(self, path: str, pretty: bool = ...) -> None: ...

class Vocabulary:
    """A model's tokens as bytes. Immutable, and safe to share between threads."""

    def __init__(
        self,
        tokens: Sequence[bytes],
        eos_token_ids: Sequence[int],
        control_names: Mapping[int, str] | None = None,
    ) -> None:
        """`tokens[t]` is the text of token t, or empty for a control token or padding.

        A token with a name in `control_names` is a control token whatever its text. An end token
        that has no name there is named by its text.
        """

    @staticmethod
    def load(
        path: str | os.PathLike[str] | _Tokenizer,
        eos_token_ids: Sequence[int] | None = None,
        size: int | None = None,
        *,
        added_tokens_as_text: bool = False,
    ) -> Vocabulary:
        """Reads a tokenizer.json, tekken.json, tiktoken or GGUF file, or a model's folder.

        A file may be gzipped. In place of a path, it takes a tokenizers.Tokenizer of 0.x or 1.x.

        Without `eos_token_ids`, the end tokens come from it and the configuration files beside it.
        `size` is the width of the model's logits, where that is padded beyond the tokenizer.

        Special tokens are control tokens. So are other added tokens that are written <...> or [...]
        and are not HTML tags, unless `added_tokens_as_text` is set.
        """

    @staticmethod
    def from_transformers(
        tokenizer: Any,
        eos_token_ids: Sequence[int] | None = None,
        size: int | None = None,
        *,
        added_tokens_as_text: bool = False,
    ) -> Vocabulary:
        """Reads a tokenizer of transformers, with the tokens that were added to it.

        The defaults are its own end token and length. A model may have more of both.
        `added_tokens_as_text` is as for `load`.
        """

    @property
    def size(self) -> int:
        """How many tokens there are, padding included."""

    @property
    def mask_words(self) -> int:
        """The length of a mask: ceil(size / 32)."""

    @property
    def eos_token_ids(self) -> list[int]:
        """The tokens that end an output. Each is allowed wherever it is complete."""

    def token_bytes(self, token: SupportsIndex) -> bytes:
        """Empty for control tokens, end tokens and padding."""

    def token_name(self, token: SupportsIndex) -> str:
        """Of a control or end token, such as "<tool_call>". Empty for other tokens."""

class Compiler:
    def __init__(self, vocabulary: Vocabulary, cache_bytes: int) -> None: ...
    def json_schema(
        self,
        schema: str,
        key_order: str,
        assert_formats: bool,
        default_dialect: str,
        resources: Mapping[str, str],
        whitespace: str,
        indent: int,
        extra_keys: str,
        leading_space: bool,
    ) -> Constraint: ...
    def structural_tag(self, tag: str) -> Constraint: ...
    def grammar(self, text: str, syntax: str) -> Constraint: ...
    def substring(self, text: str) -> Constraint: ...
    def regex(self, pattern: str) -> Constraint: ...
    def choice(self, choices: Sequence[str]) -> Constraint: ...
    def cache_stats(self) -> CacheStats: ...

class Constraint:
    """A compiled schema, regex, choice, grammar or tag. Safe to share between threads."""

    _source: tuple[Vocabulary, str, tuple[Any, ...]]

    def matcher(self, max_tokens: int | None = None) -> Matcher:
        """Starts a sequence that is complete within `max_tokens`, the end token included."""

    @property
    def min_tokens(self) -> int:
        """The smallest `max_tokens` that matcher() accepts."""

    @property
    def narrowings(self) -> list[Narrowing]:
        """Empty when the constraint is enforced exactly."""

    @property
    def warnings(self) -> list[ConstraintWarning]:
        """What compiled, but may be a mistake, such as a rule that is never used."""

    @property
    def mask_words(self) -> int:
        """That of the vocabulary it was compiled for."""

    @property
    def memory_bytes(self) -> int:
        """What it holds, with the schemas of a tag. It grows as masks are cached."""

    def explain(self, text: str | bytes) -> Rejection | None:
        """Why `text` could not be a whole output, if it could not. Its spelling counts too."""

class Matcher:
    """One sequence's progress through a constraint."""

    def fill_mask(self, mask: _Array) -> None:
        """Writes the allowed tokens into int32 words: token t is bit t % 32 of word t // 32."""

    def accept(self, token: SupportsIndex) -> bool:
        """Returns False, and changes nothing, if the token is not allowed."""

    def rollback(self, n: int) -> None:
        """Takes back the last `n` accepted tokens."""

    def fork(self) -> Matcher:
        """An independent copy, which can also roll back to before the fork."""

    def validate(self, tokens: Iterable[SupportsIndex]) -> int:
        """How many of `tokens`, from the first on, would be accepted. Changes nothing."""

    def fill_draft_masks(self, draft: Iterable[SupportsIndex], masks: _Array) -> int:
        """Writes the mask that follows the first i tokens into row i, and returns validate(draft).

        `masks` is a contiguous int32 matrix of len(draft) + 1 rows. Those past the returned number
        allow everything. Changes nothing.
        """

    def explain(self, token: SupportsIndex) -> Rejection | None:
        """Why accept() would refuse the token, if it would. It rereads the whole output."""

    def forced_bytes(self) -> bytes:
        """The bytes that every valid continuation starts with, up to 4,096 of them.

        In a structural tag, a control token is its name.
        """

    def spans(self) -> dict[str, list[Span]]:
        """The tags of a structural tag that the output has opened, by their opening marker."""

    @property
    def can_finish(self) -> bool:
        """Whether the output so far is complete, so that an end token is allowed."""

    @property
    def finished(self) -> bool:
        """Whether an end token was accepted."""

    @property
    def budget_binds(self) -> bool:
        """Whether `max_tokens`, or the limit on nesting, keeps a token out of the next mask."""

class BatchFiller:
    """Fills many masks at once, on threads that sleep between calls. Safe to share."""

    def __init__(self, threads: int) -> None:
        """`threads` counts the caller's. In a child of fork(), it is the only one used."""

    def fill_masks(self, matchers: Iterable[Matcher | None], masks: _Array) -> None:
        """Writes each matcher's mask into its row of a contiguous int32 matrix, without the GIL.

        The row of a None allows everything. A matcher may appear only once, and raises
        RuntimeError if another thread uses it meanwhile.
        """

class ResidentMasks:
    """Keeps the token sets that masks are made of on each GPU that it is used with. Safe to share.

    It takes 32 MiB there, and as much pinned memory, for each size of vocabulary.
    """

    def apply(self, logits: _Array, matchers: Iterable[Matcher | None]) -> None:
        """Applies each matcher's next mask to its row, in place, and leaves a None's row alone.

        For a torch tensor on a GPU, only a short recipe for each mask is uploaded, and the masking
        is queued on torch's current stream. A CUDA graph cannot capture it.
        """

def unpack_vocabulary(packed: bytes, ends: Sequence[int], /) -> Vocabulary: ...
def cuda_device_name(device: int, /) -> str:
    """Raises OSError, with the reason, unless the kernels can run on that device."""

def sample_rows(
    logits: _Array, masks: _Array, settings: tuple[object, ...], draws: _Array, choices: _Array, /
) -> None: ...
def apply_mask(
    logits: _Array, mask: _Array, rows: _Array | Iterable[SupportsIndex] | None = None
) -> None:
    """Sets the logits that `mask` does not allow, or does not reach, to minus infinity, in place.

    A matrix of logits takes one mask for all its rows, or a matrix with one for each. Given
    `rows`, only those are masked. For a torch tensor on a GPU, the work is queued on torch's
    current stream.
    """
