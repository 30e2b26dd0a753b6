"""Copies the licences of the outside code in a wheel, from the packages that it came from.

Usage: copy_licences.py FOLDER LIBRARY=PATH...

PATH is any file or folder of the copy that the build uses. The texts go into FOLDER/LIBRARY.
"""

import json
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

# Each library's name in conda-forge, and where its other packages (Debian's, NVIDIA's or pip's)
# keep the licence, relative to a folder above PATH.
LIBRARIES = {
    "abseil": ("libabseil", ["share/doc/libabsl-dev/copyright"]),
    "cli11": ("cli11", ["share/doc/libcli11-dev/copyright"]),
    "cuda-runtime": (
        "cuda-cudart-static",
        [
            "EULA.txt",
            "share/doc/cuda-cudart-dev-*/copyright",
            "share/doc/nvidia-cuda-dev/copyright",
            "nvidia_cuda_runtime*.dist-info/licenses/*",
            "dist-info/nvidia_cuda_runtime*/licenses/*",
        ],
    ),
    "icu": ("icu", ["share/doc/libicu-dev/copyright"]),
    "jsonschema-specifications": (None, ["jsonschema_specifications-*.dist-info/licenses/*"]),
    "libstdc++": (None, ["share/licenses/libstdc++/*", "share/doc/libstdc++6/copyright"]),
    "libyaml": ("yaml", ["share/doc/libyaml-0-2/copyright"]),
    # It includes robin-map, whose only licence text is at the top of its headers.
    "nanobind": (None, ["nanobind-*.dist-info/licenses/*", "nanobind/ext/*/include/*/robin_map.h"]),
    "nlohmann-json": ("nlohmann_json", ["share/doc/nlohmann-json3-dev/copyright"]),
    "re2": ("re2", ["share/doc/libre2-dev/copyright"]),
    "simdjson": ("simdjson", ["share/doc/libsimdjson-dev/copyright"]),
}


def in_conda_package(prefix: Path, name: str) -> Iterator[Path]:
    """conda installs no licences. They stay where it unpacked the package."""
    for record in prefix.glob(f"conda-meta/{name}-[0-9]*.json"):
        folder = Path(json.loads(record.read_text())["link"]["source"], "info/licenses")
        files = [file for file in folder.rglob("*") if file.is_file()]
        if not files:
            sys.exit(f"maskwright: {folder} is gone: delete {prefix}, so that it is installed anew")
        yield from files


def find_licences(library: str, path: Path) -> list[Path]:
    conda_name, patterns = LIBRARIES[library]
    for folder in path.resolve().parents:
        files = [file for pattern in patterns for file in folder.glob(pattern)]
        if conda_name:
            files += in_conda_package(folder, conda_name)
        if files:
            return files
    sys.exit(f"maskwright: found no licence for the {library} at {path}")


def copy_licence(file: Path, folder: Path) -> None:
    text = file.read_bytes()
    if file.suffix == ".h":
        (folder / f"{file.stem}.txt").write_bytes(text[: text.index(b"*/")] + b"*/\n")
        return
    (folder / file.name).write_bytes(text)
    # Debian's packages refer to the long licences, in place of quoting them.
    for common in Path("/usr/share/common-licenses").glob("*"):
        if re.search(re.escape(bytes(common)) + rb"(?![-\w])", text):
            shutil.copyfile(common, folder / common.name)


def main(destination: str, *libraries: str) -> None:
    for argument in libraries:
        library, path = argument.split("=", 1)
        folder = Path(destination, library)
        folder.mkdir(parents=True, exist_ok=True)
        for file in find_licences(library, Path(path)):
            copy_licence(file, folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
