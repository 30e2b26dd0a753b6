"""How the vLLM and SGLang plug-ins treat keys. Neither engine lets a plug-in add a flag to its
command line, so the flags are variables of the environment."""

import os
from collections.abc import Mapping
from typing import Any, get_args

from .._compiler import ExtraKeys, KeyOrder
from .._errors import ConstraintError


def key_options(request: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Keywords for `Compiler.json_schema`. What the request gives wins over the environment."""
    options = {}
    for name, default, kind in (
        ("key_order", "required", KeyOrder),
        ("extra_keys", "forbid", ExtraKeys),
    ):
        if request and name in request:
            source, value = name, request[name]
        else:
            source = f"MASKWRIGHT_{name.upper()}"
            value = os.environ.get(source) or default
        if value not in get_args(kind):
            names = ", ".join(get_args(kind))
            raise ConstraintError(f"{source} must be one of {names}, not {value!r}")
        options[name] = value
    return options
