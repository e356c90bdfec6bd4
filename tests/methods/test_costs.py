"""Each method's fast costs against the paper's definition, written out slowly."""

import numpy as np
import pytest
from made_up import face, model, train
from methods.definitions import derivative_profile, histogram, label_profile, quadrants, window
from sklearn.decomposition import PCA

from asmpipe.features.face_crop import to_frame, to_level
from asmpipe.features.view import ImageView
from asmpipe.io.hdf5 import subgroup
from asmpipe.methods.active.candidates import PixelCosts, best_moves, contour_normals
from asmpipe.methods.active.gaussian import learn_gaussian, mahalanobis
from asmpipe.methods.active.windows import Windows

LEVEL, REACH = 1, 3
LANDMARKS = range(0, 68, 9)


def compare(trained, oracle, rtol=2e-3, atol=1e-3):
    """Over a walk of short and long steps, so that kept histograms and costs are reused."""
    grey, points, box = face(20)
    images = [ImageView(grey, box).feature(name, LEVEL) for name in trained.method.images]
    weights = subgroup(trained.weights, f"level{LEVEL}")
    costs = trained.predictor.level_costs(ImageView(grey, box), LEVEL)
    rng = np.random.default_rng(0)
    steps = range(-REACH, REACH + 1)
    for spread in (0, 1, 1, 12, 0):
        at = to_level(to_frame(points, box), LEVEL) + rng.uniform(-spread, spread, (68, 2))
        normals = contour_normals(at, trained.scheme.neighbours())
        found = costs(at, normals, REACH)
        for i in LANDMARKS:
            moves = [k * normals[i] for k in steps]
            if trained.method.square:
                moves = [(dx, dy) for dx in steps for dy in steps]
            own = {name: array[i].astype(float) for name, array in weights.items()}
            expected = oracle(images, own, at[i] + np.array(moves), normals[i])
            np.testing.assert_allclose(found[i], expected, rtol=rtol, atol=atol)


def chi_square(regions, mean):
    counts = histogram(regions)
    used = counts + mean > 0
    return ((counts - mean)[used] ** 2 / (counts + mean)[used]).sum()


def test_asm():
    def oracle(images, weights, candidates, normal):
        for point in candidates:
            residual = derivative_profile(images[0], point, normal) - weights["mean"]
            yield residual @ weights["precision"] @ residual

    compare(model("asm"), lambda *arguments: list(oracle(*arguments)))


def test_lbp_profile():
    def oracle(images, weights, candidates, normal):
        profiles = [label_profile(images[0][0], point, normal) for point in candidates]
        return [chi_square([profile], weights["mean"]) for profile in profiles]

    compare(model("lbp-profile"), oracle)


@pytest.mark.parametrize("name", ["lbp-square", "lbp-divided", "elbp"])
def test_square_histograms(name):
    def regions(square):
        return [square] if name == "lbp-square" else quadrants(square)

    def oracle(images, weights, candidates, _):
        assert weights["mean"].sum() == pytest.approx(25 * 25 * (6 if name == "elbp" else 1))
        return [chi_square(regions(window(images[0], p, 12)), weights["mean"]) for p in candidates]

    compare(model(name), oracle)


def sigmoid_profiles(image, candidates, trained):
    half, q = trained.settings["half_length"], trained.settings["sigmoid_q"]
    profiles = np.array([window(image, p, half).ravel() for p in candidates], float)
    return profiles / (profiles + q)


def distances(profiles, weights):
    centred = profiles + weights["filters"][0] / 2
    whitened = centred @ weights["filters"][1:].T
    return ((centred**2).sum(axis=1) - (whitened**2).sum(axis=1)) / weights["variance"]


def test_asm_2d():
    trained = model("asm-2d")
    compare(
        trained,
        lambda images, weights, at, _: distances(sigmoid_profiles(images[0], at, trained), weights),
        rtol=0.02,
    )


def test_asm_2d_with_normalised_windows():
    def oracle(images, weights, candidates, _):
        profiles = np.sqrt([window(images[0], p, 5).ravel().astype(float) for p in candidates])
        return distances(profiles / (profiles.mean(axis=1, keepdims=True) + 1e-3), weights)

    compare(train("asm-2d", {"normalise": True}), oracle, rtol=0.02)


