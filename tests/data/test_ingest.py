"""One's own folder, from files to checked faces."""

import os
import shutil

import numpy as np
import pytest
from data import sketches
from data.sketches import asf_text, csv_text, placed, write_faces, write_image, xml_text

from asmpipe.datasets import image_index
from asmpipe.datasets.ingest import ingest
from asmpipe.errors import InputError
from asmpipe.io.formats.pts import format_pts
from asmpipe.shapes.schemes import IBUG68, IMM58, XM2VTS68, Contour, Scheme

NAMES = [f"p{person}_{shot}.png" for person in range(6) for shot in range(2)]
TWENTY = [0, 3, 6, 9, 12, 13, 17, 21, 25, 29, 33, 34, 38, 39, 41, 43, 45, 49, 52, 55]


def read(folder, **settings):
    return ingest({"kind": "folder", "root": folder, **settings}, folder.parent)


def refusal(folder, **settings):
    with pytest.raises(InputError) as error:
        read(folder, **settings)
    return str(error.value)


@pytest.fixture
def faces(tmp_path):
    """Images with no annotation files yet, and twenty points for each."""
    for name in NAMES:
        write_image(tmp_path / name)
    return [(name, placed(sketches.imm58()[TWENTY], name)) for name in NAMES]


@pytest.mark.parametrize(("file", "write"), [("a.csv", csv_text), ("A.XML", xml_text)])
def test_twenty_points_with_some_hidden(file, write, faces, tmp_path):
    for row, (_, points) in enumerate(faces):
        points[row] = np.nan
    (tmp_path / file).write_text(write(faces))
    dataset = read(tmp_path)
    assert [face.image for face in dataset.faces] == NAMES
    np.testing.assert_array_equal([f.points for f in dataset.faces], [p for _, p in faces])
    assert dataset.scheme.mirror == tuple(TWENTY.index(IMM58.mirror[point]) for point in TWENTY)
    assert dataset.scheme.eyes is None
    assert all((face.box is not None) == (write is xml_text) for face in dataset.faces)
    for words in ("12 hidden points", "mirror map was inferred"):
        assert words in " ".join(dataset.notes)


@pytest.mark.parametrize(
    ("scheme", "shape"), [(IBUG68, sketches.ibug68()), (XM2VTS68, sketches.xm2vts68())]
)
def test_68_points_are_told_apart(scheme, shape, tmp_path):
    write_faces(tmp_path, NAMES, shape)
    dataset = read(tmp_path)
    assert dataset.scheme == scheme
    np.testing.assert_allclose(dataset.faces[0].eyes, scheme.eye_centres(placed(shape, NAMES[0])))
    other = "xm2vts68" if scheme is IBUG68 else "ibug68"
    assert f"in {scheme.name}'s order" in refusal(tmp_path, scheme=other)


def test_an_unclear_scheme_is_asked_for(tmp_path):
    shape = sketches.ibug68()
    shape[17:22] = shape[21:16:-1].copy()
    write_faces(tmp_path, NAMES, shape)
    assert "xm2vts68 or ibug68. Set `scheme`" in refusal(tmp_path)
    assert read(tmp_path, scheme="infer").scheme.name == "custom68"


def test_asf_files_give_imms_scheme_or_their_own_contours(faces, tmp_path):
    own = Scheme(
        "own", 20, (Contour("path 0", (0, 1, 2)), Contour("path 1", (*range(3, 20),), True))
    )
    for scheme, rows in ((IMM58, slice(None)), (own, TWENTY)):
        for name, _ in faces:
            points = placed(sketches.imm58()[rows], name)
            (tmp_path / name).with_suffix(".asf").write_text(asf_text(points, scheme))
        dataset = read(tmp_path)
        assert dataset.scheme.contours == scheme.contours
        np.testing.assert_allclose(dataset.faces[-1].points, points, atol=1e-5)


def test_a_scheme_file_is_picked_up_and_checked(faces, tmp_path):
    (tmp_path / "a.csv").write_text(csv_text(faces))
    (tmp_path / "scheme.yaml").write_text("eyes: [5-6, 7-8]\nmirror: false")
    scheme = read(tmp_path).scheme
    assert (scheme.eyes, scheme.mirror) == (((7, 8), (5, 6)), None)
    (tmp_path / "scheme.yaml").write_text("mirror: [[0, 1]]")
    assert "mirror does not take" in refusal(tmp_path)


def test_eyes_are_found_by_name(faces, tmp_path):
    header = "file," + ",".join(
        f"{point}_{axis}" for point in ("left_eye", "right_eye", "left_eyebrow") for axis in "xy"
    )
    rows = csv_text([(name, points[[5, 7, 9]]) for name, points in faces]).partition("\n")[2]
    (tmp_path / "a.csv").write_text(f"{header}\n{rows}")
    assert read(tmp_path).scheme.eyes == ((1,), (0,))


