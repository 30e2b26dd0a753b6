"""Runs clang-tidy on the files that it has not yet passed in their present state.

A file's state is its compile command, the text of all that it includes, and the linter's version
and settings. The checkout's own path is left out, so that checkouts share results.
"""

import argparse
import hashlib
import json
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@cache
def file_digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def state(entry: dict[str, str]) -> str | None:
    """None if the compiler cannot list what the file includes."""
    command = shlex.split(entry["command"])
    output = command.index("-o")
    del command[output : output + 2]
    listed = subprocess.run(
        [*command, "-M"], cwd=entry["directory"], capture_output=True, text=True
    )
    if listed.returncode != 0:
        return None
    _target, *included = shlex.split(listed.stdout.replace("\\\n", " "))
    digests = [file_digest(Path(entry["directory"], name)) for name in included]
    return " ".join(command + digests).replace(str(ROOT), "")


def passes(
    options: argparse.Namespace, linter: str, entries: dict[Path, dict[str, str]], file: Path
) -> bool:
    record = None
    if file in entries and (inputs := state(entries[file])):
        record = options.cache / hashlib.sha256((linter + inputs).encode()).hexdigest()
        if record.exists():
            return True
    if subprocess.run([options.clang_tidy, "-p", options.build, "--quiet", file]).returncode != 0:
        return False
    if record:
        record.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clang_tidy")
    parser.add_argument("build", type=Path, help="the folder of compile_commands.json")
    parser.add_argument("cache", type=Path)
    parser.add_argument("jobs", type=int)
    parser.add_argument("files", nargs="+", type=lambda name: Path(name).resolve())
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)

    database = json.loads((options.build / "compile_commands.json").read_text())
    entries = {Path(entry["file"]): entry for entry in database}
    linter = subprocess.check_output([options.clang_tidy, "--version"], text=True)
    linter += (ROOT / ".clang-tidy").read_text()
    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(partial(passes, options, linter, entries), options.files))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
