"""The models that `cascade-tuned` and `bundled` start from, and whether they suit a dataset."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from asmpipe.datasets.faces import Face, stable_hash
from asmpipe.datasets.files import Entry, located
from asmpipe.datasets.ingest import preview
from asmpipe.datasets.inventory import Inventory
from asmpipe.datasets.kinds import kind_of
from asmpipe.errors import InputError
from asmpipe.io.atomic import write_text
from asmpipe.methods.base import method_class
from asmpipe.methods.regression.fitting import CropPredictor
from asmpipe.model import BUNDLED_MODEL, Model, load_model
from asmpipe.planning.methods import MethodPlan, is_automatic
from asmpipe.shapes.schemes import IBUG68, SCHEMES

BUNDLED_DATASET = "300w"  # the kind that the bundled model learned from
PREVIEWED = 24  # annotations that are read to tell the scheme
SEARCHED = 8  # of those, whose images the bundled model searches to tell whether they show faces
SURE = 0.5  # the least score that counts as a face


def with_parents(
    methods: Mapping[str, MethodPlan],
    config: Mapping[str, Any],
    name: str,
    entry: Entry,
    inventory: Inventory,
) -> dict[str, MethodPlan]:
    """The methods, with `parent` set in those that start from a model.

    Under `all` and `recommended`, a method is left out if the bundled model is its parent and does
    not suit the dataset.
    """
    own, planned = _own_parent(config, name), {}
    for key, method in methods.items():
        kind = method_class(method.base)
        parent = (own if own and kind.learns else BUNDLED_MODEL) if kind.needs_parent else None
        if parent == BUNDLED_MODEL:
            learned_from_it = entry["kind"] == BUNDLED_DATASET
            if is_automatic(config["methods"]):
                scheme = None if learned_from_it else _face_scheme(config, entry, inventory)
                if scheme is None or not (kind.learns or scheme == IBUG68.name):
                    continue
            elif learned_from_it and config["folds"]:
                raise InputError(
                    f"config: folds: {key} cannot be cross-validated on {name}, since the bundled "
                    "model learned from its faces"
                )
        planned[key] = replace(method, parent=parent)
    if own and not any(method.parent == own for method in planned.values()):
        raise InputError("config: from_model: no chosen method starts from it. Add cascade-tuned")
    return planned


def _own_parent(config: Mapping[str, Any], name: str) -> Path | None:
    if not config["from_model"]:
        return None
    path = located(Path(), config["from_model"])
    if path.resolve().is_relative_to(Path(config["results"], name).resolve()):
        raise InputError(f"config: from_model: the run may replace {path}. Give a copy")
    model = load_model(path)
    if not isinstance(model.predictor, CropPredictor):
        raise InputError(f"config: from_model: {path} is a model of {model.name}, not a cascade")
    return path


def _face_scheme(config: Mapping[str, Any], entry: Entry, inventory: Inventory) -> str | None:
    """The name of the dataset's scheme, or None if it does not show faces."""
    if published := kind_of(entry).scheme:
        return published
    known = Path(".snakemake/asmpipe/previews", stable_hash(ascii([inventory.fingerprint, entry])))
    if not known.exists():
        data, results = (located(Path(), config[key]) for key in ("data", "results"))
        seen = preview(entry, data, [results], PREVIEWED)
        are_faces = seen.scheme.name in SCHEMES or _are_faces(seen.faces)
        write_text(known, json.dumps(seen.scheme.name if are_faces else None))
    return json.loads(known.read_bytes())


def _are_faces(faces: tuple[Face, ...]) -> bool:
    model, sample = load_model(), faces[:: len(faces) // SEARCHED or 1]
    return 2 * sum(_is_found(model, face) for face in sample) > len(sample)


def _is_found(model: Model, face: Face) -> bool:
    """Whether the annotated points lie on a face that the model is sure of."""
    for found in model.locate(face.path, min_score=SURE):
        middle, size = found.points.mean(axis=0), np.ptp(found.points, axis=0).max()
        if np.median(np.linalg.norm(face.known_points - middle, axis=1)) < size:
            return True
    return False
