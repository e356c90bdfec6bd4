"""The record of which files in a results folder were written by runs.

A run replaces and deletes only those. Any other file that is in its way moves to `earlier/`.
"""

import json
import os
import shutil
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from asmpipe.io.atomic import write_text
from asmpipe.problems import counted

REBUILDABLE = ("cache", "faces", "logs", "work")  # folders that hold nothing worth keeping
MOVED = "Moved "  # begins the message that a run passes on from a job's log to the terminal


class Ledger:
    """One process at a time writes it: Snakemake as it starts, the split job, the report job."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._file = folder, folder / ".ledger/ledger.json"
        stored = json.loads(self._file.read_bytes()) if self._file.exists() else {}
        self._source: str | None = stored.get("source")
        self._split: str | None = stored.get("split")
        self._names = set(stored.get("names", ()))

    def is_for(self, source: Path) -> bool:
        """Whether the last run here read its dataset from the folder `source`."""
        return self._source == self._relative(source)

    @property
    def is_unused(self) -> bool:
        return self._source is None

    def written(self, pattern: str) -> list[Path]:
        return [path for path in self.folder.glob(pattern) if self._name(path) in self._names]

    def begin_run(self, source: Path, outputs: Iterable[Path]) -> None:
        """Delete the scratch files of killed jobs, and reserve the names that will be written."""
        for scratch in self.folder.rglob(".*.part"):
            if self._name(scratch.with_name(scratch.name[1:].rsplit(".", 2)[0])) in self._names:
                scratch.unlink()
        self._source = self._relative(source)
        self._names = {name for name in self._names if (self.folder / name).exists()}
        self.reserve(outputs)

    def reserve(self, paths: Iterable[Path]) -> None:
        new = [path for path in paths if self._name(path) not in self._names]
        self._set_aside([path for path in new if path.is_file()], "that no run has recorded")
        self._names.update(map(self._name, new))
        self._save()

    def delete(self, paths: Sequence[Path]) -> None:
        for path in paths:
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        _remove_empty_folders(paths)

    def begin_split(self, fingerprint: str, table: str) -> None:
        """Move away the results of a different split, with a copy of that split's table.

        Their models may have trained on faces that the new split tests on.
        """
        copy = self._file.with_name("splits.csv")
        if fingerprint != self._split:
            results = [self.folder / name for name in sorted(self._names)]
            results = [p for p in results if self._name(p).split("/")[0] not in REBUILDABLE]
            kept = self._set_aside(list(filter(Path.is_file, results)), "of the previous split")
            if kept and copy.exists():
                shutil.copy(copy, kept)
        write_text(copy, table)
        self._split = fingerprint
        self._save()

    def _set_aside(self, paths: Sequence[Path], which: str) -> Path | None:
        if not paths:
            return None
        numbered = (self.folder / "earlier" / str(number) for number in count(1))
        target = next(folder for folder in numbered if not folder.exists())
        for path in paths:
            (moved := target / self._name(path)).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, moved)
        _remove_empty_folders(paths)
        print(f"{MOVED}{counted(len(paths), 'file')} {which} to {target}", file=sys.stderr)
        return target

    def _name(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def _relative(self, source: Path) -> str:
        """So that the record survives a move of both folders, and gives no home folder away."""
        return os.path.relpath(source.resolve(), self.folder.resolve())

    def _save(self) -> None:
        stored = {"source": self._source, "split": self._split, "names": sorted(self._names)}
        write_text(self._file, json.dumps(stored, indent=1))


def _remove_empty_folders(gone: Iterable[Path]) -> None:
    for folder in {path.parent for path in gone}:
        with suppress(OSError):
            os.removedirs(folder)
