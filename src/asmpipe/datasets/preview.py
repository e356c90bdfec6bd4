"""A quick look at a dataset, for choices that must be made before any job has read it."""

import math
from collections.abc import Sequence
from pathlib import Path

from asmpipe.datasets.annotations import with_common_points
from asmpipe.datasets.faces import Dataset
from asmpipe.datasets.files import Entry
from asmpipe.datasets.ingest import _annotated_images, _read_images, _with_scheme
from asmpipe.datasets.inventory import list_folders
from asmpipe.datasets.readings import with_own_y_axis
from asmpipe.problems import Problems


def preview(entry: Entry, data: Path, ignore: Sequence[Path], most: int) -> Dataset:
    """The sound ones of at most so many lit faces, spread over the set. `ingest` reports faults."""
    folder, problems = list_folders("The dataset", entry, data, ignore)[0], Problems()
    pairs = _annotated_images(folder, entry, problems)
    annotations = with_common_points([annotation for _, annotation in pairs], problems)
    entry, every = with_own_y_axis(entry, annotations), math.ceil(len(pairs) / most) or 1
    images = [image for image, _ in pairs[::every]]
    records = _read_images(images, annotations[::every], folder.path, entry, problems)
    records, scheme = _with_scheme(records, entry, data, problems)
    return Dataset(scheme, tuple(record.face for record in records))