def test_mlp_asm():
    trained = model("mlp-asm")

    def oracle(images, weights, candidates, _):
        profiles = sigmoid_profiles(images[0], candidates, trained)
        hidden = np.maximum(profiles @ weights["filters"].T + weights["biases"], 0)
        return -(hidden @ weights["output"][:-1] + weights["output"][-1])

    compare(trained, oracle)


@pytest.mark.parametrize("off", [None, "sobel", "canny", "svm"])
def test_asm_svm_and_each_of_its_switches(off):
    trained = train("asm-svm", {off: False, "c": 3.0}) if off else model("asm-svm")
    gates = set()

    def oracle(images, weights, candidates, _):
        profiles = np.array([window(images[0], p, 5).ravel() for p in candidates], float)
        profiles /= profiles.mean(axis=1, keepdims=True) + 1e-3
        if off == "sobel":
            profiles = sigmoid_profiles(images[0], candidates, trained)
        f2 = distances(profiles, weights)
        if off != "canny":
            f2 *= [trained.settings["c"] - window(images[1], p, 0).item() for p in candidates]
        if off == "svm":
            return f2
        accepted = profiles @ weights["svm_normal"][0] + weights["svm_bias"] > 0
        gates.add(accepted.any())
        return np.where(accepted, f2, np.inf) if accepted.any() else f2

    compare(trained, oracle, rtol=0.02)
    assert gates == (set() if off == "svm" else {True, False})


def test_the_descriptor_shrinks_towards_the_fine_level():
    settings = {"shrink_descriptor": True, "levels": 3, "half_length": 7, "svm": False}
    weights = train("asm-svm", settings).weights
    assert [weights[f"level{n}/filters"].shape[-1] for n in (2, 1, 0)] == [15**2, 7**2, 3**2]


def test_the_low_rank_distance_is_that_of_probabilistic_pca():
    rng = np.random.default_rng(1)
    profiles = rng.normal(size=(4000, 25)) @ (np.eye(25) + rng.normal(size=(25, 25)) / 5) + 3
    oracle = PCA(6).fit(profiles)
    weights = {k: np.float32([v]) for k, v in learn_gaussian(profiles, 6).items()}
    image = rng.normal(3, 1, (30, 30)).astype(np.float32)
    queries = np.int64([[0, x, y] for x in (4, 20) for y in (9, 10, 11, 3, 25)])
    centred = np.array([window(image, q[1:], 2).ravel() for q in queries]) - oracle.mean_
    expected = np.einsum("qa,ab,qb->q", centred, oracle.get_precision(), centred)
    found = mahalanobis(Windows(image, 5, normalise=False), queries, weights)
    np.testing.assert_allclose(found, expected, rtol=2e-3)


def test_no_pixel_is_scored_twice_and_a_shared_slot_is_not_mistaken():
    scored = []

    def score(queries):
        scored.extend(map(tuple, queries))
        return np.float32(1000 * queries[:, 1] + queries[:, 2])

    costs, normals = PixelCosts(score, 1, 200, 5, square=True), np.zeros((1, 2))
    for x in (50.0, 51.0, 50.0):
        costs(np.array([[x, 60]]), normals, 2)
    assert len(scored) == len(set(scored)) == 30
    assert costs(np.array([[82.0, 60]]), normals, 0) == 82_060
    assert costs(np.array([[-40.0, 999]]), normals, 0) == 5_194


def test_the_cheapest_move_wins_and_ties_stay_put():
    costs = np.float32([[5, 5, 5, 5, 5], [1, 5, 5, 1, 5], [9, 9, 9, 9, 0], [np.inf] * 5])
    targets, central = best_moves(costs, np.zeros((4, 2)), np.tile([0.0, 1.0], (4, 1)), 2, False)
    assert targets.tolist() == [[0, 0], [0, 1], [0, 2], [0, 0]]
    assert central == 0.75


def test_normals_of_a_circle_are_radial():
    angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    neighbours = np.column_stack([np.roll(range(12), 1), np.roll(range(12), -1)])
    np.testing.assert_allclose(contour_normals(40 * circle, neighbours), -circle, atol=1e-12)
