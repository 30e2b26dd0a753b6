"""Puts a server on loopback under mixed load, and then under abuse. Exits with 1 if it fails.

The model has random weights, so the time goes to the server and no reply is valid by good will.
"""

import argparse
import contextlib
import http.client
import itertools
import json
import socket
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import jsonschema  # type: ignore[import-untyped]
from processes import BUILD, HOST, Server, serving
from soak_requests import CHAT, MESSAGES, Json, good_request, malformed_body, object_schema

CLIENTS = 64
MOST_MEMORY_GROWTH = 1.1
MOST_GAP_SECONDS = 0.25
MOST_WAIT_SECONDS = 2.0


def connect(server: Server) -> contextlib.closing[http.client.HTTPConnection]:
    return contextlib.closing(http.client.HTTPConnection(HOST, server.port, timeout=120))


def post(server: Server, path: str, body: bytes) -> tuple[int, bytes]:
    with connect(server) as connection:
        connection.request("POST", path, body)
        response = connection.getresponse()
        return response.status, response.read()


def metric(server: Server, name: str) -> float:
    with urllib.request.urlopen(f"{server.url}/metrics") as response:
        return float(response.read().decode().split(f"\nmaskwright_{name} ")[1].split()[0])


def resident_megabytes(server: Server) -> float:
    status = Path(f"/proc/{server.pid}/status").read_text()
    return int(status.split("VmRSS:")[1].split()[0]) * 1024 / 1e6


def leave_early(server: Server, random: Random, path: str, body: bytes) -> None:
    """In mid-request, at its end, or once the reply has begun."""
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    text = head.encode() + body
    with socket.create_connection((HOST, server.port)) as connection:
        connection.sendall(text[: random.choice([len(text) // 2, len(text), len(text)])])
        if random.random() < 0.5:
            connection.settimeout(0.2)
            with contextlib.suppress(TimeoutError):
                connection.recv(1)


def send(server: Server, number: int, schemas: int) -> str:
    random = Random(f"request {number}")
    # Neighbours share a schema, and every schema reaches a request that runs to its end.
    request = good_request(random, object_schema(Random(number // 2 % schemas), 2))
    body = json.dumps(request.body).encode()
    if number % 10 == 3:
        leave_early(server, random, request.path, body)
        return "disconnected"
    if number % 10 == 7:
        status, reply = post(server, request.path, malformed_body(random, request))
        is_explained = status == 400 and json.loads(reply)["error"]["message"]
        return "refused" if is_explained else f"FAULT: {status} for a malformed request"
    status, reply = post(server, request.path, body)
    if status != 200:
        return f"FAULT: {status} {reply[:200]!r}"
    validator = jsonschema.Draft202012Validator(
        request.schema, format_checker=jsonschema.FormatChecker()
    )
    is_valid = all(validator.is_valid(json.loads(text)) for text in request.documents(reply))
    return "valid" if is_valid else f"FAULT: request {number} got an invalid reply"


def report(holds: bool, text: str) -> bool:
    print(f"{'ok  ' if holds else 'MISS'} {text}", flush=True)
    return holds


def mixed_load(server: Server, count: int) -> bool:
    outcomes: Counter[str] = Counter()
    megabytes = []  # From when the cache is full.
    start = time.monotonic()
    with ThreadPoolExecutor(CLIENTS) as pool:
        for done, outcome in enumerate(
            pool.map(lambda n: send(server, n, count // 2), range(count))
        ):
            outcomes[outcome] += 1
            if done % (count // 50) == 0 and metric(server, "constraint_cache_evictions_total"):
                megabytes.append(round(resident_megabytes(server)))
    seconds = time.monotonic() - start
    is_sound = not any(outcome.startswith("FAULT") for outcome in outcomes)
    report(is_sound, f"{count} requests in {seconds:.0f} s: {dict(outcomes)}")
    half = len(megabytes) // 2
    is_flat = half > 0 and max(megabytes[half:]) <= MOST_MEMORY_GROWTH * max(megabytes[:half])
    return report(is_flat, f"resident MB once the cache is full: {megabytes}") and is_sound


def compiles_beside_a_stream(server: Server, count: int) -> bool:
    def compile_in_vain(number: int) -> int:
        body = {"messages": MESSAGES, "guided_regex": f"{number}(a|b)*a(a|b){{40}}"}
        return post(server, CHAT, json.dumps(body).encode())[0]

    endless: Json = {"messages": MESSAGES, "stream": True, "guided_regex": "[a-z]{2000}"}
    body = json.dumps({**endless, "max_tokens": 2001}).encode()
    gaps = []
    with ThreadPoolExecutor(count) as pool:
        compiles = [pool.submit(compile_in_vain, number) for number in range(count)]
        while not all(one.done() for one in compiles):
            with connect(server) as connection:
                times = [time.monotonic()]
                connection.request("POST", CHAT, body)
                times += [time.monotonic() for _ in connection.getresponse()]
            gaps += [later - earlier for earlier, later in itertools.pairwise(times)]
    return report(
        max(gaps) <= MOST_GAP_SECONDS and all(one.result() == 400 for one in compiles),
        f"beside {count} compiles that reach a limit, a stream's longest gap is "
        f"{max(gaps) * 1e3:.0f} ms",
    )


def slow_connections(server: Server, count: int) -> bool:
    """Half are silent, and half send a byte ten times a second."""
    with contextlib.ExitStack() as stack:
        address = (HOST, server.port)
        sockets = [stack.enter_context(socket.create_connection(address)) for _ in range(count)]
        is_done = threading.Event()

        def trickle() -> None:
            while not is_done.wait(0.1):
                for connection in sockets[::2]:
                    with contextlib.suppress(OSError):
                        connection.send(b"P")

        sender = threading.Thread(target=trickle)
        sender.start()
        start = time.monotonic()
        body = json.dumps({"messages": MESSAGES, "max_tokens": 1}).encode()
        status, _ = post(server, CHAT, body)
        seconds = time.monotonic() - start
        is_done.set()
        sender.join()
    return report(
        status == 200 and seconds <= MOST_WAIT_SECONDS,
        f"behind {count} silent and slow connections, a request takes {seconds:.2f} s",
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=10_000, help="with half as many schemas")
    parser.add_argument("--cache-size", type=int, default=16, help="the server's, in MiB")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "tiny.gguf"
        subprocess.run([BUILD / "make_tiny_model", model], check=True)
        flags = ["--model", model, "--threads", 1, "--cache-size", options.cache_size]
        with serving(BUILD / "maskwright", "serve", *flags) as server:
            held = [
                mixed_load(server, options.requests),
                compiles_beside_a_stream(server, 32),
                slow_connections(server, 900),
            ]
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
