"""The literature's measures, against its definitions written out face by face."""

import csv
import io
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from data import sketches
from report.made_up import make_dataset, make_run, with_faces

from asmpipe.datasets.faces import Dataset, Face
from asmpipe.evaluation.fits import Fits
from asmpipe.evaluation.measures import LITERATURE, Measures
from asmpipe.evaluation.summary import Summary
from asmpipe.report.summary_files import face_errors_csv, summary_csv
from asmpipe.shapes.schemes import IBUG68


def measured(true, found):
    faces = (Face("", Path(), "", each, IBUG68.eye_centres(each)) for each in true)
    fits = replace(Fits.missed(range(len(true)), 68), points=found)
    return Measures(fits, Dataset(IBUG68, tuple(faces)))


@pytest.fixture
def shapes():
    random = np.random.default_rng(0)
    true = sketches.ibug68() / np.ptp(sketches.ibug68()) * random.uniform(100, 300, (40, 1, 2))
    return true, true + random.normal(size=true.shape) * random.uniform(1, 12, (40, 1, 1))


def test_the_measures_follow_their_definitions(shapes):
    true, found = shapes
    found[:4] = np.nan
    outer, box = [], []
    for truth, fit in zip(true[4:], found[4:], strict=True):
        error = sum(map(math.dist, truth, fit)) / 68
        outer.append(100 * error / math.dist(truth[36], truth[45]))
        box.append(100 * error / math.sqrt(np.ptp(truth[:, 0]) * np.ptp(truth[:, 1])))
    limits, failures = np.linspace(0, 10, 20001), sum(error > 10 for error in outer)
    curve = (np.array(outer) <= limits[:, None]).sum(axis=1) / 40
    assert 0 < failures < 30
    expected = np.mean(outer), (failures + 4) / 40, np.trapezoid(curve, limits) / 10, np.mean(box)
    measures = measured(true, found)
    assert [measures[name].value for name in LITERATURE] == pytest.approx(expected, abs=1e-4)


def test_a_hidden_corner_leaves_out_that_face_alone(shapes):
    true, found = shapes
    rest = measured(true[1:], found[1:])
    true[0, 45] = np.nan
    measures = measured(true, found)
    for name in ("nme_outer", "failure_outer", "auc_outer"):
        assert measures[name].value == pytest.approx(rest[name].value)
    assert np.isfinite(measures.per_face["nme_box"]).all()


def test_the_faces_errors_average_to_the_summary(tmp_path):
    run = make_run(make_dataset(tmp_path), {"asm": (3, 6)}, missed={"asm": 2}, start="detected")
    faces, rows = (
        [row for row in csv.DictReader(io.StringIO(write(Summary(run)))) if row["split"] == "test"]
        for write in (face_errors_csv, summary_csv)
    )
    assert [row["found"] for row in faces] == ["0"] * 2 + ["1"] * 22
    errors = [float(row["nme_box"]) for row in faces if row["nme_box"]]
    assert np.mean(errors) == pytest.approx(float(rows[0]["nme_box"]), abs=1e-5)
    assert rows[0]["nme_outer"] == ""  # this scheme has only the eyes' centres
    assert list(rows[0]).index("nme_outer") == list(rows[0]).index("ms_per_face_high") + 1


def test_faces_that_look_related_are_resampled_together(tmp_path):
    named = make_run(make_dataset(tmp_path, subjects=8, shots=3), {"asm": (3, 6)})
    grouped = with_faces(named, lambda face: replace(face, subject=face.image, group=face.subject))
    assert Summary(grouped).get("asm", "test")["relative_error"].subjects == 8
