"""Builds CMake projects against an installed Maskwright, with the tools that built it."""

import re
from pathlib import Path

from programs import BUILD
from snippets import run


def cached(name):
    return re.search(rf"^{name}:\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.M)[1]


def install(prefix):
    run([cached("CMAKE_COMMAND"), "--install", BUILD, "--prefix", prefix])


def build(source, folder, prefix):
    cmake, cxx = cached("CMAKE_COMMAND"), Path(cached("CMAKE_CXX_COMPILER"))
    cc = cxx.with_name(
        cxx.name.replace("clang++", "clang").replace("g++", "gcc").replace("c++", "cc")
    )
    settings = {
        "PREFIX_PATH": prefix,
        "MAKE_PROGRAM": cached("CMAKE_MAKE_PROGRAM"),
        "CXX_COMPILER": cxx,
        "C_COMPILER": cc,
        "C_FLAGS": "-std=c99 -Wall -Wextra -Wpedantic -Werror",
    }
    flags = [f"-DCMAKE_{name}={value}" for name, value in settings.items()]
    run([cmake, "-S", source, "-B", folder, "-G", cached("CMAKE_GENERATOR"), *flags])
    run([cmake, "--build", folder])


def build_program(source, folder, prefix):
    """A C program's project has no C++ at all."""
    if source.suffix == ".c":
        language, components, libraries = "C", "c", "maskwright::c"
    else:
        language, components = "CXX", "model"
        libraries = "maskwright::model maskwright::kernels"
    folder.mkdir()
    (folder / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.22)
        project(program {language})
        find_package(maskwright REQUIRED COMPONENTS {components})
        add_executable(program "{source}")
        target_link_libraries(program PRIVATE {libraries})
    """)
    build(folder, folder / "build", prefix)
    return folder / "build" / "program"
