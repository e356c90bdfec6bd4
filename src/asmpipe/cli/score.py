"""`asmpipe score`: the report on any tools' predictions, with no training."""

from itertools import chain, count
from pathlib import Path

from asmpipe.datasets.files import located
from asmpipe.io.ledger import Ledger
from asmpipe.planning.config_files import PIPELINE, read_config
from asmpipe.planning.tools import name_of, named_tools
from asmpipe.report.labels import printable
from asmpipe.report.page import write_report
from asmpipe.stages.score import scoring_run


def run(
    truth: Path,
    predictions: list[Path],
    results: Path,
    show_faces: bool,
    breakdown: list[str],
    **entry: str | None,
) -> int:
    truth, defaults = located(Path(), truth), read_config(PIPELINE / "config.yaml")
    report = {"show_faces": show_faces, "bootstrap": defaults["report"]["bootstrap"]}
    config = {"seed": defaults["seed"], "report": report | {"breakdown": breakdown}}
    settings = {key: value for key, value in entry.items() if value}
    scored = scoring_run(name_of(truth), truth, named_tools(predictions), settings, config)
    output = _claim_folder(results.expanduser(), truth)
    write_report(scored, output)
    notes = (note for note in scored.dataset.notes if note != scored.split_description)
    print(*map(printable, notes), (output / "summary.txt").read_text("utf-8"), sep="\n")
    print(f"Report: {output / 'report.html'}")
    return 0


def _claim_folder(results: Path, truth: Path) -> Path:
    """Never that of a run on the same faces, whose report would no longer be of its models."""
    name, source = name_of(truth), truth / "scores"
    for each in chain([name, f"{name}-scores"], (f"{name}-scores-{n}" for n in count(2))):
        if (ledger := Ledger(results / each)).is_for(source) or ledger.is_unused:
            break
    ledger.begin_run(source, [])
    return ledger.folder
