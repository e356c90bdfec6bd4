"""Small generated training sets and models, made once a test process."""

from functools import cache

import numpy as np
import yaml
from conftest import REPOSITORY

from asmpipe.datasets.demo.render import render_face
from asmpipe.features.view import ImageView
from asmpipe.geometry.boxes import SAME_FRAMING
from asmpipe.io.images import to_grey
from asmpipe.methods.base import make_method
from asmpipe.model import Model
from asmpipe.planning.methods import plan_method
from asmpipe.shapes.schemes import XM2VTS68

ACTIVE_SHAPE_METHODS = (
    *("asm", "elbp", "lbp-profile", "lbp-square", "lbp-divided"),
    *("asm-2d", "mlp-asm", "asm-svm"),
)
QUICK = {
    "mlp-asm": {"negatives": 120, "steps": 15, "levels": 2},
    "asm-svm": {"negatives": 120, "levels": 2, "half_length": 5},
    "asm-hierarchical": {"negatives": 120, "levels": 2, "half_length": 5},
    "asm-2d": {"levels": 2, "half_length": 5},
    "cascade": {"min_crops": 1200, "max_crops": 1200},
}


@cache
def face(number, session=1):
    """A grey image, its true points, and a box that is a little off, as a detector's is."""
    image, points = render_face(f"{number:03}", session)
    eyes = XM2VTS68.eye_centres(points)
    side = 2.4 * np.linalg.norm(eyes[1] - eyes[0])
    slip = np.random.default_rng([number, session]).uniform(-0.025, 0.025, 2)
    x, y = eyes.mean(axis=0) + side * (slip - (0.5, 0.39))
    return to_grey(image), points, (round(x), round(y), round(side), round(side))


def plan(method, train=None, search=None):
    blocks = yaml.safe_load((REPOSITORY / "config.yaml").read_bytes())["method_settings"]
    settings = QUICK.get(method, {}) | (train or {})
    narrow = {"L": 1, "n_s": 3} if method in (*ACTIVE_SHAPE_METHODS, "asm-hierarchical") else {}
    blocks["tested"] = {"base": method, "train": settings, "search": narrow | (search or {})}
    return plan_method(blocks, "tested")


def train(method, train=None, search=None, edit_shapes=lambda shapes: shapes):
    planned = plan(method, train, search)
    faces = [face(number, session) for number in range(12) for session in (1, 2)]
    views = [ImageView(grey, box) for grey, _, box in faces]
    shapes = edit_shapes(np.array([points for _, points, _ in faces]))
    weights = make_method(method, planned.settings).train(views, shapes, XM2VTS68, 0)
    record = {"dataset": "demo", "generated": True, "start": "given", "seed": 0}
    about = {"training": record | {"train_faces": len(faces), "evaluation_faces": 0}}
    return Model(
        *(method, method, XM2VTS68, planned.settings, planned.searches[0], weights),
        *("viola-jones", SAME_FRAMING, about),
    )


model = cache(train)


def mean_error(found, true):
    return np.linalg.norm(found - true, axis=-1).mean()
