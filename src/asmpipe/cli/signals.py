"""Putting off the signals that would stop a command, until it can stop cleanly."""

import signal
from collections.abc import Collection, Iterator
from contextlib import contextmanager


@contextmanager
def deferred_signals(received: list[int], even_if_ignored: Collection[int] = ()) -> Iterator[None]:
    """Note each Ctrl-C, SIGTERM or closed terminal in `received`, instead of stopping.

    A signal that this process was started to ignore, as SIGHUP is under `nohup`, stays ignored.
    """
    numbers = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
    usual = {
        number: signal.signal(number, lambda sent, _: received.append(sent))
        for number in numbers
        if number in even_if_ignored or signal.getsignal(number) != signal.SIG_IGN
    }
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
