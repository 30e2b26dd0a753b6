"""Runs Maskwright beside other engines, on the same schemas and tokens."""
