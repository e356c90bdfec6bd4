"""The lights and the faces of the light curves: each kind of bad light, at rising strengths."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from asmpipe.arrays import Array
from asmpipe.datasets.faces import Dataset, stable_hash
from asmpipe.evaluation.fits import joined
from asmpipe.evaluation.relight import photograph, side_light_field
from asmpipe.io.hdf5 import read_arrays, write_arrays

SIDE, DIM, GAMMA = "side light", "dimness", "gamma"
STRENGTHS = {
    SIDE: (0.0, 0.5, 0.75, 0.9, 1.0),  # the lamp's share of the light. 1 is the darkened set's
    DIM: (0.0, 1.0, 2.0, 3.0),  # stops: each halves the light
    GAMMA: (1.0, 2.0, 3.0),  # the power that the grey levels are raised to
}
"""The first strength of each kind leaves the image as it is."""


class Light(NamedTuple):
    kind: str
    strength: float


BAD_LIGHTS = [Light(kind, each) for kind, strengths in STRENGTHS.items() for each in strengths[1:]]


@dataclass(frozen=True)
class LightFits:
    """One method's fits of some test faces. With several seeds, each face comes once for each."""

    rows: Array  # (N,) into `Dataset.faces`, ascending
    points: Array  # (N, 1 + len(BAD_LIGHTS), n, 2): in the image as it is, then in each bad light

    def under(self, light: Light) -> Array:
        return self.points[:, 1 + BAD_LIGHTS.index(light) if light in BAD_LIGHTS else 0]


def chosen_rows(dataset: Dataset, rows: Sequence[int], seed: int, most: int) -> list[int]:
    """A seeded choice among `rows` that takes a face of every subject before a second of any."""
    turns, seen = {}, Counter[str]()
    for row in sorted(rows, key=lambda row: stable_hash(f"{seed}/{dataset.faces[row].key}")):
        seen[dataset.faces[row].subject] += 1
        turns[row] = seen[dataset.faces[row].subject]
    return sorted(sorted(turns, key=turns.__getitem__)[:most])


def under_each_light(grey: Array, points: Array, eyes: Array, seed: int) -> Iterator[Array]:
    """`grey` as it is, and then in each of `BAD_LIGHTS`. The arguments are `side_light`'s.

    Less light brings the sensor's noise. Gamma is applied after the sensor, so it adds none.
    """
    random = np.random.default_rng(seed)
    exposure = grey.astype(np.float32)
    shading = exposure * (side_light_field(grey, points, eyes, random) - 1)
    deviates = random.standard_normal(np.shape(grey), np.float32)
    yield grey
    for kind, strength in BAD_LIGHTS:
        if kind == GAMMA:
            yield np.rint(255 * np.linspace(0, 1, 256) ** strength).astype(np.uint8).take(grey)
        else:
            light = exposure + strength * shading if kind == SIDE else exposure * 0.5**strength
            yield photograph(light, deviates)


def write_light_fits(path: Path, fits: LightFits) -> None:
    write_arrays(path, {}, vars(fits))


def read_light_fits(files: Iterable[Path]) -> LightFits:
    """Of all these shards and folds. Further seeds' files go last."""
    return LightFits(**joined([read_arrays(path)[1] for path in files]))
