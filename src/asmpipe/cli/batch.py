"""Work on many items in threads, with the results in order, until a signal asks to stop."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_order(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int, signals: list[int]
) -> Iterator[tuple[Item, Future[Result]]]:
    """Each item with its result. After a signal, only those whose work has begun.

    Only a few results are ever ahead of the caller, so memory stays flat.
    """
    pool = ThreadPoolExecutor(threads)
    ahead: deque[tuple[Item, Future[Result]]] = deque()
    waiting = iter(items)
    try:
        while True:
            if signals:
                while ahead and ahead[-1][1].cancel():
                    ahead.pop()
            elif len(ahead) < 8 * threads and (item := next(waiting, None)) is not None:
                ahead.append((item, pool.submit(work, item)))
                continue
            if not ahead:
                return
            yield ahead.popleft()
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def prefetched(items: Iterable[Item]) -> Iterator[Iterator[Item]]:
    """The items, each made in another thread while the caller works on the one before."""
    waiting = ((item,) for item in items)

    def ahead(pool: ThreadPoolExecutor) -> Iterator[Item]:
        coming = pool.submit(next, waiting, ())
        while made := coming.result():
            coming = pool.submit(next, waiting, ())
            yield from made

    with ThreadPoolExecutor(1) as pool:
        yield ahead(pool)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
