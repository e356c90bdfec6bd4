import codecs
import csv
import re
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from data.sketches import SIDE, asf_text, csv_text, xml_text

from asmpipe.errors import InputError
from asmpipe.io.formats import tables, text
from asmpipe.io.formats.asf import read_asf
from asmpipe.io.formats.boxes import read_boxes
from asmpipe.io.formats.dlib_xml import read_dlib_xml
from asmpipe.io.formats.eyes import read_eyes
from asmpipe.io.formats.landmark_csv import read_landmark_csv
from asmpipe.io.formats.pts import format_pts, read_pts
from asmpipe.io.formats.scheme_file import read_scheme_file
from asmpipe.io.formats.tables import csv_line, unguarded, write_csv
from asmpipe.io.formats.xml_file import read_xml
from asmpipe.problems import Problems
from asmpipe.shapes.schemes import Contour, Scheme


def listed(reader, path):
    problems = Problems()
    found = reader(path, problems)
    problems.raise_any()
    return found or []


def only_points(reader):
    return lambda path: np.array([a.points for a in listed(reader, path) if a.points is not None])


def dlib_faces(path, problems):
    return read_dlib_xml(read_xml(path), path, problems)


def ring_of(size):
    return Scheme("ring", size, (Contour("ring", tuple(range(size)), closed=True),))


def boxes_text(points):
    return "image,x,y,width,height\n" + "".join(f"a,{x},{y},9,9\n" for x, y in points)


def eyes_text(points):
    return "".join(f"a_{i} {x} {y} {x + 2000:.3f} {y}\n" for i, (x, y) in enumerate(points))


# A format's writer, its reader, and what separates its fields.
FORMATS = {
    "pts": (format_pts, read_pts, " "),
    "bare pts": (lambda p: "".join(f"{x + 1:.3f} {y + 1:.3f}\n" for x, y in p), read_pts, " "),
    "asf": (lambda p: asf_text(p, ring_of(len(p))), lambda f: read_asf(f).points * SIDE, "\t"),
    "csv": (lambda p: csv_text([("a", p)]), only_points(read_landmark_csv), ","),
    "boxes": (boxes_text, lambda f: [b[:2] for bs in read_boxes(f).values() for b in bs], ","),
    "eyes": (
        eyes_text,
        lambda f: [a.eyes[0] for a in listed(read_eyes, f) if a.eyes is not None],
        " ",
    ),
    "xml": (lambda p: xml_text([("a", p)]), only_points(dlib_faces), None),
}


def as_saved(clean, separator, random):
    """With a random choice of the habits of people and their programs."""

    def sometimes():
        return random.random() < 0.4

    saved = clean
    if separator:
        other = random.choice([separator, "\t", ";", " ; "])
        saved = re.sub(f"(?<=\\S){separator}(?=\\S)", other, saved)
        if other != "," and sometimes():
            saved = saved.replace(".", ",")
        if sometimes():
            saved = "Landmarks of study 12, second pass\n\n" + saved
        if sometimes():
            saved = saved.upper()
    if sometimes():
        saved = saved.replace("\n", " \n\n")
    if sometimes():
        saved = saved.rstrip()
    saved = saved.replace("\n", random.choice(["\n", "\r\n", "\r"]))
    return saved.encode(random.choice(["utf-8", "utf-8-sig", "utf-16"]))


@pytest.mark.parametrize("name", FORMATS)
def test_files_as_people_save_them_read_like_clean_ones(name, tmp_path):
    write, read, separator = FORMATS[name]
    random, path = np.random.default_rng(1), tmp_path / "file"
    for _ in range(120):
        points = np.round(random.uniform(-20, 1500, (random.integers(6, 15), 2)), 3)
        path.write_bytes(as_saved(write(points), separator, random))
        found = np.reshape(read(path), (-1, 2))
        np.testing.assert_allclose(found, points, atol=1e-5, err_msg=repr(path.read_bytes()))


SCHEME = """\
contours:
  - {part: jaw, points: 0-2}
  - {part: mouth, points: [5, 4, 3], closed: yes}
mirror: [[0, 2], [3-4, 6-5]]
eyes: [[0], 1-2]
"""


@pytest.mark.parametrize("name", [*FORMATS, "scheme"])
def test_damaged_files_are_read_or_refused_by_name(name, tmp_path):
    write, read, _ = FORMATS.get(name, (lambda _: SCHEME, lambda f: read_scheme_file(f, 7), ""))
    random, path = np.random.default_rng(2), tmp_path / "damaged"
    clean = write(np.round(random.uniform(1, 60, (4, 2)), 2)).encode()
    debris = [
        b"",
        b"\0",
        b"\xff",
        b'"',
        b"nan",
        b"1e999",
        b"\n",
        b"-",
        b"[",
        b"9" * 5000,
        b",",
        b"&",
    ]
    messages = []
    for _ in range(250):
        start = random.integers(len(clean))
        end = start + random.integers(8)
        path.write_bytes(clean[:start] + debris[random.integers(len(debris))] + clean[end:])
        try:
            read(path)
        except InputError as error:
            messages.append(str(error))
    assert len(messages) > 50
    assert all(message.startswith(str(path)) for message in messages)


