"""Where a landmark may move in one iteration, and which move it takes.

Along the normal, candidate k of 2r + 1 lies k − r pixels from the landmark. Over a square, the
(2r + 1)² candidates are whole pixels, column by column. A cost array is (landmarks, candidates).
"""

from collections.abc import Callable

import numpy as np

from asmpipe.arrays import Array
from asmpipe.jit import kernel

Costs = Callable[[Array, Array, int], Array]
"""From (n, 2) points of a level, their (n, 2) normals and the reach r, to float32 costs."""

MEMO_SIDE = 32
MAX_REACH = (MEMO_SIDE - 1) // 2


@kernel
def contour_normals(points: Array, neighbours: Array) -> Array:
    """Unit normals to the chord between each point's neighbours. A lone point's is horizontal."""
    normals = np.empty_like(points)
    for i in range(len(points)):
        dx = points[neighbours[i, 1], 0] - points[neighbours[i, 0], 0]
        dy = points[neighbours[i, 1], 1] - points[neighbours[i, 0], 1]
        length = np.sqrt(dx * dx + dy * dy)
        normals[i, 0], normals[i, 1] = (-dy / length, dx / length) if length > 0 else (1.0, 0.0)
    return normals


@kernel
def nearest_pixel(x: float, y: float, low: int, high: int) -> tuple[int, int]:
    """Within the square from `low` to `high`, so that an image's edge repeats beyond it."""
    return min(max(int(np.rint(x)), low), high), min(max(int(np.rint(y)), low), high)


@kernel
def candidate(
    points: Array, normals: Array, i: int, column: int, row: int, reach: int, square: bool
) -> tuple[float, float]:
    """Where one of landmark i's candidates lies. Along the normal there is only column 0."""
    if square:
        return np.rint(points[i, 0]) + column - reach, np.rint(points[i, 1]) + row - reach
    step = row - reach
    return points[i, 0] + step * normals[i, 0], points[i, 1] + step * normals[i, 1]


@kernel
def best_moves(
    costs: Array, points: Array, normals: Array, reach: int, square: bool
) -> tuple[Array, float]:
    """Each landmark's cheapest candidate, and the share of them in the central half.

    Of equal costs the shortest move wins, so a landmark on a flat area stays where it is.
    """
    targets = np.empty_like(points)
    side, central = 2 * reach + 1, 0
    for i in range(len(points)):
        best, lowest, shortest = costs.shape[1] // 2, costs[i, costs.shape[1] // 2], 0
        for k in range(costs.shape[1]):
            if (costs[i, k] <= lowest) & (costs[i, k] < np.inf):
                move = max(abs(k % side - reach), abs(k // side - reach) if square else 0)
                if costs[i, k] < lowest or move < shortest:
                    best, lowest, shortest = k, costs[i, k], move
        central += 2 * shortest <= reach
        targets[i] = candidate(points, normals, i, best // side, best % side, reach, square)
    return targets, central / len(points)


class PixelCosts:
    """`Costs` from a cost that depends on the landmark and the pixel alone.

    A search returns to the same pixels in later iterations and in other grid cells, so each cost
    is computed once. `score` takes (Q, 3) rows of landmark, x and y, which keep `margin`
    pixels from the edge of an image of `side` pixels.
    """

    def __init__(
        self, score: Callable[[Array], Array], size: int, side: int, margin: int, square: bool
    ) -> None:
        self._score, self._square = score, square
        self._low, self._high = margin, side - 1 - margin
        # Each landmark has a square of slots, which pixels MEMO_SIDE apart share. A slot's tag
        # says whose cost it holds now.
        self._tags = np.zeros(size * MEMO_SIDE**2, np.int32)
        self._memo = np.empty(size * MEMO_SIDE**2, np.float32)
        self._everyone = np.ones(size, np.bool_)

    def __call__(
        self, points: Array, normals: Array, reach: int, wanted: Array | None = None
    ) -> Array:
        """With `wanted`, a mask, the costs of those landmarks only."""
        slots, queries, fresh = _look_up(
            self._tags,
            points,
            normals,
            self._everyone if wanted is None else wanted,
            reach,
            self._square,
            self._low,
            self._high,
        )
        scores = self._score(queries) if len(fresh) else self._memo[:0]
        return _recall(self._memo, fresh, scores, slots)


@kernel
def _recall(memo: Array, fresh: Array, scores: Array, slots: Array) -> Array:
    """The costs in `slots`, once the `fresh` ones hold their scores."""
    for k in range(len(fresh)):
        memo[np.uint64(fresh[k])] = scores[k]
    costs = np.empty(slots.shape, np.float32)
    for i in range(len(slots)):
        for k in range(slots.shape[1]):
            costs[i, k] = memo[slots[i, k]]
    return costs


@kernel
def _look_up(
    tags: Array,
    points: Array,
    normals: Array,
    wanted: Array,
    reach: int,
    square: bool,
    low: int,
    high: int,
) -> tuple[Array, Array, Array]:
    """Every candidate's slot, and the queries and slots of those that have no cost yet."""
    side = 2 * reach + 1
    columns = side if square else 1
    slots = np.empty((len(points), columns * side), np.uint32)
    queries, fresh = np.empty((slots.size, 3), np.int64), np.empty(slots.size, np.int64)
    xs, ys = np.empty(side, np.uint32), np.empty(side, np.uint32)
    found, pending = 0, np.uint64(0)
    for i in range(len(points)):
        if not wanted[i]:
            continue
        # A square's diagonal has all of its columns and rows.
        for k in range(side):
            at_x, at_y = candidate(points, normals, i, k, k, reach, square)
            xs[k], ys[k] = nearest_pixel(at_x, at_y, low, high)
        for column in range(columns):
            for k in range(side):
                x, y = np.int64(xs[column if square else k]), np.int64(ys[k])
                slot = np.uint64((i * MEMO_SIDE + x % MEMO_SIDE) * MEMO_SIDE + y % MEMO_SIDE)
                slots[np.uint64(found), np.uint64(column * side + k)] = slot
                if tags[slot] != (x << 16 | y) + 1:
                    tags[slot] = (x << 16 | y) + 1
                    queries[pending, 0], queries[pending, 1], queries[pending, 2] = i, x, y
                    fresh[pending] = slot
                    pending += np.uint64(1)
        found += 1
    return slots[:found], queries[:pending], fresh[:pending]


def pixel_queries(points: Array, side: int, margin: int) -> Array:
    """(n, ..., 2) points as the rows of landmark, x and y that a `PixelCosts` score takes."""
    pixels = np.rint(points).clip(margin, side - 1 - margin).reshape(len(points), -1, 2)
    landmarks = np.repeat(np.arange(len(points)), pixels.shape[1])
    return np.column_stack([landmarks, pixels.reshape(-1, 2)]).astype(np.int64)
