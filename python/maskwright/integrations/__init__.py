"""Maskwright inside other engines. Each module needs the package that it is named after."""
