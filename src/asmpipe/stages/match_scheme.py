"""Keep the annotations that mean the same as the points of a model trained elsewhere."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from asmpipe.datasets.faces import Dataset
from asmpipe.errors import InputError
from asmpipe.model import Model, load_model
from asmpipe.problems import counted
from asmpipe.shapes.procrustes import filled, shape_size
from asmpipe.shapes.schemes import SCHEMES

# How far an annotated point usually lies from the model's nearest shape, over the shape's size.
SAME_POINT = 0.08
MODE_LIMIT = 3.0


def run(ingested: Path, model: Path, faces: Path) -> None:
    dataset, scored = Dataset.load(ingested), load_model(model)
    matching = _in_scheme_of if _same_points(dataset, scored) else _eyes_only
    matching(dataset, scored).save(faces)


def _in_scheme_of(dataset: Dataset, model: Model) -> Dataset:
    """The same points may have been given other contours or eyes."""
    faces = []
    for face in dataset.faces:
        eyes = model.scheme.eye_centres(face.points)
        eyes_only = np.isnan(face.points).all()
        faces.append(face if eyes_only else replace(face, eyes=eyes[np.argsort(eyes[:, 0])]))
    return Dataset(model.scheme, tuple(faces), dataset.notes)


def _same_points(dataset: Dataset, model: Model) -> bool:
    """By name where both schemes are known ones, and else by geometry: never by count alone."""
    names = {dataset.scheme.name, model.scheme.name}
    if dataset.scheme.size != model.scheme.size:
        return False
    if names <= SCHEMES.keys():
        return len(names) == 1
    shapes = dataset.shapes(range(len(dataset.faces)))
    shapes = shapes[~np.isnan(shapes).all(axis=(1, 2))]
    if not len(shapes):
        return False
    shape_model = model.shape_model
    shapes = filled(shapes, shape_model.mean)
    nearest = np.array([shape_model.fit(shape, MODE_LIMIT) for shape in shapes])
    gaps = np.linalg.norm(nearest - shapes, axis=-1) / shape_size(shapes)[:, None]
    return bool(np.median(gaps, axis=0).max() < SAME_POINT)


def _eyes_only(dataset: Dataset, model: Model) -> Dataset:
    difference = (
        f"The model's {model.scheme.size} points ({model.scheme.name}) are not "
        f"the dataset's {dataset.scheme.size} ({dataset.scheme.name})"
    )
    blank = np.full((model.scheme.size, 2), np.nan)
    faces = tuple(replace(f, points=blank) for f in dataset.faces if not np.isnan(f.eyes).any())
    if model.scheme.eyes is None or not faces:
        lacking = "model" if model.scheme.eyes is None else "dataset"
        raise InputError(f"{difference}, and the {lacking} has no eyes, so nothing can be scored")
    notes = [*dataset.notes, f"{difference}, so only the eyes are scored."]
    if hidden := len(dataset.faces) - len(faces):
        notes.append(f"That leaves out {counted(hidden, 'face')} with a hidden eye.")
    return Dataset(model.scheme, faces, tuple(notes))
