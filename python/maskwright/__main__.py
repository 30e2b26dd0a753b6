"""The `maskwright` command, and `python -m maskwright`: `check` and `conform`."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from . import _core


def main() -> NoReturn:
    """Replaces this process with the package's program, which forks workers of its own."""
    # Python ignores these signals, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(Path(_core.__file__).with_name("_commands"), ["maskwright", *sys.argv[1:]])


if __name__ == "__main__":
    main()
