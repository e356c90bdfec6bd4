"""The `demo` dataset on disk: XM2VTS's subject numbers, file names and markup."""

from collections.abc import Iterable
from itertools import product
from pathlib import Path

from PIL import Image

from asmpipe.datasets.demo.render import render_face
from asmpipe.datasets.kinds.lausanne import CLIENTS, EVALUATION_IMPOSTORS, TEST_IMPOSTORS
from asmpipe.errors import InputError
from asmpipe.io.atomic import atomic, write_text
from asmpipe.io.formats.pts import format_pts
from asmpipe.shapes.schemes import XM2VTS68

STANDARD_SHOTS = tuple(product((1, 2, 3, 4), ("1", "2")))  # (session, shot)
DARKENED_SHOTS = tuple(product((4,), ("l1", "l2", "r1", "r2")))


def demo_subjects(count: int) -> list[str]:
    """`count` subject numbers, with each of the Lausanne protocol's parts in its proportion."""
    total = len(CLIENTS) + len(EVALUATION_IMPOSTORS) + len(TEST_IMPOSTORS)
    if not 3 <= count <= total:
        raise InputError(f"the demo has from 3 to {total} subjects, not {count}")
    impostors = [
        subject
        for group in (EVALUATION_IMPOSTORS, TEST_IMPOSTORS)
        for subject in group[: max(1, round(count * len(group) / total))]
    ]
    return sorted([*CLIENTS[: count - len(impostors)], *impostors])


def write_subjects(folder: Path, subjects: Iterable[str], seed: int) -> None:
    """Each subject's standard images with `.pts` markup, and darkened ones with `.pos` eyes."""
    for subject, (session, shot) in product(subjects, STANDARD_SHOTS + DARKENED_SHOTS):
        image, points = render_face(subject, session, shot, seed)
        path = folder / f"{subject}_{session}_{shot}.ppm"
        with atomic(path) as scratch:
            Image.fromarray(image).save(scratch, "PPM")
        if (session, shot) in STANDARD_SHOTS:
            write_text(path.with_suffix(".pts"), format_pts(points, origin=0))
        else:
            eyes = " ".join(f"{value:.3f}" for value in XM2VTS68.eye_centres(points).flat)
            write_text(path.with_suffix(".pos"), f"{eyes}\n")
