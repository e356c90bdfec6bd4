"""Setting a process up so that it starts, runs and ends quickly."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

KEPT_BYTES = 16 << 20


def keep_freed_memory() -> None:
    """Let each image reuse the last one's memory, where new pages can take a third of a fit.

    glibc hands large blocks back to the system until it has seen a larger one freed: mallopt(3).
    """
    bytes(KEPT_BYTES)


@contextmanager
def importing() -> Iterator[None]:
    """Keep the garbage collector off what is imported here, now and when the process ends.

    Modules are never garbage, and searching them again and again takes a third of a short call.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        atexit.register(gc.freeze)
