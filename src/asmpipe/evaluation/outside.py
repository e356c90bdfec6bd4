"""An outside tool's predictions, from its files to a result that the report can read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from asmpipe.arrays import Array
from asmpipe.datasets.faces import Dataset
from asmpipe.datasets.source import read_source
from asmpipe.errors import InputError
from asmpipe.evaluation.conventions import suspicion
from asmpipe.evaluation.fits import Fits
from asmpipe.evaluation.pairing import paired_points, rows_of_images
from asmpipe.evaluation.results import MethodResult
from asmpipe.problems import counted
from asmpipe.shapes.correspondence import FROM_IBUG, shared_points
from asmpipe.shapes.procrustes import generalised_procrustes
from asmpipe.shapes.recognition import Likeness, likeness
from asmpipe.shapes.schemes import SCHEMES, Scheme

MOST_FOR_SCHEME = 10_000  # shapes, whose mean is then known to a hundredth of their spread


def scheme_sample(shapes: Array) -> Array:
    """Enough of (N, n, 2) shapes to tell their scheme by. A point that any shows is among them."""
    if len(shapes) <= MOST_FOR_SCHEME:
        return shapes
    drawn = np.random.default_rng(0).choice(len(shapes), MOST_FOR_SCHEME, replace=False)
    return shapes[np.union1d(drawn, np.isnan(shapes[..., 0]).argmin(axis=0))]


def ordered_eyes(shapes: Array, scheme: Scheme) -> Array:
    """(N, 2, 2): each shape's `Face.eyes`."""
    return np.array(list(map(sorted, scheme.eye_centres(shapes).tolist())))


@dataclass(frozen=True)
class Tool:
    name: str
    shapes: dict[str, Array]  # (k, n, 2), by the image's path or else its name

    @classmethod
    def read(cls, name: str, source: Path) -> "Tool":
        images = [image for image in read_source(source).images if image.faces]
        shapes = {str(i.path or i.name): np.array([f.points for f in i.faces]) for i in images}
        return cls(name, shapes)

    def scheme_name(self, annotated: Scheme) -> str:
        """A known scheme that its geometry shows, or else the annotations' own."""
        mean = generalised_procrustes(scheme_sample(np.concatenate(list(self.shapes.values()))))[0]
        for known in SCHEMES.values():
            alike = known.size == len(mean) and likeness(known, mean) is Likeness.SAME
            if alike and annotated.name in FROM_IBUG:
                return known.name
        if len(mean) != annotated.size:
            raise InputError(
                f"{self.name} has {len(mean)} points, and the annotations {annotated.size}. "
                f"Different points can be compared only between {', '.join(SCHEMES)}"
            )
        return annotated.name

    def result(self, dataset: Dataset, start: str) -> tuple[MethodResult, list[str]]:
        """Its fits of the test set, and of the darkened set if it saw any of that, with notes."""
        try:
            rows = rows_of_images(list(self.shapes), dataset.faces)
        except InputError as error:
            raise InputError(f"{self.name}: {error}. Name each with its folders") from error
        seen = {dataset.faces[row].split for own in rows.values() for row in own}
        if "test" not in seen:
            raise InputError(
                f"{self.name} names none of the test images. It has {next(iter(self.shapes))}, "
                f"where they have {dataset.faces[dataset.rows('test')[0]].image}"
            )
        points, sets = paired_points(self.shapes, rows, dataset.faces, dataset.scheme), {}
        for split in filter(seen.__contains__, ("test", "darkened")):
            own = dataset.rows(split)
            sets[start, split] = replace(Fits.missed(own, dataset.scheme.size), points=points[own])
        test, notes = sets[start, "test"], []
        if doubt := suspicion(test.points, dataset.shapes(test.rows), dataset.scheme):
            notes.append(f"The predictions of {self.name} look {doubt}.")
        paired = int((~np.isnan(points).all(axis=(1, 2))).sum())
        if spare := sum(map(len, self.shapes.values())) - paired:
            notes.append(
                f"Left out {counted(spare, 'prediction')} of {self.name}, for lying on no "
                "annotated shape or lacking some of its points."
            )
        return MethodResult(sets), notes


def on_shared_points(dataset: Dataset, tools: Sequence[Tool]) -> tuple[Dataset, list[Tool]]:
    """All cut down to the points that they all have, so that the tools can be compared."""
    names = [dataset.scheme.name, *(tool.scheme_name(dataset.scheme) for tool in tools)]
    if len(set(names)) == 1:
        return dataset, list(tools)
    scheme, (annotated, *predicted) = shared_points(names)
    shapes = dataset.shapes(range(len(dataset.faces)))[:, annotated]
    faces = tuple(
        replace(face, points=points, eyes=eyes)
        for face, points, eyes in zip(
            dataset.faces, shapes, ordered_eyes(shapes, scheme), strict=True
        )
        if not np.isnan(points).all()
    )
    note = f"The schemes differ, so every measure is of the {scheme.size} points {scheme.name}."
    return replace(dataset, scheme=scheme, faces=faces, notes=(*dataset.notes, note)), [
        replace(tool, shapes={image: shapes[:, own] for image, shapes in tool.shapes.items()})
        for tool, own in zip(tools, predicted, strict=True)
    ]
