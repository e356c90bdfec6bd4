"""Recognising schemes, inferring them, and finding shapes in the wrong order."""

import numpy as np
import pytest
from data import sketches
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import pdist, squareform

from asmpipe.arrays import as_complex, as_points
from asmpipe.datasets.scheme_choice import choose_scheme
from asmpipe.io.formats.annotation import Annotation
from asmpipe.io.formats.asf import read_asf
from asmpipe.io.formats.landmark_csv import read_landmark_csv
from asmpipe.io.formats.pts import read_pts
from asmpipe.problems import Problems
from asmpipe.shapes.inference import infer_contours, infer_mirror
from asmpipe.shapes.outliers import misordered
from asmpipe.shapes.procrustes import generalised_procrustes
from asmpipe.shapes.recognition import Likeness, _detour, likeness, muct76
from asmpipe.shapes.schemes import IBUG68, IMM58, XM2VTS68

DRAWN = {IBUG68: sketches.ibug68(), XM2VTS68: sketches.xm2vts68(), IMM58: sketches.imm58()}
each_scheme = pytest.mark.parametrize("scheme", DRAWN, ids=lambda scheme: scheme.name)


def mean_of(*shapes):
    return generalised_procrustes(np.array(shapes))[0]


def turned(shape, degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return shape @ [[cos, sin], [-sin, cos]]


@each_scheme
def test_a_scheme_is_known_by_its_geometry(scheme):
    shape = DRAWN[scheme]
    assert likeness(scheme, mean_of(turned(shape, 30))) is Likeness.SAME
    assert likeness(scheme, mean_of(shape[:, ::-1])) is Likeness.REFLECTED
    assert likeness(scheme, mean_of(np.random.default_rng(0).permutation(shape))) is Likeness.OTHER


def test_the_count_does_not_decide():
    assert likeness(IBUG68, mean_of(DRAWN[XM2VTS68])) is Likeness.OTHER
    assert likeness(XM2VTS68, mean_of(DRAWN[IBUG68])) is Likeness.OTHER
    one_brow_backwards = DRAWN[IBUG68].copy()
    one_brow_backwards[17:22] = DRAWN[IBUG68][21:16:-1]
    assert likeness(IBUG68, mean_of(one_brow_backwards)) is Likeness.NEAR


def test_mucts_eyelid_points_are_joined_up_in_any_order():
    lids = sketches.ring(-0.42, 0, 0.17, 0.07, 8)[1::2]
    extra = np.random.default_rng(0).permutation(np.vstack([lids, sketches.flipped(lids)]))
    shape = np.vstack([DRAWN[XM2VTS68], extra])
    scheme = muct76(mean_of(shape))
    assert likeness(scheme, mean_of(shape)) is Likeness.SAME
    np.testing.assert_allclose(shape[list(scheme.mirror)], sketches.flipped(shape), atol=1e-9)
    left_eye = shape[list(scheme.contours[3].points)]
    np.testing.assert_allclose(left_eye, sketches.ring(-0.42, 0, 0.17, 0.07, 8), atol=1e-9)


@each_scheme
@pytest.mark.parametrize("degrees", [0, 15])
def test_the_mirror_map_is_inferred(scheme, degrees):
    assert infer_mirror(mean_of(turned(DRAWN[scheme], degrees))) == scheme.mirror


def test_an_asymmetric_shape_is_not_mirrored():
    assert infer_mirror(mean_of(DRAWN[IMM58][::3])) is None


def test_contours_are_inferred():
    line = sketches.arc(0, 0, 5, 4, 180, 0, 9)
    shape = np.vstack(
        [line, sketches.ring(-2, -3, 1, 0.6, 6), sketches.ring(2, -3, 1, 0.6, 8), [[0, 2]]]
    )
    found = [(c.points[0], c.points[-1], c.closed) for c in infer_contours(mean_of(shape))]
    assert found == [(0, 8, False), (9, 14, True), (15, 22, True), (23, 23, False)]


def spoil(shapes, scheme):
    """The first five get another order."""
    shapes, mirror = shapes.copy(), np.array(scheme.mirror)
    eyes = scheme.parts()["eyes"]
    shapes[0] = shapes[0, mirror]
    shapes[1] = np.random.default_rng(0).permutation(shapes[1])
    shapes[2] = shapes[2, :, ::-1]
    shapes[3, eyes] = shapes[3, mirror[eyes]]
    shapes[4, [0, mirror[0]]] = shapes[4, [mirror[0], 0]]
    return shapes


@each_scheme
def test_misordered_shapes_are_found_among_rotated_and_partly_hidden_ones(scheme):
    shapes = np.array([turned(sketches.placed(DRAWN[scheme], i), 7 * i) for i in range(30)])
    shapes[5:][np.random.default_rng(0).random((25, scheme.size)) < 0.2] = np.nan
    assert np.flatnonzero(misordered(spoil(shapes, scheme))).tolist() == [0, 1, 2, 3, 4]


def test_real_faces_are_recognised_and_only_spoilt_ones_refused(real_data):
    muct = read_landmark_csv(real_data / "samples/formats/muct76-opencv.csv", Problems())
    sets = {
        IMM58: [read_asf(path).points * (4, 3) for path in sorted(real_data.glob("imm/*.asf"))],
        IBUG68: [read_pts(path) for path in sorted(real_data.glob("300w/helen/*/*.pts"))],
        XM2VTS68: [face.points for face in muct],
    }
    for scheme, shapes in sets.items():
        mean = mean_of(*shapes)
        same = [s for s in sets if s.size == len(mean) and likeness(s, mean) is Likeness.SAME]
        assert same == [scheme]
        assert np.flatnonzero(misordered(spoil(np.array(shapes), scheme))).tolist() == [*range(5)]
    for scheme in (IMM58, IBUG68):
        assert infer_mirror(mean_of(*sets[scheme])) == scheme.mirror


@pytest.mark.parametrize("degrees", [0, -6, 30, -40, 90])
@pytest.mark.parametrize("scheme", [None, "ibug68", "infer"])
def test_leaning_shapes_are_not_mirrored(degrees, scheme):
    shape = as_points(as_complex(DRAWN[IBUG68]) * np.exp(1j * np.radians(degrees)))
    entry = {"kind": "folder", "scheme": scheme}
    notes = []
    chosen = choose_scheme(entry, None, np.array([shape, 2 * shape]), Annotation("here"), notes)
    assert (chosen.mirror == IBUG68.mirror) if abs(degrees) < 10 else (chosen.mirror is None)
    assert any("does not mirror" in note for note in notes) == (abs(degrees) > 10)


def test_a_detour_is_measured_against_the_shortest_tree():
    line = np.random.default_rng(0).normal(size=(17, 2))
    tree = minimum_spanning_tree(squareform(pdist(line))).sum()
    length = np.hypot(*np.diff(line, axis=0).T).sum()
    assert _detour(line) == pytest.approx(length / tree, rel=1e-4)
