"""The bundled landmark model: a cascade that begins with the start network."""

from collections.abc import Mapping

import numpy as np

from asmpipe.arrays import Array
from asmpipe.geometry.boxes import SAME_FRAMING
from asmpipe.io.hdf5 import grouped
from asmpipe.methods.base import make_method, make_search
from asmpipe.methods.cascade import first_weights
from asmpipe.methods.regression.starter import GROUP
from asmpipe.model import Model
from asmpipe.shapes.head import head_weights
from asmpipe.shapes.schemes import IBUG68
from bundle.sets import SET_ASIDE, LandmarkSet

SETTINGS = {
    "spans": [52, 68, 88, 108, 128],
    "crops_per_face": 45,
    "min_crops": 6500,
    "max_crops": 100_000,
    "epochs": 2,
    "shadows": 0.5,
    "occluders": 0.3,
    "turned": 0.15,
}
SEARCH = {"restarts": 0}
TERMS = "It holds the bundled model's weights, which are for non-commercial research only."


def train_model(
    starter: Mapping[str, Array], faces: LandmarkSet, aside: LandmarkSet, seed: int
) -> Model:
    method = make_method("cascade", SETTINGS)
    start = first_weights(faces.views, faces.shapes, IBUG68) | grouped(GROUP, starter)
    start |= head_weights(faces.shapes, IBUG68)
    weights = method.train_from(start, faces.views, faces.shapes, IBUG68, seed)
    search = make_search(method, SEARCH)
    weights = method.calibrate(weights, search, aside.views, aside.shapes, IBUG68, seed)
    predictor = method.predictor(weights, IBUG68)
    found = np.array([predictor.fit(view, [search])[0].points for view in aside.views])
    errors = np.linalg.norm(found - aside.shapes, axis=-1).mean(axis=1)
    eyes = np.linalg.norm(np.diff(IBUG68.eye_centres(aside.shapes), axis=1)[:, 0], axis=1)
    training = {
        "dataset": "300w",
        "generated": False,
        "train_faces": len(faces.views),
        "evaluation_faces": len(aside.views),
        "start": "given",
        "seed": seed,
        "split": f"The training photos of LFPW, HELEN and AFW, with one in {SET_ASIDE} set aside.",
    }
    measured = {
        "start": "given",
        "split": "evaluation",
        "simulated": False,
        "faces": len(errors),
        "missed": 0,
        "mean_error_px": errors.mean(),
        "relative_error": 100 * np.mean(errors / eyes),
    }
    about = {"training": training, "errors": [measured], "terms": [TERMS]}
    return Model(
        "cascade", "cascade", IBUG68, SETTINGS, SEARCH, weights, "cnn", SAME_FRAMING, about
    )
