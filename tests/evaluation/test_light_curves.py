from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from report.made_up import EYE_DISTANCE, SHAPE, make_dataset, make_run, with_light

from asmpipe.datasets.faces import Dataset, Face
from asmpipe.evaluation.light_curves import BAD_LIGHTS, chosen_rows, under_each_light
from asmpipe.evaluation.light_errors import LightErrors
from asmpipe.evaluation.relight import side_light
from asmpipe.evaluation.summary import Summary
from asmpipe.geometry.boxes import box_centre
from asmpipe.report.sections.light import light_answer
from asmpipe.shapes.schemes import Scheme
from asmpipe.stages.light_curves import fit_under_lights


def test_each_light_does_what_its_strength_says():
    grey = np.full((160, 160), 200, np.uint8)
    first, *others = under_each_light(grey, SHAPE, SHAPE[3:5], 4)
    images = dict(zip(BAD_LIGHTS, others, strict=True))
    full = side_light(grey, SHAPE, SHAPE[3:5], 4).astype(float)
    assert np.array_equal(first, grey)
    assert np.abs(images["side light", 1.0] - full).max() <= 1
    assert np.abs(images["side light", 0.5] - (full + 200) / 2).mean() < 1.5
    assert images["dimness", 3.0].mean() == pytest.approx(25, abs=0.1)
    assert images["dimness", 3.0].std() == pytest.approx(np.sqrt(1.5**2 + 0.03 * 25), rel=0.05)
    assert set(images["gamma", 2.0].flat) == {round(200**2 / 255)}


def test_the_choice_of_faces_is_seeded_capped_and_spread_over_subjects(tmp_path):
    dataset = make_dataset(tmp_path, subjects=16, shots=5)
    test = dataset.rows("test")
    for most, each in ((32, 2), (16, 1)):
        rows = chosen_rows(dataset, test, 0, most)
        assert list(Counter(dataset.faces[row].subject for row in rows).values()) == [each] * 16
        assert rows == chosen_rows(dataset, test[::-1], 0, most)
        assert rows != chosen_rows(dataset, test, 1, most)


@pytest.mark.parametrize("side", [100, 1000], ids=["cropped", "cropped and shrunk"])
def test_fits_of_a_region_come_back_in_the_images_own_pixels(tmp_path, side):
    """The model finds a bright spot, and its box's centre."""
    grey, box = np.zeros((1800, 2400), np.uint8), (1900 - side / 2, 900 - side / 2, side, side)
    grey[910:931, 1870:1891] = 255
    Image.fromarray(grey).save(tmp_path / "a.bmp")
    true, sizes = np.array([[1880, 920], [1899.5, 899.5]]), []

    def fit(image, box, roll):
        sizes.append(image.size)
        weights, centre = image * (image > 20), box_centre(box)
        spot = [(weights * ticks).sum() / weights.sum() for ticks in np.indices(image.shape)[::-1]]
        return SimpleNamespace(points=[spot, [centre.real, centre.imag]])

    face = Face("a.bmp", tmp_path / "a.bmp", "a", true, np.full((2, 2), np.nan), box, "test")
    dataset = Dataset(Scheme("two", 2, ()), (face,))
    model = SimpleNamespace(fit=fit, scheme=dataset.scheme)
    fits = fit_under_lights(model, dataset, None, [None], "given", (0, 1), 0, 5)
    np.testing.assert_allclose(fits.points[0, 0], true, atol=0.15)
    assert max(sizes) < grey.size / 10


def test_the_sentence_follows_the_data(tmp_path):
    run = make_run(make_dataset(tmp_path), {"asm": (5, 9), "lbp-divided": (3, 9)})
    costs = {"asm": {"side light": 1, "dimness": 9}, "lbp-divided": {"side light": 12}}
    errors = LightErrors(Summary(with_light(run, costs)))
    assert errors.faces == 12
    assert errors.cost("asm", "dimness").value == pytest.approx(100 * 9 / EYE_DISTANCE)
    assert light_answer(errors, "asm")[0] == (
        "Which bad light does LBP withstand, compared with plain ASM?"
        " lbp-divided withstands dimness (+0.0) and gamma (+0.0)."
        " It does not withstand side light (+24.0)."
        " asm withstands side light (+2.0) and gamma (+0.0). It does not withstand dimness (+18.0)."
        " lbp-divided loses clearly less than asm to dimness."
        " lbp-divided loses clearly more than asm to side light."
        " This data cannot tell which of the two loses more to gamma."
    )


def test_a_method_with_no_lead_in_good_light_is_not_said_to_lose_it_to_bad_light(tmp_path):
    run = with_light(make_run(make_dataset(tmp_path), {"elbp": (15, 15)}), {"elbp": {"gamma": 2}})
    text = light_answer(LightErrors(Summary(run)), "elbp")[0]
    assert text.startswith("elbp does not clearly beat the start shape even in good light.")
    assert text.endswith("gamma (+4.0).")
