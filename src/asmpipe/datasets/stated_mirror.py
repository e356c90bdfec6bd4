"""The mirror map that annotation files give, as YOLO's `flip_idx` does."""

from dataclasses import replace

from asmpipe.arrays import Array
from asmpipe.datasets.scheme_choice import MOST_LEAN, WRONG_MIRROR
from asmpipe.shapes.inference import mirror_error, mirror_lean
from asmpipe.shapes.procrustes import generalised_procrustes
from asmpipe.shapes.schemes import SCHEMES, Scheme


def with_stated_mirror(
    scheme: Scheme, mirror: tuple[int, ...], shapes: Array, notes: list[str]
) -> Scheme:
    """It replaces an inferred map, if the mirrored (N, n, 2) `shapes` look like the others."""
    if not mirror or mirror == scheme.mirror or scheme.name in SCHEMES:
        return scheme
    mean = generalised_procrustes(shapes)[0]
    if mirror_error(mean, mirror) > WRONG_MIRROR or mirror_lean(mean, mirror) > MOST_LEAN:
        notes.append("flip_idx is not used, since it does not take the mean shape to itself.")
        return scheme
    notes.append("flip_idx overrules the mean shape: training mirrors the images by it.")
    return replace(scheme, mirror=mirror)
