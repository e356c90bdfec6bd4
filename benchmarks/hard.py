"""Hard faces: the bundled model beside YuNet with MobileFaceNet, and MediaPipe."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from asmpipe.arrays import Array
from asmpipe.geometry.boxes import bounds, overlap
from asmpipe.model import Model, load_model
from benchmarks.bench import Bench, fit, table
from benchmarks.cascade import yale_drift
from benchmarks.hard_sets import TROUBLES, Faces, error, read_faces, rgb, troubled
from benchmarks.peers.client import peer
from benchmarks.timing import timed

Found = list[list[tuple[Array, Array, float]]]
"""For each photo, its faces' points, boxes and scores."""

Locator = Callable[[list[Array]], tuple[Found, float]]

FAILED = 10  # per cent of the distance between the outer eye corners
FALSE_FACES = 10  # allowed in all of WIDER's test photos
LEAST_HEIGHT = 48  # of a WIDER face that must be found
YUNET_SCORE = 0.6  # the least, which is low enough to reach FALSE_FACES


class Contender(NamedTuple):
    fit: Callable[[list[Array], list[Array]], tuple[Any, float]] | None
    portraits: Locator
    crowds: Locator
    one_face: Locator


def run(bench: Bench) -> None:
    data, model = bench.data, load_model()
    sets = {
        "LFPW": read_faces(data / "300w/lfpw/testset"),
        "HELEN": read_faces(data / "300w/helen/testset"),
        "ibug": read_faces(data / "300w/ibug"),
        "WFLW hard": read_faces(data / "wflw/hard"),
        "LFPW darkened": read_faces(data / "300w/lfpw/darkened"),
    }
    with peer("yunet", bench.peers) as yunet, peer("mediapipe", bench.peers) as mediapipe:
        yunet("load", str(bench.peer_weights))
        training = read_faces(data / "300w/afw")
        mediapipe("choose_vertices", training.images, training.shapes)

        def with_yunet(side: int) -> Locator:
            return lambda images: yunet("locate", images, side, YUNET_SCORE)

        def with_mediapipe(most: int) -> Locator:
            return lambda images: mediapipe("locate", images, most)

        contenders = {
            "asmpipe": Contender(
                lambda images, boxes: fit(model, images, np.array(boxes)),
                *(partial(locate, model, max_faces=most) for most in (None, None, 1)),
            ),
            "YuNet with MobileFaceNet": Contender(
                partial(yunet, "fit"), *map(with_yunet, (320, 640, 320))
            ),
            "MediaPipe": Contender(None, *map(with_mediapipe, (5, 20, 1))),
        }
        columns = [dict(_measures(each, sets, data)) for each in contenders.values()]
    rows = [(name, *(column.get(name) for column in columns)) for name in columns[0]]
    table("Hard faces", ("", *contenders), rows)
    _confidence(model, sets, data)


def locate(model: Model, images: list[Array], **options: Any) -> tuple[Found, float]:
    found, ms = timed(partial(model.locate, **options), [(image,) for image in images], passes=2)
    return [[(f.points, np.array(f.box), f.score) for f in faces] for faces in found], ms


def _measures(
    contender: Contender, sets: dict[str, Faces], data: Path
) -> Iterator[tuple[str, Any]]:
    if contender.fit:
        fits = {name: contender.fit(faces.images, faces.boxes) for name, faces in sets.items()}
        errors = {name: sets[name].errors(found) for name, (found, _) in fits.items()}
        errors = {"300-W common": np.append(errors.pop("LFPW"), errors.pop("HELEN"))} | errors
        yield from ((f"Error from boxes: {name}", each.mean()) for name, each in errors.items())
        yield "CPU ms from a box, on ibug", fits["ibug"][1]
        yield "Yale drift", yale_drift(partial(_fit_greys, contender.fit), data / "samples/yale")
    for name in ("ibug", "WFLW hard"):
        errors = best_errors(contender.portraits(sets[name].images)[0], sets[name])[0]
        yield f"Failures from the photo: {name}", f"{np.mean(errors > FAILED):.1%}"
    for trouble in TROUBLES:
        faces = troubled(sets["LFPW"], trouble)
        errors = best_errors(contender.portraits(faces.images)[0], faces)[0]
        yield f"LFPW fitted when {trouble}", f"{np.mean(errors <= FAILED):.1%}"
    found, ms = contender.one_face(sets["LFPW"].images)
    yield (
        "LFPW fitted, when asked for one face",
        f"{np.mean(best_errors(found, sets['LFPW'])[0] <= FAILED):.1%}",
    )
    yield "CPU ms for that", ms
    yield from _on_wider(contender.crowds, data / "wider/test")
    yield from _on_aflw(contender.portraits, data / "aflw2000")


def _fit_greys(fitter: Callable[..., Any], greys: list[Array], boxes: Array) -> tuple[Array, float]:
    found, ms = fitter([np.dstack([grey] * 3) for grey in greys], list(boxes))
    return np.array(found), ms


