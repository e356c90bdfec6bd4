"""Give each face its split, by the dataset's protocol."""

from pathlib import Path
from typing import Any

from asmpipe.datasets.faces import Dataset
from asmpipe.datasets.splits import make_split
from asmpipe.io.formats.tables import write_csv


def run(ingested: Path, faces: Path, table: Path, entry: dict[str, Any], seed: int) -> None:
    dataset = Dataset.load(ingested)
    dataset = make_split(dataset, entry, seed).applied_to(dataset)
    dataset.save(faces)
    rows = ((face.image, face.subject, face.split) for face in dataset.faces)
    write_csv(table, ("image", "subject", "split"), rows)