def test_pts_is_one_based_and_keeps_hidden_points(tmp_path):
    (path := tmp_path / "a.pts").write_text("version: 1\nn_points: 3\n{\n1 2\n-1 -1\n10.5,7\n}")
    expected = [[0, 1], [np.nan, np.nan], [9.5, 6]]
    np.testing.assert_array_equal(read_pts(path), expected)
    path.write_text(format_pts(np.array(expected)))
    np.testing.assert_array_equal(read_pts(path), expected)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("pts", "n_points: 3\n{\n1 2\n3 4\n}", "says 3 points, but 2 follow"),
        ("pts", "1 2\nnan 4\n", "line 2: 'nan' is not a coordinate"),
        ("pts", "1 2 3\n", "line 1: expected x and y"),
        ("pts", "1O 2\n3 4\n", "line 1: '1O' is not a coordinate"),
        ("asf", "2\n0 0 .1 .1 0 0 1\n0 0 .2 .2 0 0 1\n", "not numbered 0 to 1"),
        ("csv", "image;x0;y0;x1;y1\na;1,234;5;6;7\n", "line 2: '1,234' may have a decimal mark"),
        ("csv", "image,x0,y0,x1,y1\na,1,5,2,5,3,5,4,5\n", "line 2: the header has 5 cells"),
        ("csv", "image,x0,y0,x1,y1\na,1,,3,4\n", "line 2: point 0 has only one of x and y"),
        ("csv", "image,x0,y0,x1,y1,x2\n", "x2 has no y"),
        ("csv", "image,x0,y0,x1,y1,x01\n", "x01 twice"),
        ("csv", "one,two,x0,y0,x1,y1\n", "which column names the images"),
        ("csv", "image,x0,y0,x1,y1\na,1,2,3,4\n\nb,1,2\n", "line 4: the header has 5 cells"),
        (
            "csv",
            'image,x0,y0,x1,y1\n"a",1,2,3,4\n\nc,"1,234.5",2.5,3,4',
            "line 4: '1,234.5' may have",
        ),
        ("csv", "image;x0;y0;x1;y1\na;1.234;5;6;7\n", "line 2: '1.234' may have a decimal mark"),
        ("csv", "image,x0,y0,x1,y1\na,True,2,3,4\n", "line 2: 'True' is not a coordinate"),
        ("csv", "image,x0,y0,x1,y1\n\udc81,1,2,3,4\n", "not text in UTF-8"),
        ("boxes", "image,x,y,width,height\na,1,2,0,4\n", "line 2: a box needs a positive"),
        ("boxes", "image,left,top,right,bottom\n", "no header with the columns"),
        ("eyes", "1 2 3 4\n5 6 7 8\n", "line 1: expected an image's name"),
        ("xml", "<!DOCTYPE d [<!ENTITY a 'b'>]><dataset/>", "XML entities"),
        (
            "xml",
            "<dataset><images>\n<image file='a'><box><part/></box></image></images></dataset>",
            "box 1",
        ),
    ],
)
def test_a_fault_is_named_with_its_line(name, content, message, tmp_path):
    (path := tmp_path / "a").write_text(content, errors="surrogateescape")
    with pytest.raises(InputError, match=message):
        FORMATS[name][1](path)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "a.pts").open("wb") as file:
        file.truncate(text.MAX_BYTES + 1)
    with pytest.raises(InputError, match="larger than 256 MB"):
        read_pts(tmp_path / "a.pts")


@pytest.mark.parametrize(
    "content",
    [
        "name,tag,x00,y00,x01,y01,x02,y02\na,0,1234.5,2,0,0,5,6",
        "x2,x1,x0,y2,y1,y0,File Name\n5,,1234.5,6,,2,a",
        "sep=;\nimage;Nose X;Nose Y;Ear X;Ear Y;Chin X;Chin Y\n;px;px\na;1234,5;2;-1;-1;5;6",
        'image,box_x,box_y,0_x,0_y,1_x,1_y,2_x,2_y\na,9,9,"1234,5",2,,,5,6\n,,,,,,,,',
        "image,center_x,center_y,anchor_x,anchor_y,x0,y0,x1,y1,x2,y2\na,7,7,8,8,1234.5,2,-999,-999,5,6",
        "image,x1,y1,x2,y2,nose_x,nose_y,ear_x,ear_y,chin_x,chin_y\na,7,7,8,8,1234.5,2,NA,NA,5,6",
        'image,note,x0,y0,x1,y1,x2,y2\na,"two,\nlines\n",1234.5,2, , ,5,6,,',
        "image,centre_x,centre_y,a_x,a_y,b_x,b_y,c_x,c_y\na,7,7,1234.5,2,−999.0,3,5,6",
    ],
)
def test_csv_layouts(content, tmp_path):
    (path := tmp_path / "a.csv").write_text(content)
    (face,) = listed(read_landmark_csv, path)
    assert face.image == "a"
    np.testing.assert_array_equal(face.points, [[1234.5, 2], [np.nan, np.nan], [5, 6]])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("rows", [1, 200])
