"""From the photo alone: the bundled model beside dlib and MediaPipe, with no boxes given."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib.resources import files
from pathlib import Path

import numpy as np

from asmpipe.arrays import Array
from asmpipe.datasets.files import walk
from asmpipe.datasets.ingest import ingest
from asmpipe.datasets.scheme_choice import EYES_ONLY
from asmpipe.evaluation.metrics import JESORSKY_SUCCESS, jesorsky
from asmpipe.io.images import to_grey
from asmpipe.model import Model, load_model
from asmpipe.shapes.schemes import IBUG68
from benchmarks.bench import Bench, table
from benchmarks.hard_sets import read_faces, rgb
from benchmarks.peers.client import peer
from benchmarks.timing import timed

Locator = Callable[[list[Array], bool], tuple[list[Sequence[Array]], float]]
"""From RGB images, and whether to look for small faces, to each face's eyes and CPU ms an image."""

SMALLEST_FACE = 80  # dlib's, unless it upsamples
PEOPLE = ("astronaut", "camera")
SETS = {
    "LFPW test": "300w/lfpw/testset",
    "LFPW darkened": "300w/lfpw/darkened",
    "IMM darkened": "imm_darkened",
    "BioID sample": "samples/bioid",
}


def run(bench: Bench) -> None:
    sets = [_annotated(bench.data, root) for root in SETS.values()]
    groups = _annotated(bench.data, "samples/imglab")
    empty, model = _without_people(), load_model()
    with peer("dlib", bench.peers) as dlib, peer("mediapipe", bench.peers) as mediapipe:
        dlib("load", "pretrained", str(bench.dlib_model))

        def with_dlib(images: list[Array], small: bool) -> tuple[list[Sequence[Array]], float]:
            # It is quicker on grey, and the conversion is not counted against it.
            found, ms = dlib("locate", list(map(to_grey, images)), int(small))
            return [list(map(IBUG68.eye_centres, shapes)) for shapes in found], ms

        def with_mediapipe(images: list[Array], _: bool) -> tuple[list[Sequence[Array]], float]:
            found, ms = mediapipe("locate", images, 20)
            return [[IBUG68.eye_centres(face[0]) for face in faces] for faces in found], ms

        training = read_faces(bench.data / "300w/afw")
        mediapipe("choose_vertices", training.images, training.shapes)
        locators: dict[str, Locator] = {
            "asmpipe": partial(_ours, model, "cnn"),
            "asmpipe with `mct`": partial(_ours, model, "mct"),
            "asmpipe with `viola-jones`": partial(_ours, model, "viola-jones"),
            "dlib": with_dlib,
            "MediaPipe": with_mediapipe,
        }
        rows = []
        for name, locate in locators.items():
            located = [locate(images, False) for images, _ in sets]
            rates = [
                f"{np.mean(_found(faces, eyes)):.1%}"
                for (faces, _), (_, eyes) in zip(located, sets, strict=True)
            ]
            in_groups = sum(_found(locate(groups[0], True)[0], groups[1]))
            false = sum(map(len, locate(empty, True)[0]))
            rows.append((name, *rates, in_groups, false, located[0][1]))
    table(
        f"From the photo alone: faces with Jesorsky's measure under {JESORSKY_SUCCESS}",
        (
            *("", *SETS, f"Of {sum(map(len, groups[1]))} in groups"),
            *(f"False faces in {len(empty)} pictures", "CPU ms, LFPW test"),
        ),
        rows,
    )


def _ours(
    model: Model, detector: str, images: list[Array], small: bool
) -> tuple[list[Sequence[Array]], float]:
    locate = partial(model.locate, detector=detector, min_face=None if small else SMALLEST_FACE)
    found, ms = timed(
        locate, [(image,) for image in images], passes=1 if detector == "viola-jones" else 2
    )
    return [[IBUG68.eye_centres(face.points) for face in faces] for faces in found], ms


def _found(located: list[Sequence[Array]], true: list[list[Array]]) -> list[bool]:
    return [
        any(jesorsky(eyes, wanted, EYES_ONLY) < JESORSKY_SUCCESS for eyes in faces)
        for faces, annotated in zip(located, true, strict=True)
        for wanted in annotated
    ]


def _annotated(data: Path, root: str) -> tuple[list[Array], list[list[Array]]]:
    """A folder's images, and the true eyes of each face in them."""
    eyes: dict[Path, list[Array]] = {}
    for face in ingest({"kind": "folder", "root": root}, data).faces:
        eyes.setdefault(face.path, []).append(face.eyes)
    return list(map(rgb, eyes)), list(eyes.values())


def _without_people() -> list[Array]:
    folders = files("skimage") / "data", files("sklearn") / "datasets" / "images"
    paths = [path for folder in folders for path in walk(Path(str(folder)), set())]
    return [rgb(p) for p in paths if p.suffix in (".png", ".jpg") and p.stem not in PEOPLE]
