"""Missing and surplus annotations: which gaps a kind of dataset may have."""

import re
from collections import Counter
from pathlib import Path

from asmpipe.datasets.annotations import Annotated
from asmpipe.datasets.files import XM2VTS_NAME, Entry, Folder
from asmpipe.io.formats.annotation import Annotation
from asmpipe.problems import Problems, counted, listed

_MIRRORED_IN_MUCT = re.compile(r"ir\d{3}[q-z][a-e]-[fm].")


def is_darkened_xm2vts(name: str) -> bool:
    match = XM2VTS_NAME.fullmatch(Path(name).stem)
    return match is not None and not match[3].isdecimal()


def check_coverage(folder: Folder, found: Annotated, entry: Entry, problems: Problems) -> list[str]:
    """Add the gaps that stop the run to `problems`, and return notes on the others."""
    notes = []
    missing = [] if found.unread_list else [i for i in folder.images if i not in found.faces]
    surplus = found.surplus
    if entry["kind"] in ("xm2vts", "demo"):
        notes, surplus = _xm2vts_gaps(folder, found, missing), _xm2vts_surplus(folder, surplus)
        missing = []
    elif missing and entry.get("annotations") and found.faces:
        notes.append(
            f"Left out {counted(len(missing), 'image')} that `annotations` does not cover."
        )
        missing = []
    if entry["kind"] not in ("folder", "300w"):
        stems = Counter(image.stem for image in folder.images)
        problems.add_all(
            f"{folder.path}: names that several images have", (s for s, n in stems.items() if n > 1)
        )
    if mirrored := [a for a in surplus if _MIRRORED_IN_MUCT.fullmatch(a.image or "")]:
        notes.append(f"Left out {counted(len(mirrored), 'row')} for MUCT's mirrored images.")
        surplus = [a for a in surplus if not _MIRRORED_IN_MUCT.fullmatch(a.image or "")]
    if empty := [image for image, faces in found.faces.items() if not faces]:
        notes.append(f"Left out {counted(len(empty), 'image')} listed with no face.")
    problems.add_all(
        f"{folder.path}: images with no annotation", (i.relative_to(folder.path) for i in missing)
    )
    problems.add_all(
        f"{folder.path}: annotations with no image",
        (
            a.where.removeprefix(f"{folder.path}/") + (f" ({a.image})" if a.image else "")
            for a in surplus
        ),
    )
    for file in found.other_files if missing else ():
        problems.add(
            f"{file}: not read, since it is neither dlib's XML nor a table with a header "
            "such as image,x0,y0,x1,y1"
        )
    return notes


def _xm2vts_gaps(folder: Folder, found: Annotated, missing: list[Path]) -> list[str]:
    """The published markup lacks a few files. Takes their images out of `found`."""
    for image, faces in list(found.faces.items()):
        if not is_darkened_xm2vts(image.name) and faces and faces[0].points is None:
            missing.append(image)
            del found.faces[image]
    notes = []
    for darkened, what in ((False, "markup"), (True, "eye positions")):
        if names := sorted(i.stem for i in missing if is_darkened_xm2vts(i.name) == darkened):
            images = counted(len(names), "darkened image" if darkened else "image")
            notes.append(f"Skipped {images} with no {what}: {listed(names)}.")
    standard = {image.stem for image in folder.images if not is_darkened_xm2vts(image.name)}
    subjects = sorted({name[:3] for name in standard})
    expected = [f"{s}_{session}_{shot}" for s in subjects for session in "1234" for shot in "12"]
    if absent := [name for name in expected if name not in standard]:
        notes.append(f"The folder lacks {len(absent)} of its subjects' images: {listed(absent)}.")
    return notes


def _xm2vts_surplus(folder: Folder, surplus: list[Annotation]) -> list[Annotation]:
    """The darkened images are sold apart, but their eye positions come with all the others."""
    has_darkened = any(is_darkened_xm2vts(image.name) for image in folder.images)
    return [a for a in surplus if a.eyes is None or (has_darkened and a.image is None)]
