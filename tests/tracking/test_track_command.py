import csv

import cv2
import numpy as np
import pytest
from PIL import Image
from portrait import PHOTO
from tracking.clips import CLIP, TIMES, assert_follows_the_clip, write_clip

from asmpipe.cli.main import main


def track(*arguments):
    return main(["track", *map(str, arguments)])


def rows_of(path):
    with path.open() as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_rows_follow_the_rotation_tag_and_the_real_times(tmp_path, rotation):
    clip = write_clip(tmp_path / "a b.mp4", rotation=rotation)
    # OpenCV's reading of the tag is the oracle.
    assert np.abs(cv2.VideoCapture(str(clip)).read()[1][..., 0] - CLIP[0][0].astype(int)).mean() < 3
    assert track(clip, "--output", tmp_path / "t.csv", "--pose") == 0
    rows = rows_of(tmp_path / "t.csv")
    assert list(rows[0])[:9] == [
        "frame",
        "time",
        "track",
        "x",
        "y",
        "width",
        "height",
        "score",
        "x0",
    ]
    assert list(rows[0])[-5:] == ["yaw", "pitch", "roll", "left_eye_open", "right_eye_open"]
    assert [(r["frame"], float(r["time"]), r["track"]) for r in rows] == [
        (str(k), t / 1000, "0") for k, t in enumerate(TIMES)
    ]
    assert_follows_the_clip(rows)


def test_a_title_in_another_encoding_does_not_matter(tmp_path):
    clip = write_clip(tmp_path / "clip.mp4")
    # The names of the muxer and of the track's handler, as an old camera's Latin-1.
    content = clip.read_bytes()
    for name in (b"Lavf", b"VideoHandler"):
        assert name in content
        content = content.replace(name, b"\xe9" * len(name))
    clip.write_bytes(content)
    assert track(clip, "-o", tmp_path / "t.csv") == 0
    assert_follows_the_clip(rows_of(tmp_path / "t.csv"))


def test_a_folder_is_read_in_natural_order_and_an_empty_frame_keeps_a_row(tmp_path):
    frames = [frame for frame, _ in CLIP] + [np.zeros_like(CLIP[0][0])]
    for number, frame in zip([1, 2, 9, 10, 11, 100, 101], frames, strict=True):
        Image.fromarray(frame).save(tmp_path / f"f{number}.png")
    assert track(tmp_path, "-o", tmp_path / "t.csv", "--no-smoothing") == 0
    *rows, last = rows_of(tmp_path / "t.csv")
    assert_follows_the_clip(rows)
    assert {key: value for key, value in last.items() if value} == {"frame": "6"}


def test_the_overlay_plays_at_the_same_times_and_crops_are_filed_by_track(tmp_path):
    clip, drawn = write_clip(tmp_path / "clip.mp4"), tmp_path / "drawn.mp4"
    assert track(clip, "-o", tmp_path / "t.csv", "--overlay", drawn, "--crops", tmp_path / "c") == 0
    player, times = cv2.VideoCapture(str(drawn)), []
    while (frame := player.read()[1]) is not None:
        times.append(player.get(cv2.CAP_PROP_POS_MSEC))
        assert np.ptp(frame.astype(int), axis=2).max() > 60
    assert times == pytest.approx(TIMES, abs=1)
    crops = sorted((tmp_path / "c" / "track0").glob("*.png"))
    assert [Image.open(path).size for path in crops] == [(112, 112)] * len(TIMES)


@pytest.mark.parametrize("number", [2, len(TIMES) - 1])
def test_a_crop_that_cannot_be_written_fails_the_command(tmp_path, capsys, number):
    (tmp_path / "c" / "track0" / f"{number:06}.png").mkdir(parents=True)
    assert track(write_clip(tmp_path / "clip.mp4"), "--crops", tmp_path / "c") == 2
    assert f"{number:06}.png" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv"])
def test_a_truncated_file_keeps_the_frames_read_and_says_so(tmp_path, capsys, name):
    noisy = CLIP[0][0] // 2 + np.random.default_rng(0).integers(
        9, size=(100, 300, 400), dtype=np.uint8
    )
    options = {"movflags": "faststart"} if name.endswith("mp4") else {}
    clip = write_clip(tmp_path / name, noisy, range(0, 4000, 40), **options)
    clip.write_bytes(clip.read_bytes()[: clip.stat().st_size // 3])
    assert track(clip, "-o", tmp_path / "t.csv") == 1
    assert "truncated" in capsys.readouterr().err
    assert 15 < len(rows_of(tmp_path / "t.csv")) < 50


def test_no_file_of_the_users_is_replaced(tmp_path):
    clip, labels = write_clip(tmp_path / "clip.mp4"), tmp_path / "labels.csv"
    before = clip.read_bytes()
    labels.write_text("mine")
    assert track(clip, "-o", labels) == 2
    assert track(clip, "--overlay", clip, "--overwrite") == 2
    assert track(tmp_path / "typo.mp4", "-o", labels, "--overwrite") == 2
    assert (labels.read_text(), clip.read_bytes()) == ("mine", before)


def test_a_playlist_is_not_followed(tmp_path, capsys):
    write_clip(tmp_path / "clip.mp4")
    (tmp_path / "list.mp4").write_text(f"ffconcat version 1.0\nfile {tmp_path / 'clip.mp4'}\n")
    assert track(tmp_path / "list.mp4") == 2
    assert "cannot read the video" in capsys.readouterr().err


def test_locate_writes_pose_and_crops_and_sends_a_video_to_track(tmp_path, capsys):
    Image.fromarray(PHOTO).save(tmp_path / "a.png")
    options = ["-o", str(tmp_path / "a.csv"), "--pose", "--crops", str(tmp_path / "crops")]
    assert main(["locate", str(tmp_path / "a.png"), *options]) == 0
    [row] = rows_of(tmp_path / "a.csv")
    assert abs(float(row["yaw"])) < 10 < 20 * float(row["left_eye_open"])
    assert Image.open(tmp_path / "crops" / "a.face1.png").size == (112, 112)
    assert main(["locate", str(write_clip(tmp_path / "clip.mp4"))]) == 1
    assert "asmpipe track" in capsys.readouterr().err
