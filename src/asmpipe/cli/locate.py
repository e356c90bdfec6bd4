"""`asmpipe locate`: landmarks for files and folders, streamed, on all cores."""

import hashlib
import mimetypes
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cache
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import cv2
from tqdm import tqdm

from asmpipe import __version__
from asmpipe.arrays import Box
from asmpipe.cli.batch import in_order, usable_cores
from asmpipe.cli.columns import Columns, write_crops
from asmpipe.cli.console import announce_compiling, bar_is_unwanted, say
from asmpipe.cli.output_formats import FOLDER_FORMATS, LeastSureFirst, choose_format, make_writer
from asmpipe.cli.outputs import Outputs
from asmpipe.cli.overlay import write_overlay
from asmpipe.cli.photos import InputImage, list_images
from asmpipe.cli.signals import deferred_signals
from asmpipe.cli.writers import Writer
from asmpipe.datasets.files import OVERLAY_SUFFIX, is_image
from asmpipe.detect.detectors import detector_module
from asmpipe.errors import InputError, cause_of
from asmpipe.io.atomic import real_path
from asmpipe.io.images import as_pixels, read_grey
from asmpipe.located import LocatedFace
from asmpipe.model import BUNDLED_MODEL, load_model

Located = tuple[InputImage, list[LocatedFace], str | None]
"""An image, its faces, and why its overlay or crops could not be written."""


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
    point_names: bool,
    least_sure_first: bool,
    **options: Any,
) -> int:
    """`options` are those of `Model.locate`."""
    form = choose_format(output, form, ("csv", "json", "tps"))
    listing, loaded = list_images(inputs), load_model(model)
    model = model or BUNDLED_MODEL
    _check_places(None if form in FOLDER_FORMATS else output, overlay, [model, boxes])
    if pose and form not in ("csv", "json"):
        raise InputError(f"a {form} file has no place for --pose: write CSV or JSON")
    if least_sure_first and (resume or form in FOLDER_FORMATS):
        raise InputError("--least-sure-first orders one new file: not a folder, and not --resume")
    if least_sure_first and not loaded.method.has_confidence:
        raise InputError(f"{loaded.name} gives no scores, so it cannot put the least sure first")
    given = _given_boxes(boxes, listing.images) if boxes else None
    loaded.check_limits(options["max_faces"], options["min_score"])
    if given is None and (options["detector"] or not loaded.takes_whole_image):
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
        point_names,
        least_sure_first,
    )
    outputs = Outputs(recipe, overwrite)
    writer = make_writer(output, form, Columns(loaded, pose, crops, point_names), outputs)
    writer = LeastSureFirst(writer) if least_sure_first else writer
    images = writer.pending(listing.images, resume)
    overlays = {i.name: overlay / f"{i.stem}{OVERLAY_SUFFIX}" for i in images} if overlay else {}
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
            grey = read_grey(image.path)
            image = replace(image, size=(grey.shape[1], grey.shape[0]))
            faces = loaded.locate(grey, starts, **options)
        except InputError:
            raise
        except Exception as error:  # such as a lack of memory, which must not end the batch
            raise InputError(
                f"{image.path}: cannot search the image ({cause_of(error)})"
            ) from error
        try:
            pixels = cache(lambda: as_pixels(image.path))
            if overlay:
                with outputs.replacing(overlays[image.name]) as scratch:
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
            return image, faces, f"{image.path}: cannot write the {what} ({cause_of(error)})"
        return image, faces, None

    if listing.passed_over:
        say(f"passed over {listing.passed_over}")
    if done := len(listing.images) - len(images):
        say(f"resuming: {done} of {len(listing.images)} images were done")
    noun = "faces" if loaded.detector or loaded.scheme.eyes else "objects"
    return _write_all(locate, images, writer, cores or usable_cores(), noun)


def _write_all(
    locate: Callable[[InputImage], Located],
    images: Sequence[InputImage],
    writer: Writer[LocatedFace],
    threads: int,
    noun: str,
) -> int:
    """Returns the exit status."""
    to_file = writer.writes_files
    announce_compiling()
    if len(images) > 1:
        cv2.setNumThreads(1)
    no_bar = len(images) == 1 or bar_is_unwanted(to_file)
    tally = Counter[str]()
    # A pipe can block for ever, and the rows that went into it are already safe.
    signals: list[int] = []
    with deferred_signals(signals) if to_file else nullcontext(), writer:
        results = in_order(locate, images, threads, signals)
        for _, result in tqdm(results, total=len(images), unit="image", delay=1, disable=no_bar):
            problem: str | None
            try:
                image, faces, problem = result.result()
                writer.write(image, faces)
                tally.update(images=1, faces=len(faces))
            except InputError as error:
                problem = str(error)
            if problem:
                say(problem)
                tally.update(problems=1)
    if to_file or tally["problems"]:
        say(f"{noun} found: {tally['faces']}, images read: {tally['images']} of {len(images)}")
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
