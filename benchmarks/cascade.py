"""`cascade` beside dlib's shape predictor, pretrained and retrained, from the same boxes."""

import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from asmpipe.arrays import Array
from asmpipe.evaluation import metrics
from asmpipe.evaluation.box_calibration import AROUND_EYES
from asmpipe.geometry.boxes import (
    SAME_FRAMING,
    centres_and_sides,
    overlap,
    place,
    reframe,
    usual_placement,
)
from asmpipe.io.images import read_grey
from asmpipe.model import Model
from asmpipe.shapes.schemes import IBUG68, Scheme
from benchmarks.bench import Bench, Split, dataset_of, fit, model_of, run_name, table
from benchmarks.peers.client import peer
from benchmarks.processes import measure

Fitter = Callable[[list[Array], Array], tuple[Array, float]]
Call = Callable[..., Any]

DLIB_FOR_FEW_IMAGES = {"oversampling_amount": 40, "tree_depth": 3, "nu": 0.05}
YALE_EYES = np.array([[37.0, 46.0], [128.0, 46.0]])  # the set's authors cropped by the eyes
YALE_BORDER = 100
INNER_POINTS = slice(17, 68)
NUDGES = [(0.1, 0, 1, 1), (-0.1, 0, 1, 1), (0, 0.1, 1, 1), (0, -0.1, 1, 1)]
NUDGES += [(0, 0, 1.1, 1.1), (0, 0, 0.9, 0.9)]


def run(bench: Bench) -> None:
    with peer("dlib", bench.peers) as dlib:
        _on_300w(bench, dlib)
        _on_imm(bench, dlib)


def _on_300w(bench: Bench, dlib: Call) -> None:
    results = bench.fresh_run("300w")
    model, dataset = model_of(results, "cascade"), dataset_of(results)
    train, dark = Split.of(dataset, "train"), Split.of(dataset, "darkened")
    test = Split.of(dataset, "test", "lfpw/")
    # Training is every job between the boxes and the finished model, decoding included.
    jobs = bench.runs[run_name("300w", "all")].jobs
    jobs = [job for job in jobs if "/cascade/" in job.arguments]
    training = [job for job in jobs if job.stage in ("train", "grid", "tune")]
    size = (results / "models" / "cascade.h5").stat().st_size / 1e6
    contenders: dict[str, tuple[Fitter, float | None, float]] = {
        "`cascade`": (partial(fit, model), sum(job.cpu_seconds for job in training), size),
        "dlib, pretrained": (
            _dlib_fitter(dlib, "pretrained", _dlib_framing(dlib, train)),
            None,
            dlib("load", "pretrained", str(bench.dlib_model)),
        ),
        "dlib, retrained": _retrained(bench, dlib, train, dataset.scheme, {}),
    }
    rows = []
    for name, (fitter, seconds, megabytes) in contenders.items():
        found, ms = fitter(*test[:2])
        lit, darkened = _errors(found, test), _errors(fitter(*dark[:2])[0], dark)
        nudged = [fitter(test.images, np.array(reframe(test.boxes, n)))[0] for n in NUDGES]
        worst = max(_errors(points, test).mean() for points in nudged) / lit.mean() - 1
        failed = f"{np.mean(darkened > metrics.FAILED_FIT_PERCENT):.1%}"
        drift = yale_drift(fitter, bench.data / "samples" / "yale")
        rows.append(
            (
                name,
                lit.mean(),
                darkened.mean(),
                failed,
                drift,
                f"{worst:+.1%}",
                ms,
                seconds,
                megabytes,
            )
        )
    header = "", "Test, %", "Darkened, %", "Darkened over 10", "Yale drift, %", "Box off by 10%"
    table("LFPW, from the given boxes", (*header, "CPU ms", "Training, CPU s", "MB"), rows)

    _in_the_report(bench, results, contenders["dlib, pretrained"][0])

    tenfold = measure(sys.executable, "-m", "benchmarks.tenfold", results)
    rows = [
        ("ROC area of the score, for fits over 10", _roc_area(model, test, dark)),
        ("Training's peak memory, MB", max(job.peak_mb for job in training)),
        ("The same with ten times the images, MB", tenfold.peak_mb),
    ]
    table("`cascade`: confidence and memory", ("Measure", "Value"), rows)


def _in_the_report(bench: Bench, results: Path, fitter: Fitter) -> None:
    """dlib as an outside tool, on the whole test set. Only the report runs again."""
    dataset, rows = dataset_of(results), []
    for split in ("test", "darkened"):
        found = fitter(*Split.of(dataset, split)[:2])[0].reshape(-1, 2 * IBUG68.size)
        paths = [dataset.faces[row].path for row in dataset.rows(split)]
        rows += [(path, *points) for path, points in zip(paths, found, strict=True)]
    columns = ["image", *(f"{axis}{point}" for point in range(IBUG68.size) for axis in "xy")]
    pd.DataFrame(rows, columns=columns).to_csv(bench.scratch / "dlib.csv", index=False)
    bench.snakemake(run_name("300w", "all"), dataset="300w", predictions=["dlib.csv"])
    summary = pd.read_csv(results / "summary.csv").query("start == 'given' and split == 'test'")
    measures = summary[["method", "nme_outer", "failure_outer", "auc_outer"]]
    table("300-W's full test set, in the report", list(measures), measures.to_numpy().tolist())


