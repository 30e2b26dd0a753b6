"""Repositories of GGUF files, and llama.cpp's flags for them."""

import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from folders import write_folder
from hub_stand_in import NAME, standing_in
from probe import BUILD, LoadError, describe, log_of, run, user
from programs import maskwright

FILES = [
    "imatrix_a.gguf",
    "mmproj-F16.gguf",
    "tiny-BF16.gguf",
    "tiny-UD-Q4_K_M.gguf",
    "tiny-UD-Q4_K_XL.gguf",
    "tiny-Q4_K_M.gguf",
    "tiny-Q4_0_4_4.gguf",
    "tiny.q8_0.gguf",
    "IQ2_M/tiny (new) #1.gguf",
]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "tiny.gguf"
    subprocess.run([BUILD / "make_tiny_model", path], check=True)
    return path


@pytest.fixture
def hub(tiny, tmp_path, monkeypatch):
    with standing_in(tmp_path, monkeypatch) as hub:
        (hub.folder / "IQ2_M").mkdir(parents=True)
        (hub.folder / "config.json").write_text("{}")
        for file in FILES:
            shutil.copy(tiny, hub.folder / file)
        yield hub


@pytest.fixture
def parts(hub, tiny):
    """Adds Q6_K, as llama.cpp's own tool splits it, with no tensors in the first part."""
    package = re.search(r"llama_DIR:PATH=(.*)", (BUILD / "CMakeCache.txt").read_text())[1]
    tool = Path(package).parents[2] / "bin/llama-gguf-split"
    if not tool.exists():
        pytest.skip("this llama.cpp has no llama-gguf-split")
    (hub.folder / "Q6_K").mkdir()
    flags = ["--split-max-tensors", "12", "--no-tensor-first-split"]
    subprocess.run([tool, *flags, tiny, hub.folder / "Q6_K/tiny-Q6_K"], check=True)
    return [f"Q6_K/tiny-Q6_K-0000{part}-of-00003.gguf" for part in (1, 2, 3)]


def logits(model):
    return run(model, {"messages": [user("hi")], "forced": []})[0]["logits"]


@pytest.mark.parametrize(
    ("quant", "file"),
    [
        ("", "tiny-Q4_K_M.gguf"),
        (":latest", "tiny-Q4_K_M.gguf"),
        (":q4_k_m", "tiny-Q4_K_M.gguf"),
        (":UD-Q4_K_M", "tiny-UD-Q4_K_M.gguf"),
        (":Q4_K_XL", "tiny-UD-Q4_K_XL.gguf"),
        (":Q8_0", "tiny.q8_0.gguf"),
        (":IQ2_M", "IQ2_M/tiny (new) #1.gguf"),
        (":tiny-BF16.gguf", "tiny-BF16.gguf"),
    ],
)
def test_a_quant_is_one_file_which_then_needs_no_network(hub, quant, file):
    assert describe(NAME + quant)["name"] == NAME + quant.removesuffix(":latest")
    assert hub.downloads() == [file]
    hub.requests.clear()
    describe(NAME + quant)
    assert hub.requests == []


@pytest.mark.parametrize("quant", ["F16", "Q4_K", "Q4_0", "Q2_M", "other.gguf"])
def test_a_missing_quant_lists_those_that_exist(hub, quant):
    with pytest.raises(LoadError, match=f"no GGUF file for {quant}; it has BF16, Q4_0_4_4, Q4_K_M"):
        describe(f"{NAME}:{quant}")
    assert hub.downloads() == []


def test_without_q4_k_m_the_default_is_the_first_model(hub):
    for file in [*hub.folder.glob("*Q4_K_M*"), *hub.folder.glob("IQ2_M/*")]:
        file.unlink()
    describe(NAME)
    assert hub.downloads() == ["tiny-BF16.gguf"]


def test_a_cached_file_does_not_stand_in_for_a_better_match(hub):
    for quant in (":UD-Q4_K_M", ":Q4_K_M", ""):
        describe(NAME + quant)
    assert hub.downloads() == ["tiny-UD-Q4_K_M.gguf", "tiny-Q4_K_M.gguf"]


def test_safetensors_come_first_unless_gguf_is_asked_for(hub, tiny, tmp_path):
    hub.folder = tmp_path / "both"
    write_folder(hub.folder)
    with pytest.raises(LoadError, match="no GGUF file for Q8_0, or any other"):
        describe(f"{NAME}:Q8_0")
    shutil.copy(tiny, hub.folder / "tiny.gguf")
    describe(f"{NAME}:latest")
    describe(NAME)
    assert hub.downloads() == ["tiny.gguf", "model.safetensors"]


