"""MLP-ASM, Le and Vo's comparison method: a small perceptron scores the classical 2-D profile."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from asmpipe.arrays import Array
from asmpipe.jit import kernel
from asmpipe.methods.active.candidates import Costs
from asmpipe.methods.active.method import TrainingFaces
from asmpipe.methods.active.window_method import ClassifierSettings, WindowMethod, labelled, stacked
from asmpipe.methods.base import Between, Weights


@dataclass(frozen=True)
class Settings(ClassifierSettings):
    hidden: Annotated[int, Between(1, 128)]  # rectified units
    penalty: Annotated[float, Between(0, 1e4)]  # on the squared weights
    steps: Annotated[int, Between(1, 10_000)]  # of L-BFGS


class MlpAsm(WindowMethod):
    Settings = Settings

    def learn(self, faces: TrainingFaces, rng: np.random.Generator) -> Weights:
        landmarks = self.profiles(faces, rng, with_negatives=True)
        return stacked([self._perceptron(*labelled(each), rng) for each in landmarks])

    def _perceptron(self, samples: Array, on: Array, rng: np.random.Generator) -> dict[str, Array]:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPClassifier

        network = MLPClassifier(
            (self.settings.hidden,),
            solver="lbfgs",
            alpha=self.settings.penalty,
            max_iter=self.settings.steps,
            random_state=int(rng.integers(2**31)),
        )
        mean = samples.mean(axis=0)
        # Stopping early is part of the regularisation.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(samples - mean, on)
        filters = network.coefs_[0].T
        return {
            "filters": filters,
            "biases": network.intercepts_[0] - filters @ mean,
            "output": np.append(network.coefs_[1], network.intercepts_[1]),
        }

    def costs(self, weights: Weights, images: Sequence[Array], level: int) -> Costs:
        windows = self.windows(images[0], self.side(level))

        def score(queries: Array) -> Array:
            hidden, _ = windows.respond(queries, weights["filters"], weights["biases"])
            return _log_odds_against(hidden, queries, weights["output"])

        return windows.costs(score, len(weights["filters"]))


METHOD = MlpAsm


@kernel
def _log_odds_against(hidden: Array, queries: Array, output: Array) -> Array:
    costs = np.empty(len(queries), np.float32)
    for q in range(len(queries)):
        log_odds = output[queries[q, 0], -1]
        for unit in range(hidden.shape[1]):
            log_odds += max(hidden[q, unit], np.float32(0)) * output[queries[q, 0], unit]
        costs[q] = -log_odds
    return costs
