"""The long clips, crowds and long tables of the suite `large`, made from the real data."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np

from asmpipe.arrays import Array
from asmpipe.io.formats.predictions import numbered_columns
from asmpipe.io.formats.pts import read_pts
from asmpipe.io.images import as_pixels
from asmpipe.io.video import Video, VideoWriter
from benchmarks.clips import placed

RATE = 15  # frames a second, as from a webcam
TILE, COLUMNS = 192, 10  # of a crowd


def write_clip(path: Path, frames: Iterable[Array]) -> Path:
    with VideoWriter(path, Fraction(RATE)) as writer:
        for number, frame in enumerate(frames):
            writer.write(number / RATE, frame)
    return path


def resized(source: Path, path: Path, size: tuple[int, int], count: int) -> Path:
    with Video(source) as video:
        return write_clip(path, (cv2.resize(f.colour(), size) for f in islice(video, count)))


def repeated(source: Path, path: Path, count: int) -> Path:
    """A clip of `write_clip` again and again, for about `count` frames. Nothing is encoded."""
    with av.open(source) as clip, av.open(path, "w") as copy:
        stream = copy.add_stream_from_template(clip.streams.video[0])
        packets = [(bytes(p), p.pts, p.dts, p.is_keyframe) for p in clip.demux(video=0) if p.size]
        tick = clip.streams.video[0].time_base
        period = round(len(packets) / RATE / tick)
        for start in range(0, max(count // len(packets), 1) * period, period):
            for content, shown, decoded, is_keyframe in packets:
                packet = av.Packet(content)
                packet.pts, packet.dts, packet.time_base = start + shown, start + decoded, tick
                packet.stream, packet.is_keyframe = stream, is_keyframe
                copy.mux(packet)
    return path


def true_shapes(photos: Sequence[Path]) -> Array:
    return np.array([read_pts(photo.with_suffix(".pts")) for photo in photos])


def crowd(photos: Sequence[Path]) -> Array:
    """The photos' faces in a grid, each 100 px across."""
    tiles = []
    for photo, shape in zip(photos, true_shapes(photos), strict=True):
        pixels = placed(as_pixels(photo), shape, complex(TILE, TILE) / 2, 100)[0][:TILE, :TILE]
        tiles.append(pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB))
    return np.vstack([np.hstack(tiles[i : i + COLUMNS]) for i in range(0, len(tiles), COLUMNS)])


def swaying(picture: Array, count: int) -> Iterable[Array]:
    return (np.roll(picture, round(20 * np.sin(n / 8)), axis=1) for n in range(count))


def write_shapes(path: Path, shapes: Array, count: int, noise: float) -> Path:
    """A CSV file of `count` images with a face each, whose points are off by `noise` pixels."""
    points = np.resize(shapes, (count, shapes[0].size))
    points += np.random.default_rng(0).normal(0, noise, points.shape)
    row = ",".join(["%06d.jpg", *["%.3f"] * points.shape[1]])
    header = ",".join(["image", *numbered_columns(shapes.shape[1])])
    np.savetxt(path, np.column_stack([range(count), points]), row, header=header, comments="")
    return path
