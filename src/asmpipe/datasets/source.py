"""The faces in any annotation file or folder, as they are: none is judged or left out."""

import gc
import math
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from asmpipe.datasets.annotations import Annotated, read_annotations, with_common_points
from asmpipe.datasets.files import Entry, located
from asmpipe.datasets.image_index import beside
from asmpipe.datasets.inventory import chosen_annotations, list_folder
from asmpipe.datasets.kinds import KINDS
from asmpipe.datasets.readings import (
    READINGS,
    SAMPLED,
    Reading,
    ReadingCheck,
    exif_orientation,
    with_own_y_axis,
)
from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import Annotation
from asmpipe.io.formats.document import AnnotatedImage
from asmpipe.io.images import read_grey
from asmpipe.problems import Problems


class Source(NamedTuple):
    images: list[AnnotatedImage]  # every face has the same points, in the same order
    files: list[Path]  # that were read
    notes: list[str]


@contextmanager
def cycles_uncollected() -> Iterator[None]:
    """While a long list of faces grows, Python searches it for cycles again and again, in vain."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@cycles_uncollected()
def read_source(
    source: Path,
    settings: Entry | None = None,
    images: Path | None = None,
    *,
    sizes: bool = False,
    check: bool = False,
) -> Source:
    """Read a file, or those under a folder. One InputError lists every fault.

    `settings` are a dataset's: `annotations`, `subject_column`, `y_axis` and `exif`. The images
    are looked for under `images`, or else beside the source, and only formats that need an image's
    size need the image. With `sizes`, each image gets its size. With `check`, the points must lie
    on the object best as the settings read them.
    """
    source, entry, problems = located(Path(), source), dict(settings or {}), Problems()
    for given in filter(None, (source, images)):
        if not given.exists():
            raise InputError(f"{given}: there is no such file or folder")
    folder = list_folder(KINDS["folder"], source if source.is_dir() else source.parent, ())
    if not source.is_dir():
        folder.annotations[:] = [source]
        entry["annotations"] = str(source)
    elif entry.get("annotations"):
        folder.annotations[:] = chosen_annotations(KINDS["folder"], folder, entry["annotations"])
    if images:
        pictures = list_folder(KINDS["folder"], located(Path(), images), ())
        folder = replace(pictures, annotations=folder.annotations)
    found = read_annotations(folder, entry, problems)
    if found.unread and not found.faces:
        problems.add("\n".join(found.unread))

    pairs: dict[Path | str, list[Annotation]] = dict(found.faces.items())
    for one in found.surplus:
        assert one.file
        image = one.image and beside(one.file, f"./{one.image}")
        key = Path(image) if image and os.path.isfile(image) else _written_name(one)  # noqa: PTH113
        pairs.setdefault(key, []).append(one)
    names = _image_names([key for key in pairs if isinstance(key, Path)], found, folder.path)
    shapes = [one for group in pairs.values() for one in group if one.points is not None]
    if not shapes and not problems.messages:
        raise InputError(f"{source}: found no landmarks, in any format that asmpipe reads")
    common = dict(zip(shapes, with_common_points(shapes, problems), strict=True))
    _check_points(list(common.values()), problems)
    problems.raise_any(str(source))

    entry = dict(with_own_y_axis(entry, shapes))
    reading, checker, result = Reading.of(entry), ReadingCheck(entry), []
    every, absent = math.ceil(len(pairs) / SAMPLED), []
    for row, (key, group) in enumerate(pairs.items()):
        path = key if isinstance(key, Path) else None
        name = names[path] if path else str(key)
        faces, size = (
            [common[one] for one in group if one in common],
            group[0].size if group else None,
        )
        sampled = check and row % every == 0
        relative = any(one.fractions or reading != READINGS[0] for one in faces)
        orientation = 1
        with problems.collect():
            if path and (sizes or sampled or relative):
                grey, orientation = read_grey(path), exif_orientation(path)
                size = grey.shape[1], grey.shape[0]
                for one in faces[:sampled]:
                    checker.add(one, grey, orientation)
            if size:
                faces = [reading.apply(one, size, orientation) for one in faces]
            elif sizes or relative:
                absent.append(name)
            result.append(AnnotatedImage(name, path, size, faces))
    problems.add_all("images whose size is needed. Name their folder with --images", absent)
    checker.judge(problems)
    problems.raise_any(str(source))
    return Source(result, folder.annotations, list(dict.fromkeys(problems.notes)))


def _image_names(paths: list[Path], found: Annotated, root: Path) -> dict[Path, str]:
    """As the files have them, if those are ends of their paths, and else relative to one folder."""
    written = {path: found.written.get(path, "") for path in paths}
    ends = all(path.as_posix().endswith(f"/{name}") for path, name in written.items())
    if ends and len(set(written.values())) == len(paths):
        return written
    if not all(path.is_relative_to(root) for path in paths):
        root = Path(os.path.commonpath([path.parent for path in paths]))
    return {path: path.relative_to(root).as_posix() for path in paths}


def _written_name(one: Annotation) -> str:
    """Of an image that is not at hand. A file that is named after it gives only its stem."""
    assert one.file
    return one.image.replace("\\", "/") if one.image else one.file.stem


def _check_points(faces: list[Annotation], problems: Problems) -> None:
    counts = Counter(len(face.points) for face in faces if face.points is not None)
    size = max(counts, key=counts.__getitem__, default=0)
    for face in faces:
        assert face.points is not None
        if len(face.points) != size:
            problems.add(f"{face.where}: {len(face.points)} points, where most shapes have {size}")
        elif all(map(math.isnan, face.points.flat)):
            problems.add(f"{face.where}: every point is hidden")
        elif len(set(face.names)) not in (0, size):
            problems.add(f"{face.where}: each point needs a name of its own")
