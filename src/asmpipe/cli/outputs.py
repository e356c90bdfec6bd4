"""Replacing only the files that asmpipe wrote, and that nobody has edited since.

Predictions and hand annotations look alike, so the content cannot tell. Each folder that gets an
output also gets a hidden record, with a line a file: a checksum of its name and content, and one
of the options that made it.
"""

import hashlib
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import TextIO

from asmpipe.errors import InputError
from asmpipe.io.atomic import atomic, link_target

RECORD = ".asmpipe-written"


class Outputs:
    """The files of one command. Threads may share it."""

    def __init__(self, options: object, overwrite: bool) -> None:
        """The `repr` of `options` holds all that decides the files' content."""
        self._options = hashlib.sha256(repr(options).encode()).hexdigest()[:16]
        self._overwrite = overwrite
        self._record = cache(_read_record)

    def check(self, path: Path) -> None:
        """Raise InputError if there is a file at `path` that must be kept."""
        if not os.path.isfile(path):  # noqa: PTH113 (`Path.is_file` raises for a long name)
            return
        if not os.access(path, os.W_OK):
            raise InputError(f"{path} is read-only")
        if not (self._overwrite or path.stat().st_size == 0 or self._written_with(path)):
            raise InputError(
                f"{path} exists, and is not as asmpipe wrote it. "
                "Choose another output, or add --overwrite"
            )

    def is_current(self, path: Path) -> bool:
        """Whether asmpipe wrote the file as it is, with these options."""
        return os.path.isfile(path) and self._written_with(path) == self._options  # noqa: PTH113

    @contextmanager
    def replacing(self, path: Path) -> Iterator[Path]:
        """As `atomic`. The check comes last, since a file can be edited during a long command."""
        with atomic(path) as scratch:
            yield scratch
            self.check(path)
            path = link_target(path)
            checksum, record = _checksum(path.name, scratch), self._record(path.parent)
            if record.get(checksum) != self._options:
                record[checksum] = self._options
                with (path.parent / RECORD).open("a", encoding="ascii") as file:
                    file.write(f"{checksum} {self._options}\n")

    @contextmanager
    def opened(self, path: Path | None, kept: int = 0) -> Iterator[TextIO]:
        """The terminal if there is no `path`. A file goes on from its first `kept` bytes."""
        if path is None:
            yield sys.stdout
            return
        with nullcontext(path) if is_stream(path) else self.replacing(path) as target:
            if kept:
                shutil.copyfile(path, target)
                os.truncate(target, kept)
            with target.open("a", encoding="utf-8", newline="") as stream:
                yield stream

    def remove(self, path: Path) -> None:
        self.check(path)
        path.unlink(missing_ok=True)

    def _written_with(self, path: Path) -> str | None:
        path = link_target(path)
        return self._record(path.parent).get(_checksum(path.name, path))


def is_stream(path: Path) -> bool:
    """Whether it is a pipe or a device, which is written directly and never replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()


def _checksum(name: str, content: Path) -> str:
    with content.open("rb") as file:
        digest = hashlib.file_digest(file, lambda: hashlib.sha256(os.fsencode(name) + b"/"))
    return digest.hexdigest()[:32]


def _read_record(folder: Path) -> dict[str, str]:
    record = folder / RECORD
    lines = record.read_text("ascii", errors="replace").splitlines() if record.exists() else []
    return {checksum: options for checksum, _, options in (line.partition(" ") for line in lines)}
