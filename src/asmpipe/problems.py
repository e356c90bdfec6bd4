"""Gathering what is wrong with the input, so that users fix it all in one go."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from asmpipe.errors import InputError

NAMES_SHOWN = 20
FATAL = math.inf


class Problems:
    """Each problem has a cost: how many faces must be left out for it, or FATAL."""

    def __init__(self) -> None:
        self.messages: list[str] = []
        self.cost = 0.0
        self.notes: list[str] = []  # sentences on what was skipped, inferred or assumed

    def add(self, message: str, cost: float = FATAL) -> None:
        self.messages.extend(message.splitlines())
        self.cost += cost

    def add_all(self, cause: str, names: Iterable[object], each: float = FATAL) -> None:
        """One line for a cause that may hold for thousands of files, if it holds for any."""
        if names := list(names):
            self.add(f"{cause} ({len(names)}): {listed(names)}", each * len(names))

    def note_all(self, what: str, names: Iterable[object]) -> None:
        if names := list(names):
            self.notes.append(f"{what} ({len(names)}): {listed(names)}.")

    @contextmanager
    def collect(self, cost: float = FATAL) -> Iterator[None]:
        """Keep the block's InputError for later."""
        try:
            yield
        except InputError as error:
            self.add(str(error), cost)

    def raise_any(self, subject: str = "") -> None:
        """With a `subject`, the lines get a heading that names it."""
        lines = list(dict.fromkeys(self.messages))
        if lines and subject:
            heading = f"{subject} has {counted(len(lines), 'problem')}:"
            lines = [heading, *(f"- {line}" for line in lines)]
        if lines:
            raise InputError("\n".join(lines))


def listed(names: Iterable[object]) -> str:
    texts = [str(name) for name in names]
    more = f" and {len(texts) - NAMES_SHOWN} more" if len(texts) > NAMES_SHOWN else ""
    return ", ".join(texts[:NAMES_SHOWN]) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
