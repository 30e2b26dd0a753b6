import os
import sys
import tempfile
from pathlib import Path

import pytest

from cases import MODEL

HERE = Path(__file__).resolve().parent

pytest.register_assert_rewrite("judge")


def pytest_configure(config):
    """Declares the plug-ins of pyproject.toml as installing the package would, and one of ours."""
    project = (HERE.parents[1] / "pyproject.toml").read_text().split("\n\n")
    groups = [part for part in project if part.startswith("[project.entry-points.")]
    groups = [group.replace("project.entry-points.", "").replace('"', "") for group in groups]
    groups.append("[vllm.platform_plugins]\nno_device = vllm_platform:select\n")

    folder = tempfile.TemporaryDirectory()
    config.add_cleanup(folder.cleanup)
    metadata = Path(folder.name, "maskwright-0.dist-info")
    metadata.mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: maskwright\nVersion: 0\n")
    (metadata / "entry_points.txt").write_text("\n".join(groups))
    sys.path.append(folder.name)
    os.environ["PYTHONPATH"] += f":{folder.name}:{HERE}"


@pytest.fixture(scope="session")
def model_folder():
    from huggingface_hub import snapshot_download

    return snapshot_download(MODEL, allow_patterns=["*.json", "*.safetensors"])


@pytest.fixture(scope="session")
def tokenizer(model_folder):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(model_folder, padding_side="left")


@pytest.fixture(scope="session")
def marked_folder(model_folder, tmp_path_factory):
    from tool_cases import write_model

    folder = tmp_path_factory.mktemp("marked")
    write_model(model_folder, folder)
    return str(folder)


@pytest.fixture(scope="session")
def marked_tokenizer(marked_folder):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(marked_folder)


@pytest.fixture(scope="session")
def sglang_backend():
    """Makes the backend as SGLang does, for a tokenizer and the server's arguments."""
    from sglang.srt.constrained.base_grammar_backend import create_grammar_backend
    from sglang.srt.plugins import load_plugins
    from sglang.srt.runtime_context import get_context

    load_plugins()

    def create(tokenizer, size, ends, **arguments):
        with get_context().override_server_args(grammar_backend="maskwright", **arguments) as given:
            return create_grammar_backend(given, tokenizer, size, set(ends))

    return create
