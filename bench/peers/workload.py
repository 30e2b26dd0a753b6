"""A tokenizer, and a corpus's documents as that tokenizer's tokens."""

import gzip
import json
import random
import shutil
import tempfile
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import maskwright as mw


@dataclass(frozen=True)
class Sample:
    schema: str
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
        self.end_token = vocabulary.eos_token_ids[0]
        self.mask_words = vocabulary.mask_words

        description = json.loads(self.json)
        for stage in ("normalizer", "pre_tokenizer"):
            description[stage] = _verbatim(description.get(stage))
        self._encoder = import_module("tokenizers").Tokenizer.from_str(json.dumps(description))
        self._encoder.encode_special_tokens = True

    def encode(self, text: str) -> list[int] | None:
        """The model's own tokens for `text`, or None if they spell something else."""
        tokens: list[int] = self._encoder.encode(text, add_special_tokens=False).ids
        return tokens if b"".join(self.texts[t] for t in tokens) == text.encode() else None


def read_samples(corpus: Path, every: int, tokenizer: Tokenizer) -> list[Sample]:
    """Shuffles the schemas that have a valid instance, so that any prefix is a fair sample."""

    def documents(tests: list[dict[str, Any]], valid: bool) -> list[list[int]]:
        spelled = (tokenizer.encode(_spell(t["data"])) for t in tests if t["valid"] == valid)
        return [tokens for tokens in spelled if tokens]

    samples = []
    for number, line in list(enumerate(_read(corpus).split("\n"), 1))[::every]:
        if not line.strip():
            continue
        try:
            case = json.loads(line)
            valid, invalid = documents(case["tests"], True), documents(case["tests"], False)
            samples.append(Sample(json.dumps(case["schema"]), valid, invalid))
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"{corpus}:{number}: expected a schema and tests") from error
    samples = [sample for sample in samples if sample.valid]
    if not samples:
        raise ValueError(f"{corpus}: no schema has a valid instance")
    random.Random(0).shuffle(samples)
    return samples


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
