"""Holds the library to its limits: `python -m limits --help`."""
