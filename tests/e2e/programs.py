"""Runs the built programs."""

import contextlib
import functools
import json
import os
import re
import subprocess
import urllib.error
import urllib.request
from dataclasses import dataclass
from pathlib import Path

import openai

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("MASKWRIGHT_BUILD_DIR", ROOT / "build"))

# The tiny model's tokens, from tests/model/tiny_model.h.
END_TOKENS = (500, 502, 503)
NEVER_END = dict.fromkeys(map(str, END_TOKENS), -100)
ENDLESS_STRING = {str(ord('"')): 50, str(ord("a")): 100}

HELLO = [{"role": "user", "content": "Hello"}]
THINK = {"chat_template_kwargs": {"enable_thinking": True}}


def run(*command, **options):
    return subprocess.run(
        [str(word) for word in command], capture_output=True, encoding="utf-8", **options
    )


def maskwright(*arguments, **options):
    return run(BUILD / "maskwright", *arguments, **options)


def schema_format(schema):
    return {"type": "json_schema", "json_schema": {"name": "test", "schema": schema}}


def tool(name, parameters):
    return {"type": "function", "function": {"name": name, "parameters": parameters}}


@functools.cache
def client_for(url, api_key):
    """Making one loads every certificate, which takes longer than most requests."""
    return openai.OpenAI(base_url=f"{url}/v1", api_key=api_key, max_retries=0)


@dataclass
class Server:
    url: str
    log: str
    process: subprocess.Popen

    def client(self, api_key="unused"):
        return client_for(self.url, api_key)

    def chat(self, prompt="Hello", **fields):
        """Fields that the client does not know go in `extra_body`."""
        fields.setdefault("model", "any")
        fields.setdefault("messages", [{"role": "user", "content": prompt}])
        return self.client().chat.completions.create(**fields)

    def metrics(self):
        with urllib.request.urlopen(f"{self.url}/metrics") as response:
            lines = response.read().decode().splitlines()
        samples = (line.removeprefix("maskwright_").split() for line in lines if line[0] != "#")
        return {name: float(value) for name, value in samples}

    def fetch(self, path, body=None, headers=None):
        """Returns the status and the JSON body. Like `curl -d`, it labels a body as a form."""
        request = urllib.request.Request(self.url + path, body, headers or {})
        try:
            response = urllib.request.urlopen(request)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return response.status, json.load(response)

    def post(self, path, **body):
        """The reply to a request that must succeed."""
        status, reply = self.fetch(path, json.dumps(body).encode())
        assert status == 200, reply
        return reply

    def refusal(self, path, **body):
        status, reply = self.fetch(path, json.dumps(body).encode())
        assert status == 400, reply
        return reply["error"]

    def events(self, path, **body):
        request = urllib.request.Request(
            self.url + path, json.dumps({**body, "stream": True}).encode()
        )
        with urllib.request.urlopen(request) as response:
            return [json.loads(line[6:]) for line in response if line.startswith(b"data: {")]


def post(server, path="/v1/chat/completions", **body):
    """Returns the status and the reply."""
    return server.fetch(path, json.dumps(body).encode())


def content(reply):
    return reply["choices"][0]["message"]["content"]


@contextlib.contextmanager
def serving(*flags, port="0"):
    command = [BUILD / "maskwright", "serve", "--port", port, *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            log = ""
            while not (ready := re.search(r"serving .* at (http://\S+)/v1\n", log)):
                line = process.stderr.readline()
                assert line, f"the server stopped: {log}"
                log += line
            yield Server(ready[1], log, process)
            assert not process.poll(), f"the server died: {process.stderr.read()}"
        finally:
            process.kill()
