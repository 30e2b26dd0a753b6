"""Runs build/model_probe, which model_probe.cpp describes."""

import json
import os
import subprocess
from pathlib import Path

BUILD = Path(os.environ.get("MASKWRIGHT_BUILD_DIR", Path(__file__).parents[2] / "build"))


class LoadError(Exception):
    pass


def start(*arguments, requests=()):
    done = subprocess.run(
        [BUILD / "model_probe", *arguments],
        input="".join(json.dumps(request) + "\n" for request in requests).encode(),
        capture_output=True,
        check=False,
    )
    if done.returncode == 2:
        raise LoadError(done.stderr.decode(errors="replace"))
    assert done.returncode == 0, done.stderr
    return done


def probe(*arguments, requests=()):
    return [json.loads(line) for line in start(*arguments, requests=requests).stdout.splitlines()]


def log_of(model):
    """What loading the model says on standard error."""
    return start("run", model).stderr.decode()


def describe(model):
    """The model's name and end tokens."""
    return probe("run", model)[0]


def run(model, *requests):
    return probe("run", model, requests=requests)[1:]


def render(template, variables=None, **request):
    request |= {"template": template, "variables": variables or {}}
    return probe("render", requests=[request])[0]


def user(content):
    return {"role": "user", "content": content}
