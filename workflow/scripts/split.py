"""Split the faces by the dataset's protocol, and move away the results of any other split."""

from pathlib import Path
from typing import Any

import pandas as pd

from asmpipe.datasets.faces import Dataset, stable_hash
from asmpipe.datasets.splits import make_split
from asmpipe.io.atomic import write_text
from asmpipe.io.formats.tables import csv_text
from asmpipe.io.ledger import Ledger


def main(
    ingested: Path, split: Path, faces: Path, table: Path, entry: dict[str, Any], seed: int
) -> None:
    dataset = Dataset.load(ingested)
    made = make_split(dataset, entry, seed)
    dataset = made.applied_to(dataset)
    print(made.description, *made.notes, sep="\n", flush=True)

    rows = pd.DataFrame(map(vars, dataset.faces))
    text = csv_text(rows[["image", "subject", "split"]])
    Ledger(table.parent).begin_split(stable_hash(csv_text(rows[["digest", "split"]])), text)
    made.save(split)
    dataset.save(faces)
    write_text(table, text)
