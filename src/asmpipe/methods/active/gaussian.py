"""The Mahalanobis distance of a 2-D profile (Le and Vo eq. 2), with a low-rank covariance.

A few hundred images cannot fix a 225 × 225 covariance. The leading directions keep their own
variances, and all others share the mean of what is left, as in probabilistic PCA.
"""

import numpy as np

from asmpipe.arrays import Array
from asmpipe.jit import kernel
from asmpipe.methods.active.windows import Windows
from asmpipe.methods.base import Weights


def learn_gaussian(profiles: Array, rank: int) -> dict[str, Array]:
    """From (N, D) profiles, the linear maps of a profile g that its distance needs.

    Row 0 of the filters and biases, added to g · g, gives |g − ḡ|². Each further row gives g − ḡ
    along a leading direction, scaled so that subtracting its square allows for that direction's
    larger variance. What remains is divided by the shared variance.
    """
    mean = profiles.mean(axis=0)
    variances, directions = np.linalg.eigh(np.cov(profiles.T, bias=True))
    rank = min(rank, len(mean) - 1)
    variances, directions = variances[::-1], directions.T[::-1]
    # With fewer images than the rank the other directions have no variance, so it has a floor.
    rest = max(variances[rank:].mean(), 0.01 * variances.mean(), 1e-9)
    discounts = np.sqrt(1 - rest / np.maximum(variances[:rank], rest))
    filters = directions[:rank] * discounts[:, None]
    return {
        "filters": np.vstack([-2 * mean, filters]),
        "biases": np.append(mean @ mean, -filters @ mean),
        "variance": np.array(rest),
    }


def mahalanobis(windows: Windows, queries: Array, weights: Weights) -> Array:
    responses, energies = windows.respond(queries, weights["filters"], weights["biases"])
    return _distances(responses, energies, queries, weights["variance"])


@kernel
def _distances(responses: Array, energies: Array, queries: Array, variances: Array) -> Array:
    distances = np.empty_like(energies)
    for q in range(len(queries)):
        distance = energies[q] + responses[q, 0]
        for f in range(1, responses.shape[1]):
            distance -= responses[q, f] ** 2
        distances[q] = distance / variances[queries[q, 0]]
    return distances
