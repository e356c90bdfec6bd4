"""A dataset's scheme: from its entry, a scheme file, its geometry or its annotation files."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from asmpipe.arrays import Array
from asmpipe.datasets.files import Entry
from asmpipe.datasets.kinds import kind_of
from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import Annotation
from asmpipe.io.formats.scheme_file import read_scheme_file
from asmpipe.shapes.inference import infer_contours, infer_mirror, mirror_error, mirror_lean
from asmpipe.shapes.procrustes import generalised_procrustes
from asmpipe.shapes.recognition import MUCT_SIZE, Likeness, likeness, muct76
from asmpipe.shapes.schemes import SCHEMES, Contour, Scheme

EYES_ONLY = Scheme("eyes", 2, (Contour("eyes", (0,)), Contour("eyes", (1,))), (1, 0), ((0,), (1,)))
INFER = "infer"
WRONG_MIRROR = 0.35
MOST_LEAN = 10.0  # degrees


def choose_scheme(
    entry: Entry, scheme_file: Path | None, shapes: Array, example: Annotation, notes: list[str]
) -> Scheme:
    """The scheme of (N, n, 2) `shapes`. Whatever was not stated is added to `notes`."""
    mean, published = generalised_procrustes(shapes)[0], kind_of(entry).scheme
    size, name = len(mean), str(entry.get("scheme") or "").lower()
    stated = read_scheme_file(scheme_file, size) if scheme_file else {}
    if stated.get("mirror") and mirror_error(mean, stated["mirror"]) > WRONG_MIRROR:
        raise InputError(f"{scheme_file}: mirror does not take the mean shape to its mirror image")
    known = SCHEMES | ({"muct76": muct76(mean)} if size == MUCT_SIZE else {})
    likenesses = {s.name: likeness(s, mean) for s in known.values() if s.size == size}
    recognised = next((known[n] for n, like in likenesses.items() if like is Likeness.SAME), None)
    if name and name != INFER and not scheme_file:
        scheme = _named(name, known, size, recognised)
    elif recognised and name != INFER:
        scheme = replace(recognised, **stated)
        if recognised.name != published:
            notes.append(f"The points were recognised by their geometry as {recognised.name}.")
    else:
        if not name and not scheme_file:
            _ask_if_unclear(size, likenesses, must_be_known=bool(published))
        scheme = _custom(mean, stated, example, notes)
    if not scheme.names and example.names != scheme.point_names():
        scheme = replace(scheme, names=example.names)
    if scheme.eyes and (eyes := scheme.eye_centres(mean))[0, 0] > eyes[1, 0]:
        scheme = replace(scheme, eyes=(scheme.eyes[1], scheme.eyes[0]))
    # A mirror image would lean the other way, in a pose that the dataset does not have.
    if scheme.mirror and (lean := mirror_lean(mean, scheme.mirror)) > MOST_LEAN:
        notes.append(f"The shapes lean by {lean:.0f}°, so training does not mirror the images.")
        scheme = replace(scheme, mirror=None)
    return scheme


def _named(name: str, known: dict[str, Scheme], size: int, recognised: Scheme | None) -> Scheme:
    if name not in known:
        raise InputError(
            f"scheme: {name!r} is no scheme of {size} points. Give one of {', '.join(SCHEMES)}, "
            f"muct76, {INFER} or a .yaml file"
        )
    if known[name].size != size:
        raise InputError(
            f"scheme: {name} has {known[name].size} points, but the shapes have {size}"
        )
    if recognised and recognised.name != name:
        raise InputError(f"scheme: the points are in {recognised.name}'s order, not in {name}'s")
    return known[name]


def _ask_if_unclear(size: int, likenesses: dict[str, Likeness], must_be_known: bool) -> None:
    for name, like in likenesses.items():
        if like is Likeness.REFLECTED:
            raise InputError(
                f"the shapes are a mirror image of {name}: y counts from the bottom (set "
                "`y_axis: up`), or left and right are swapped, or x and y. "
                f"If that is meant, set `scheme` to {INFER}"
            )
    if must_be_known or Likeness.NEAR in likenesses.values():
        raise InputError(
            f"cannot tell from their geometry whether the {size} points are "
            f"{' or '.join(likenesses)}. Set `scheme` to its name, to a scheme file or to {INFER}"
        )


def _custom(mean: Array, stated: dict[str, Any], example: Annotation, notes: list[str]) -> Scheme:
    fields = {"name": f"custom{len(mean)}", **stated}
    if "contours" not in fields:
        fields["contours"] = example.contours or infer_contours(mean)
        source = "come from the files" if example.contours else "were inferred from the mean shape"
        notes.append(f"The {len(mean)} points are in no known scheme. Their contours {source}.")
    if "mirror" not in fields:
        fields["mirror"] = infer_mirror(mean)
        notes.append(
            "The mirror map was inferred from the mean shape's symmetry."
            if fields["mirror"]
            else "The mean shape is not symmetric, so training does not mirror the images."
        )
    if "eyes" not in fields:
        fields["eyes"] = _named_eyes(fields.get("names", example.names))
        if fields["eyes"]:
            notes.append("The eyes were found by the points' names.")
    if not fields["eyes"]:
        notes.append("Relative errors are in per cent of the shape's size.")
    return Scheme(size=len(mean), **fields)


def _named_eyes(names: tuple[str, ...]) -> tuple[tuple[int, ...], tuple[int, ...]] | None:
    """From names such as `left_eye_inner` or `RightPupil`. Centres are preferred to contours."""
    words = [re.sub(r"(?<=[a-z])(?=[A-Z])|[\W\d]", "_", name).lower() for name in names]
    for kind in (r"pupil|eye.*cent|cent.*eye", "eye"):
        left, right = (
            tuple(
                point
                for point, word in enumerate(words)
                if re.search(kind, word) and "brow" not in word and re.search(side, word)
            )
            for side in (r"left|(^|_)l(_|$|eye)", r"right|(^|_)r(_|$|eye)")
        )
        if left and len(left) == len(right) and not set(left) & set(right):
            return left, right
    return None
