"""One-line messages for mistyped commands and flags."""

import argparse
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import NoReturn


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """Without the usage, which would bury the message."""
        self.exit(2, f"{self.prog}: {message}\n")


def flags_of(parser: argparse.ArgumentParser) -> list[str]:
    return [flag for action in parser._actions for flag in action.option_strings]


def flags_in(words: Iterable[str]) -> list[str]:
    """The words that are flags, without any `=value`."""
    return [word.partition("=")[0] for word in words if word.startswith("-") and word.strip("-")]


def unknown(what: str, word: str, known: Sequence[str]) -> str:
    """A message that suggests the first of `known` that `word` begins, or else the most alike."""
    by_name = {each.lstrip("-"): each for each in known if each != word}
    name = word.lstrip("-")
    close = [each for each in by_name if each.startswith(name)] or get_close_matches(name, by_name)
    return f"unknown {what} {word}. " + (
        f"Did you mean {by_name[close[0]]}?" if close else "See --help"
    )
