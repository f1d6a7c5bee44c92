"""The `skillrail` command. Commands import what they need when they run, to start quickly."""

import atexit
import gc
import io
import sys

#: New objects between two collections. At Python's 700, a third of a command's start is spent
#: looking for garbage among modules, where there is none.
GC_THRESHOLD = 200_000


def main() -> None:
    gc.set_threshold(GC_THRESHOLD)
    atexit.register(gc.freeze)  # nor at the exit
    from skillrail.cli.app import make_app

    # Finished work must not end in a traceback because the locale lacks one of its letters.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    make_app("".join(sys.argv[1:2]))(prog_name="skillrail")