def test_names_as_people_write_them(tmp_path):
    files = ["a/1.png", "b/1.png", "Jose\u0301.png", "jpg/c.png", "D.PNG"]
    written = ["C:\\faces\\a\\1.png", "./b/1.png", "Jos\xe9.png", "c", "d.png"]
    for name in files:
        write_image(tmp_path / name)
    shapes = [placed(sketches.imm58(), name) for name in files]
    (tmp_path / "a.csv").write_text(csv_text(list(zip(written, shapes, strict=True))), "utf-8")
    found = {face.image: face.points for face in read(tmp_path).faces}
    np.testing.assert_array_equal([found[name] for name in files], shapes)
    (tmp_path / "a.csv").write_text(csv_text([("1.png", shapes[0])]))
    assert "line 2: this fits both" in refusal(tmp_path)


def test_annotations_in_a_parallel_folder(tmp_path):
    write_faces(tmp_path / "images", names := ["a/1.png", "b/1.png", "b/2.png"], sketches.imm58())
    shutil.copytree(tmp_path / "images", tmp_path / "labels")
    for path in [*tmp_path.glob("images/*/*.pts"), *tmp_path.glob("labels/*/*.png")]:
        path.unlink()
    expected = [placed(sketches.imm58(), name) for name in names]
    np.testing.assert_allclose([face.points for face in read(tmp_path).faces], expected)


def test_two_sets_of_annotations_need_a_choice(faces, tmp_path):
    (tmp_path / "a.csv").write_text(csv_text(faces))
    (tmp_path / "b.xml").write_text(xml_text(faces[:9]))
    assert len(read(tmp_path).faces) == 12
    (tmp_path / "b.xml").write_text(xml_text([(name, points + 1) for name, points in faces[:9]]))
    assert "several files annotate" in refusal(tmp_path)
    dataset = read(tmp_path, annotations="*.xml")
    assert len(dataset.faces) == 9
    assert "Left out 3 images" in dataset.notes[0]


def test_all_problems_in_files_of_points_come_at_once(tmp_path):
    shape = sketches.imm58()
    write_faces(tmp_path, NAMES, shape)
    (tmp_path / "p0_0.png").write_bytes((tmp_path / "p0_0.png").read_bytes()[:200])
    (tmp_path / "p0_1.pts").unlink()
    (tmp_path / "p1_0.png").unlink()
    (tmp_path / "p1_1.pts").write_text(format_pts(placed(shape[:57], 0)))
    (tmp_path / "p2_0.pts").write_text("1 2\nNaN 3\n")
    (tmp_path / "p2_1.pts").write_text(format_pts(placed(shape[list(IMM58.mirror)], 0)))
    (tmp_path / "p3_0.pts").write_text(format_pts(placed(shape, 0) * 10))
    message = refusal(tmp_path, subject_pattern=r"p(\d)")
    for words in (
        "has 7 problems",
        "p0_0.png: cannot read the image",
        "no annotation (1): p0_1.png",
        "no image (1): p1_0.pts",
        "p1_1.pts: 57 points, where the dataset has 58",
        "p2_0.pts, line 2: 'NaN'",
        "p2_1.pts: the shape is so far",
        "p3_0.pts: most points lie outside",
    ):
        assert words in message


def test_a_bad_row_hides_no_other_problem(faces, tmp_path):
    faces[1][1][3, 0] = np.inf
    faces[2] = faces[2][0], faces[2][1][::-1]
    (tmp_path / "a.csv").write_text(csv_text([*faces[1:], faces[5], ("gone.png", faces[0][1])]))
    message = refusal(tmp_path)
    for words in ("5 problems", "line 2: 'inf'", "line 3: the shape", "p0_0.png", "twice", "gone"):
        assert words in message


def test_a_misspelt_part_is_no_new_point(faces, tmp_path):
    (tmp_path / "a.xml").write_text(xml_text(faces).replace("name='7'", "name='77'", 1))
    assert "box 1 of p0_0.png: no other shape has the part 77" in refusal(tmp_path)


def test_each_face_gets_its_own_box(faces, tmp_path):
    small = faces[0][1] / 3
    (tmp_path / "a.csv").write_text(
        csv_text([(NAMES[0], small), (NAMES[0], small + 35), *faces[1:]])
    )
    rows = ["image,x,y,width,height", f"{NAMES[0]},36,36,20,20", f"{NAMES[0]},1,1,20,20"]
    rows += [f"{name},5,5,50,50" for name in NAMES[1:]]
    (tmp_path / "boxes.csv").write_text("\n".join(rows))
    assert [face.box[0] for face in read(tmp_path).faces[:3]] == [1, 36, 5]
    (tmp_path / "boxes.csv").write_text("\n".join(rows[:2] + rows[3:-1]))
    message = refusal(tmp_path)
    assert "p0_0.png: none of its boxes" in message
    assert "remove it (1): p5_1.png" in message


