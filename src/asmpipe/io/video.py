"""Video files, read and written a frame at a time."""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from asmpipe.arrays import Array
from asmpipe.errors import InputError, cause_of
from asmpipe.io.images import MAX_PIXELS

USUAL_RATE = Fraction(25)
# Containers that hold their own frames. A playlist would make FFmpeg open other files or hosts.
CONTAINERS = (
    "mov,matroska,avi,mpeg,mpegts,mpegvideo,h264,hevc,m4v,flv,asf,ogg,gif,mxf,dv,yuv4mpegpipe"
)
STRETCHED = 0.15  # pixels that are further from square than this share are made square
_OPTIONS = {"format_whitelist": CONTAINERS, "protocol_whitelist": "none"}
_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}
_TIME_BASE = Fraction(1, 90_000)


class Frame(NamedTuple):
    time: float  # in seconds from the first frame, or NaN if unknown
    # Upright uint8 pixels, converted on demand, so that another thread can go on decoding.
    grey: Callable[[], Array]
    colour: Callable[[], Array]  # RGB, which takes longer


class Video(ExitStack):
    """An open file's frames. Afterwards, `damage` says why they may not be all."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.damage = ""
        # Setting one up takes several times as long as converting a frame with it.
        self._converters = {form: VideoReformatter() for form in ("gray", "rgb24")}
        try:
            file = self.enter_context(path.open("rb"))
            self._container = self.enter_context(av.open(file, "r", options=_OPTIONS))
            self._stream = self._container.streams.video[0]
            self._stream.cctx.options = {"max_pixels": str(MAX_PIXELS)}
        except (av.FFmpegError, OSError, IndexError, AttributeError) as error:
            self.close()
            cause = "it has no picture" if isinstance(error, IndexError) else cause_of(error)
            raise InputError(f"{path}: cannot read the video ({cause})") from error
        rate = self._stream.average_rate or USUAL_RATE
        self.rate = Fraction(rate.numerator, rate.denominator)
        self._pixel_width = float(self._stream.sample_aspect_ratio or 1)
        self.length = self._stream.frames or None

    def __iter__(self) -> Iterator[Frame]:
        first, time = None, -1 / float(self.rate)
        for frame in self._decoded():
            if frame.time is None:
                time += 1 / float(self.rate)
            else:
                first = frame.time if first is None else first
                time = frame.time - first
            yield Frame(
                time, partial(self._pixels, frame, "gray"), partial(self._pixels, frame, "rgb24")
            )

    def _pixels(self, frame: av.VideoFrame, form: str) -> Array:
        pixels: Array = self._converters[form].reformat(frame, format=form).to_ndarray()
        if STRETCHED < abs(math.log(self._pixel_width)) < math.log(4):
            pixels = cv2.resize(pixels, None, fx=self._pixel_width, fy=1)
        quarters = round(frame.rotation / 90) % 4
        return cv2.rotate(pixels, _TURNS[quarters]) if quarters else np.ascontiguousarray(pixels)

    def _decoded(self) -> Iterator[av.VideoFrame]:
        """A damaged packet is passed over, as a player would."""
        packets, end = 0, 0.0
        try:
            for packet in self._container.demux(self._stream):
                packets += packet.size > 0
                try:
                    for frame in self._stream.decode(packet):
                        end = max(end, frame.time or 0)
                        if frame.is_corrupt or packet.is_corrupt:
                            self.damage = "a frame is incomplete"
                        yield frame
                except av.FFmpegError as error:
                    self.damage = cause_of(error)
        except av.FFmpegError as error:
            self.damage = cause_of(error)
        promised = (self._container.duration or 0) / av.time_base
        if packets < self.length if self.length else end < 0.95 * promised - 1:
            self.damage = f"it ends at {end:.1f} s of {promised:.1f}"


class VideoWriter(ExitStack):
    """H.264 in MP4, which ordinary players open, with each frame at its own time."""

    def __init__(self, path: Path, rate: Fraction) -> None:
        super().__init__()
        file = self.enter_context(path.open("wb"))
        self._container = self.enter_context(av.open(file, "w", format="mp4"))
        self._stream = self._container.add_stream(
            "libx264", rate, {"preset": "veryfast", "crf": "20"}
        )
        self._stream.cctx.time_base = _TIME_BASE
        self._rate, self._last = rate, -1
        self.callback(self._flush)

    def _flush(self) -> None:
        if self._last >= 0:
            self._container.mux(self._stream.encode())

    def write(self, time: float, pixels: Array) -> None:
        height, width = pixels.shape[:2]
        # Players need even sides. A later frame of another size is scaled to the first.
        if height % 2 or width % 2:
            pixels = np.pad(pixels, [(0, height % 2), (0, width % 2), (0, 0)], "edge")
        if self._last < 0:
            self._stream.cctx.height, self._stream.cctx.width = pixels.shape[:2]
        picture = av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(pixels), "rgb24")
        if math.isnan(time):
            self._last += 1 if self._last < 0 else round(1 / self._rate / _TIME_BASE)
        else:
            self._last = max(round(time / _TIME_BASE), self._last + 1)
        picture.pts, picture.time_base = self._last, _TIME_BASE
        self._container.mux(self._stream.encode(picture))
