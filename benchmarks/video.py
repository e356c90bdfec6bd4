"""Tracking and head pose: the bundled model beside MediaPipe's face mesh in its tracking mode."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from asmpipe.arrays import Array
from asmpipe.geometry.boxes import bounds, overlap
from asmpipe.io.video import Video
from asmpipe.model import Model, load_model
from benchmarks.bench import Bench, table
from benchmarks.clips import crossing, dimmed, jitter, moving
from benchmarks.hard import Found, best_errors, central_half, locate
from benchmarks.hard_sets import Faces, error, read_faces, rgb
from benchmarks.peers.client import peer
from benchmarks.timing import timed

Follower = Callable[[list[Array], int | None], tuple[Found, float]]

FRAMES = 300  # of a clip, for timing and dimming
MAN_GONE = 0.65  # of foreman, after which the camera shows only the building site
PERIODS = {"slow": 150, "fast": 25}  # frames to a sway


def run(bench: Bench) -> None:
    model, folder = load_model(), bench.data / "video"
    with peer("mediapipe", bench.peers) as mediapipe:
        training = read_faces(bench.data / "300w/afw")
        mediapipe("choose_vertices", training.images, training.shapes)
        followers: dict[str, Follower] = {
            "asmpipe": partial(track, model),
            "`locate` on each frame": lambda frames, most: locate(model, frames, max_faces=most),
            "MediaPipe": lambda frames, most: mediapipe("locate", frames, most or 2, False),
        }
        columns = [dict(_on_real_clips(follower, folder)) for follower in followers.values()]
    table(
        "Real clips", ("", *followers), [(name, *(c[name] for c in columns)) for name in columns[0]]
    )
    faces = read_faces(bench.data / "300w/lfpw/testset")
    table(
        "Clips of known motion",
        ("", "Tracked", "`locate` on each frame"),
        known_motion(model, faces, 20),
    )
    _yaw(model, bench.data / "aflw2000")


def track(model: Model, frames: list[Array], most: int | None) -> tuple[Found, float]:
    def whole(clip: list[Array]) -> Found:
        tracker = model.tracker(most)
        return [
            [(f.points, np.array(f.box), f.score) for f in tracker.update(frame)] for frame in clip
        ]

    [found], ms = timed(whole, [(frames,)], passes=2)
    return found, ms / len(frames)


def _frames(path: Path, count: int | None = None) -> list[Array]:
    with Video(path) as video:
        return [frame.colour() for frame in islice(video, count)]


def first_shapes(found: Found) -> Array:
    return np.array([faces[0][0] if faces else np.full((68, 2), np.nan) for faces in found])


def _on_real_clips(follow: Follower, folder: Path) -> Iterator[tuple[str, Any]]:
    for name in ("webcam", "carphone"):
        frames = _frames(folder / f"{name}.mp4", FRAMES)
        found, ms = follow(frames, 1)
        yield f"`{name}`: CPU ms a frame, one face", ms
        yield f"`{name}`: with the search for new faces", follow(frames, None)[1]
        yield f"`{name}`: jitter", jitter(first_shapes(found))
        found, ms = follow(dimmed(frames), 1)
        yield f"`{name}` dimmed: found", f"{np.mean(list(map(bool, found))):.1%}"
        yield f"`{name}` dimmed: jitter", jitter(first_shapes(found))
        yield f"`{name}` dimmed: CPU ms a frame", ms
    corners = np.loadtxt(folder / "david-boxes.txt", delimiter=",")
    inside = [
        any(
            ((low <= points.mean(axis=0)) & (points.mean(axis=0) <= high)).all()
            for points, *_ in faces
        )
        for faces, (low, high) in zip(
            follow(_frames(folder / "david.mpg"), 1)[0], corners.reshape(-1, 2, 2), strict=False
        )
    ]
    yield "`david`: a face in the true box", f"{np.mean(inside):.1%}"
    found = follow(_frames(folder / "foreman.mp4"), None)[0]
    yield (
        "`foreman`: frames with a face, once the man has left",
        sum(map(bool, found[int(MAN_GONE * len(found)) :])),
    )


def known_motion(model: Model, faces: Faces, clips: int) -> Iterator[tuple[Any, ...]]:
    chosen = np.linspace(0, len(faces.images) - 2, clips).astype(int).tolist()
    for name, period in PERIODS.items():
        errors = []
        for row in chosen:
            frames, shapes = moving(faces.images[row], faces.shapes[row], period, 50, row)
            tracker, clip = model.tracker(), faces._replace(shapes=shapes)
            ways = (tracker.update, model.locate)
            found = (
                [[(f.points, None, 0) for f in way(frame)] for frame in frames] for way in ways
            )
            errors.append([best_errors(each, clip)[0] for each in found])
        both = np.hstack(errors)
        yield f"Error, {name}", *(np.mean(each[np.isfinite(each)]) for each in both)
        yield f"Misses in {both.shape[1]:,} frames, {name}", *np.isinf(both).sum(axis=1).tolist()
    swapped = split = 0
    for row in chosen:
        frames, shapes = crossing(faces.images[row : row + 2], faces.shapes[row : row + 2], 50, row)
        tracker, pairs = model.tracker(), set()
        for frame, true in zip(frames, shapes, strict=True):
            for face in tracker.update(frame):
                pairs.add(
                    (face.track, int(np.argmin([error(face.points, shape) for shape in true])))
                )
        swapped += len(pairs) > len({number for number, _ in pairs})
        split += len(pairs) > len({person for _, person in pairs})
    yield f"Of {clips} crossings: a track changes its face", swapped, None
    yield f"Of {clips} crossings: a face changes its track", split, None


def _yaw(model: Model, folder: Path) -> None:
    faces, yaws = pd.read_csv(folder / "yaw.csv"), []
    for image in map(rgb, (folder / name for name in faces.image)):
        found = model.locate(image)
        shared = [overlap(bounds(face.points)[None], central_half(image)).item() for face in found]
        yaws.append(
            found[int(np.argmax(shared))].pose[0] if found else 0.0
        )  # a miss counts as frontal
    misses, turned = (faces.yaw - yaws).abs(), faces.yaw.abs()
    parts = {"Up to 60°": turned <= 60, "Up to 30°": turned <= 30, "Beyond 60°": turned > 60}
    table(
        "Yaw on AFLW2000",
        ("Faces", "Count", "Mean error, degrees"),
        [(k, int(p.sum()), misses[p].mean()) for k, p in parts.items()],
    )
