"""What a run says of a dataset and of a failed job, from the files that the jobs wrote."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from asmpipe.datasets.faces import Dataset
from asmpipe.datasets.splits import Split
from asmpipe.problems import counted

MOST_NOTES = 10
LOG_HEAD, LOG_TAIL = 10, 15  # lines. A list of faults needs its head, and a traceback its tail
BEST_MODEL = "Best model: "


@dataclass
class DatasetText:
    """The paths are those of the rules' outputs."""

    name: str
    ingested: Path
    split: Path
    faces: Path
    summary: Path
    page: Path

    def opening(self) -> list[str]:
        """What was found, and how it was split."""
        found = Dataset.load(self.ingested)
        faces, scheme = found.faces, found.scheme
        noun = "face" if scheme.eyes else "shape"
        subjects = counted(len({face.subject for face in faces}), "subject")
        images = counted(len({face.path for face in faces}), "image")
        return [
            f"{self.name}: found {counted(len(faces), noun)} of {subjects} in {images}, "
            f"with {counted(scheme.size, 'point')} ({scheme.name}).",
            self._description,
        ]

    def ending(self, started_in: Path, with_report: bool) -> list[str]:
        """The table, the notes on the data and the paths. Without a report, only the notes."""
        if not with_report:
            return self._notes(said="")
        *table, best = self.summary.read_text(encoding="utf-8").splitlines()
        if best.startswith(BEST_MODEL):
            model = self.summary.parent / best.removeprefix(BEST_MODEL)
            best = BEST_MODEL + shown(model, started_in)
        return [
            "",
            *(line for line in table if line != self._description),
            *self._notes(said="\n".join(table)),
            "",
            f"Report: {shown(self.page, started_in)}",
            best,
        ]

    @cached_property
    def _description(self) -> str:
        return Split.load(self.split).description

    def _notes(self, said: str) -> list[str]:
        notes = [n for n in Dataset.load(self.faces).notes if n not in f"{self._description}{said}"]
        if len(notes) > MOST_NOTES:
            notes[MOST_NOTES - 1 :] = [f"{len(notes) - MOST_NOTES + 1} more are in the report."]
        return ["", "Notes on the data:", *(f"- {note}" for note in notes)] if notes else []


def shown(path: Path, started_in: Path) -> str:
    """As the user would type it."""
    return str(path.relative_to(started_in) if path.is_relative_to(started_in) else path)


def log_lines(log: Path) -> list[str]:
    """No lines for a job that never began to write its log."""
    return log.read_text("utf-8", errors="replace").splitlines() if log.is_file() else []


def excerpt(lines: list[str]) -> list[str]:
    left_out = len(lines) - LOG_HEAD - LOG_TAIL
    if left_out <= 1:
        return lines
    return [*lines[:LOG_HEAD], f"[{left_out:,} more lines are in the log]", *lines[-LOG_TAIL:]]
