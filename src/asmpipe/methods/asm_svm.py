"""ASM-SVM (Le and Vo, section 3). Each of its four improvements is a switch.

The fourth is read in two ways: `shrink_descriptor` here, or the search's `shrink_window`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from asmpipe.arrays import Array
from asmpipe.jit import kernel
from asmpipe.methods.active.candidates import Costs
from asmpipe.methods.active.gaussian import learn_gaussian, mahalanobis
from asmpipe.methods.active.method import TrainingFaces
from asmpipe.methods.active.window_method import ClassifierSettings, WindowMethod, labelled, stacked
from asmpipe.methods.active.windows import Windows
from asmpipe.methods.base import Between, Weights


@dataclass(frozen=True)
class Settings(ClassifierSettings):
    sobel: bool  # 3.1: equalised Sobel magnitude, normalised by eq. 5
    canny: bool  # 3.2: the weight c − I of eq. 6
    svm: bool  # 3.3: only candidates that a linear SVM accepts
    shrink_descriptor: bool  # 3.4: halve the profile's side at each finer level
    rank: Annotated[int, Between(0, 100)]  # of the covariance
    c: Annotated[float, Between(1, 100)]  # of eq. 6
    svm_c: Annotated[float, Between(1e-6, 1e3)]  # the SVM's cost of a margin error


class AsmSvm(WindowMethod):
    Settings = Settings

    @property
    def images(self) -> tuple[str, ...]:
        profile = ("sobel",) if self.settings.sobel else super().images
        return (*profile, "canny") if self.settings.canny else profile

    def side(self, level: int) -> int:
        halvings = self.settings.levels - 1 - level if self.settings.shrink_descriptor else 0
        return 2 * max(self.settings.half_length >> halvings, 1) + 1

    def windows(self, image: Array, side: int) -> Windows:
        if self.settings.sobel:
            return Windows(image.astype(np.float32), side, normalise=True)
        return super().windows(image, side)

    def learn(self, faces: TrainingFaces, rng: np.random.Generator) -> Weights:
        landmarks = []
        for profiles in self.profiles(faces, rng, with_negatives=self.settings.svm):
            gate = self._gate(*labelled(profiles)) if self.settings.svm else {}
            landmarks.append(learn_gaussian(profiles[:, 0], self.settings.rank) | gate)
        return stacked(landmarks)

    def _gate(self, samples: Array, on: Array) -> dict[str, Array]:
        """The SVM's plane, in the units of a raw profile."""
        from sklearn.svm import LinearSVC

        mean, spread = samples.mean(axis=0), samples.std() + 1e-9
        svm = LinearSVC(C=self.settings.svm_c, class_weight="balanced", dual=False, tol=1e-2)
        svm.fit((samples - mean) / spread, on)
        normal = svm.coef_ / spread
        return {"svm_normal": normal, "svm_bias": svm.intercept_ - normal @ mean}

    def costs(self, weights: Weights, images: Sequence[Array], level: int) -> Costs:
        windows, size = self.windows(images[0], self.side(level)), len(weights["filters"])

        def f2(queries: Array) -> Array:
            distances = mahalanobis(windows, queries, weights)
            if self.settings.canny:
                _favour_edges(distances, queries, images[1], float(self.settings.c))
            return distances

        ungated = windows.costs(f2, size)
        if not self.settings.svm:
            return ungated
        gate = windows.gate(weights["svm_normal"], weights["svm_bias"])

        def f2_if_accepted(queries: Array) -> Array:
            rows, accepted = gate(queries)
            return _among_rejected(f2(accepted), rows, len(queries))

        gated, none_accepted = windows.costs(f2_if_accepted, size), np.empty(size, np.bool_)

        def gated_costs(points: Array, normals: Array, reach: int) -> Array:
            costs = gated(points, normals, reach)
            if _mark_none_accepted(costs, none_accepted):
                costs[none_accepted] = ungated(points, normals, reach, none_accepted)
            return costs

        return gated_costs


METHOD = AsmSvm


@kernel
def _favour_edges(distances: Array, queries: Array, edges: Array, c: float) -> None:
    for q in range(len(queries)):
        distances[q] *= np.float32(c) - edges[queries[q, 2], queries[q, 1]]


@kernel
def _among_rejected(costs: Array, rows: Array, count: int) -> Array:
    """The accepted queries' costs in their rows, and infinity for the others."""
    every = np.full(count, np.inf, np.float32)
    for k in range(len(rows)):
        every[np.uint64(rows[k])] = costs[k]
    return every


@kernel
def _mark_none_accepted(costs: Array, marks: Array) -> bool:
    """Mark the landmarks whose every candidate was rejected, and say whether there are any."""
    for i in range(len(costs)):
        accepted = False
        for k in range(costs.shape[1]):
            accepted |= costs[i, k] < np.inf
        marks[i] = not accepted
    return bool(marks.any())
