"""Cross-validation and repeated training, through the workflow."""

import numpy as np
import pytest
from workflow.harness import read_csv, read_points

from asmpipe.datasets.faces import Dataset
from asmpipe.model import load_model


def test_each_face_is_fitted_by_a_model_that_never_saw_its_subject(fresh, data):
    one_cell = {"asm": {"search": {"n_s": 2}}}
    fresh.run(methods="asm", folds=3, method_settings=one_cell, report={"light_faces": 24})
    lit = [row for row in read_csv(fresh.results / "splits.csv") if row["split"] != "darkened"]
    predicted = read_points(fresh.results / "predictions/asm/test.csv")
    assert list(predicted) == [row["image"] for row in lit]
    for fold, row in {row["fold"]: row for row in lit}.items():
        work = fresh.results / f"work/repeats/seed-0-fold-{fold}/work"
        faces = Dataset.load(work / "faces.h5").faces
        assert row["subject"] not in {
            f.subject for f in faces if f.split in ("train", "evaluation")
        }
        model = load_model(work / "asm/tuned.h5")
        found = model.locate(data / "xm2vts" / row["image"], min_face=100)[0]
        np.testing.assert_allclose(found.points.ravel(), predicted[row["image"]], atol=0.01)
    # The curves hold every face here, so they start at the error of the folds' own fits.
    curve = read_csv(fresh.results / "tables/light_curves.csv")[0]
    assert not list(fresh.results.glob("work/repeats/*/cache"))
    test = read_csv(fresh.results / "summary.csv")[0]
    about = load_model(fresh.results / "models/asm.h5").about
    assert (test["split"], test["faces"]) == ("test", "24")
    assert curve["faces"] == "24"
    assert float(curve["relative_error"]) == pytest.approx(float(test["relative_error"]), rel=0.02)
    assert about["training"]["train_faces"] + about["training"]["evaluation_faces"] == 24
    assert about["errors"][0]["mean_error_px"] == pytest.approx(float(test["mean_error_px"]))


def test_a_further_seed_trains_again_on_the_same_split(project, finished):
    jobs = project.run(methods="asm", seeds=2).jobs
    assert not jobs & {"ingest", "detect", "cache:pyramid", "publish:asm"}
    repeat = project.results / "work/repeats/seed-1"
    assert read_csv(repeat / "splits.csv") == read_csv(finished.results / "splits.csv")
    assert load_model(repeat / "work/asm/tuned.h5").about["training"]["seed"] == 1
    # Nothing in this method's training is random, so both seeds give the errors of one.
    ours, single = (read_csv(each.results / "summary.csv")[1] for each in (project, finished))
    assert (ours["faces"], ours["mean_error_px"]) == (single["faces"], single["mean_error_px"])
    assert {row["seed"] for row in read_csv(project.results / "face_errors.csv")} == {"0", "1"}
