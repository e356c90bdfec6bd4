"""Who is in each image."""

import re
from pathlib import Path

from asmpipe.datasets.files import Entry
from asmpipe.datasets.kinds import kind_of
from asmpipe.datasets.kinds.imm import IMM_NAME
from asmpipe.datasets.kinds.xm2vts import XM2VTS_NAME
from asmpipe.io.formats.text import folded
from asmpipe.problems import Problems

KNOWN_NAMES = {
    "IMM": IMM_NAME,
    "XM2VTS": XM2VTS_NAME,
    "MUCT": re.compile(r"ir?(\d{3})[q-z][a-e]-[fm].", re.IGNORECASE),
}


def find_subjects(
    entry: Entry, names: list[Path], stated: list[str | None], problems: Problems
) -> tuple[list[str] | None, list[str]]:
    """A subject for each face, or None where nothing tells, and notes.

    `names` are relative to the lit or the darkened folder, and `stated` is from a column.
    """
    if kind_of(entry).published:
        return list(map(kind_of(entry).subject, names)), []
    if pattern := entry.get("subject_pattern"):
        subjects = _by_pattern(pattern, names, problems)
        return subjects, [f"Subjects come from the file names, by the pattern {pattern}."]
    if entry.get("subject_column") or any(stated):
        problems.add_all(
            "faces with no subject column, which others have or `subject_column` asks for",
            (name for name, subject in zip(names, stated, strict=True) if not subject),
        )
        # One person typed in two ways must not land on both sides.
        spellings = {folded(subject): subject for subject in reversed(stated) if subject}
        subjects = [spellings.get(folded(subject or ""), "") for subject in stated]
        return subjects, ["Subjects come from the table's subject column."]
    for known, known_name in KNOWN_NAMES.items():
        matches = [known_name.fullmatch(name.stem) for name in names]
        if sum(map(bool, matches)) > len(names) / 2:
            subjects = [m[1] if m else name.stem for m, name in zip(matches, names, strict=True)]
            note = f"Subjects come from the file names, which are in {known}'s style."
            if strangers := matches.count(None):
                note += f" The other {strangers} count as a subject each."
            return subjects, [note]
    return None, []


def _by_pattern(pattern: str, names: list[Path], problems: Problems) -> list[str] | None:
    """The first group, or the whole match. Only a pattern with a `/` sees the folders."""
    try:
        compiled = re.compile(pattern)
    except re.error as error:
        problems.add(f"subject_pattern: {pattern!r} is not a regular expression ({error})")
        return None
    matches = [compiled.search(name.as_posix() if "/" in pattern else name.name) for name in names]
    subjects = [match[min(compiled.groups, 1)] or "" if match else "" for match in matches]
    problems.add_all(
        f"images in whose name subject_pattern {pattern!r} finds no subject",
        (name for name, subject in zip(names, subjects, strict=True) if not subject),
    )
    return list(map(folded, subjects))
