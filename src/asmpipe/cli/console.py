"""Messages for the terminal, which keep clear of a progress bar."""

import sys
from functools import cache

from tqdm import tqdm

from asmpipe.jit import on_compile


def say(message: str) -> None:
    tqdm.write(f"asmpipe: {message}", file=sys.stderr)


def bar_is_unwanted(rows_to_file: bool) -> bool:
    """A bar would fill a log with its states, and run through rows that go to the terminal."""
    return not sys.stderr.isatty() or (not rows_to_file and sys.stdout.isatty())


def announce_compiling() -> None:
    on_compile(cache(lambda: say("compiling for this machine. Later calls reuse the result")))
