"""`asmpipe locate`: landmarks for files and folders, streamed, on all cores."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path

import cv2
from tqdm import tqdm

from asmpipe.arrays import Box
from asmpipe.cli.overlay import write_overlay
from asmpipe.cli.photos import OVERLAY_SUFFIX, Photo, list_photos
from asmpipe.cli.writers import choose_format, open_writer, pts_path
from asmpipe.datasets.files import is_image
from asmpipe.detect.detectors import detector_module
from asmpipe.errors import InputError
from asmpipe.io.formats.boxes import read_boxes
from asmpipe.jit import on_compile
from asmpipe.model import LocatedFace, load_model


def run(
    inputs: list[Path],
    output: Path | None,
    form: str | None,
    model: Path | None,
    boxes: Path | None,
    overlay: Path | None,
    detector: str | None,
    min_face: int | None,
    cores: int | None,
    overwrite: bool,
) -> int:
    form, photos, loaded = choose_format(output, form), list_photos(inputs), load_model(model)
    if output:
        _protect(output, form, photos, [model, boxes], overwrite)
    given = _given_boxes(boxes, photos) if boxes else None
    if given is None:
        detector_module(loaded.choose_detector(detector))

    def locate(photo: Photo) -> list[LocatedFace]:
        starts = None if given is None else given.get(photo.path.resolve(), [])
        faces = loaded.locate(photo.path, starts, detector=detector, min_face=min_face)
        if overlay:
            picture = overlay / f"{photo.stem}{OVERLAY_SUFFIX}"
            write_overlay(photo.path, [face.points for face in faces], loaded.scheme, picture)
        return faces

    on_compile(cache(lambda: _say("compiling for this machine, which only the first call does")))
    if len(photos) > 1:
        cv2.setNumThreads(1)
    # A bar would run through the rows where those go to the terminal.
    no_bar = len(photos) == 1 or (not output and sys.stdout.isatty())
    unread = found = 0
    with (
        open_writer(output, form, loaded.scheme.size) as write,
        tqdm(photos, unit="image", delay=1, disable=no_bar) as bar,
    ):
        for photo, result in zip(bar, _in_order(locate, photos, cores or _cores()), strict=True):
            try:
                faces = result.result()
            except InputError as error:
                _say(str(error))
                unread += 1
            else:
                write(photo, faces)
                found += len(faces)
    if output or unread:
        _say(f"faces found: {found}, images read: {len(photos) - unread} of {len(photos)}")
    return 1 if unread else 0


def _in_order(
    work: Callable[[Photo], list[LocatedFace]], photos: Sequence[Photo], threads: int
) -> Iterator[Future[list[LocatedFace]]]:
    """Only a few results are ever ahead of the writer, so memory stays flat."""
    pool = ThreadPoolExecutor(threads)
    ahead: deque[Future[list[LocatedFace]]] = deque()
    try:
        for photo in photos:
            ahead.append(pool.submit(work, photo))
            if len(ahead) > 8 * threads:
                yield ahead.popleft()
        while ahead:
            yield ahead.popleft()
    finally:
        pool.shutdown(cancel_futures=True)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _given_boxes(path: Path, photos: Sequence[Photo]) -> dict[Path, list[Box]]:
    given: dict[Path, list[Box]] = {}
    for image, boxes in read_boxes(path).items():
        given.setdefault(image.resolve(), []).extend(boxes)
    unlisted = [photo.name for photo in photos if photo.path.resolve() not in given]
    if len(unlisted) == len(photos):
        raise InputError(f"{path} names none of the images. Its paths are relative to its folder")
    if unlisted:
        _say(f"{path} has no box for {len(unlisted)} of the images, such as {unlisted[0]}")
    return given


def _protect(
    output: Path, form: str, photos: Sequence[Photo], read: Sequence[Path | None], overwrite: bool
) -> None:
    """An output must not replace a photo, another input, or what may be someone's annotations."""
    if form != "pts":
        if is_image(output) or output.resolve() in [path.resolve() for path in read if path]:
            raise InputError(f"--output {output} would replace an image or an input")
    elif not overwrite:
        for photo in photos:
            for path in (pts_path(output, photo), pts_path(output, photo, 1)):
                if path.exists():
                    raise InputError(f"{path} exists. Choose another folder, or add --overwrite")


def _say(message: str) -> None:
    tqdm.write(f"asmpipe: {message}", file=sys.stderr)
