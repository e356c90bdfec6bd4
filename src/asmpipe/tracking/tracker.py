"""The faces of a video: which to follow, when to search for more, and who is who."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import numpy as np

from asmpipe.arrays import Array, Box, as_complex
from asmpipe.detect.detectors import Detections, search
from asmpipe.errors import InputError
from asmpipe.geometry.boxes import centres_and_sides
from asmpipe.io.images import Picture, as_grey
from asmpipe.jit import read_only
from asmpipe.located import LocatedFace
from asmpipe.methods.base import Fit
from asmpipe.model import Model
from asmpipe.tracking.cuts import CutFinder
from asmpipe.tracking.refitting import points_of
from asmpipe.tracking.track import Sighting, Track

SEARCH_EVERY = 15  # frames, while there is room for another face
MEMORY = 45  # frames for which a hidden face keeps its number
FOLLOWED = 0.6  # the least score with which a fit alone shows that the face is still there
SAME_PLACE = 0.35  # in spans: two faces whose centres are nearer are one


class Tracker:
    """Follows the faces of one video. Give it the frames in order, from one thread."""

    def __init__(
        self,
        model: Model,
        max_faces: int | None,
        smoothing: bool,
        detector: str | None,
        min_face: float | None,
    ) -> None:
        model.check_limits(max_faces, 0.0)
        if not model.method.has_confidence:
            raise InputError(f"{model.name} gives no scores, so it cannot track. A cascade can")
        self._model, self._max_faces, self._smoothing = model, max_faces, smoothing
        self._detector = model.choose_detector(detector)
        self._min_face = model.min_face if min_face is None else min_face
        mean = model.shape_model.mean
        self._mean = as_complex(mean) / np.ptp(mean, axis=0).max()
        self._tracks: list[Track] = []
        self._cuts, self._numbers, self._since_search = CutFinder(), count(), 0

    def update(self, frame: Picture) -> list[LocatedFace]:
        """The faces in the next frame, as `Model.locate` gives them, the oldest track first."""
        grey = read_only(as_grey(frame))
        if self._cuts.is_cut(grey):
            self._tracks = []
        seen = self._follow(grey)
        self._since_search += 1
        just_lost = any(track not in seen and not track.missed for track in self._tracks)
        due = not seen or just_lost or self._since_search >= SEARCH_EVERY
        new = list(self._search(grey, seen)) if due and len(seen) != self._max_faces else []
        for track in self._tracks:
            if track in seen:
                track.accept(grey, seen[track])
            else:
                track.coast()
        self._tracks = [track for track in self._tracks if track.missed <= MEMORY]
        self._tracks += [
            Track(next(self._numbers), self._mean, self._smoothing, grey, *face) for face in new
        ]
        return [self._model.face(t.box, t.fit, t.number) for t in self._tracks if not t.missed]

    def _follow(self, grey: Array) -> dict[Track, Sighting]:
        seen: dict[Track, Sighting] = {}
        centres: dict[Track, complex] = {}
        for track in sorted(self._tracks, key=lambda track: track.missed):
            if len(seen) == self._max_faces:
                break
            sighting = self._sight(track, grey)
            if not sighting or (track.missed and track.mismatch(grey, sighting.fit) > 1):
                continue
            # Where one face passes before another, both tracks end on the one in front.
            centres[track] = _centre(sighting.fit)
            rivals = [t for t in seen if _together(centres[track], centres[t], t.span)]
            if all(
                track.mismatch(grey, sighting.fit) < t.mismatch(grey, seen[t].fit) for t in rivals
            ):
                for rival in rivals:
                    del seen[rival]
                seen[track] = sighting
        return seen

    def _sight(self, track: Track, grey: Array) -> Sighting | None:
        """The track's face in this frame. A doubtful fit needs the detector's word."""
        sighting = track.follow(self._model, grey)
        if (sighting.fit.score or 0) >= FOLLOWED:
            return sighting
        centre, reach = track.expected_centre, 1.4 * track.span
        left, top = max(int(centre.real - reach), 0), max(int(centre.imag - reach), 0)
        window = grey[
            top : max(int(centre.imag + reach), 0), left : max(int(centre.real + reach), 0)
        ]
        if not window.size:
            return None
        steps = search(np.ascontiguousarray(window), self._detector, 0.7 * track.span)
        corner = np.array([left, top, 0, 0])
        moved = (replace(found, boxes=found.boxes + corner) for found in steps)
        for _, fit in self._model.select(grey, moved, 1):
            if _together(_centre(fit), _centre(sighting.fit), track.span):
                return sighting._replace(fit=max(fit, sighting.fit, key=lambda fit: fit.score or 0))
            if track.mismatch(grey, fit) < 1:
                return Sighting(fit)
        return None

    def _search(self, grey: Array, seen: dict[Track, Sighting]) -> Iterator[tuple[Box, Fit]]:
        """Yield the new faces, and add to `seen` those that belong to a track."""
        self._since_search = 0
        centres = np.array([_centre(sighting.fit) for sighting in seen.values()])

        def unfollowed(found: Detections) -> Detections:
            places, sides = centres_and_sides(found.boxes)
            apart = np.abs(as_complex(places)[:, None] - centres) > SAME_PLACE * sides[:, None]
            return found[apart.all(axis=1)]

        steps = map(unfollowed, search(grey, self._detector, self._min_face))
        for box, fit in self._model.select(
            grey, steps, self._max_faces and self._max_faces - len(seen)
        ):
            centre = _centre(fit)
            if any(_together(centre, _centre(other.fit), t.span) for t, other in seen.items()):
                continue
            mismatches = {t: t.mismatch(grey, fit) for t in self._tracks if t not in seen}
            if mismatches and min(mismatches.values()) < 1:
                seen[min(mismatches, key=mismatches.__getitem__)] = Sighting(fit)
            else:
                yield box, fit


def _centre(fit: Fit) -> complex:
    return complex(points_of(fit).mean())


def _together(one: complex, other: complex, span: float) -> bool:
    return abs(one - other) < SAME_PLACE * span
