"""Trained stages: as a model file holds them, and stacked for the kernels."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from asmpipe.arrays import Array
from asmpipe.io.hdf5 import subgroup

LAYERS = ("local", "joint", "output")

Stage = Mapping[str, Array]
"""`span`, `anchors`, `offsets`, and `<layer>/weights`, `/gains` and `/biases` of each layer."""


class Stack(NamedTuple):
    """Stages along the first axis, padded with zeros to the largest."""

    spans: Array
    counts: Array
    anchors: Array
    offsets: Array
    local: tuple[Array, ...]
    joint: tuple[Array, ...]
    output: tuple[Array, ...]


def stages_of(weights: Mapping[str, Array]) -> list[Stage]:
    """In order, the judge last."""
    count = sum(name.endswith("/span") for name in subgroup(weights, "stages"))
    return [subgroup(weights, f"stages/{s}") for s in range(count)]


def stack(stages: Sequence[Stage]) -> Stack:
    def padded(name: str) -> Array:
        arrays = [stage[name] for stage in stages]
        size = np.max([array.shape for array in arrays], axis=0)
        size[0] += -size[0] % 4  # the kernels compute four units at a time
        out = np.zeros((len(arrays), *size), arrays[0].dtype)
        for row, array in zip(out, arrays, strict=True):
            row[tuple(map(slice, array.shape))] = array
        return out

    return Stack(
        padded("span")[:, 0].copy(),
        np.array([len(stage["anchors"]) for stage in stages]),
        padded("anchors"),
        padded("offsets").view(np.complex128)[..., 0].copy(),
        *(
            tuple(padded(f"{layer}/{part}") for part in ("weights", "gains", "biases"))
            for layer in LAYERS
        ),
    )
