"""Fitting some test faces under each light of the curves.

A face starts from the same box in every light, so the curves measure the fit and not the detector.
"""

import math
from collections.abc import Sequence

import numpy as np

from asmpipe.arrays import Array, Box
from asmpipe.datasets.faces import Dataset, Face
from asmpipe.detect.detectors import Detections
from asmpipe.evaluation.box_calibration import BoxCalibration
from asmpipe.evaluation.light_curves import BAD_LIGHTS, LightFits, chosen_rows, under_each_light
from asmpipe.features.face_crop import BOX_SIDE, box_placement
from asmpipe.geometry.boxes import reframe
from asmpipe.geometry.pyramid import Octaves, by_gaussian
from asmpipe.io.images import read_grey
from asmpipe.model import Model
from asmpipe.stages.shards import in_shard

REACH = 1.5  # from the box's centre, in box sides: as far as the coarsest level of a crop goes


def fit_under_lights(
    model: Model,
    dataset: Dataset,
    calibration: BoxCalibration,
    found: Sequence[Detections],
    start: str,
    shard: Sequence[int],
    seed: int,
    most: int,
) -> LightFits:
    starts = {
        row: box_and_roll
        for row in dataset.rows("test")
        if (box_and_roll := _start(model, dataset.faces[row], calibration, found[row], start))
    }
    rows = in_shard(chosen_rows(dataset, list(starts), seed, most), shard)
    points = [_fit_face(model, dataset.faces[row], *starts[row]) for row in rows]
    shape = len(rows), 1 + len(BAD_LIGHTS), model.scheme.size, 2
    return LightFits(np.array(rows, int), np.reshape(points, shape))


def _start(
    model: Model, face: Face, calibration: BoxCalibration, found: Detections, start: str
) -> tuple[Box, float] | None:
    """The box and the roll. A detection must be certain, so that all methods get the same faces."""
    if start == "given" and face.box:
        return face.box, 0.0
    if model.takes_whole_image:
        return face.image_box, 0.0
    on_face = calibration.on_face(face, found)
    certain = on_face[on_face.certain]
    boxes = reframe(certain.boxes, model.reframing, certain.rolls)
    return (boxes[0], float(certain.rolls[0])) if boxes else None


def _fit_face(model: Model, face: Face, box: Box, roll: float) -> Array:
    grey, corner, scale = _region(read_grey(face.path), box)
    # A box's corner lies half a pixel before the centre of its first pixel.
    x, y = (box[:2] - corner - 0.5) / scale + 0.5
    inside = x, y, box[2] / scale, box[3] / scale
    points, eyes = ((each - corner) / scale for each in (face.points, face.eyes))
    images = under_each_light(grey, points, eyes, face.relit().shadow_seed or 0)
    return np.array([model.fit(each, inside, roll=roll).points for each in images]) * scale + corner


def _region(grey: Array, box: Box) -> tuple[Array, Array, int]:
    """What a fit reads, with its top left corner in `grey` and the image pixels to one of its own.

    Relighting all of a large photo would take far longer than the fits.
    """
    centre, step = box_placement(box)
    reach, last = REACH * BOX_SIDE * step, np.array(grey.shape[::-1]) - 1
    corner = np.clip(np.floor(centre - reach), 0, last).astype(int)
    right, bottom = np.clip(np.ceil(centre + reach), 0, last).astype(int)
    octave = max(math.floor(math.log2(step)), 0)
    region = Octaves(grey[corner[1] : bottom + 1, corner[0] : right + 1], by_gaussian)
    return np.ascontiguousarray(region.halving(octave)), corner, 2**octave
