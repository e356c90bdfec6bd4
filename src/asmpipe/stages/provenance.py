"""What a model keeps of where it came from: its training images, and the terms that it inherits."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from asmpipe.arrays import Array
from asmpipe.datasets.faces import Dataset, Face
from asmpipe.detect.detectors import RESEARCH_ONLY
from asmpipe.errors import InputError
from asmpipe.model import Model
from asmpipe.problems import counted, listed

SEEN = "training_images"  # among the weights: a 64-bit hash of each one's pixels


def seen_images(dataset: Dataset, parent: Model | None) -> Array:
    """Those that a model has learned from, through its parent too."""
    return np.union1d(_hashes(dataset.faces[row] for row in dataset.rows("train")), _seen(parent))


def check_unseen(dataset: Dataset, parent: Model) -> None:
    if names := _learned_from(parent, [dataset.faces[row] for row in dataset.rows("test")]):
        raise InputError(
            f"the model to start from has learned from {counted(len(names), 'test image')} "
            f"({listed(names)}), so the errors would be too low. Start from a model that has not "
            "met them, or give a split file in which they train"
        )


def noting_seen(dataset: Dataset, scored: Model) -> Dataset:
    """The dataset, with a note for the report if the model to score has learned from its images."""
    if not (names := _learned_from(scored, dataset.faces)):
        return dataset
    note = (
        f"The model learned from {len(names):,} of these images, so its errors are too low: "
        f"{listed(names)}."
    )
    return replace(dataset, notes=(*dataset.notes, note))


def inherited_terms(parent: Model | None, public_data: str | None, boxes: str | None) -> list[str]:
    """A sentence for each source. `boxes` names the detector whose boxes it trained from."""
    terms = list(parent.about.get("terms", ())) if parent else []
    if public_data:
        terms.append(f"It learned from the {public_data} dataset, whose terms apply.")
    if boxes in RESEARCH_ONLY:
        terms.append(
            f"It learned from the boxes of the {boxes} detector, whose weights are for "
            "non-commercial research only."
        )
    return list(dict.fromkeys(terms))


def _learned_from(model: Model, faces: Sequence[Face]) -> list[str]:
    """The names of those images that the model has trained on."""
    return list(
        dict.fromkeys(f.image for f in compress(faces, np.isin(_hashes(faces), _seen(model))))
    )


def _seen(model: Model | None) -> Array:
    return model.weights[SEEN] if model and SEEN in model.weights else _hashes([])


def _hashes(faces: Iterable[Face]) -> Array:
    return np.array([int(face.digest[:16], 16) for face in faces], np.uint64)
