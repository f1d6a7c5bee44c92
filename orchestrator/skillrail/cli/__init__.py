"""The `skillrail` command. Commands import what they need when they run, to keep --help quick."""

import io
import sys


def main() -> None:
    from skillrail.cli.app import app

    # Finished work must not end in a traceback because the locale lacks one of its letters.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    app(prog_name="skillrail")
