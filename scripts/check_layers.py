"""Usage: check_layers.py FILE...

Fails if a C++ file, named from the repository's root, includes a layer that comes after its own in
layers.txt. Tests, benchmarks and examples may include anything.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LINES = Path(__file__).with_name("layers.txt").read_text().splitlines()
LAYERS = [line for line in LINES if line and not line.startswith("#")]
UNLAYERED = ("bench", "examples", "tests")
PUBLIC_HEADERS = {f"maskwright/{path.name}": path for path in Path().glob("*/include/maskwright/*")}


def layer_of(file: Path) -> str | None:
    folder = file.parent.parent if file.parent.name == "maskwright" else file.parent
    stem = file.with_suffix("")
    names = [folder] if stem.is_dir() else [stem, folder]
    return next((str(name) for name in names if str(name) in LAYERS), None)


def faults(file: Path) -> Iterator[str]:
    own = layer_of(file)
    if own is None:
        yield f"{file}: its folder is not in scripts/layers.txt"
        return
    for number, line in enumerate(file.read_text().splitlines(), 1):
        included = re.match(r'#include "(.+)"', line)
        other = layer_of(PUBLIC_HEADERS.get(included[1], Path(included[1]))) if included else None
        if other and LAYERS.index(other) > LAYERS.index(own):
            yield f"{file}:{number}: {own} may not include {other}, which is a later layer"


def main() -> None:
    files = [file for file in map(Path, sys.argv[1:]) if file.parts[0] not in UNLAYERED]
    if found := [fault for file in files for fault in faults(file)]:
        sys.exit("\n".join(found))


if __name__ == "__main__":
    main()
