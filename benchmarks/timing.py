"""The one stopwatch, for asmpipe and for the peers in their own environments."""

import time
from collections.abc import Callable, Sequence
from typing import Any


def timed(
    work: Callable[..., Any], items: Sequence[tuple[Any, ...]], passes: int = 3
) -> tuple[list[Any], float]:
    """Each item's result, and the CPU ms an item in the quickest pass, after a call to warm up."""
    work(*items[0])
    seconds = []
    for _ in range(passes):
        began = time.process_time()
        results = [work(*item) for item in items]
        seconds.append(time.process_time() - began)
    return results, 1000 * min(seconds) / len(items)
