"""The whole-number convolutions against plain ones in floats."""

import numpy as np
import pytest
from scipy import ndimage
from smooth import smooth_noise

from asmpipe.convnet.contrast import ONE, RADIUS, contrast
from asmpipe.convnet.network import load_convnet, quantised, respond_to

LAYERS = [(3, 2, 16), (3, 1, 20), (3, 2, 48), (1, 1, 5)]  # side, stride, channels


def random_arrays():
    random, arrays, inputs = np.random.default_rng(0), {}, 2
    for k, (side, _, channels) in enumerate(LAYERS):
        filters = random.normal(0, 1.4 / side / inputs**0.5, (channels, side, side, inputs))
        arrays[f"{k}/filters"], arrays[f"{k}/gains"] = quantised(filters)
        arrays[f"{k}/biases"], inputs = random.normal(0, 0.2, channels), -(-channels // 16) * 16
    return arrays | {"strides": np.array([stride for _, stride, _ in LAYERS])}


@pytest.mark.parametrize("shape", [(1, 1), (8, 8), (37, 22), (3, 50)])
def test_a_network_computes_plain_convolutions(shape):
    arrays, image = random_arrays(), smooth_noise((50, 50), 1)[: shape[0], : shape[1]].copy()
    values = contrast(image)[1:-1, 1:-1] / ONE
    for k, (side, stride, _) in enumerate(LAYERS):
        filters = arrays[f"{k}/filters"][..., : values.shape[2]]
        padded = np.pad(np.maximum(values, 0) if k else values, [(side // 2,) * 2] * 2 + [(0, 0)])
        windows = np.lib.stride_tricks.sliding_window_view(padded, (side, side), (0, 1))
        sums = np.einsum("yxcij,oijc->yxo", windows[::stride, ::stride], filters)
        values = sums * arrays[f"{k}/gains"] + arrays[f"{k}/biases"]
    np.testing.assert_allclose(respond_to(load_convnet(arrays), image)[..., :5], values, atol=0.02)


def test_layers_that_do_not_fit_are_refused():
    arrays = random_arrays()
    with pytest.raises(ValueError, match="layer 2"):
        load_convnet(arrays | {"2/filters": arrays["2/filters"][..., :16]})


def test_contrast_compares_a_pixel_with_its_surroundings():
    image = smooth_noise((30, 41), 1)

    def around(values):
        return ndimage.uniform_filter(values, 2 * RADIUS + 1, mode="nearest")

    light = around(image)
    difference = image - light
    faint = 0.7 * difference / (around(abs(difference)) + 0.03 * light + 0.1)
    expected = np.dstack([2.5 * difference / (image + light + 1), faint.clip(-2.5, 2.5)])
    np.testing.assert_allclose(contrast(image)[1:-1, 1:-1] / ONE, expected, atol=0.01)
    assert abs(contrast(image / 10) - contrast(image)).mean() < 0.1 * abs(contrast(image)).mean()
