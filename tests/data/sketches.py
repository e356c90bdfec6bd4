"""Faces drawn from arcs in each known scheme, and small datasets made of them."""

import zlib

import numpy as np
from PIL import Image

from asmpipe.io.formats.pts import format_pts

SIDE = 64


def arc(x, y, width, height, first, last, count):
    """Along an ellipse, in degrees from its right end through its bottom."""
    angles = np.radians(np.linspace(first, last, count))
    return np.column_stack([x + width * np.cos(angles), y + height * np.sin(angles)])


def ring(x, y, width, height, count):
    """From the left end over the top."""
    return arc(x, y, width, height, 180, 540, count + 1)[:-1]


def flipped(points):
    return points * (-1, 1)


def ibug68():
    brow, eye = arc(-0.45, -0.3, 0.3, 0.1, 200, 340, 5), ring(-0.42, 0, 0.17, 0.07, 6)
    bridge = [(0, y) for y in (0, 0.13, 0.26, 0.4)]
    return np.vstack(
        [
            *(arc(0, 0, 1, 1.3, 180, 0, 17), brow, flipped(brow)[::-1]),
            *(bridge, arc(0, 0.5, 0.2, 0.07, 160, 20, 5), eye, ring(0.42, 0, 0.17, 0.07, 6)),
            *(ring(0, 0.85, 0.38, 0.16, 12), ring(0, 0.85, 0.3, 0.05, 8)),
        ]
    )


def xm2vts68():
    brow = ring(-0.45, -0.3, 0.27, 0.06, 6)
    eye = np.vstack([ring(-0.42, 0, 0.17, 0.07, 4), [(-0.42, 0)]])
    inner = ring(0, 0.85, 0.3, 0.05, 8)[[7, 6, 5, 3, 2, 1]]
    return np.vstack(
        [
            *(arc(0, 0, 1, 1.3, 180, 0, 15), flipped(brow), brow, eye, flipped(eye)),
            *(arc(0, 0.1, 0.22, 0.45, 180, 0, 9), [(-0.1, 0.47), (0.1, 0.47)]),
            *(ring(0, 0.85, 0.38, 0.16, 12), inner, [(0, 0.85), (0, 0.4)]),
        ]
    )


def imm58():
    brow, eye = arc(-0.45, -0.3, 0.3, 0.1, 340, 200, 5), ring(-0.42, 0, 0.17, 0.07, 8)
    return np.vstack(
        [
            *(arc(0, 0.4, 0.95, 0.9, 180, 0, 13), flipped(eye), eye, flipped(brow), brow),
            *(ring(0, 0.85, 0.38, 0.16, 8), arc(0, 0.1, 0.22, 0.45, 180, 0, 11)),
        ]
    )


def generator(name):
    return np.random.default_rng(zlib.crc32(str(name).encode()))


def placed(shape, name):
    """The shape as it lies in the image of that name."""
    random = generator(name)
    noisy = shape + random.normal(0, 0.004, shape.shape)
    return np.round(noisy * random.uniform(16, 19) + random.uniform(24, 32, 2), 3)


def write_image(path, like=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    pixels = generator(like or path).integers(0, 256, (SIDE, SIDE), np.uint8)
    Image.fromarray(pixels).save(path)


def write_faces(folder, names, shape):
    for name in names:
        write_image(folder / name)
        (folder / name).with_suffix(".pts").write_text(format_pts(placed(shape, name)))


def asf_text(points, scheme):
    rows = [
        f"{path}\t0\t{points[p, 0] / SIDE:.8f}\t{points[p, 1] / SIDE:.8f}\t{p}\t{before}\t{after}"
        for path, contour in enumerate(scheme.contours)
        for p in contour.points
        for before, after in [scheme.neighbours()[p]]
    ]
    return "\n".join(["# number of model points", str(len(points)), "", *rows, "# host", "a.jpg\n"])


def csv_text(faces, extra=()):
    """`faces` are (image, *extra cells, points)."""
    header = ["image", *extra, *(f"{axis}{i}" for i in range(len(faces[0][-1])) for axis in "xy")]
    rows = [[*cells, *("" if v != v else str(v) for v in points.flat)] for *cells, points in faces]
    return "".join(",".join(row) + "\n" for row in [header, *rows])


def xml_text(faces):
    """`faces` are (image, points). Parts go in text order, and hidden ones are left out."""
    images = {}
    for image, points in faces:
        left, top = np.nanmin(points, axis=0).astype(int)
        parts = sorted(
            f"<part name='{i}' x='{x}' y='{y}'/>\n" for i, (x, y) in enumerate(points) if x == x
        )
        box = f"<box top='{top}' left='{left}' width='30' height='32'>\n{''.join(parts)}</box>\n"
        images[image] = images.get(image, "") + box
    body = "".join(f"<image file='{image}'>\n{boxes}</image>\n" for image, boxes in images.items())
    return f"<?xml version='1.0'?>\n<dataset><images>\n{body}</images></dataset>\n"


def wflw98():
    brow = np.vstack(
        [arc(-0.45, -0.3, 0.3, 0.1, 200, 340, 5), arc(-0.45, -0.3, 0.27, 0.02, 0, 140, 4)]
    )
    return np.vstack(
        [
            *(arc(0, 0, 1, 1.3, 180, 0, 33), brow, flipped(brow)[[4, 3, 2, 1, 0, 8, 7, 6, 5]]),
            *(ibug68()[27:36], ring(-0.42, 0, 0.17, 0.07, 8), ring(0.42, 0, 0.17, 0.07, 8)),
            *(ibug68()[48:], [(-0.42, 0), (0.42, 0)]),
        ]
    )
