"""Starts the programs of this wheel where they were installed, so that they find their libraries."""

import os
import signal
import sys


def run(path: str) -> None:
    """Replaces this process with the program at `path`, relative to site-packages."""
    program = os.path.join(os.path.dirname(os.path.abspath(__file__)), path)
    # Python ignores these two, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execv(program, [program, *sys.argv[1:]])
