"""A stand-in for the hub on loopback, which serves one folder as the repository NAME."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

NAME = "owner/tiny-1.0"
LISTING = "the listing"
CUT_AFTER = 100_000


def is_large(file):
    return file.endswith((".safetensors", ".gguf"))


def hash_of(file, body):
    if is_large(file):
        return hashlib.sha256(body).hexdigest()
    return hashlib.sha1(b"blob %d\0" % len(body) + body).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        if self.server.hashes_in == "HEAD":
            self.do_GET()
        else:
            self.reply(501)

    def do_GET(self):
        hub = self.server
        name, _, place = unquote(self.path[1:]).partition("/resolve/")
        revision, _, file = place.partition("/")
        if self.path.startswith("/api/models/"):
            name, revision, file = "/".join(self.path.split("/")[3:5]), "main", LISTING
        if self.command == "GET":
            hub.requests.append((file, self.headers))
        refused = hub.token and self.headers["Authorization"] != f"Bearer {hub.token}"
        if self.command == "GET" and hub.faults.get(file):
            self.act_out(hub.faults[file].pop(0), file)
        elif refused and not hub.gated:
            self.reply(401)
        elif name == hub.former_name:
            self.reply(307, {"Location": self.path.replace(name, NAME)})
        elif name != NAME or revision not in ("main", hub.commit):
            self.reply(404)
        elif file == LISTING:
            self.send_listing()
        elif refused:
            self.reply(403 if self.headers["Authorization"] else 401, {"X-Error-Code": "GatedRepo"})
        elif not (hub.folder / file).exists():
            self.reply(404, body=b"Entry not found")
        elif hub.storage and is_large(file):
            self.redirect_to_storage(file)
        else:
            self.send_file(file)

    def act_out(self, fault, file):
        if isinstance(fault, str):
            self.send_file(file, fault)
        else:
            self.reply(*fault)

    def send_listing(self):
        hub = self.server
        siblings = [{"rfilename": file} for file in hub.files() + hub.also_listed]
        for entry, file in zip(siblings, hub.files(), strict=False):
            if is_large(file) and hub.hashes_in == "GET":
                entry["lfs"] = {"sha256": hash_of(file, (hub.folder / file).read_bytes())}
        body = json.dumps({"sha": hub.commit, "siblings": siblings}).encode()
        self.reply(200 if hub.lists else 404, body=body)

    def redirect_to_storage(self, file):
        hub = self.server
        body = (hub.folder / file).read_bytes()
        headers = {
            "Location": hub.storage.url + self.path,
            "X-Repo-Commit": hub.commit,
            "X-Linked-Size": len(body),
            "X-Linked-Etag": f'"{hash_of(file, body)}"',
        }
        self.reply(302, headers)

    def send_file(self, file, fault=None):
        hub = self.server
        body = (hub.folder / file).read_bytes()
        status, headers = 200, {"X-Repo-Commit": hub.commit}
        if hub.is_storage:
            headers = {"ETag": '"' + "0" * 64 + '"'}
        elif hub.hashes_in == self.command:
            headers["ETag"] = f'"{hash_of(file, body)}"'
        if fault == "damage":
            body = body[:-1] + bytes([body[-1] ^ 1])
        if hub.resumes and self.headers["Range"]:
            start = int(self.headers["Range"].removeprefix("bytes=").removesuffix("-"))
            span = f"{start}-{len(body) - 1}" if start < len(body) else "*"
            headers["Content-Range"] = f"bytes {span}/{len(body)}"
            status, body = 416 if span == "*" else 206, body[start:]
        if hub.states_length:
            headers["Content-Length"] = len(body)
        if fault == "cut":
            headers["Retry-After"], body = 0, body[:CUT_AFTER]
        self.reply(status, headers, body)

    def reply(self, status, headers=None, body=b""):
        self.send_response(status)
        for key, value in (headers or {}).items():
            self.send_header(key, str(value))
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    def log_message(self, *arguments):
        pass


class Hub(ThreadingHTTPServer):
    commit = "a" * 40
    token = None  # That every request must carry.
    gated = False  # Then only files need the token.
    former_name = None
    storage = None  # Another server, which large files are redirected to.
    is_storage = False
    lists = True
    resumes = True
    states_length = True
    hashes_in = "GET"  # The method whose replies state hashes.

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder = folder
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.also_listed = []
        # By file, what its next requests get: "cut", "damage", or a status and headers.
        self.faults = {}

    def files(self):
        paths = sorted(path for path in self.folder.rglob("*") if path.is_file())
        return [str(path.relative_to(self.folder)) for path in paths]

    def ranges(self, wanted):
        return [headers["Range"] for file, headers in self.requests if file == wanted]

    def downloads(self):
        """The large files that were asked for."""
        return [file for file, _ in self.requests if is_large(file)]

    def fill_client_cache(self, cache, files=None):
        """As `hf download` would. Returns the repository's folder there."""
        home = cache / ("models--" + NAME.replace("/", "--"))
        for folder in ("blobs", "refs"):
            (home / folder).mkdir(parents=True)
        (home / "refs/main").write_text(self.commit)
        for file in files or self.files():
            body = (self.folder / file).read_bytes()
            blob = home / "blobs" / hash_of(file, body)
            blob.write_bytes(body)
            link = home / "snapshots" / self.commit / file
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(blob)
        return home

    def handle_error(self, request, client_address):
        pass  # The client hangs up on a reply that it cannot use.


@contextmanager
def running(folder):
    with Hub(folder) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        yield hub
        hub.shutdown()


@contextmanager
def storing(hub):
    """Has the hub redirect to a storage server."""
    with running(hub.folder) as hub.storage:
        hub.storage.is_storage = True
        yield hub.storage


@contextmanager
def standing_in(tmp_path, monkeypatch):
    """Serves tmp_path/repository. The hub client's cache is tmp_path/hub."""
    for unset in ("TOKEN", "TOKEN_PATH", "HUB_CACHE", "HUB_OFFLINE"):
        monkeypatch.delenv(f"HF_{unset}", raising=False)
    monkeypatch.delenv("HUGGING_FACE_HUB_TOKEN", raising=False)
    monkeypatch.delenv("HUGGINGFACE_HUB_CACHE", raising=False)
    with running(tmp_path / "repository") as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url + "/")
        monkeypatch.setenv("HF_HOME", str(tmp_path))
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "*")
        yield hub
