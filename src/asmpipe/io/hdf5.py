"""Named arrays in HDF5."""

import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from asmpipe.arrays import Array
from asmpipe.io.atomic import atomic

HEADER = "header.json"


def write_arrays(path: Path, header: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    """Write a JSON header and numeric arrays, all checksummed. A `/` in a name makes a group."""
    encoded = np.frombuffer(json.dumps(header).encode(), np.uint8)
    # Built in memory, because HDF5 can crash instead of raising when the disk is full.
    buffer = io.BytesIO()
    with h5py.File(buffer, "w", libver=("v110", "v110")) as file:
        for name, array in {HEADER: encoded, **arrays}.items():
            file.create_dataset(name, data=np.atleast_1d(array), fletcher32=np.size(array) > 0)
    with atomic(path) as scratch:
        scratch.write_bytes(buffer.getbuffer())


def read_arrays(path: Path) -> tuple[dict[str, Any], dict[str, Array]]:
    """The header and the read-only arrays of a file from `write_arrays`."""
    arrays: dict[str, Array] = {}

    def collect(name: str, node: h5py.HLObject) -> None:
        if isinstance(node, h5py.Dataset):
            arrays[name] = node[...]
            arrays[name].flags.writeable = False

    with h5py.File(path, "r", locking=False) as file:
        file.visititems(collect)
    return json.loads(arrays.pop(HEADER).tobytes()), arrays


def subgroup(arrays: Mapping[str, Array], group: str) -> dict[str, Array]:
    """The arrays under `group/`, without that prefix."""
    prefix = f"{group}/"
    return {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}


def grouped(group: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    return {f"{group}/{name}": array for name, array in arrays.items()}