def best_errors(found: Found, faces: Faces) -> Array:
    """(2, N): the error and the score of the face nearest to each true one. A miss is infinite."""
    nearest = [
        min([(np.inf, 0.0), *((error(points, truth), score) for points, _, score in each)])
        for each, truth in zip(found, faces.shapes, strict=True)
    ]
    return np.array(nearest).T


def _on_wider(locator: Locator, folder: Path) -> Iterator[tuple[str, Any]]:
    photos = pd.read_csv(folder / "faces.csv").groupby("image")
    found, ms = locator([rgb(folder / str(name)) for name, _ in photos])
    faces, false = match_boxes(found, [each for _, each in photos])
    least = np.append(np.sort(false)[::-1], [0.0] * (FALSE_FACES + 1))[FALSE_FACES]
    faces = faces[(faces.invalid == 0) & (faces.height >= LEAST_HEIGHT)]
    parts = {
        f"WIDER found: with at most {FALSE_FACES} false faces": faces,
        "WIDER found at that threshold: in extreme light": faces[faces.illumination == 1],
        "WIDER found at that threshold: occluded": faces[faces.occlusion > 0],
    }
    for name, part in parts.items():
        yield name, f"{np.mean(part.score > least):.1%}"
    yield (
        "WIDER with no threshold: found, and false faces",
        f"{np.mean(faces.score > 0):.1%}, {len(false)}",
    )
    yield "CPU ms a WIDER photo", ms


def match_boxes(found: Found, photos: list[pd.DataFrame]) -> tuple[pd.DataFrame, list[float]]:
    """The annotated faces with the best score that found each, and the false faces' scores."""
    faces, false = [], []
    for each, annotated in zip(found, photos, strict=True):
        true, best = annotated[["x", "y", "width", "height"]].to_numpy(), np.zeros(len(annotated))
        for points, box, score in each:
            overlaps = overlap(np.array([box, bounds(points)]), true).max(axis=0)
            best = np.maximum(best, score * (overlaps > 0.3))
            false += [score] * bool(overlaps.max() < 0.15)
        faces.append(annotated.assign(score=best))
    return pd.concat(faces), false


def central_half(image: Array) -> Array:
    """(1, 4): about where the face lies in a photo of AFLW2000."""
    return np.array([[0.25, 0.25, 0.5, 0.5]]) * np.tile(image.shape[1::-1], 2)


def _on_aflw(locator: Locator, folder: Path) -> Iterator[tuple[str, Any]]:
    faces = pd.read_csv(folder / "yaw.csv")
    images = [rgb(folder / name) for name in faces.image]
    centres = list(map(central_half, images))
    faces["found"] = [
        any(
            overlap(np.array([box, bounds(points)]), centre).max() > 0.25 for points, box, _ in each
        )
        for each, centre in zip(locator(images)[0], centres, strict=True)
    ]
    for name, low, high in (("45–60°", 45, 60), ("beyond 60°", 60, np.inf)):
        yield (
            f"AFLW2000 found, yaw {name}",
            f"{faces.found[faces.yaw.abs().between(low, high)].mean():.1%}",
        )


def _confidence(model: Model, sets: dict[str, Faces], data: Path) -> None:
    hard = [sets["ibug"], sets["WFLW hard"]]
    given = [
        [model.locate(image, [box])[0] for image, box in zip(f.images, f.boxes, strict=True)]
        for f in hard
    ]
    errors = [f.errors([face.points for face in each]) for f, each in zip(hard, given, strict=True)]
    starts = {
        "boxes": np.array(
            [np.concatenate(errors), [face.score for each in given for face in each]]
        ),
        "the photo": np.hstack([best_errors(locate(model, f.images)[0], f) for f in hard]),
    }
    rows = []
    for start, (all_errors, scores) in starts.items():
        failed = scores[np.isfinite(all_errors) & (all_errors > FAILED)]
        good = scores[all_errors <= FAILED]
        rows.append(
            (start, len(failed), f"{np.mean(failed > 0.9):.1%}", f"{np.mean(good > 0.9):.1%}")
        )
    header = "From", "Failed fits", "Of them over 0.9", "Good fits over 0.9"
    table("Scores on ibug and WFLW hard", header, rows)

    subsets = pd.read_csv(data / "wflw/hard-subsets.csv", index_col="image").subsets[hard[1].names]
    members = {
        name: subsets.str.contains(name).to_numpy()
        for name in sorted(set(subsets.str.findall(r"\w+").sum()))
    }
    expected = np.array(
        [
            error(truth + face.expected_errors[:, None] * (1, 0), truth)
            for face, truth in zip(given[1], hard[1].shapes, strict=True)
        ]
    )
    rows = [
        (
            name,
            int(m.sum()),
            errors[1][m].mean(),
            expected[m].mean(),
            f"{np.mean(errors[1][m] > FAILED):.1%}",
        )
        for name, m in members.items()
    ]
    table(
        "WFLW hard by subset, from boxes",
        ("Subset", "Faces", "Error", "Expected error", "Failures"),
        rows,
    )