def _on_imm(bench: Bench, dlib: Call) -> None:
    results = bench.fresh_run("imm")
    dataset = dataset_of(results)
    train, *held_out = (Split.of(dataset, split) for split in ("train", "test", "darkened"))
    fitters = {
        "`cascade`": partial(fit, model_of(results, "cascade")),
        "dlib, retrained": _retrained(bench, dlib, train, dataset.scheme, DLIB_FOR_FEW_IMAGES)[0],
    }
    rows = [
        (name, *(metrics.mean_error(fitter(*s[:2])[0], s.shapes).mean() for s in held_out))
        for name, fitter in fitters.items()
    ]
    table("Trained on IMM, from the given boxes", ("", "Test, px", "Darkened, px"), rows)


def _errors(found: Array, split: Split) -> Array:
    lengths = metrics.reference_lengths(split.shapes, IBUG68)
    return metrics.relative_error(found, split.shapes, lengths)


def _dlib_fitter(dlib: Call, name: str, framing: tuple[float, ...]) -> Fitter:
    def fitter(images: list[Array], boxes: Array) -> tuple[Array, float]:
        found, ms = dlib("fit", name, images, reframe(boxes, framing))
        return np.array(found), ms

    return fitter


def _dlib_framing(dlib: Call, train: Split) -> tuple[float, ...]:
    """The pretrained predictor expects its own detector's framing, so it gets the boxes in that."""
    pairs = [
        (given, box)
        for given, found in zip(train.boxes[::5], dlib("detect", train.images[::5]), strict=True)
        for box in found[overlap(found, given[None])[:, 0] > 0.5]
    ]
    given, found = map(np.array, zip(*pairs, strict=True))
    return usual_placement(*centres_and_sides(given), found)


def _retrained(
    bench: Bench, dlib: Call, train: Split, scheme: Scheme, settings: dict[str, float]
) -> tuple[Fitter, float, float]:
    """On the same images, and their mirror images."""
    widths = np.array([image.shape[1] for image in train.images])
    boxes, shapes = train.boxes.copy(), train.shapes[:, scheme.mirror]
    boxes[:, 0] = widths - boxes[:, 0] - boxes[:, 2]
    shapes[..., 0] = widths[:, None] - 1 - shapes[..., 0]
    images = train.images + [image[:, ::-1].copy() for image in train.images]
    path = str(bench.scratch / f"dlib-{scheme.name}.dat")
    both = np.vstack([train.boxes, boxes]), np.vstack([train.shapes, shapes])
    seconds = dlib("train", path, images, *both, settings)
    return _dlib_fitter(dlib, scheme.name, SAME_FRAMING), seconds, dlib("load", scheme.name, path)


def yale_drift(fitter: Fitter, yale: Path) -> float:
    """How far real side light moves the inner points, in % of the eye distance."""
    eyes, rng = YALE_EYES + YALE_BORDER, np.random.default_rng(0)
    box = place(eyes.mean(axis=0), metrics.eye_distance(eyes[None]), AROUND_EYES)
    drifts = []
    for subject in sorted(yale.iterdir()):
        (front,) = _lit_from(subject, range(1), 0)
        reference = fitter([front], box)[0][0]
        images = [image for image, _ in product(_lit_from(subject, range(35, 86), 20), range(5))]
        jitters = rng.uniform(-0.05, 0.05, (len(images), 3))[:, [0, 1, 2, 2]] + SAME_FRAMING
        found = fitter(images, np.array([reframe(box, jitter)[0] for jitter in jitters]))[0]
        moved = metrics.mean_error(found[:, INNER_POINTS], reference[INNER_POINTS])
        drifts += list(100 * moved / metrics.eye_distance(eyes))
    return float(np.mean(drifts))


def _lit_from(subject: Path, azimuths: range, elevation: int) -> Iterator[Array]:
    for path in sorted(subject.glob("*.pgm")):
        angles = re.search(r"A[+-](\d+)E[+-](\d+)", path.name)
        if angles and int(angles[1]) in azimuths and int(angles[2]) <= elevation:
            yield np.pad(read_grey(path), YALE_BORDER, mode="edge")


def _roc_area(model: Model, *splits: Split) -> float:
    scores, failed = [], []
    for split in splits:
        fits = [model.fit(image, box) for image, box in zip(*split[:2], strict=True)]
        scores += [one.score for one in fits]
        errors = _errors(np.array([one.points for one in fits]), split)
        failed += list(errors > metrics.FAILED_FIT_PERCENT)
    return float(roc_auc_score(np.logical_not(failed), scores))
