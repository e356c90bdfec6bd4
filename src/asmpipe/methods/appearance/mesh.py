"""The piecewise affine warp, which reads an object's pixels as if it had the mean shape."""

from dataclasses import dataclass
from functools import cached_property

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
    corners: Array  # (groups, 3): pixels with the same corners come together
    bounds: Array  # (groups + 1,): where each group's pixels begin, and where the last ends
    shares: Array  # (3, pixels)
    offsets: Array  # (2, pixels)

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
        kept = np.flatnonzero(np.abs(offsets) <= margin)
        groups, members = np.unique(corners[kept], axis=0, return_inverse=True)
        kept = kept[np.argsort(members.ravel(), kind="stable")]
        bounds = np.append(0, np.bincount(members.ravel()).cumsum())
        ties = (each[kept].T.astype(np.float32, order="C") for each in (shares, as_points(offsets)))
        return cls(reference, groups.astype(np.int64), bounds, *ties)

    def pixel_corners(self) -> Array:
        """(pixels, 3)"""
        return self.corners.repeat(np.diff(self.bounds), axis=0)

    def sample(self, grey: Array, points: Array) -> Array:
        """(pixels,) bilinear samples of an image in which the shape lies at (n, 2) `points`."""
        return _bilinear(read_only(grey), _places(read_only(points), *self._arrays))

    @cached_property
    def _arrays(self) -> list[Array]:
        arrays = self.reference, self.corners, self.bounds, self.shares, self.offsets
        return list(map(read_only, arrays))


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
def _places(
    points: Array, reference: Array, corners: Array, bounds: Array, shares: Array, offsets: Array
) -> Array:
    """(2, pixels): the x and y of each pixel in the image."""
    turn, _ = pose(points.view(np.complex128)[:, 0], reference.view(np.complex128)[:, 0])
    places = np.empty(offsets.shape, np.float32)
    for axis, (across, down) in enumerate(((turn.real, -turn.imag), (turn.imag, turn.real))):
        for group in range(len(corners)):
            a = np.float32(points[corners[group, 0], axis])
            b = np.float32(points[corners[group, 1], axis])
            c = np.float32(points[corners[group, 2], axis])
            for i in range(np.uint64(bounds[group]), np.uint64(bounds[group + 1])):
                offset = np.float32(across) * offsets[0, i] + np.float32(down) * offsets[1, i]
                places[axis, i] = a * shares[0, i] + b * shares[1, i] + c * shares[2, i] + offset
    return places


@kernel
def _bilinear(grey: Array, places: Array) -> Array:
    """The image's edge repeats beyond it. `places` is overwritten."""
    count, flat, width = places.shape[1], grey.reshape(grey.size), np.uint32(grey.shape[1])
    index, read = np.empty(count, np.uint32), np.empty(count, np.uint32)
    samples, zero = np.empty(count, np.float32), np.float32(0)
    right, bottom = np.float32(grey.shape[1] - 1.001), np.float32(grey.shape[0] - 1.001)
    xs, ys, beside, below, diagonal = (
        places[0],
        places[1],
        flat[1:],
        flat[width:],
        flat[width + 1 :],
    )
    # Three loops, so that the two around the scattered reads vectorise.
    for i in range(count):
        x, y = xs[i], ys[i]
        x, y = min(x, right) if x > zero else zero, min(y, bottom) if y > zero else zero
        index[i] = np.int32(y) * width + np.int32(x)
        xs[i], ys[i] = x - np.floor(x), y - np.floor(y)
    for i in range(count):
        at = index[i]
        read[i] = flat[at] | beside[at] << 8 | below[at] << 16 | diagonal[at] << 24
    four = read.view(np.uint8)
    for i in range(count):
        upper, lower = np.float32(four[4 * i]), np.float32(four[4 * i + 2])
        upper += xs[i] * (np.float32(four[4 * i + 1]) - upper)
        lower += xs[i] * (np.float32(four[4 * i + 3]) - lower)
        samples[i] = upper + ys[i] * (lower - upper)
    return samples
