import os
import sys
import tempfile
from pathlib import Path

import pytest

from cases import MODEL

HERE = Path(__file__).resolve().parent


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
