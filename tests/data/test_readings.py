"""Points that count y from the bottom, or that ignore a photo's EXIF rotation."""

import cv2
import numpy as np
import pytest
from data.sketches import csv_text, generator
from PIL import Image, ImageOps

from asmpipe.datasets.demo.render import render_face
from asmpipe.datasets.ingest import ingest
from asmpipe.datasets.readings import Reading
from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import Annotation

LEAF = np.array([(-40, 0), (-20, -22), (5, -12), (38, -20), (25, 8), (8, 26), (-15, 14)])


def leaf(number):
    """A polygon that is lighter or darker than its mottled ground, and its corners."""
    random = generator(number)
    points = (LEAF + random.normal(0, 1.5, LEAF.shape)) * random.uniform(0.8, 1.1)
    points += random.uniform((60, 48), (80, 62))
    grey = 128 + cv2.GaussianBlur(random.normal(0, 60, (110, 140)), (0, 0), 2)
    cv2.fillPoly(grey, [np.rint(points).astype(np.int32)], (float(random.choice([50, 210])),))
    return grey.astype(np.uint8), points.round(2)


def face(number):
    image, points = render_face(f"{number:03}")
    return cv2.resize(image, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA), points / 4


@pytest.fixture(scope="module", params=[leaf, face])
def objects(request):
    return [request.param(number) for number in range(10)]


def write(folder, objects, y_up=False, turned=(), ignoring=()):
    """Images in `turned` are stored on their side. Those in `ignoring` are annotated so."""
    rows = []
    for number, (pixels, points) in enumerate(objects):
        exif = Image.Exif()
        if number in turned:
            exif[0x0112] = 6
            if number in ignoring:
                points = np.column_stack([points[:, 1], pixels.shape[1] - 1 - points[:, 0]])
            pixels = np.rot90(pixels)
        Image.fromarray(pixels).save(folder / f"{number:02}.jpg", quality=95, exif=exif)
        rows.append((f"{number:02}.jpg", points * (1, -1) + (0, len(pixels)) if y_up else points))
    (folder / "a.csv").write_text(csv_text(rows))


def read(folder, **settings):
    return ingest({"kind": "folder", "root": ".", **settings}, folder)


@pytest.mark.parametrize(
    ("written", "settings", "flags"),
    [
        ({"y_up": True}, {"y_axis": "up"}, "--y-axis up"),
        ({"turned": range(3), "ignoring": range(3)}, {"exif": "ignored"}, "--exif ignored"),
        ({"turned": range(10), "ignoring": range(10)}, {"exif": "ignored"}, "--exif ignored"),
        (
            {"y_up": True, "turned": range(5), "ignoring": range(5)},
            {"y_axis": "up", "exif": "ignored"},
            "--y-axis up --exif ignored",
        ),
    ],
)
def test_a_better_reading_is_named_and_gives_the_points(
    objects, written, settings, flags, tmp_path
):
    write(tmp_path, objects, **written)
    with pytest.raises(InputError, match=rf"\({flags}\)"):
        read(tmp_path)
    found = [face.points for face in read(tmp_path, **settings).faces]
    np.testing.assert_allclose(found, [points for _, points in objects], atol=1e-9)


def test_right_points_pass_and_a_wrong_setting_does_not(objects, tmp_path):
    write(tmp_path, objects, turned=range(4))
    dataset = read(tmp_path)
    assert len(dataset.faces) == 10
    assert "object" not in " ".join(dataset.notes)
    with pytest.raises(InputError, match="`y_axis: down`"):
        read(tmp_path, y_axis="up")
    with pytest.raises(InputError, match="`exif: applied`"):
        read(tmp_path, exif="ignored")


def test_a_default_that_is_written_out_overrules_the_check(tmp_path):
    write(tmp_path, [leaf(number) for number in range(10)], y_up=True)
    assert "better with `y_axis: up`" in read(tmp_path, y_axis="down").notes[0]


def test_one_photo_that_differs_from_the_others_is_left_out(tmp_path):
    write(tmp_path, [leaf(number) for number in range(45)], turned=range(20), ignoring=[7])
    dataset = read(tmp_path)
    assert {f"{n:02}.jpg" for n in range(45)} - {face.image for face in dataset.faces} == {"07.jpg"}
    assert "fit only with `exif: ignored` (1): a.csv, line 9" in " ".join(dataset.notes)


def test_points_that_fit_no_reading_get_a_warning(tmp_path):
    write(tmp_path, [(pixels, points / 3) for pixels, points in map(leaf, range(20))])
    assert "Check that the points lie on the object" in " ".join(read(tmp_path).notes)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_points_and_boxes_turn_as_pillow_turns_the_pixels(orientation):
    stored = np.zeros((20, 30), np.uint8)
    stored[4:9, 11:18], stored[5, 12] = 100, 255
    image = Image.fromarray(stored)
    image.getexif()[0x0112] = orientation
    upright = ImageOps.exif_transpose(image)
    one = Annotation("here", points=np.array([[12.0, 5]]), box=(11, 4, 7, 5))
    turned = Reading("down", "ignored").apply(one, upright.size, orientation)
    assert turned.points.tolist() == np.argwhere(np.array(upright).T == 255).tolist()
    assert turned.box == cv2.boundingRect(np.array(upright))
