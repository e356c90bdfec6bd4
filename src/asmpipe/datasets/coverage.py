"""Missing and surplus annotations: which gaps a kind of dataset may have."""

from collections import Counter

from asmpipe.datasets.annotations import Annotated
from asmpipe.datasets.files import Entry, Folder
from asmpipe.datasets.kinds import kind_of
from asmpipe.problems import Problems, counted


def check_coverage(folder: Folder, found: Annotated, entry: Entry, problems: Problems) -> list[str]:
    """Add the gaps that stop the run to `problems`, and return notes on the others."""
    notes = kind_of(entry).excuse_gaps(folder, found, entry)
    missing, surplus = found.missing, found.surplus
    if kind_of(entry).unique_names:
        stems = Counter(image.stem for image in folder.images)
        problems.add_all(
            f"{folder.path}: names that several images have", (s for s, n in stems.items() if n > 1)
        )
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
