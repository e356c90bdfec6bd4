"""A run deletes only what runs wrote, and leaves no stale result beside a new split."""

from pathlib import Path

from workflow.harness import read_csv
from workflow.test_config import plans

from asmpipe.io.ledger import Ledger
from asmpipe.model import load_model
from asmpipe.planning import results_lock

THEIRS = (
    *("notes.txt", ".paper.pdf.123.part", "figures/mine.png", "tables/mine/a.csv"),
    *("models/backup.h5", "predictions/asm/detected/mine.csv", "cache/mine/7.h5"),
    "faces/9-subjects/0/mine.png",
)


def put(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)


def contents(folder):
    files = filter(Path.is_file, folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_a_new_split_moves_the_old_results_away_and_loses_nothing(project):
    put(project.results, THEIRS)
    before = contents(project.results)
    outcome = project.run(methods=["asm"], datasets={"xm2vts": {"configuration": "II"}})
    after = contents(project.results)

    assert all(after[name] == name.encode() for name in THEIRS)
    assert not [n for n in after if "lbp-divided" in n and n.startswith(("models", "pred", "grid"))]
    old = ("models/asm.h5", "models/lbp-divided.h5", "predictions/lbp-divided/test.csv")
    for name in (*old, "splits.csv", "report.html", "run.json", "tables/test.csv"):
        assert after[f"earlier/1/{name}"] == before[name] != after.get(name)
    assert "to results/xm2vts/earlier/1" in outcome.terminal

    trained = sum(row["split"] == "train" for row in read_csv(project.results / "splits.csv"))
    said = load_model(project.results / "models/asm.h5").about["training"]["split"]
    assert "configuration II" in said
    assert f"{trained} train" in said
    assert said in outcome.terminal
    assert said in (project.results / "summary.txt").read_text()


def test_the_same_split_keeps_other_methods_results_in_place(project):
    project.run("results/xm2vts/splits.csv", "--forcerun", "split", methods=["asm"])
    assert (project.results / "models/lbp-divided.h5").exists()
    assert not (project.results / "earlier").exists()


def test_a_users_file_under_the_name_of_an_output_is_kept(fresh):
    put(fresh.results, ["splits.csv", "logs/split.log", "summary.csv"])
    fresh.run("results/xm2vts/splits.csv")
    assert contents(fresh.results / "earlier/1") == {
        name: name.encode() for name in ("splits.csv", "logs/split.log")
    }
    assert (fresh.results / "summary.csv").read_text() == "summary.csv"


def test_a_smaller_demo_leaves_nothing_of_the_larger(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = Path("results/demo")
    outputs = "faces/30-subjects/0", "cache/lbp/0.h5", "cache/lbp/1.h5"
    Ledger(folder).begin_run(folder, [folder / name for name in outputs])
    put(folder, ["faces/30-subjects/0/003_1_1.ppm", *outputs[1:], *THEIRS])
    results_lock.claim(folder, plans(datasets={"demo": {"subjects": 3}})["demo"], [])
    left = {name for name in contents(folder) if not name.startswith(("work/", ".ledger/"))}
    assert left == {"cache/lbp/0.h5", *THEIRS}
