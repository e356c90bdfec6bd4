"""An Active Shape Model: a shape model, start shapes, and local appearance at each level.

A method built on this says which feature images it needs, what it learns from them, and what a
candidate position costs.
"""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np

from asmpipe.arrays import Array
from asmpipe.features.face_crop import LEVELS, to_frame, to_level
from asmpipe.features.view import PYRAMID, Features, View
from asmpipe.io.hdf5 import grouped, subgroup
from asmpipe.jit import read_only
from asmpipe.methods.active.candidates import Costs, contour_normals
from asmpipe.methods.active.search import Search, ShapeSearch
from asmpipe.methods.base import Between, Method, Weights
from asmpipe.shapes.pca import ShapeModel, complete
from asmpipe.shapes.schemes import Scheme


@dataclass(frozen=True)
class ShapeSettings:
    levels: Annotated[int, Between(1, LEVELS)]  # that are trained. L must be less
    variance: Annotated[float, Between(0.5, 1)]  # the share that the shape modes explain
    mirror: bool  # also train on mirrored images
    poses: Annotated[int, Between(0, 32)]  # further start shapes, for `many_starts`


@dataclass(frozen=True)
class TrainingFace:
    """One training face at one level. A hidden point has a likely position but is not `visible`."""

    images: Sequence[Array]
    points: Array
    normals: Array
    visible: Array


@dataclass(frozen=True)
class TrainingFaces:
    """The training faces at one level, read one at a time so that memory stays flat."""

    views: Sequence[View]
    shapes: Array  # in the face crop: one for each view, then any for their mirror images
    visible: Array
    neighbours: Array
    features: Sequence[str]
    level: int

    def __len__(self) -> int:
        return len(self.shapes)

    def __iter__(self) -> Iterator[TrainingFace]:
        for index, shape in enumerate(self.shapes):
            if index < len(self.views):
                images = [self.views[index].feature(name, self.level) for name in self.features]
            else:
                grey = self.views[index - len(self.views)].feature(PYRAMID, self.level)
                mirrored = Features(grey[:, ::-1].copy())
                images = [mirrored[name] for name in self.features]
            points = to_level(shape, self.level)
            normals = contour_normals(points, self.neighbours)
            yield TrainingFace(images, points, normals, self.visible[index])


class ActiveShapeMethod(Method):
    Search: ClassVar[type] = Search
    square: ClassVar[bool] = False  # candidates lie over a square, not along the normal

    @property
    @abstractmethod
    def images(self) -> tuple[str, ...]:
        """The names of the feature images that `learn` and `costs` get."""

    @abstractmethod
    def learn(self, faces: TrainingFaces, rng: np.random.Generator) -> Weights:
        """The appearance of each landmark at one level."""

    @abstractmethod
    def costs(self, weights: Weights, images: Sequence[Array], level: int) -> Costs:
        """What candidates cost in one face's images of one level."""

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.images + ((PYRAMID,) if self.settings.mirror else ())))

    def check(self, search: Any) -> str | None:
        if self.settings.levels <= search.L:
            return f"L is {search.L}, so train.levels must be at least {search.L + 1}"
        if search.many_starts and not self.settings.poses:
            return "many_starts needs train.poses above 0"
        return None

    def training_shapes(self, views: Sequence[View], shapes: Array, scheme: Scheme) -> Array:
        """The shapes in their face crops and then, with `mirror`, their mirror images."""
        shapes = np.array([to_frame(s, view.box) for s, view in zip(shapes, views, strict=True)])
        if self.settings.mirror and scheme.mirror:
            shapes = np.concatenate([shapes, shapes[:, list(scheme.mirror)] * (-1, 1)])
        return shapes

    def train(self, views: Sequence[View], shapes: Array, scheme: Scheme, seed: int) -> Weights:
        shapes = self.training_shapes(views, shapes, scheme)
        visible, shapes = ~np.isnan(shapes[..., 0]), complete(shapes)
        weights = ShapeModel.learn(shapes, self.settings.variance).arrays()
        weights["starts"] = _start_shapes(shapes, self.settings.poses, seed)
        for level in range(self.settings.levels):
            faces = TrainingFaces(views, shapes, visible, scheme.neighbours(), self.images, level)
            learned = self.learn(faces, np.random.default_rng([seed, level]))
            weights |= grouped(f"level{level}", learned)
        return weights

    def predictor(self, weights: Weights, scheme: Scheme) -> ShapeSearch:
        weights = {name: read_only(array) for name, array in weights.items()}
        levels = [subgroup(weights, f"level{level}") for level in range(self.settings.levels)]

        def level_costs(view: View, level: int) -> Costs:
            images = [view.feature(name, level) for name in self.images]
            return self.costs(levels[level], images, level)

        shape_model = ShapeModel.from_arrays(weights)
        starts = weights["starts"]
        return ShapeSearch(shape_model, starts, scheme.neighbours(), self.square, level_costs)


def _start_shapes(shapes: Array, poses: int, seed: int) -> Array:
    """The mean of the shapes as they lie in their boxes, then the means of `poses` clusters."""
    mean = shapes.mean(axis=0, keepdims=True)
    if not poses:
        return mean
    from sklearn.cluster import KMeans

    clusters = KMeans(min(poses, len(shapes)), n_init=4, random_state=seed)
    centres = clusters.fit(shapes.reshape(len(shapes), -1)).cluster_centers_
    return np.concatenate([mean, centres.reshape(-1, *shapes.shape[1:])])
