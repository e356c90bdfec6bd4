"""Messages for the terminal, which keep clear of a progress bar."""

import sys
from functools import cache

from tqdm import tqdm

from asmpipe.jit import on_compile


def say(message: str) -> None:
    tqdm.write(f"asmpipe: {message}", file=sys.stderr)


def announce_compiling() -> None:
    on_compile(cache(lambda: say("compiling for this machine. Later calls reuse the result")))
