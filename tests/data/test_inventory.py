import os

import pytest
from data.sketches import imm58, placed, write_faces, write_image, xml_text

from asmpipe.cli.photos import list_images
from asmpipe.datasets.inventory import take_inventory
from asmpipe.errors import InputError

ENTRY = {"kind": "folder", "root": "."}


@pytest.fixture
def folder(tmp_path):
    write_faces(tmp_path, ["a.png", "more/b.png"], imm58())
    return tmp_path


def inventory(folder):
    return take_inventory("mine", ENTRY, folder, [folder / "results"])


def test_counts(folder):
    found = inventory(folder)
    size = sum(path.stat().st_size for path in folder.rglob("*.png"))
    assert (found.images, found.image_bytes, found.has_boxes) == (2, size, False)
    (folder / "faces.xml").write_text(xml_text([("a.png", placed(imm58(), 0))]))
    assert inventory(folder).has_boxes


def test_every_change_shows(folder):
    def edit_unseen():
        before = (folder / "a.pts").stat()
        (folder / "a.pts").write_text((folder / "a.pts").read_text().replace("1", "2"))
        # File times are coarse, so go on until the change time has moved.
        while (folder / "a.pts").stat().st_ctime_ns == before.st_ctime_ns:
            os.utime(folder / "a.pts")
        os.utime(folder / "a.pts", ns=(before.st_atime_ns, before.st_mtime_ns))

    seen = [inventory(folder).fingerprint]
    for change in (
        edit_unseen,
        lambda: write_image(folder / "c.JPG"),
        lambda: (folder / "scheme.yaml").write_text("mirror: false"),
        lambda: (folder / "boxes.csv").touch(),
        lambda: (folder / "more/b.pts").unlink(),
        lambda: (folder / "a.png").rename(folder / "d.png"),
    ):
        change()
        seen.append(inventory(folder).fingerprint)
    assert len(set(seen)) == len(seen)


def test_results_hidden_files_and_loops_are_passed_over(folder):
    before = inventory(folder)
    for name in ("results/a.png", ".snakemake/a.png", "._a.png", "old/logs/a.png"):
        write_image(folder / name)
    (folder / "old/splits.csv").touch()
    (folder / "notes.md").touch()
    (folder / "more/loop").symlink_to(folder)
    assert inventory(folder) == before


def test_links_are_followed(folder, tmp_path_factory):
    links = tmp_path_factory.mktemp("links")
    (links / "a.png").symlink_to(folder / "a.png")
    (links / "more").symlink_to(folder / "more")
    assert inventory(links).images == 2


@pytest.mark.parametrize(
    ("kind", "hint"),
    [("imm", "imm.dtu.dk"), ("xm2vts", "surrey"), ("300w", "ibug"), ("bioid", "bioid.com")],
)
def test_a_missing_dataset_says_where_to_get_and_put_it(kind, hint, tmp_path):
    with pytest.raises(InputError, match=f"is missing.*{hint}.*{tmp_path}/there"):
        take_inventory(kind, {"kind": kind, "root": "there"}, tmp_path)


def test_caltech_asks_for_landmarks(tmp_path):
    write_image(tmp_path / "image_0001.jpg")
    with pytest.raises(InputError, match="no public landmarks"):
        take_inventory("caltech", {"kind": "caltech", "root": tmp_path}, tmp_path / "elsewhere")


def test_every_usual_image_is_found_beside_links_to_themselves(tmp_path):
    names = ["a.HEIC", "b.heif", "c.avif", "d.gif", "e.jfif"]
    for name in names:
        (tmp_path / name).touch()
    for name in ("loop", "loop.jpg"):
        (tmp_path / name).symlink_to(name)
    assert [image.name for image in list_images([tmp_path]).images] == [*names, "loop.jpg"]


def test_very_deep_folders_are_refused(tmp_path):
    write_image(tmp_path / ("d/" * 64) / "a.png")
    assert len(list_images([tmp_path]).images) == 1
    (tmp_path / ("d/" * 65)).mkdir()
    with pytest.raises(InputError, match=f"^{tmp_path}: folders are nested over 64 deep"):
        list_images([tmp_path])
