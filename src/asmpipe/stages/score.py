"""Judging outside tools: alone against any annotations, or beside the methods of a run."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from asmpipe.datasets.faces import Dataset, Face
from asmpipe.datasets.files import Entry
from asmpipe.datasets.inventory import scheme_file
from asmpipe.datasets.kinds import KINDS
from asmpipe.datasets.scheme_choice import choose_scheme
from asmpipe.datasets.source import cycles_uncollected, read_source
from asmpipe.datasets.subjects import group_faces
from asmpipe.datasets.subsets import subsets_of
from asmpipe.errors import InputError
from asmpipe.evaluation.outside import Tool, on_shared_points, ordered_eyes, scheme_sample
from asmpipe.evaluation.results import OWN_START, Run
from asmpipe.evaluation.statistics import MIN_SUBJECTS
from asmpipe.problems import Problems, counted


@cycles_uncollected()
def scoring_run(
    name: str, truth: Path, sources: Mapping[str, Path], entry: Entry, config: Mapping[str, Any]
) -> Run:
    """Every annotated face tests. `entry` holds a dataset's settings for reading `truth`."""
    tools = [Tool.read(*source) for source in sources.items()]
    dataset, tools = on_shared_points(read_truth(truth, entry), tools)
    if not all(face.path.is_file() for face in dataset.faces):
        config = {**config, "report": config["report"] | {"show_faces": False}}
    faces = counted(len(dataset.faces), "face" if dataset.scheme.eyes else "shape")
    description = f"Scored on {faces}. Intervals resample them {dataset.grouping}."
    dataset = replace(dataset, notes=(*dataset.notes, description))
    kind = KINDS["folder"]
    subsets = subsets_of(dataset, kind, config["report"].get("breakdown", ()))
    run = Run(name, kind, dataset, description, OWN_START, "", {}, {}, config, subsets)
    return _with_tools(run, tools)


def beside_ours(run: Run, sources: Mapping[str, Path]) -> Run:
    tools, scheme = [Tool.read(*source) for source in sources.items()], run.dataset.scheme
    for tool in tools:
        if (own := tool.scheme_name(scheme)) != scheme.name:
            raise InputError(
                f"predictions: {tool.name} is in {own}, and the run in {scheme.name}. "
                "`asmpipe score` compares them on the points that they share"
            )
    return _with_tools(run, tools)


def _with_tools(run: Run, tools: Sequence[Tool]) -> Run:
    methods, notes = dict(run.methods), list(run.dataset.notes)
    for tool in tools:
        methods[tool.name], own = tool.result(run.dataset, run.start)
        if run.start != OWN_START:
            notes.append(f"{tool.name} is an outside tool, with its own training and boxes.")
        notes += own
    return replace(run, methods=methods, dataset=replace(run.dataset, notes=tuple(notes)))


def read_truth(truth: Path, entry: Entry) -> Dataset:
    """Its images need not be at hand."""
    source, problems = read_source(truth, entry), Problems()
    pairs = [(image, one) for image in source.images for one in image.faces]
    shapes = np.array([one.points for _, one in pairs])
    entry = {**entry, "kind": "folder", "root": truth if truth.is_dir() else truth.parent}
    scheme = choose_scheme(
        entry, scheme_file(entry, Path()), scheme_sample(shapes), pairs[0][1], problems.notes
    )
    faces = [
        Face(
            image.name,
            image.path or Path(image.name),
            one.subject,
            points,
            eyes,
            digest=image.name,
            columns=one.columns,
        )
        for (image, one), points, eyes in zip(
            pairs, shapes, ordered_eyes(shapes, scheme), strict=True
        )
    ]
    names, no_thumbnails = [Path(face.image) for face in faces], np.zeros((len(faces), 1, 1))
    grouped, grouping = group_faces(faces, names, no_thumbnails, entry, problems)
    problems.raise_any(str(truth))
    stated = entry.get("subject_pattern") or any(face.subject for face in faces)
    # So few subfolders are parts of a benchmark, and not people.
    if not stated and len({face.group for face in grouped}) < MIN_SUBJECTS:
        grouped, grouping = [replace(face, subject=face.image) for face in faces], "by image"
    tested = tuple(replace(face, split="test") for face in grouped)
    return Dataset(scheme, tested, tuple(problems.notes), grouping.partition(". ")[0])
