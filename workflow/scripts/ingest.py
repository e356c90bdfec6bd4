"""Read and check a dataset's files."""

from pathlib import Path
from typing import Any

from asmpipe.datasets.ingest import ingest


def main(faces: Path, entry: dict[str, Any], data: str, ignore: list[str]) -> None:
    dataset = ingest(entry, Path(data), [Path(folder) for folder in ignore])
    for note in dataset.notes:
        print(note, flush=True)
    dataset.save(faces)
