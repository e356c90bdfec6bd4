"""Going on after the reader of a pipe, such as `head`, has left."""

import os
from typing import TextIO


def discard(stream: TextIO) -> None:
    """Send the rest nowhere. Python would otherwise complain again on flushing at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
