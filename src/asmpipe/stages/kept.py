"""A copy of a method's last weights, with what they came from.

Snakemake reruns training after any change to the dataset. If only test faces have changed, the
weights would be the same, so the job reuses this copy.
"""

import json
from collections.abc import Callable
from pathlib import Path

from asmpipe.datasets.faces import stable_hash
from asmpipe.io.hdf5 import read_arrays, write_arrays
from asmpipe.methods.base import Weights

KEPT = "last-trained.h5"


def kept_or_trained(path: Path, causes: object, train: Callable[[], Weights]) -> Weights:
    """`causes` holds all that the weights depend on, as JSON values."""
    key = stable_hash(json.dumps(causes, sort_keys=True))
    if path.exists() and (kept := read_arrays(path))[0]["key"] == key:
        print("Kept the weights: the training faces, code and settings are as before.")
        return kept[1]
    write_arrays(path, {"key": key}, weights := train())
    return weights
