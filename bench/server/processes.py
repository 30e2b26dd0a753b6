"""Starts a server on loopback, for a benchmark."""

import contextlib
import os
import re
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

BUILD = Path(os.environ.get("MASKWRIGHT_BUILD_DIR", Path(__file__).parents[2] / "build"))
HOST = "127.0.0.1"


@dataclass
class Server:
    port: int
    pid: int

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}"


@contextlib.contextmanager
def serving(*command: object) -> Iterator[Server]:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        port = probe.getsockname()[1]
    words = [*map(str, command), "--port", str(port)]
    environment = {"KMP_BLOCKTIME": "0"} | os.environ  # Maskwright's own default.
    quiet = subprocess.DEVNULL
    with subprocess.Popen(words, env=environment, stdout=quiet, stderr=quiet) as process:
        server = Server(port, process.pid)
        try:
            while process.poll() is None:
                with contextlib.suppress(OSError), urllib.request.urlopen(f"{server.url}/health"):
                    break
                time.sleep(0.1)
            else:
                sys.exit(f"this stopped: {' '.join(words)}")
            yield server
        finally:
            process.kill()


def llama_server_beside(maskwright: Path) -> Path:
    """The one that was installed with that program's libllama."""
    libraries = subprocess.check_output(["ldd", maskwright], text=True)
    found = re.search(r"libllama\S* => (\S+)", libraries)
    if not found:
        sys.exit("cannot find the libllama that maskwright uses; give --llama-server")
    return Path(found[1]).parents[1] / "bin/llama-server"
