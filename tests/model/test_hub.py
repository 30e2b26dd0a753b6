"""Downloads of Hugging Face folders, and what every download has in common."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from folders import END_OF_TEXT, TURN_END, amend, write_folder
from hub_stand_in import CUT_AFTER, LISTING, NAME, standing_in, storing
from probe import LoadError, describe, log_of

LOADED = {"name": NAME, "end_tokens": [END_OF_TEXT, TURN_END]}
WEIGHTS = "model.safetensors"
DOWN = [(503, {"Retry-After": 0})] * 6


@pytest.fixture(params=["hub", "mirror that lists no files"])
def hub(request, tmp_path, monkeypatch):
    write_folder(tmp_path / "repository")
    with standing_in(tmp_path, monkeypatch) as hub:
        hub.lists = request.param == "hub"
        yield hub


def test_downloads_once_and_then_needs_no_network(hub):
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(describe, [NAME] * 3)) == [LOADED] * 3
    assert hub.ranges(WEIGHTS) == [None]
    hub.requests.clear()
    assert describe(NAME) == LOADED
    assert hub.requests == []


def test_shards(hub, tmp_path):
    hub.folder = tmp_path / "sharded"
    write_folder(hub.folder, shards=2)
    assert describe(NAME) == LOADED


def test_a_shard_cannot_be_named_outside_the_folder(hub, tmp_path):
    hub.folder = tmp_path / "sharded"
    write_folder(hub.folder, shards=2)
    amend(hub.folder / "model.safetensors.index.json", weight_map={"a": "../a.safetensors"})
    with pytest.raises(LoadError, match="in the same folder"):
        describe(NAME)


def test_the_token_goes_to_the_hub_and_no_further(hub, monkeypatch):
    hub.token = "secret"
    with pytest.raises(LoadError, match="set HF_TOKEN"):
        describe(NAME)
    monkeypatch.setenv("HF_TOKEN", "secret")
    with storing(hub):
        assert describe(NAME) == LOADED
    assert [headers["Authorization"] for _, headers in hub.storage.requests] == [None]


def test_a_saved_login_is_used(hub, tmp_path):
    hub.token = "secret"
    (tmp_path / "token").write_text("secret\n")
    assert describe(NAME) == LOADED


def test_a_gated_model_is_explained(hub, monkeypatch):
    hub.token, hub.gated = "secret", True
    with pytest.raises(LoadError, match=f"gated; ask for access at {hub.url}/{NAME}, .*HF_TOKEN"):
        describe(NAME)
    monkeypatch.setenv("HF_TOKEN", "another")
    with pytest.raises(LoadError, match=r"gated.* with your token's account") as refusal:
        describe(NAME)
    assert "another" not in str(refusal.value)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": 1}, 1),
        ({"RateLimit": '"resolvers";r=0;t=0'}, 1),
        ({"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({}, 0.5),
    ],
)
def test_a_rate_limit_is_waited_out(hub, headers, seconds):
    hub.faults = {LISTING: [(429, {"Retry-After": 0})], WEIGHTS: [(429, headers)]}
    assert f"Waiting {seconds} s to ask again for {WEIGHTS}: the hub is limiting" in log_of(NAME)


def test_a_rate_limit_of_hours_is_reported(hub):
    hub.faults = {WEIGHTS: [(429, {"Retry-After": 7200})]}
    with pytest.raises(LoadError, match=r"for another 7200 s.*HF_TOKEN"):
        describe(NAME)


def test_a_download_goes_on_for_as_long_as_it_gets_further(hub):
    hub.faults = {WEIGHTS: ["cut", *DOWN[:4]] * 3}
    assert describe(NAME) == LOADED
    assert hub.ranges(WEIGHTS)[-1] == f"bytes={3 * CUT_AFTER}-"


def test_a_download_that_gets_no_further_ends_and_resumes_in_the_next_run(hub):
    hub.faults = {WEIGHTS: ["cut", *DOWN[:5]]}
    with pytest.raises(LoadError, match=f"cannot download {WEIGHTS}.*503"):
        describe(NAME)
    assert describe(NAME) == LOADED
    assert hub.ranges(WEIGHTS) == [None] + [f"bytes={CUT_AFTER}-"] * 6


def test_a_file_whose_last_byte_had_arrived_is_not_downloaded_again(hub, tmp_path):
    hub.faults = {WEIGHTS: ["cut", *DOWN[:5]]}
    with pytest.raises(LoadError):
        describe(NAME)
    shutil.copy(hub.folder / WEIGHTS, next(tmp_path.rglob(WEIGHTS + ".part")))
    hub.requests.clear()
    assert describe(NAME) == LOADED
    assert hub.ranges(WEIGHTS) == [f"bytes={(hub.folder / WEIGHTS).stat().st_size}-"]


@pytest.mark.parametrize("file", [WEIGHTS, "tokenizer.json"])
@pytest.mark.parametrize("method", ["GET", "HEAD"])
def test_a_file_with_the_wrong_hash_is_never_kept(hub, file, method):
    hub.faults, hub.hashes_in = {file: ["damage"] * 3}, method
    with pytest.raises(LoadError, match=f"cannot download {file}.*does not have the hash"):
        describe(NAME)
    assert describe(NAME) == LOADED
    assert hub.ranges(file) == [None] * 4


def test_the_hash_is_the_hubs_also_after_a_new_name_and_a_redirect(hub):
    hub.former_name = "owner/old"
    with storing(hub) as storage:
        storage.faults = {WEIGHTS: ["damage"]}
        assert "arrived damaged" in log_of("owner/old")


def test_what_the_hubs_client_has_is_not_downloaded_until_it_is_deleted(hub, tmp_path):
    theirs = hub.fill_client_cache(tmp_path / "hub", [WEIGHTS])
    before = sorted(theirs.rglob("*"))
    assert describe(NAME) == LOADED
    assert hub.downloads() == []
    assert sorted(theirs.rglob("*")) == before
    shutil.rmtree(theirs)
    assert describe(NAME) == LOADED
    assert hub.downloads() == [WEIGHTS]


def test_what_the_hubs_client_has_is_used_when_the_hub_is_down(hub, tmp_path):
    hub.fill_client_cache(tmp_path / "hub")
    hub.faults = {LISTING: [*DOWN]}
    assert "Using a cached copy" in log_of(NAME)


def test_offline_nothing_is_asked(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "elsewhere"))
    with pytest.raises(LoadError, match="HF_HUB_OFFLINE is set"):
        describe(NAME)
    hub.fill_client_cache(tmp_path / "elsewhere")
    assert describe(NAME) == LOADED
    assert hub.requests == []


def test_a_new_commit_is_not_mixed_with_the_old(hub):
    hub.faults = {WEIGHTS: ["cut", *DOWN[:5]]}
    with pytest.raises(LoadError):
        describe(NAME)
    hub.commit = "b" * 40
    amend(hub.folder / "generation_config.json", eos_token_id=TURN_END)
    assert describe(NAME)["end_tokens"] == [TURN_END]
    assert hub.ranges(WEIGHTS)[-1] is None


def test_a_server_that_cannot_resume(hub):
    hub.faults, hub.resumes = {WEIGHTS: ["cut"]}, False
    assert describe(NAME) == LOADED


def test_a_cut_that_only_the_hubs_stated_size_shows(hub):
    with storing(hub):
        hub.storage.faults, hub.storage.states_length = {WEIGHTS: ["cut"]}, False
        assert describe(NAME) == LOADED


def test_a_cut_that_nothing_announces_does_not_poison_the_cache(hub):
    hub.faults, hub.states_length, hub.hashes_in = {WEIGHTS: ["cut"]}, False, None
    with pytest.raises(LoadError, match=f"{NAME}/{WEIGHTS} is cut short"):
        describe(NAME)
    assert describe(NAME) == LOADED


def test_an_unsupported_model_is_refused_before_its_weights_are_fetched(hub):
    amend(hub.folder / "config.json", model_type="gpt2")
    with pytest.raises(LoadError, match="only llama, qwen2 and qwen3"):
        describe(NAME)
    assert hub.ranges(WEIGHTS) == []


def test_an_unknown_name(hub):
    with pytest.raises(LoadError, match=r"owner/other.*not found"):
        describe("owner/other")


@pytest.mark.parametrize(
    "source", ["models/typo.gguf", "typo", "../a", "a/b/c", "a/b?c", "a/b:", "a/b:../c"]
)
def test_a_mistyped_path_is_not_sent_to_the_hub(hub, source):
    with pytest.raises(LoadError, match="no model at"):
        describe(source)
    assert hub.requests == []
