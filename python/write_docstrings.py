"""Copies the docstrings of a stub into C++ initialisers, so that they are written only once.

Usage: write_docstrings.py STUB OUTPUT
"""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path


def docstrings(scope: ast.Module | ast.ClassDef, prefix: str = "") -> Iterator[tuple[str, str]]:
    for node in scope.body:
        if isinstance(node, ast.ClassDef | ast.FunctionDef):
            if text := ast.get_docstring(node):
                yield prefix + node.name, text
            if isinstance(node, ast.ClassDef):
                yield from docstrings(node, f"{node.name}.")


stub, output = map(Path, sys.argv[1:])
entries = docstrings(ast.parse(stub.read_text(encoding="utf-8")))
lines = (f'{{"{name}", R"doc({text})doc"}},\n' for name, text in entries)
output.write_text("".join(lines), encoding="utf-8")
