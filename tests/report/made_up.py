"""Runs whose errors are known: every point of a fit is off by one drawn distance."""

from dataclasses import replace

import numpy as np
import pandas as pd
from PIL import Image

from asmpipe.datasets.faces import Dataset, Face
from asmpipe.datasets.kinds import KINDS
from asmpipe.evaluation.fits import Fits
from asmpipe.evaluation.light_curves import BAD_LIGHTS, STRENGTHS, LightFits
from asmpipe.evaluation.results import MethodResult, Run
from asmpipe.shapes.pca import ShapeModel
from asmpipe.shapes.schemes import Contour, Scheme

SCHEME = Scheme(
    "eight",
    8,
    (
        Contour("jaw", (0, 1, 2)),
        Contour("eyes", (3,)),
        Contour("eyes", (4,)),
        Contour("mouth", (5, 6, 7), closed=True),
    ),
    eyes=((3,), (4,)),
)
EYE_DISTANCE = 50
SHAPE = np.array(
    [[30, 70], [80, 140], [130, 70], [55, 50], [105, 50], [60, 105], [80, 112], [100, 105]], float
)
# Mean errors in pixels, lit and darkened, under which all that the papers claim is true.
PAPERS = {
    "asm": (5.0, 22.0),
    "elbp": (7.0, 40.0),
    "lbp-profile": (22.0, 25.0),
    "lbp-square": (14.0, 14.0),
    "lbp-divided": (3.0, 5.0),
    "asm-2d": (9.0, 12.0),
    "mlp-asm": (6.0, 9.0),
    "asm-svm": (4.0, 8.0),
    "cascade": (2.0, 3.0),
}
START_ERROR = (11.0, 11.0)


def make_dataset(folder, subjects=12, shots=2, name="{}.png"):
    random = np.random.default_rng(0)
    path = folder / "face.png"
    Image.fromarray(random.integers(90, 160, (160, 160), np.uint8)).save(path)
    faces = []
    for split in ("train", "evaluation", "test", "darkened"):
        dark = split == "darkened"
        for subject in np.repeat(range(subjects), shots):
            points = SHAPE + random.normal(0, 2, SHAPE.shape)
            points[3:5] = SHAPE[3:5]
            who, seed = f"{'test' if dark else split}-{subject}", len(faces) if dark else None
            image, box = name.format(len(faces)), (20, 20, 120, 120)
            faces.append(Face(image, path, who, points, points[3:5], box, split, seed, image))
    return Dataset(SCHEME, tuple(faces), ("Two images were skipped.",))


def make_fits(dataset, split, error, seed, missed=0, confident=False):
    """The first `missed` faces are missed."""
    random = np.random.default_rng(seed)
    rows = np.array(dataset.rows(split))
    true = np.array([dataset.faces[row].points for row in rows])
    distances = error * random.uniform(0.7, 1.3, (len(rows), 1)) * np.ones(len(SHAPE))
    angles = random.uniform(0, 2 * np.pi, distances.shape)
    points = true + distances[..., None] * np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    expected = distances if confident else np.full_like(distances, np.nan)
    boxes = np.array([dataset.faces[row].box for row in rows], float)
    ones = np.ones(len(rows))
    columns = [points, boxes, 9 * ones, 0.002 * ones, 1 / (1 + expected[:, 0]), expected]
    for column in columns:
        column[:missed] = np.nan
    return Fits(rows, *columns)


def make_grid(method):
    searches = [
        {"L": level, "n_s": reach, "q": 0.95} for level in range(4) for reach in (2, 3, 4, 5)
    ]
    if method == "cascade":
        searches = [{"starts": 1}, {"starts": 3}]
    ranks = np.arange(len(searches))
    return pd.DataFrame({"search": searches, "histogram": [[1 / 15] * 15] * len(ranks)}).assign(
        median_mse=10.0 + ranks,
        mean_mse=30.0 + ranks,
        variance_mse=99.0,
        failed_points=np.where(ranks == 2, 0.02, 0.05),
    )


def make_result(name, base, fits):
    shapes, grid = (
        SHAPE + np.random.default_rng(0).normal(0, 2, (20, *SHAPE.shape)),
        make_grid(base),
    )
    return MethodResult(
        fits,
        base=base,
        settings={"canny": name == base, "window": 15, **grid["search"][0]},
        grid=grid,
        trained_with_shadows=base == "cascade",
        shape_model=ShapeModel.learn(shapes, 0.9),
        trace=lambda grey, box: [SHAPE + step for step in range(9, -1, -1)],
    )


def make_run(dataset, errors, bases=None, missed=None, kind="imm", start="given", show_faces=True):
    """`errors` is like PAPERS. `bases` names variants' methods, and `missed` counts by method."""

    def fits(method, lit, dark, number):
        by_split = {"evaluation": lit, "test": lit, "darkened": dark}
        return {
            (begin, split): make_fits(
                dataset,
                split,
                error,
                [number, place],
                (missed or {}).get(method, 0) if begin == "detected" else 0,
                method == "cascade",
            )
            for begin in dict.fromkeys([start, "detected"])
            for place, (split, error) in enumerate(by_split.items())
            if dataset.rows(split) and (begin == start or split != "evaluation")
        }

    methods = {
        name: make_result(name, (bases or {}).get(name, name), fits(name, lit, dark, number))
        for number, (name, (lit, dark)) in enumerate(errors.items(), 1)
    }
    config = {"seed": 7, "report": {"show_faces": show_faces, "bootstrap": 200}}
    baseline = fits("", *START_ERROR, 0)
    return Run(
        kind, KINDS[kind], dataset, "Split by hand.", start, "mct", baseline, methods, config
    )


def with_method(run, name, **changes):
    return replace(run, methods={**run.methods, name: replace(run.methods[name], **changes)})


def with_light(run, costs):
    """`costs[method][kind]` is the pixels that the strongest such light adds to every error."""
    for method, own in costs.items():
        fits = run.methods[method].fits[run.start, "test"]
        fits = fits[np.isin(fits.rows, run.dataset.rows("test")[::2])]
        offsets = fits.points - run.dataset.shapes(fits.rows)
        away = offsets / np.linalg.norm(offsets, axis=-1, keepdims=True)
        added = [0] + [
            own.get(kind, 0) * STRENGTHS[kind].index(strength) / (len(STRENGTHS[kind]) - 1)
            for kind, strength in BAD_LIGHTS
        ]
        points = np.stack([fits.points + each * away for each in added], axis=1)
        run = with_method(run, method, light=LightFits(fits.rows, points))
    return run


def with_faces(run, change, **dataset_changes):
    """The run with `change(face)` in place of each face, and its fits as they were."""
    faces = tuple(map(change, run.dataset.faces))
    return replace(run, dataset=replace(run.dataset, faces=faces, **dataset_changes))


def with_scheme(run, scheme):
    return replace(run, dataset=replace(run.dataset, scheme=scheme))


def eyes_only_in_the_dark(face):
    if face.split != "darkened":
        return face
    return replace(face, points=np.full_like(face.points, np.nan), shadow_seed=None)
