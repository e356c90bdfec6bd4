"""A short clip of a moving face, whose points are known."""

from fractions import Fraction

import av
import numpy as np
from portrait import placed

TIMES = [0, 40, 80, 200, 240, 400]  # ms: a phone's frames are not evenly spaced
CLIP = [placed(150 + 6 * k + 150j) for k in range(len(TIMES))]


def write_clip(path, frames=None, times=TIMES, rotation=0, **options):
    frames = [frame for frame, _ in CLIP] if frames is None else frames
    with av.open(path, "w", options=options) as container:
        stream = container.add_stream("libx264", 25, {"crf": "12"})
        stream.cctx.height, stream.cctx.width = np.rot90(frames[0], -rotation // 90).shape
        stream.cctx.time_base = Fraction(1, 1000)
        stream.set_display_rotation(rotation)
        for time, grey in zip(times, frames, strict=True):
            frame = av.VideoFrame.from_ndarray(np.rot90(grey, -rotation // 90).copy(), "gray")
            frame.pts, frame.time_base = time, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def assert_follows_the_clip(rows):
    noses = [(float(row["x30"]), float(row["y30"])) for row in rows]
    np.testing.assert_allclose(noses, [points[30] for _, points in CLIP], atol=2)
