"""The format of a model file: a JSON header and the weights, in HDF5."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from asmpipe.arrays import Array
from asmpipe.io.hdf5 import read_arrays, write_arrays

FORMAT = "asmpipe-model"
FORMAT_VERSION = 2


class NewerFormatError(Exception):
    pass


def write_model_file(path: Path, header: Mapping[str, Any], weights: Mapping[str, Array]) -> None:
    write_arrays(path, {"format": FORMAT, "format_version": FORMAT_VERSION, **header}, weights)


def read_model_file(path: Path) -> tuple[dict[str, Any], dict[str, Array]]:
    """The header and the weights. A setting that an older file lacks has a default in its class."""
    header, weights = read_arrays(path)
    if header.pop("format") != FORMAT:
        raise ValueError("it holds something else")
    if (version := header.pop("format_version")) > FORMAT_VERSION:
        raise NewerFormatError(
            f"the model has format version {version}, and this asmpipe reads up to "
            f"{FORMAT_VERSION}. Upgrade asmpipe."
        )
    return header, weights