def test_subjects(faces, tmp_path):
    rows = [(name, "Ann" if row % 2 else "ANN", name[3], p) for row, (name, p) in enumerate(faces)]
    (tmp_path / "a.csv").write_text(csv_text(rows, extra=("Subject", "Shot")))

    def subjects(**settings):
        return {face.subject for face in read(tmp_path, **settings).faces}

    assert subjects() == {"ANN"}
    assert subjects(subject_column="shot") == {"0", "1"}
    assert subjects(subject_pattern=r"^p(\d)") == set("012345")
    assert "lack a subject by the pattern p[0-4] (2): p5_0.png" in refusal(
        tmp_path, subject_pattern="p[0-4]"
    )
    assert "not a regular expression" in refusal(tmp_path, subject_pattern="(")
    assert "which the header lacks" in refusal(tmp_path, subject_column="who")


def test_rare_faults_are_left_out_and_listed_without_the_folders_path(tmp_path):
    names, shape = [f"{n:03}.png" for n in range(90)], sketches.imm58()
    rows = [(name, placed(shape, name)) for name in names]
    for name in names:
        write_image(tmp_path / name)
    rows[1][1][3, 0] = np.inf
    rows[2] = names[2], rows[2][1][list(IMM58.mirror)]
    rows[3] = names[3], rows[3][1] * 10
    (tmp_path / "a.csv").write_text(csv_text(rows[1:]))
    dataset = read(tmp_path)
    assert [face.image for face in dataset.faces] == names[4:]
    notes = " ".join(dataset.notes)
    for words in ("000.png", "a.csv, line 2: 'inf'", "line 3: the shape is", "line 4: most points"):
        assert words in notes
    assert str(tmp_path) not in notes
    (tmp_path / names[4]).write_bytes(b"damaged")
    assert "has 5 problems" in refusal(tmp_path)


def test_other_files_and_asmpipes_own_outputs_block_nothing(tmp_path):
    write_faces(tmp_path, NAMES, sketches.imm58())
    second = placed(sketches.imm58(), "second") / 3
    for name, text in {
        "notes.csv": "who,when\nJosé,Monday\n".encode("cp1252"),
        "binary.csv": b"\x81\xff\0",
        "budget.xlsx": b"not a workbook",
        "broken.xml": b"<a>",
        "p0_0.face2.pts": format_pts(second).encode(),
        "p0_1.face2.pts": (tmp_path / "p0_1.pts").read_bytes(),
    }.items():
        (tmp_path / name).write_bytes(text)
    write_image(tmp_path / "overlays/p0_0.overlay.jpg")
    (tmp_path / "loop.png").symlink_to("loop.png")
    dataset = read(tmp_path)
    assert [face.image for face in dataset.faces] == [NAMES[0], *NAMES]
    assert any(np.allclose(face.points, second, atol=1e-3) for face in dataset.faces[:2])
    assert "budget.xlsx" in " ".join(dataset.notes)
    (tmp_path / "p5_1.pts").unlink()
    assert "broken.xml: not well-formed" in refusal(tmp_path)


def test_a_box_with_no_parts_is_no_face(faces, tmp_path):
    bare = "<box top='1' left='1' width='9' height='9'/></image>"
    (tmp_path / "a.xml").write_text(xml_text(faces).replace("</image>", bare, 2))
    dataset = read(tmp_path)
    assert len(dataset.faces) == 12
    assert "Left out boxes with no parts (2): p0_0.png, p0_1.png." in dataset.notes


def test_where_nothing_is_readable_the_files_are_named(faces, tmp_path):
    for name in ("a.mat", "b.mat", "c.nts"):
        (tmp_path / name).write_text("{}")
    assert "Found: a.mat and 1 like it, c.nts." in refusal(tmp_path)
    (tmp_path / "cvat.xml").write_text("<annotations/>")
    assert "cvat.xml, a.mat, b.mat, c.nts" in refusal(tmp_path)


@pytest.mark.parametrize("layout", ["beside", "parallel", "table"])
def test_repeated_names_cost_no_more_than_other_names(layout, tmp_path, monkeypatch):
    """Counts the names that are compared, since times vary with the machine's load."""
    calls, folded, counts = [], image_index.folded, []
    monkeypatch.setattr(image_index, "folded", lambda text: calls.append(0) or folded(text))
    for people in (6, 60):
        root, names = tmp_path / str(people), [f"s{n // 2}/{n % 2}.png" for n in range(2 * people)]
        write_faces(root / "images", names, sketches.imm58())
        for file in list(root.rglob("*.pts")) if layout != "beside" else ():
            hidden = "labels" if layout == "parallel" else ".unused"
            os.renames(file, root / hidden / file.relative_to(root / "images"))
        if layout == "table":
            (root / "a.csv").write_text(csv_text([(n, placed(sketches.imm58(), n)) for n in names]))
        calls.clear()
        for face in read(root).faces:
            name = face.image.removeprefix("images/")
            np.testing.assert_allclose(face.points, placed(sketches.imm58(), name))
        counts.append(len(calls))
    assert 0 < counts[1] <= 10.5 * counts[0]


def test_group_photos_in_dlibs_xml(real_data):
    dataset = read(real_data / "samples/imglab")
    assert (dataset.scheme, len(dataset.faces)) == (IBUG68, 43)
    assert dataset.faces[0].box == (194, 90, 37, 37)
