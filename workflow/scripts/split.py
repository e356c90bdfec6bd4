"""Split the faces by the dataset's protocol, and move away the results of any other split."""

from pathlib import Path
from typing import Any

import pandas as pd

from asmpipe.datasets.faces import Dataset, stable_hash
from asmpipe.datasets.folds import UNUSED, fold_numbers
from asmpipe.datasets.splits import make_split, split_of_repeat
from asmpipe.io.atomic import write_text
from asmpipe.io.formats.tables import csv_text
from asmpipe.io.ledger import Ledger


def main(
    ingested: Path,
    split: Path,
    faces: Path,
    table: Path,
    entry: dict[str, Any],
    seed: int,
    folds: int | None,
    fold: int | None,
    split_file: str | None,
    is_repeat: bool,
) -> None:
    """For a repeat, `ingested` holds the faces as its dataset has split them."""
    dataset = Dataset.load(ingested)
    if is_repeat:
        made = split_of_repeat(dataset, folds, fold, seed)
    else:
        made = make_split(dataset, entry, seed, folds, Path(split_file) if split_file else None)
        print(made.description, *made.notes, sep="\n", flush=True)
    dataset = made.applied_to(dataset)

    rows = pd.DataFrame(map(vars, dataset.faces))[["digest", "image", "subject", "split"]]
    if folds and not is_repeat:
        rows["split"] = rows["split"].replace(UNUSED, "darkened")
        rows["fold"] = fold_numbers(dataset.faces, folds, seed)
    text = csv_text(rows.drop(columns="digest"))
    if not is_repeat:
        fingerprint = stable_hash(csv_text(rows.drop(columns=["image", "subject"])))
        Ledger(table.parent).begin_split(fingerprint, text)
    made.save(split)
    dataset.save(faces)
    write_text(table, text)
