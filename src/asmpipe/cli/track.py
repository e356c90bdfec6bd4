"""`asmpipe track`: landmarks through a video or a folder of frames, streamed."""

import math
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any, TextIO

import cv2
from tqdm import tqdm

from asmpipe.arrays import Array
from asmpipe.cli.batch import prefetched
from asmpipe.cli.columns import Columns, write_crops
from asmpipe.cli.console import announce_compiling, bar_is_unwanted, say
from asmpipe.cli.outputs import Outputs, is_stream
from asmpipe.cli.overlay import drawn
from asmpipe.cli.photos import list_images
from asmpipe.cli.signals import deferred_signals
from asmpipe.errors import InputError
from asmpipe.io.atomic import real_path
from asmpipe.io.formats.annotation import natural_order
from asmpipe.io.formats.tables import csv_line
from asmpipe.io.images import as_grey, as_pixels
from asmpipe.io.video import USUAL_RATE, Frame, Video, VideoWriter
from asmpipe.located import LocatedFace
from asmpipe.model import BUNDLED_MODEL, load_model


class FrameFolder:
    """A folder's images in natural order, as a `Video`. They have no times."""

    rate, damage = USUAL_RATE, ""

    def __init__(self, folder: Path) -> None:
        paths = {image.name: image.path for image in list_images([folder]).images}
        self._paths = [paths[name] for name in natural_order(paths)]
        self.length = len(paths)

    def __iter__(self) -> Iterator[Frame | None]:
        for path in self._paths:
            try:
                # Read here and not on demand, to learn whether it can be.
                yield Frame(math.nan, as_grey(path).view, partial(as_pixels, path))
            except InputError as error:
                say(str(error))
                self.damage = "a frame is unreadable"
                yield None


def run(
    source: Path,
    output: Path | None,
    model: Path | None,
    overlay: Path | None,
    crops: Path | None,
    pose: bool,
    overwrite: bool,
    **options: Any,
) -> int:
    """`options` are those of `Model.tracker`."""
    loaded = load_model(model)
    tracker, columns = loaded.tracker(**options), Columns(loaded, pose, crops)
    outputs = Outputs(None, overwrite)
    _check_outputs({".csv": output, ".mp4": overlay}, [source, model or BUNDLED_MODEL], outputs)
    announce_compiling()
    cv2.setNumThreads(1)
    signals: list[int] = []
    frames, tracks = 0, set[int | None]()
    with ExitStack() as stack:
        video: Video | FrameFolder
        video = FrameFolder(source) if source.is_dir() else stack.enter_context(Video(source))
        decoded = stack.enter_context(prefetched(video))
        rows: TextIO | None = None
        film: VideoWriter | None = None
        pictures: Future[None] | None = None
        no_bar = bar_is_unwanted(bool(output))
        for number, frame in enumerate(
            tqdm(decoded, total=video.length, unit="frame", delay=1, disable=no_bar)
        ):
            if frame is None:
                continue
            if rows is None:  # no output is touched until a frame has been read
                if output or overlay:
                    stack.enter_context(deferred_signals(signals))
                rows = stack.enter_context(outputs.opened(output))
                rows.write(csv_line(["frame", "time", "track", *columns.header[1:]]))
                if overlay:
                    scratch = stack.enter_context(outputs.replacing(overlay))
                    film = stack.enter_context(VideoWriter(scratch, video.rate))
                painter = stack.enter_context(ThreadPoolExecutor(1))
            faces = tracker.update(frame.grey())
            for track, row in zip_longest([face.track for face in faces], columns.rows(faces)):
                rows.write(csv_line([number, round(frame.time, 4), track, *row]))
            if film or crops:  # written while the next frame is fitted
                if pictures:
                    pictures.result()
                named = {f"track{face.track}/{number:06}.png": face for face in faces}
                files = {crops / name: face for name, face in named.items()} if crops else {}
                pictures = painter.submit(_write_pictures, frame, faces, film, files, outputs)
            frames += 1
            tracks.update(face.track for face in faces)
            if signals:
                break
        if pictures:
            pictures.result()
    if not frames:
        raise InputError(
            f"{source}: no frame could be read" + f" ({video.damage})" * bool(video.damage)
        )
    if output:
        say(f"tracks found: {len(tracks)}, frames read: {frames}")
    if signals:
        say("stopped. The finished frames are written")
    elif video.damage:
        say(f"{source} is truncated or damaged ({video.damage}). The {frames} frames read are kept")
    return 128 + signals[0] if signals else int(bool(video.damage))


def _check_outputs(
    files: dict[str, Path | None], sources: Iterable[Path], outputs: Outputs
) -> None:
    for suffix, path in files.items():
        if path is None or is_stream(path):
            continue
        if real_path(path) in map(real_path, sources):
            raise InputError(f"{path} would replace an input")
        if path.suffix.lower() != suffix or path.is_dir():
            raise InputError(f"{path}: name a {suffix} file")
        outputs.check(path)


def _write_pictures(
    frame: Frame,
    faces: list[LocatedFace],
    film: VideoWriter | None,
    crops: dict[Path, LocatedFace],
    outputs: Outputs,
) -> None:
    if film or crops:
        pixels = frame.colour()
        if film:
            film.write(frame.time, _labelled(pixels, faces))
        write_crops(pixels, crops, outputs)


def _labelled(pixels: Array, faces: list[LocatedFace]) -> Array:
    canvas = drawn(pixels, faces)
    for face in faces:
        x, y, width, _ = map(round, face.box)
        scale = max(width / 200, 0.4)
        cv2.putText(
            canvas,
            str(face.track),
            (x, y),
            cv2.FONT_HERSHEY_SIMPLEX,
            scale,
            (255,) * 3,
            math.ceil(2 * scale),
            cv2.LINE_AA,
        )
    return canvas
