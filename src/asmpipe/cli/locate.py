"""`asmpipe locate`: landmarks for files and folders, streamed, on all cores."""

import hashlib
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from typing import Any

import cv2
from tqdm import tqdm

from asmpipe import __version__
from asmpipe.arrays import Box
from asmpipe.cli.batch import deferred_signals, in_order, usable_cores
from asmpipe.cli.outputs import Outputs
from asmpipe.cli.overlay import write_overlay
from asmpipe.cli.photos import InputImage, list_images
from asmpipe.cli.writers import Writer, choose_format, make_writer
from asmpipe.datasets.files import OVERLAY_SUFFIX, is_image
from asmpipe.detect.detectors import detector_module
from asmpipe.errors import InputError, cause_of
from asmpipe.io.atomic import real_path
from asmpipe.jit import on_compile
from asmpipe.model import BUNDLED_MODEL, LocatedFace, load_model

Located = tuple[list[LocatedFace], str | None]
"""An image's faces, and why its overlay could not be written."""


def run(
    inputs: list[Path],
    output: Path | None,
    form: str | None,
    model: Path | None,
    boxes: Path | None,
    overlay: Path | None,
    cores: int | None,
    overwrite: bool,
    resume: bool,
    **options: Any,
) -> int:
    """`options` are those of `Model.locate`."""
    form, listing, loaded = choose_format(output, form), list_images(inputs), load_model(model)
    model = model or BUNDLED_MODEL
    _check_places(output if form != "pts" else None, overlay, [model, boxes])
    given = _given_boxes(boxes, listing.images) if boxes else None
    loaded.check_limits(options["max_faces"], options["min_score"])
    if given is None:
        detector_module(loaded.choose_detector(options["detector"]))
    model_checksum = hashlib.sha256(model.read_bytes()).digest()
    recipe = __version__, listing.base, form, model_checksum, given, options, overlay is None
    outputs = Outputs(recipe, overwrite)
    writer = make_writer(output, form, loaded.scheme.size, outputs)
    images = writer.pending(listing.images, resume)
    overlays = {i: overlay / f"{i.stem}{OVERLAY_SUFFIX}" for i in images} if overlay else {}
    for path in overlays.values():
        outputs.check(path)

    def locate(image: InputImage) -> Located:
        starts = None if given is None else given.get(real_path(image.path), [])
        try:
            faces = loaded.locate(image.path, starts, **options)
        except InputError:
            raise
        except Exception as error:  # such as a lack of memory, which must not end the batch
            raise InputError(
                f"{image.path}: cannot search the image ({cause_of(error)})"
            ) from error
        try:
            if overlay:
                with outputs.replacing(overlays[image]) as scratch:
                    write_overlay(image.path, [f.points for f in faces], loaded.scheme, scratch)
        except Exception as error:
            return faces, f"{image.path}: cannot write the overlay ({cause_of(error)})"
        return faces, None

    if listing.passed_over:
        _say(f"passed over {listing.passed_over}")
    if done := len(listing.images) - len(images):
        _say(f"resuming: {done} of {len(listing.images)} images were done")
    return _write_all(locate, images, writer, cores or usable_cores())


def _write_all(
    locate: Callable[[InputImage], Located],
    images: Sequence[InputImage],
    writer: Writer,
    threads: int,
) -> int:
    """Returns the exit status."""
    to_file = writer.writes_files
    on_compile(cache(lambda: _say("compiling for this machine, which only the first call does")))
    if len(images) > 1:
        cv2.setNumThreads(1)
    # A bar would run through the rows where those go to the terminal.
    no_bar = len(images) == 1 or (not to_file and sys.stdout.isatty())
    tally = Counter[str]()
    # A pipe can block for ever, and the rows that went into it are already safe.
    signals: list[int] = []
    with deferred_signals(signals) if to_file else nullcontext(), writer:
        results = in_order(locate, images, threads, signals)
        for image, result in tqdm(
            results, total=len(images), unit="image", delay=1, disable=no_bar
        ):
            problem: str | None
            try:
                faces, problem = result.result()
                writer.write(image, faces)
                tally.update(images=1, faces=len(faces))
            except InputError as error:
                problem = str(error)
            if problem:
                _say(problem)
                tally.update(problems=1)
    if to_file or tally["problems"]:
        _say(f"faces found: {tally['faces']}, images read: {tally['images']} of {len(images)}")
    if signals:
        _say("stopped. The finished images are written: add --resume to go on")
    return 128 + signals[0] if signals else min(tally["problems"], 1)


def _given_boxes(path: Path, images: Sequence[InputImage]) -> dict[Path, list[Box]]:
    # Imported here, because a table's reader is slow to import and most calls have no boxes.
    from asmpipe.io.formats.boxes import read_boxes

    given: dict[Path, list[Box]] = {}
    for image, boxes in read_boxes(path).items():
        given.setdefault(real_path(image), []).extend(boxes)
    unlisted = [image.name for image in images if real_path(image.path) not in given]
    if len(unlisted) == len(images):
        raise InputError(f"{path} names none of the images. Its paths are relative to its folder")
    if unlisted:
        _say(f"{path} has no box for {len(unlisted)} of the images, such as {unlisted[0]}")
    return given


def _check_places(file: Path | None, overlay: Path | None, sources: Sequence[Path | None]) -> None:
    """The mistakes that --overwrite does not excuse."""
    read = [real_path(source) for source in sources if source]
    if file and (is_image(real_path(file)) or real_path(file) in read):
        raise InputError(f"--output {file} would replace an image or an input")
    if overlay and overlay.is_file():
        raise InputError(f"--overlay needs a folder, and {overlay} is a file")


def _say(message: str) -> None:
    tqdm.write(f"asmpipe: {message}", file=sys.stderr)
