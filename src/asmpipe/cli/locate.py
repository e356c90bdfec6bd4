"""`asmpipe locate`: landmarks for files and folders, streamed, on all cores."""

import hashlib
import mimetypes
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import cache
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import cv2
from tqdm import tqdm

from asmpipe import __version__
from asmpipe.arrays import Box
from asmpipe.cli.batch import deferred_signals, in_order, usable_cores
from asmpipe.cli.console import announce_compiling, say
from asmpipe.cli.outputs import Outputs
from asmpipe.cli.overlay import write_overlay
from asmpipe.cli.photos import InputImage, list_images
from asmpipe.cli.writers import Columns, Writer, choose_format, make_writer, write_crops
from asmpipe.datasets.files import OVERLAY_SUFFIX, is_image
from asmpipe.detect.detectors import detector_module
from asmpipe.errors import InputError, cause_of
from asmpipe.io.atomic import real_path
from asmpipe.io.images import as_pixels
from asmpipe.located import LocatedFace
from asmpipe.model import BUNDLED_MODEL, load_model

Located = tuple[list[LocatedFace], str | None]
"""An image's faces, and why its overlay or crops could not be written."""


def run(
    inputs: list[Path],
    output: Path | None,
    form: str | None,
    model: Path | None,
    boxes: Path | None,
    overlay: Path | None,
    crops: Path | None,
    pose: bool,
    cores: int | None,
    overwrite: bool,
    resume: bool,
    **options: Any,
) -> int:
    """`options` are those of `Model.locate`."""
    form, listing, loaded = choose_format(output, form), list_images(inputs), load_model(model)
    model = model or BUNDLED_MODEL
    _check_places(output if form != "pts" else None, overlay, [model, boxes])
    if pose and form == "pts":
        raise InputError("a .pts file has no place for --pose: write CSV or JSON")
    given = _given_boxes(boxes, listing.images) if boxes else None
    loaded.check_limits(options["max_faces"], options["min_score"])
    if given is None:
        detector_module(loaded.choose_detector(options["detector"]))
    model_checksum = hashlib.sha256(model.read_bytes()).digest()
    recipe = (
        __version__,
        listing.base,
        form,
        model_checksum,
        given,
        options,
        overlay is None,
        crops,
        pose,
    )
    outputs = Outputs(recipe, overwrite)
    writer = make_writer(output, form, Columns(loaded, pose, crops), outputs)
    images = writer.pending(listing.images, resume)
    overlays = {i: overlay / f"{i.stem}{OVERLAY_SUFFIX}" for i in images} if overlay else {}
    for path in overlays.values():
        outputs.check(path)

    def crop_path(image: InputImage, number: int) -> Path:
        assert crops
        return crops / f"{image.stem}.face{number}.png"

    def locate(image: InputImage) -> Located:
        starts = None if given is None else given.get(real_path(image.path), [])
        if not is_image(image.path) and "video/" in str(mimetypes.guess_type(image.name)[0]):
            raise InputError(f"{image.path} is a video: use `asmpipe track`")
        try:
            faces = loaded.locate(image.path, starts, **options)
        except InputError:
            raise
        except Exception as error:  # such as a lack of memory, which must not end the batch
            raise InputError(
                f"{image.path}: cannot search the image ({cause_of(error)})"
            ) from error
        try:
            pixels = cache(lambda: as_pixels(image.path))
            if overlay:
                with outputs.replacing(overlays[image]) as scratch:
                    write_overlay(pixels(), faces, scratch)
            if crops:
                # An earlier call may have found more faces, which must not pass for this one's.
                further = (crop_path(image, number) for number in count(len(faces) + 1))
                for path in takewhile(Path.exists, further):
                    outputs.remove(path)
                paths = {crop_path(image, k): face for k, face in enumerate(faces, start=1)}
                write_crops(pixels(), paths, outputs)
        except Exception as error:
            what = "overlay or a crop" if overlay and crops else "overlay" if overlay else "crops"
            return faces, f"{image.path}: cannot write the {what} ({cause_of(error)})"
        return faces, None

    if listing.passed_over:
        say(f"passed over {listing.passed_over}")
    if done := len(listing.images) - len(images):
        say(f"resuming: {done} of {len(listing.images)} images were done")
    return _write_all(locate, images, writer, cores or usable_cores())


def _write_all(
    locate: Callable[[InputImage], Located],
    images: Sequence[InputImage],
    writer: Writer,
    threads: int,
) -> int:
    """Returns the exit status."""
    to_file = writer.writes_files
    announce_compiling()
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
                say(problem)
                tally.update(problems=1)
    if to_file or tally["problems"]:
        say(f"faces found: {tally['faces']}, images read: {tally['images']} of {len(images)}")
    if signals:
        say("stopped. The finished images are written: add --resume to go on")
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
        say(f"{path} has no box for {len(unlisted)} of the images, such as {unlisted[0]}")
    return given


def _check_places(file: Path | None, overlay: Path | None, sources: Sequence[Path | None]) -> None:
    """The mistakes that --overwrite does not excuse."""
    read = [real_path(source) for source in sources if source]
    if file and (is_image(real_path(file)) or real_path(file) in read):
        raise InputError(f"--output {file} would replace an image or an input")
    if overlay and overlay.is_file():
        raise InputError(f"--overlay needs a folder, and {overlay} is a file")
