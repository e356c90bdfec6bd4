"""The report: one page, with its tables and figures as files beside it."""

import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from asmpipe.evaluation.results import Run
from asmpipe.evaluation.summary import START_SHAPE, Summary
from asmpipe.io.atomic import atomic
from asmpipe.io.ledger import Ledger
from asmpipe.report.answers import answers
from asmpipe.report.blocks import Picture, Section
from asmpipe.report.canvas import drawing
from asmpipe.report.labels import GENERATED, is_own_data, origin
from asmpipe.report.sections.accuracy import accuracy_section
from asmpipe.report.sections.claims import claims_section
from asmpipe.report.sections.confidence import confidence_section
from asmpipe.report.sections.darkness import darkness_section
from asmpipe.report.sections.detection import detection_section
from asmpipe.report.sections.fits import fits_section
from asmpipe.report.sections.future_work import future_work_section
from asmpipe.report.sections.grid import grid_section
from asmpipe.report.sections.light import light_section
from asmpipe.report.sections.modes import modes_section
from asmpipe.report.sections.overview import overview_picture, ranking_section
from asmpipe.report.sections.published import published_section
from asmpipe.report.sections.record import config_text, record_section
from asmpipe.report.sections.slips import slips_section
from asmpipe.report.sections.subsets import subsets_section
from asmpipe.report.sections.variants import variants_section
from asmpipe.report.style import colour
from asmpipe.report.summary_files import face_errors_csv, summary_csv, summary_text
from asmpipe.report.tables import Table

TEMPLATES = Path(__file__).with_name("templates")
PAPER_SECTIONS = (claims_section, published_section, future_work_section)
RESULT_SECTIONS = (
    accuracy_section,
    fits_section,
    slips_section,
    ranking_section,
    subsets_section,
    darkness_section,
    light_section,
    detection_section,
    confidence_section,
    variants_section,
)
LAST_SECTIONS = (grid_section, modes_section, record_section)


def write_report(run: Run, folder: Path) -> None:
    """Write `report.html`, the CSV and text summaries, `tables/` and `figures/` in `folder`."""
    ledger = Ledger(folder)
    ledger.delete(ledger.written("tables/*") + ledger.written("figures/*"))
    files = {folder / name: content for name, content in _files(Summary(run)).items()}
    ledger.reserve(files)
    for path, content in files.items():
        with atomic(path) as scratch:
            scratch.write_bytes(content)


def _files(summary: Summary) -> dict[str, bytes]:
    with drawing():
        overview = overview_picture(summary)
        sections = _sections(summary)
    files: dict[str, bytes] = {}
    for block in (overview, *(block for section in sections for block in section.blocks)):
        if isinstance(block, Table | Picture):
            files |= block.files()
    return files | {
        "summary.csv": summary_csv(summary).encode(),
        "face_errors.csv": face_errors_csv(summary).encode(),
        "summary.txt": summary_text(summary).encode(),
        "report.html": _render(summary, overview, sections).encode(errors="backslashreplace"),
    }


def _sections(summary: Summary) -> list[Section]:
    """The papers lead on their own kinds of dataset. On a user's data, its results do."""
    if is_own_data(summary.run):
        return [make(summary) for make in (*RESULT_SECTIONS, *PAPER_SECTIONS, *LAST_SECTIONS)]
    return [make(summary) for make in (*PAPER_SECTIONS, *RESULT_SECTIONS, *LAST_SECTIONS)]


def _render(summary: Summary, overview: Picture | None, sections: list[Section]) -> str:
    run = summary.run
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["table"] = lambda block: isinstance(block, Table)
    environment.filters["around_settings"] = re.compile("`([a-z_]+)`").split
    return environment.get_template("report.html").render(
        name=run.name,
        seeds=summary.seeds,
        warning=GENERATED if run.kind.generated else "",
        origin=origin(run, ["darkened"]),
        answers=answers(summary),
        overview=overview,
        notes=run.dataset.notes,
        sections=[section for section in sections if section.shown],
        colours={method: colour(summary, method) for method in (*run.methods, START_SHAPE)},
        config=config_text(run),
    )
