"""The tracker on clips of known motion, made by moving one real face."""

import cmath

import numpy as np
import pytest
from made_up import face as drawn_face
from made_up import model
from portrait import PHOTO, bundled, dimmed, error, own_points, placed
from smooth import smooth_noise

import asmpipe
from asmpipe.augment.blinking import shut_eyes
from asmpipe.tracking.motion import motion, patch_at

WALL = smooth_noise((300, 400), 12).astype(np.uint8)


def tracked(frames, **options):
    tracker = bundled().tracker(**options)
    return [tracker.update(frame) for frame in frames]


def numbers(found):
    return [[face.track for face in faces] for faces in found]


@pytest.mark.parametrize("turn", [1, cmath.rect(1.04, 0.06)])
@pytest.mark.parametrize("shift", [0.3 - 0.2j, -7 + 5j])
def test_motion_recovers_a_known_move(turn, shift):
    centre = 200 + 150j
    frames = placed(centre)[0], placed(centre + shift, turn)[0] // 2
    found_turn, found_shift, likeness = motion(*(patch_at(f, centre, 95.0) for f in frames), 1 + 0j)
    assert abs(found_turn - turn) < 0.01
    assert abs(found_turn * centre + found_shift - centre - shift) < 0.4
    assert likeness > 0.95


def test_a_face_is_followed_all_the_way_round_with_no_lag():
    clip = [
        placed(200 + 150j + cmath.rect(40, k / 4), cmath.rect(1, k / 8), WALL) for k in range(52)
    ]
    found = tracked([frame for frame, _ in clip], max_faces=1)
    assert numbers(found) == [[0]] * len(clip)
    assert (
        np.mean([error(face, points) for [face], (_, points) in zip(found, clip, strict=True)]) < 2
    )


def test_smoothing_steadies_a_dark_face():
    grey, points = placed(200 + 150j, 1.3, WALL)
    frames = [dimmed(grey, 0.08, 3, seed) for seed in range(40)]
    ways = tracked(frames), [bundled().locate(frame) for frame in frames]
    steady, raw = (
        np.abs(np.diff([face.points for [face] in way], 2, axis=0)).mean() for way in ways
    )
    assert steady < 0.4 * raw
    assert error(ways[0][-1][0], points) < 5


def test_a_blink_of_two_frames_shows():
    outlines = [list(range(36, 42)), list(range(42, 48))]
    shut = shut_eyes(PHOTO, own_points(), outlines, np.random.default_rng(2))[0]
    photos = [PHOTO] * 8 + [shut] * 2 + [PHOTO] * 3
    found = tracked(
        dimmed(placed(200 + 150j, 1.3, WALL, p)[0], 1, 2, k) for k, p in enumerate(photos)
    )
    assert [max(face.eye_openness) < 0.5 for [face] in found] == [p is shut for p in photos]


@pytest.mark.parametrize("gap", [WALL, np.zeros_like(WALL)], ids=["hidden", "lights out"])
def test_a_face_keeps_its_track_through_a_gap_and_leaves_nothing_behind(gap):
    frames = [gap if 8 <= k < 16 else placed(150 + 3 * k + 150j, 0.7, WALL)[0] for k in range(22)]
    assert numbers(tracked(frames)) == [[0]] * 8 + [[]] * 8 + [[0]] * 6


def test_a_cut_ends_a_track():
    other = smooth_noise((300, 400), 12, seed=1).astype(np.uint8)
    frames = [placed(200 + 150j, 0.7, wall)[0] for wall in [WALL] * 3 + [other] * 3]
    assert numbers(tracked(frames)) == [[0]] * 3 + [[1]] * 3


def test_two_faces_keep_their_tracks_as_one_passes_before_the_other():
    def frame(x):
        return placed(
            200 - x + 160j, 0.9, placed(200 + x + 145j, 0.8, WALL)[0], PHOTO[:, ::-1].copy()
        )[0]

    found = tracked(map(frame, np.linspace(-120, 120, 40)))
    first, last = ({f.track: f.points[:, 0].mean() > 200 for f in found[k]} for k in (0, -1))
    assert len(first) == 2
    assert last == {track: not right for track, right in first.items()}


def test_a_new_face_is_found_unless_there_is_no_room():
    one = placed(100 + 150j, 0.8, WALL)[0]
    frames = [one] * 2 + [placed(300 + 150j, 0.7, one)[0]] * 16
    assert numbers(tracked(frames))[-1] == [0, 1]
    assert numbers(tracked(frames, max_faces=1))[-1] == [0]


def test_a_users_own_cascade_tracks_and_a_method_with_no_score_does_not():
    grey, points, _ = drawn_face(20)
    tracker = model("cascade").tracker(min_face=150)
    for shift in range(0, 24, 4):
        [found] = tracker.update(np.roll(grey, shift, axis=1))
        assert found.track == 0
        assert np.linalg.norm(found.points - points - (shift, 0), axis=1).mean() < 5
    with pytest.raises(asmpipe.InputError, match="cannot track"):
        model("asm").tracker()
