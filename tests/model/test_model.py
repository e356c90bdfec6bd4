import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import FrozenInstanceError, replace

import numpy as np
import pytest
from made_up import ACTIVE_SHAPE_METHODS, face, mean_error, model
from PIL import Image

import asmpipe
from asmpipe.io.hdf5 import read_arrays, write_arrays

METHODS = (*ACTIVE_SHAPE_METHODS, "cascade")


@pytest.fixture
def saved(tmp_path):
    model("lbp-divided").save(tmp_path / "model.h5")
    return tmp_path / "model.h5"


@pytest.mark.parametrize("name", METHODS)
def test_a_saved_model_is_the_same_model(tmp_path, name):
    model(name).save(tmp_path / "a b é.h5")
    loaded, (grey, _, box) = asmpipe.load_model(tmp_path / "a b é.h5"), face(20)
    assert loaded.header() == model(name).header()
    for twin in (loaded, pickle.loads(pickle.dumps(loaded))):
        np.testing.assert_array_equal(twin.fit(grey, box).points, model(name).fit(grey, box).points)


@pytest.mark.parametrize("name", METHODS)
def test_threads_share_a_model(name):
    trained, faces = model(name), [face(number) for number in range(20, 26)] * 2

    def locate(one):
        return trained.locate(one[0], [one[2]])[0].points

    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(locate, faces)), list(map(locate, faces)))


def test_a_model_cannot_be_changed(saved):
    loaded = asmpipe.load_model(saved)
    with pytest.raises(FrozenInstanceError):
        loaded.name = "other"
    with pytest.raises(TypeError):
        loaded.about["training"]["seed"] = 1
    with pytest.raises(ValueError, match="read-only"):
        loaded.weights["starts"][0] = 0


def test_damage_anywhere_is_refused_or_harmless(saved):
    whole, rng, refused = saved.read_bytes(), np.random.default_rng(0), 0
    original = asmpipe.load_model(saved)
    for position in [*rng.integers(len(whole), size=60), *rng.integers(8000, size=60)]:
        damaged = bytearray(whole)
        damaged[position] ^= int(rng.integers(1, 256))
        saved.write_bytes(damaged)
        try:
            loaded = asmpipe.load_model(saved)
        except asmpipe.InputError:
            refused += 1
            continue
        assert loaded.header() == original.header()
        np.testing.assert_equal(dict(loaded.weights), dict(original.weights))
    assert refused > 60


@pytest.mark.parametrize("share", [0, 0.001, 0.3, 0.999])
def test_a_truncated_file_is_refused(saved, share):
    saved.write_bytes(saved.read_bytes()[: int(saved.stat().st_size * share)])
    with pytest.raises(asmpipe.InputError, match=r"model\.h5: not an asmpipe model, or a damaged"):
        asmpipe.load_model(saved)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99, "unknown": 1}, "version 99.*Upgrade"),
        ({"format": "other"}, "not an asmpipe model"),
        ({"method_name": "unheard-of"}, "lacks the model's method"),
        ({"method_name": "base"}, "not an asmpipe model"),
    ],
)
def test_another_kind_of_file_is_named_for_what_it_is(saved, change, message):
    header, arrays = read_arrays(saved)
    write_arrays(saved, header | change, arrays)
    with pytest.raises(asmpipe.InputError, match=message):
        asmpipe.load_model(saved)


def test_a_path_and_its_array_give_the_same_face(tmp_path):
    grey, points, _ = face(20)
    Image.fromarray(grey).save(tmp_path / "face.png")
    images = str(tmp_path / "face.png"), grey, np.dstack([grey] * 3) / 255
    found = [model("lbp-divided").locate(image, min_face=150) for image in images]
    assert [len(faces) for faces in found] == [1, 1, 1]
    assert mean_error(found[0][0].points, points) < 6
    for faces in found[1:]:
        np.testing.assert_array_equal(faces[0].points, found[0][0].points)


def test_no_face_is_an_empty_result_but_a_box_always_gives_one():
    wall = np.full((120, 160), 128, np.uint8)
    assert model("asm").locate(wall) == []
    assert model("asm").locate(wall, boxes=[]) == []
    assert len(model("asm").locate(wall, boxes=np.array([[0, 0, 50, 50]] * 2))) == 2


@pytest.mark.parametrize(
    "boxes", [(1, 2, 3, 4), [(1, 2, 3)], [(0, 0, 0, 9)], [(np.nan, 0, 9, 9)], [(0, 0, 9e9, 9)]]
)
def test_a_bad_box_is_refused(boxes):
    with pytest.raises(asmpipe.InputError, match="box"):
        model("asm").locate(face(20)[0], boxes)


def test_a_detection_is_reframed_as_the_training_boxes_were():
    grey = face(20)[0]
    x, y, width, height = model("asm").locate(grey, min_face=150)[0].box
    reframed = replace(model("asm"), reframing=(0.25, 0, 0.5, 1)).locate(grey, min_face=150)
    assert reframed[0].box == pytest.approx((x + width / 2, y, width / 2, height))


def test_a_model_of_other_objects_asks_for_boxes():
    with pytest.raises(asmpipe.InputError, match="needs boxes"):
        replace(model("asm"), detector=None).locate(face(20)[0])


def test_a_model_keeps_the_smallest_face_of_its_run(tmp_path):
    replace(model("asm"), min_face=500).save(tmp_path / "model.h5")
    loaded = asmpipe.load_model(tmp_path / "model.h5")
    assert loaded.locate(face(20)[0]) == []
    assert len(loaded.locate(face(20)[0], min_face=150)) == 1