def test_names_keep_their_accents(encoding, rows, tmp_path):
    for name in ["côté n°1", "Müller’s €", "é", "007", "NA"] + ["Ж.png"] * ("utf" in encoding):
        content = "image,participant,x0,y0,x1,y1\n" + f"{name},{name},1,2,3,4\n" * rows
        (path := tmp_path / "a.csv").write_text(content, encoding)
        assert {(a.image, a.subject) for a in listed(read_landmark_csv, path)} == {(name, name)}


def test_every_sheet_of_a_workbook_is_read(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes on the study"])
    for title, row in {
        "one": [7, "NA", 1.25, 2, None, None],
        "two": ["b", 3, 4, "5", 6, 7],
    }.items():
        sheet = workbook.create_sheet(title)
        for cells in ([], ["Title"], ["Image", "Subject", "X0", "Y0", "X1", "Y1"], row):
            sheet.append(cells)
    workbook.save(path := tmp_path / "a.xlsx")
    one, two = listed(read_landmark_csv, path)
    assert (one.image, one.subject, two.subject, two.where) == (
        "7",
        "NA",
        "3",
        f"{path}, two, row 4",
    )
    np.testing.assert_array_equal(
        [one.points, two.points], [[[1.25, 2], [np.nan] * 2], [[4, 5], [6, 7]]]
    )


def test_locates_formats_load_without_pandas():
    modules = "asmpipe.io.formats.boxes, asmpipe.cli.locate"
    code = f"import sys, {modules}; sys.exit('pandas' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("content", ["#LX\tLY\tRX\tRY\n23 11 16 12", "16 12\n23 11"])
def test_eyes_come_ordered_by_x(content, tmp_path):
    (path := tmp_path / "a.eye").write_text(content)
    assert listed(read_eyes, path)[0].eyes.tolist() == [[16, 12], [23, 11]]


def test_text_stays_text_in_a_spreadsheet_and_round_trips(tmp_path):
    names = ["=1+1.jpg", "-a.jpg", "@b", "'=c", "'d", 'e,"f"\r.jpg', "ж.png"]
    rows = [[name, -1.5, np.float32(2), 3, 4] for name in [*names, names[0]]]
    write_csv(path := tmp_path / "boxes.csv", ["image", "x", "y", "width", "height"], rows)
    assert not path.read_bytes().startswith(codecs.BOM_UTF8)
    with path.open(newline="", encoding="utf-8") as file:
        cells = [row[0] for row in csv.reader(file)][1:-1]
    assert not any(cell[0] in "=+-@" for cell in cells)
    assert list(map(unguarded, cells)) == names
    box = (-1.5, 2, 3, 4)
    assert read_boxes(path) == {tmp_path / n: [box] * (1 + (n == names[0])) for n in names}
    assert csv_line(["a", None, np.nan, "-2.50"]) == "a,,,-2.50\n"
    frame = pd.DataFrame({"a": ["=b", None], "n": pd.array([None, 3]), "x": [-0.5, np.nan]})
    assert tables.csv_text(frame) == "a,n,x\n'=b,,-0.5\n,3,\n"


def test_scheme_file(tmp_path):
    (path := tmp_path / "scheme.yaml").write_text(SCHEME)
    assert read_scheme_file(path, 7) == {
        "contours": (
            Contour("jaw", (0, 1, 2)),
            Contour("mouth", (5, 4, 3), closed=True),
            Contour("other", (6,)),
        ),
        "mirror": (2, 1, 0, 6, 5, 4, 3),
        "eyes": ((0,), (1, 2)),
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("eyes: [0, 7]", "'7' is not among the points 0 to 6"),
        ("mirror: [[0, 1], [1, 2]]", "point 1 has two partners"),
        ("eye: [0, 1]", "not eye"),
        ("eyes: [0, 1]\nEyes: [2, 3]", "has a key twice"),
    ],
)
def test_scheme_file_faults(content, message, tmp_path):
    (path := tmp_path / "scheme.yaml").write_text(content)
    with pytest.raises(InputError, match=message):
        read_scheme_file(path, 7)


def test_published_samples(real_data):
    folder = real_data / "samples/formats"
    assert read_pts(folder / "headerless.pts").shape == (68, 2)
    asf = read_asf(folder / "imm_frontal_73.asf")
    assert (len(asf.points), len(asf.contours), asf.contours[0].closed) == (73, 12, True)
    muct = listed(read_landmark_csv, folder / "muct76-opencv.csv")
    assert (len(muct), muct[1].image) == (30, "i000qb-fn")
    assert np.isnan(muct[1].points[15]).all()
