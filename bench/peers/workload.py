"""A tokenizer, and a corpus's documents as that tokenizer's tokens."""

import gzip
import json
import random
import re
import shutil
import tempfile
from dataclasses import dataclass
from enum import Enum
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import maskwright as mw


class Kind(Enum):
    SCHEMA = "schema"
    GBNF = "gbnf"
    LARK = "lark"
    TAG = "structural_tag"


class Source(NamedTuple):
    """A constraint, as it is given to an engine."""

    kind: Kind
    text: str


@dataclass(frozen=True)
class Sample:
    source: Source
    valid: list[list[int]]
    invalid: list[list[int]]


class Tokenizer:
    """Reads a tokenizer.json, perhaps gzipped, or its folder."""

    def __init__(self, path: Path) -> None:
        file = path / "tokenizer.json" if path.is_dir() else path
        if not file.exists() and Path(f"{file}.gz").exists():
            file = Path(f"{file}.gz")
        self.json = _read(file)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "tokenizer.json").write_text(self.json, encoding="utf-8")
            for config in file.parent.glob("*config.json"):
                shutil.copyfile(config, Path(folder, config.name))
            vocabulary = mw.Vocabulary.load(folder)
        self.texts = [vocabulary.token_bytes(token) for token in range(vocabulary.size)]
        names = {token: vocabulary.token_name(token) for token in range(vocabulary.size)}
        self.control_names = {token: name for token, name in names.items() if name}
        self.end_token = vocabulary.eos_token_ids[0]
        self.mask_words = vocabulary.mask_words

        description = json.loads(self.json)
        for stage in ("normalizer", "pre_tokenizer"):
            description[stage] = _verbatim(description.get(stage))
        self._encoder = import_module("tokenizers").Tokenizer.from_str(json.dumps(description))

    def encode(self, text: str, with_names: bool = False) -> list[int] | None:
        """The model's own tokens for `text`, or None if they spell something else.

        `with_names` makes a control token's name stand for that token, as in a tag's output.
        """
        self._encoder.encode_special_tokens = not with_names
        tokens: list[int] = self._encoder.encode(text, add_special_tokens=False).ids
        names = self.control_names if with_names else {}
        spelled = b"".join(self.texts[t] or names.get(t, "").encode() for t in tokens)
        return tokens if spelled == text.encode() else None


def read_samples(corpus: Path, every: int, tokenizer: Tokenizer, only: str = "") -> list[Sample]:
    """Shuffles the cases that have a valid instance, so that any prefix is a fair sample."""
    samples, seen = [], 0
    for number, line in enumerate(_read(corpus).split("\n"), 1):
        if not line.strip():
            continue
        try:
            case = json.loads(line)
            if not str(case.get("id", "")).startswith(only):
                continue
            if seen % every == 0:
                samples.append(_sample(case, tokenizer))
            seen += 1
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise ValueError(
                f"{corpus}:{number}: expected a schema, a grammar or a structural_tag, "
                "with tests or with texts to accept"
            ) from error
    samples = [sample for sample in samples if sample.valid]
    if not samples:
        raise ValueError(f"{corpus}: no chosen case has a valid instance")
    random.Random(0).shuffle(samples)
    return samples


def _sample(case: dict[str, Any], tokenizer: Tokenizer) -> Sample:
    source = _source(case)
    if "tests" in case:
        tests = case["tests"]
        valid, invalid = (
            [_spell(t["data"]) for t in tests if t["valid"] == v] for v in (True, False)
        )
    else:
        valid, invalid = case["accept"], case.get("reject", [])

    def documents(texts: list[str]) -> list[list[int]]:
        spelled = (tokenizer.encode(text, source.kind is Kind.TAG) for text in texts)
        return [tokens for tokens in spelled if tokens]

    return Sample(source, documents(valid), documents(invalid))


def _source(case: dict[str, Any]) -> Source:
    if "grammar" in case:
        syntax = case.get("syntax", "auto")
        if syntax == "auto":  # The peers have to be told.
            syntax = "gbnf" if re.search(r"^\s*root\s*::=", case["grammar"], re.M) else "lark"
        return Source({"gbnf": Kind.GBNF, "lark": Kind.LARK}[syntax], case["grammar"])
    if "structural_tag" in case:
        tag = case["structural_tag"]
        return Source(Kind.TAG, tag if isinstance(tag, str) else json.dumps(tag))
    return Source(Kind.SCHEMA, json.dumps(case["schema"]))


def _read(file: Path) -> str:
    content = file.read_bytes()
    return (gzip.decompress(content) if file.suffix == ".gz" else content).decode()


def _spell(value: object) -> str:
    """A lone surrogate becomes an escape, and every other character stays as it is."""
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()


def _verbatim(stage: dict[str, Any] | None) -> dict[str, Any] | None:
    """A tokenizer's stage, without the steps that add a leading space or change characters."""
    if stage is None or stage["type"] in ("Prepend", "NFC", "NFKC"):
        return None
    for key in stage.keys() & {"normalizers", "pretokenizers"}:
        stage[key] = [step for step in map(_verbatim, stage[key]) if step]
    if stage["type"] == "Metaspace":
        stage["prepend_scheme"] = "never"
    return stage