def test_a_split_file_is_downloaded_once_and_computes_as_the_whole(hub, tiny, parts):
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(logits, [f"{NAME}:Q6_K"] * 3)) == [logits(tiny)] * 3
    assert hub.downloads() == parts


def test_parts_of_two_commits_are_not_mixed(hub, parts, tmp_path):
    hub.faults = {parts[1]: ["cut", (403,)]}
    with pytest.raises(LoadError, match="refused"):
        describe(f"{NAME}:Q6_K")
    hub.commit = "b" * 40
    hub.requests.clear()
    describe(f"{NAME}:Q6_K")
    assert hub.downloads() == parts
    assert list(tmp_path.rglob("*.part")) == []


def test_any_part_names_a_split_file_and_a_missing_one_is_named(hub, tiny, parts):
    assert logits(hub.folder / parts[1]) == logits(tiny)
    (hub.folder / parts[2]).unlink()
    for source in (hub.folder / parts[0], f"{NAME}:Q6_K"):
        with pytest.raises(LoadError, match=f"part .*{parts[2]}"):
            describe(source)
    assert hub.downloads() == []


def test_a_whole_file_may_have_the_name_of_a_part(tiny, tmp_path):
    merged = shutil.copy(tiny, tmp_path / "merged-00001-of-00002.gguf")
    assert describe(merged)["name"] == merged.name


def test_what_is_not_gguf_is_not_kept(hub, tiny):
    (hub.folder / "tiny-Q4_K_M.gguf").write_text("<html>")
    with pytest.raises(LoadError, match="is not a GGUF file"):
        describe(NAME)
    shutil.copy(tiny, hub.folder / "tiny-Q4_K_M.gguf")
    assert describe(NAME)["name"] == NAME


def test_a_listed_path_cannot_leave_the_folder(hub):
    hub.also_listed = ["../a-Q3_K.gguf", "/a-Q3_K.gguf", "a/../../a-Q3_K.gguf", "a\n-Q3_K.gguf"]
    with pytest.raises(LoadError, match="no GGUF file for Q3_K"):
        describe(f"{NAME}:Q3_K")


def test_the_hub_clients_parts_are_found_after_a_new_commit_or_offline(
    hub, parts, tmp_path, monkeypatch
):
    hub.fill_client_cache(tmp_path / "hub", parts)
    with monkeypatch.context() as offline:
        offline.setenv("HF_HUB_OFFLINE", "true")
        describe(f"{NAME}:Q6_K")
    hub.commit = "b" * 40
    describe(f"{NAME}:Q6_K")
    assert hub.downloads() == []


def test_a_damaged_file_of_the_hubs_client_is_passed_over(hub, tmp_path):
    theirs = hub.fill_client_cache(tmp_path / "hub", ["tiny-Q4_K_M.gguf"])
    next((theirs / "blobs").iterdir()).write_text("GGUF")
    assert "is damaged" in log_of(NAME)
    assert hub.downloads() == ["tiny-Q4_K_M.gguf"]


def generate(*flags):
    return maskwright("generate", "--threads", 1, "--regex", "yes", *flags, "Hello")


@pytest.mark.parametrize(
    ("flags", "file"),
    [
        (["-hf", NAME], "tiny-Q4_K_M.gguf"),
        ([f"-hf={NAME}:Q8_0"], "tiny.q8_0.gguf"),
        (["-m", f"{NAME}:Q8_0"], "tiny.q8_0.gguf"),
        (["-hff", "tiny-BF16.gguf", "-hfr", f"{NAME}:Q8_0"], "tiny-BF16.gguf"),
        (["--hf-repo", NAME, "--hf-file", FILES[-1]], FILES[-1]),
    ],
)
def test_llama_cpps_flags(hub, flags, file):
    hub.token = "secret"
    assert generate(*flags, "-hft", "secret").stdout == "yes\n"
    assert hub.downloads() == [file]


@pytest.mark.parametrize(
    "flags",
    [["-hf", "tiny"], ["-hff", "a.gguf"], ["-hf", NAME, "-m", "a.gguf"], ["-hfd", NAME], ["-host"]],
)
def test_a_misused_flag_is_an_error_and_not_the_help(hub, flags):
    result = generate(*flags)
    assert (result.returncode, result.stdout, hub.requests) == (2, "", [])


def test_a_value_that_looks_like_such_a_flag_stays_as_it_is(tiny):
    result = maskwright("generate", "-m", tiny, "--threads", 1, "--regex", "-hf", "--", "-hf")
    assert result.stdout == "-hf\n"
