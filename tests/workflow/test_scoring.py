"""A model trained elsewhere is scored only on points that mean the same."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from workflow.harness import read_csv

from asmpipe.datasets.faces import Dataset
from asmpipe.errors import InputError
from asmpipe.evaluation.comparable import comparable_with
from asmpipe.model import load_model
from asmpipe.shapes.schemes import IBUG68, XM2VTS68, Scheme

UNNAMED = replace(XM2VTS68, name="custom68")


@pytest.fixture
def matched(finished):
    """The generated faces under another scheme and order, as `asm` may be scored on them."""

    def match(scheme, order=range(68), **changes):
        dataset = Dataset.load(finished.results / "work/ingested.h5")
        lit = (face for face in dataset.faces if not face.split)
        faces = tuple(replace(face, points=face.points[list(order)], **changes) for face in lit)
        model = load_model(finished.results / "models/asm.h5")
        return comparable_with(Dataset(scheme, faces), model.scheme, model.shape_model)

    return match


@pytest.mark.parametrize("scheme", [XM2VTS68, UNNAMED, Scheme("custom68", 68, ())])
def test_the_same_points_are_all_scored(matched, scheme):
    dataset = matched(scheme)
    assert all(np.isfinite(face.points).all() for face in dataset.faces)
    assert dataset.scheme == XM2VTS68


@pytest.mark.parametrize(
    ("scheme", "order"),
    [
        (IBUG68, range(68)),
        (UNNAMED, [*range(46), 47, 46, *range(48, 68)]),
        (Scheme("custom20", 20, ()), range(20)),
    ],
)
def test_other_points_leave_only_the_eyes(matched, scheme, order):
    dataset = matched(scheme, order)
    assert all(np.isnan(f.points).all() and np.isfinite(f.eyes).all() for f in dataset.faces)
    assert "only the eyes are scored" in dataset.notes[0]


def test_other_points_with_no_eyes_are_refused(matched):
    with pytest.raises(InputError, match="the dataset has no eyes, so nothing can be scored"):
        matched(Scheme("custom20", 20, ()), range(20), eyes=np.full((2, 2), np.nan))


def test_bioid_runs_to_a_report_on_the_eyes(finished, fresh):
    (root := fresh.folder / "bioid").mkdir()
    dataset = Dataset.load(finished.results / "work/faces.h5")
    for row in dataset.rows("test")[:4]:
        face = dataset.faces[row]
        shutil.copy(face.path, root / f"BioID_{row:04}.ppm")
        eyes = "\t".join(f"{value:.0f}" for value in face.eyes[::-1].flat)
        (root / f"BioID_{row:04}.eye").write_text(f"#LX\tLY\tRX\tRY\n{eyes}\n")
    entry = {"root": str(root), "model": str(finished.results / "models/asm.h5")}
    outcome = fresh.run(dataset="bioid", datasets={"bioid": entry})
    assert "train:asm" not in outcome.jobs
    test = next(
        r for r in read_csv(fresh.folder / "results/bioid/summary.csv") if r["split"] == "test"
    )
    assert (test["faces"], test["mean_error_px"], float(test["jesorsky_success"])) == ("4", "", 1)
