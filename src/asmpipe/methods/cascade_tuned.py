"""`cascade-tuned`: a trained cascade, adapted to other images and perhaps to other points.

The parent stays as it is. A linear map turns its points into the new ones, and a few new stages
refine those. See docs/cascade.md.
"""

from collections.abc import Sequence

import numpy as np

from asmpipe.arrays import Array, as_complex
from asmpipe.errors import InputError
from asmpipe.features.view import View
from asmpipe.geometry.similarity import pose
from asmpipe.io.hdf5 import grouped
from asmpipe.methods.base import Weights
from asmpipe.methods.cascade import Cascade, Search, first_weights
from asmpipe.methods.regression.confidence import uncalibrated
from asmpipe.methods.regression.fitting import Crop, CropPredictor
from asmpipe.methods.regression.kernels import PackedOctaves
from asmpipe.methods.regression.placement import Placement
from asmpipe.methods.regression.tuned import PARENT, MappedParent, TunedPredictor, any_cascade
from asmpipe.shapes.pca import complete
from asmpipe.shapes.point_map import PointMap
from asmpipe.shapes.schemes import Scheme

# A fit takes only a share of the new stages' move. The evaluation faces estimate that share, which
# is drawn towards the usual one as if PRIOR_FACES more faces had shown that.
USUAL_SHARE, PRIOR_FACES = 0.4, 2
OUTLIER = 3.0  # a face that the map misses by this many times the median is left out of its fit


class CascadeTuned(Cascade):
    needs_parent = True
    bend = 0.8  # the parent knows the usual shapes, so the new stages can afford unusual ones

    def train(self, views: Sequence[View], shapes: Array, scheme: Scheme, seed: int) -> Weights:
        raise InputError("cascade-tuned needs a model to start from")

    def train_from(
        self, start: Weights, views: Sequence[View], shapes: Array, scheme: Scheme, seed: int
    ) -> Weights:
        weights = first_weights(views, shapes, scheme) | grouped(PARENT, start)
        weights |= _point_maps(any_cascade(start), Placement.from_arrays(weights), views, shapes)
        parent, mean_shape = MappedParent(weights), Placement.from_arrays(weights).start

        def first_shape(octaves: PackedOctaves) -> Array:
            return parent.forward(parent.attempt(octaves, mean_shape).shape)

        trainer = self._trained_stages(weights, views, shapes, scheme, seed, first_shape)
        untuned = {"share": np.array([USUAL_SHARE]), "calibration": uncalibrated(scheme.size)}
        return weights | trainer.arrays() | untuned

    def predictor(self, weights: Weights, scheme: Scheme) -> TunedPredictor:
        return TunedPredictor(weights)

    def calibrate(
        self,
        weights: Weights,
        search: Search,
        views: Sequence[View],
        shapes: Array,
        scheme: Scheme,
        seed: int,
    ) -> Weights:
        """Also learns how far to trust the new stages, which only unseen faces can tell."""
        whole = TunedPredictor({**weights, "share": np.ones(1)})
        moves, wanted = [], []
        for view, truth in zip(views, shapes, strict=True):
            crop, attempt = whole.first_attempt(view)
            start, end = (as_complex(crop.in_image(s)) for s in (attempt.start, attempt.shape))
            moves.append((end - start) / crop.step)
            wanted.append((as_complex(truth) - start) / crop.step)
        share = best_share(np.array(moves), np.array(wanted))
        share += (USUAL_SHARE - share) * PRIOR_FACES / (PRIOR_FACES + len(views))
        weights = {**weights, "share": np.array([share])}
        return super().calibrate(weights, search, views, shapes, scheme, seed)


def best_share(moves: Array, wanted: Array) -> float:
    """From 0 to 1: the share of the complex `moves` that ends nearest to the `wanted` ones."""
    shares = np.linspace(0, 1, 21)
    return shares[np.argmin([np.nansum(np.abs(share * moves - wanted)) for share in shares])]


def _point_maps(
    parent: CropPredictor, placement: Placement, views: Sequence[View], shapes: Array
) -> dict[str, Array]:
    """The maps between the two schemes, and a placement whose crop suits the parent."""
    truths = as_complex(complete(shapes))
    turns, shifts = np.array([pose(truth, placement.mean) for truth in truths]).T[..., None]
    fits = np.array([as_complex(parent.fit(view, [Search(0)])[0].points) for view in views])
    # The boxes may be framed unlike the parent's, so it fits again from where its points belong.
    usual = np.median(((fits - shifts) / turns).view(float), axis=0).view(complex)
    across, centre = pose(usual, parent.placement.mean)
    for row, view in enumerate(views):
        turn, shift = across * turns[row, 0], centre * turns[row, 0] + shifts[row, 0]
        crop = Crop.of(view, shift, abs(turn))
        start = parent.placement.turned(turn / abs(turn))
        fits[row] = as_complex(crop.in_image(parent.attempt(crop.octaves, start).shape))

    rough = PointMap.learn(fits, truths, usual)
    misses = np.abs((list(map(rough, fits)) - truths) / turns).mean(axis=1)
    sound = misses <= OUTLIER * np.median(misses)
    forward = PointMap.learn(fits[sound], truths[sound], usual)
    back = PointMap.learn(truths[sound], fits[sound], placement.mean)
    maps = grouped("map", forward.arrays()) | grouped("map_back", back.arrays())
    return maps | placement.widened(max(abs(across), 1)).arrays()


METHOD = CascadeTuned
