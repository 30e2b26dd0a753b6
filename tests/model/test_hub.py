"""Downloads, from a stand-in for the hub on loopback."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from folders import END_OF_TEXT, TURN_END, amend, write_folder
from probe import LoadError, describe

NAME = "owner/tiny-1.0"
LOADED = {"name": NAME, "end_tokens": [END_OF_TEXT, TURN_END]}
WEIGHTS = "model.safetensors"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        name, _, place = self.path[1:].partition("/resolve/")
        revision, _, file = place.partition("/")
        hub.requests.append((file, self.headers))
        if hub.token and self.headers["Authorization"] != f"Bearer {hub.token}":
            self.reply(401)
        elif name != NAME or revision not in ("main", hub.commit):
            self.reply(404)
        elif not (hub.folder / file).exists():
            self.reply(404, body=b"Entry not found")
        elif hub.storage and file == WEIGHTS:
            size = (hub.folder / file).stat().st_size
            self.reply(302, {"Location": hub.storage.url + self.path, "X-Linked-Size": size})
        else:
            self.send_file(file)

    def send_file(self, file):
        hub = self.server
        body = (hub.folder / file).read_bytes()
        status, headers = 200, {"X-Repo-Commit": hub.commit}
        if hub.resumes and self.headers["Range"]:
            start = int(self.headers["Range"].removeprefix("bytes=").removesuffix("-"))
            headers["Content-Range"] = f"bytes {start}-{len(body) - 1}/{len(body)}"
            status, body = 206, body[start:]
        if hub.states_length:
            headers["Content-Length"] = len(body)
        if file == WEIGHTS and hub.cuts > 0:
            hub.cuts -= 1
            body = body[:100_000]
        self.reply(status, headers, body)

    def reply(self, status, headers=None, body=b""):
        self.send_response(status)
        for key, value in (headers or {}).items():
            self.send_header(key, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Hub(ThreadingHTTPServer):
    commit = "a" * 40
    token = None  # That every request must carry.
    storage = None  # Another server, which the weights are redirected to.
    cuts = 0  # How many more times the weights break off.
    resumes = True
    states_length = True

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder = folder
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []

    def ranges(self):
        return [headers["Range"] for file, headers in self.requests if file == WEIGHTS]

    def handle_error(self, request, client_address):
        pass  # The client hangs up on a reply that it cannot use.


@contextmanager
def running(folder):
    with Hub(folder) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        yield hub
        hub.shutdown()


@pytest.fixture
def hub(tmp_path, monkeypatch):
    write_folder(tmp_path / "repository")
    with running(tmp_path / "repository") as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url + "/")
        monkeypatch.setenv("HF_HOME", str(tmp_path))
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.delenv("HF_TOKEN", raising=False)
        yield hub


def test_downloads_once_and_then_needs_no_network(hub):
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(describe, [NAME] * 3)) == [LOADED] * 3
    assert hub.ranges() == [None]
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
    with running(hub.folder) as hub.storage:
        assert describe(NAME) == LOADED
    assert [headers["Authorization"] for _, headers in hub.storage.requests] == [None]


def test_a_saved_login_is_used(hub, tmp_path):
    hub.token = "secret"
    (tmp_path / "token").write_text("secret\n")
    assert describe(NAME) == LOADED


def test_a_cut_download_resumes_in_this_run_and_the_next(hub):
    hub.cuts = 4
    with pytest.raises(LoadError, match=f"cannot download {WEIGHTS}"):
        describe(NAME)
    assert describe(NAME) == LOADED
    assert hub.ranges() == [None, *(f"bytes={n}00000-" for n in range(1, 5))]


def test_a_new_commit_is_not_mixed_with_the_old(hub):
    hub.cuts = 3
    with pytest.raises(LoadError):
        describe(NAME)
    hub.commit = "b" * 40
    amend(hub.folder / "generation_config.json", eos_token_id=TURN_END)
    assert describe(NAME)["end_tokens"] == [TURN_END]
    assert hub.ranges()[-1] is None


def test_a_server_that_cannot_resume(hub):
    hub.cuts, hub.resumes = 1, False
    assert describe(NAME) == LOADED


def test_a_cut_that_only_the_hubs_stated_size_shows(hub):
    with running(hub.folder) as hub.storage:
        hub.storage.cuts, hub.storage.states_length = 1, False
        assert describe(NAME) == LOADED


def test_a_cut_that_nothing_announces_does_not_poison_the_cache(hub):
    hub.cuts, hub.states_length = 1, False
    with pytest.raises(LoadError, match=f"{NAME}/{WEIGHTS} is cut short"):
        describe(NAME)
    assert describe(NAME) == LOADED


def test_an_unsupported_model_is_refused_before_its_weights_are_fetched(hub):
    amend(hub.folder / "config.json", model_type="gpt2")
    with pytest.raises(LoadError, match="only llama, qwen2 and qwen3"):
        describe(NAME)
    assert hub.ranges() == []


def test_an_unknown_name(hub):
    with pytest.raises(LoadError, match=r"owner/other.*not found"):
        describe("owner/other")


@pytest.mark.parametrize("source", ["models/typo.gguf", "typo", "../a", "a/b/c", "a/b?c"])
def test_a_mistyped_path_is_not_sent_to_the_hub(hub, source):
    with pytest.raises(LoadError, match="no model at"):
        describe(source)
    assert hub.requests == []
