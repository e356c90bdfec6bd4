"""The piecewise affine warp, which reads an object's pixels as if it had the mean shape."""

from dataclasses import dataclass

import numpy as np

from asmpipe.arrays import Array, as_complex, as_points
from asmpipe.geometry.similarity import pose
from asmpipe.jit import kernel, read_only


@dataclass(frozen=True)
class Mesh:
    """The pixels on and around a reference shape, each tied to three of its landmarks.

    A pixel lies at the sum of its `corners` times their `shares`, plus its offset. Inside a
    triangle the shares are barycentric and the offset is 0. A pixel of the margin is tied to the
    nearest edge, and its offset from there turns and scales with the whole shape.
    """

    reference: Array  # (n, 2)
    corners: Array  # (pixels, 3)
    shares: Array  # (pixels, 3)
    offsets: Array  # (pixels, 2)

    @classmethod
    def over(cls, reference: Array, margin: float) -> "Mesh":
        """The pixels of an (n, 2) shape's Delaunay triangles, and those within `margin`."""
        from scipy.spatial import Delaunay, QhullError

        low, high = np.floor(reference.min(axis=0) - margin), reference.max(axis=0) + margin
        x, y = (np.arange(a, b + 1) for a, b in zip(low, high, strict=True))
        pixels, points = (x + 1j * y[:, None]).ravel(), as_complex(reference)
        try:
            triangles = Delaunay(reference)
        except QhullError:  # landmarks on one line have a margin, and nothing inside it
            corners, shares = _on_edges(pixels, points, np.array([_ends(points)]))
        else:
            corners, shares = _on_edges(pixels, points, triangles.convex_hull)
            found = triangles.find_simplex(as_points(pixels))
            inside, maps = found >= 0, triangles.transform[found[found >= 0]]
            two = np.einsum("pij,pj->pi", maps[:, :2], as_points(pixels[inside]) - maps[:, 2])
            corners[inside] = triangles.simplices[found[inside]]
            shares[inside] = np.column_stack([two, 1 - two.sum(axis=1)])
        offsets = pixels - (points[corners] * shares).sum(axis=1)
        kept = np.abs(offsets) <= margin
        shares, offsets = shares.astype(np.float32), as_points(offsets).astype(np.float32)
        return cls(reference, corners[kept].astype(np.uint32), shares[kept], offsets[kept])

    def sample(self, grey: Array, points: Array) -> Array:
        """(pixels,) bilinear samples of an image in which the shape lies at (n, 2) `points`."""
        arrays = grey, points, self.reference, self.corners, self.shares, self.offsets
        return _sample(*map(read_only, arrays))


def _ends(points: Array) -> tuple[int, int]:
    """The two points that lie furthest apart."""
    return divmod(int(np.abs(points - points[:, None]).argmax()), len(points))


def _on_edges(pixels: Array, points: Array, edges: Array) -> tuple[Array, Array]:
    """The corners and shares of the place on any of the (e, 2) edges that is nearest each pixel."""
    starts, spans = points[edges[:, 0]], points[edges[:, 1]] - points[edges[:, 0]]
    along = np.clip(((pixels[:, None] - starts) / spans).real, 0, 1)
    nearest = np.abs(starts + along * spans - pixels[:, None]).argmin(axis=1)
    share = along[np.arange(len(pixels)), nearest]
    return edges[nearest][:, [0, 1, 1]], np.column_stack([1 - share, share, np.zeros(len(share))])


@kernel
def _sample(
    grey: Array, shape: Array, reference: Array, corners: Array, shares: Array, offsets: Array
) -> Array:
    """The image's edge repeats beyond it."""
    turn, _ = pose(shape.view(np.complex128)[:, 0], reference.view(np.complex128)[:, 0])
    points = shape.astype(np.float32)
    samples, zero = np.empty(len(corners), np.float32), np.float32(0)
    right, bottom = np.float32(grey.shape[1] - 1.001), np.float32(grey.shape[0] - 1.001)
    cos, sin = np.float32(turn.real), np.float32(turn.imag)
    for i in range(len(corners)):
        x = cos * offsets[i, 0] - sin * offsets[i, 1]
        y = sin * offsets[i, 0] + cos * offsets[i, 1]
        for k in range(3):
            x += shares[i, k] * points[corners[i, k], 0]
            y += shares[i, k] * points[corners[i, k], 1]
        x, y = min(x, right) if x > zero else zero, min(y, bottom) if y > zero else zero
        column, row = np.uint32(x), np.uint32(y)
        across, down = x - np.float32(column), y - np.float32(row)
        upper, lower = np.float32(grey[row, column]), np.float32(grey[row + 1, column])
        upper += across * (np.float32(grey[row, column + 1]) - upper)
        lower += across * (np.float32(grey[row + 1, column + 1]) - lower)
        samples[i] = upper + down * (lower - upper)
    return samples
