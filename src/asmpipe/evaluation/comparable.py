"""The annotations that mean the same as the points of a model trained elsewhere."""

from dataclasses import replace

import numpy as np

from asmpipe.datasets.faces import Dataset
from asmpipe.errors import InputError
from asmpipe.problems import counted
from asmpipe.shapes.pca import ShapeModel
from asmpipe.shapes.procrustes import filled, shape_size
from asmpipe.shapes.schemes import SCHEMES, Scheme

# How far an annotated point usually lies from the model's nearest shape, over the shape's size.
SAME_POINT = 0.08
MODE_LIMIT = 3.0


def comparable_with(dataset: Dataset, scheme: Scheme, shape_model: ShapeModel) -> Dataset:
    """The dataset in the model's scheme. Where their points differ, only its eyes are kept."""
    if not _same_points(dataset, scheme, shape_model):
        return _eyes_only(dataset, scheme)
    faces = []
    for face in dataset.faces:
        # The two schemes may take the eyes' centres from different points.
        eyes = scheme.eye_centres(face.points)
        eyes_only = np.isnan(face.points).all()
        faces.append(face if eyes_only else replace(face, eyes=eyes[np.argsort(eyes[:, 0])]))
    return replace(dataset, scheme=scheme, faces=tuple(faces))


def _same_points(dataset: Dataset, scheme: Scheme, shape_model: ShapeModel) -> bool:
    """By name where both schemes are known ones, and else by geometry: never by count alone."""
    names = {dataset.scheme.name, scheme.name}
    if dataset.scheme.size != scheme.size:
        return False
    if names <= SCHEMES.keys():
        return len(names) == 1
    shapes = dataset.shapes(range(len(dataset.faces)))
    shapes = shapes[~np.isnan(shapes).all(axis=(1, 2))]
    if not len(shapes):
        return False
    shapes = filled(shapes, shape_model.mean)
    nearest = np.array([shape_model.fit(shape, MODE_LIMIT) for shape in shapes])
    gaps = np.linalg.norm(nearest - shapes, axis=-1) / shape_size(shapes)[:, None]
    return bool(np.median(gaps, axis=0).max() < SAME_POINT)


def _eyes_only(dataset: Dataset, scheme: Scheme) -> Dataset:
    difference = (
        f"The model's {scheme.size} points ({scheme.name}) are not "
        f"the dataset's {dataset.scheme.size} ({dataset.scheme.name})"
    )
    blank = np.full((scheme.size, 2), np.nan)
    faces = tuple(replace(f, points=blank) for f in dataset.faces if not np.isnan(f.eyes).any())
    if scheme.eyes is None or not faces:
        lacking = "model" if scheme.eyes is None else "dataset"
        raise InputError(f"{difference}, and the {lacking} has no eyes, so nothing can be scored")
    notes = [*dataset.notes, f"{difference}, so only the eyes are scored."]
    if hidden := len(dataset.faces) - len(faces):
        notes.append(f"That leaves out {counted(hidden, 'face')} with a hidden eye.")
    return replace(dataset, scheme=scheme, faces=faces, notes=tuple(notes))
