"""What snippets run as `./run`: the built program, with the tiny model in place of any other."""

import os
import sys

from programs import BUILD, serving

command, *given = sys.argv[1:]
arguments = []
while given:
    word = given.pop(0)
    if word == "--model" or (command == "serve" and word in ("--host", "--port")):
        given.pop(0)
        if command == "conform":
            arguments += ["--model", os.environ["TINY_MODEL"]]
    else:
        arguments.append(word)
if command in ("serve", "generate", "batch"):
    arguments = ["--model", os.environ["TINY_MODEL"], *arguments]

if command == "serve":
    with serving(*arguments) as server:
        assert server.fetch("/health")[0] == 200
else:
    os.execv(BUILD / "maskwright", ["maskwright", command, *arguments])
