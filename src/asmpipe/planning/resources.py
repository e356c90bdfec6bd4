"""The memory and time to ask a cluster for, from the size of a job's input.

They leave room for slower nodes and larger images, and a retry asks for more.
"""

import math
from typing import NamedTuple

from asmpipe.planning.methods import MethodPlan
from asmpipe.planning.plan import DatasetPlan

BASE_MB = 600  # Python, the libraries and the compiler
BASE_MINUTES = 5


class Cost(NamedTuple):
    """For each image that the job reads."""

    megabytes: float
    seconds: float
    sharded: bool = False


COSTS = {
    "render": Cost(0, 0.3, sharded=True),
    "ingest": Cost(0.02, 0.03),
    "match_scheme": Cost(0.02, 0.002),
    "split": Cost(0.02, 0.002),
    "detect": Cost(0.01, 0.6, sharded=True),
    "calibrate_boxes": Cost(0.02, 0.002),
    "start": Cost(0.02, 0.002),
    "cache": Cost(0.01, 0.05, sharded=True),
    "train": Cost(0.15, 0.5),
    "grid": Cost(0.002, 0.03, sharded=True),  # a cell
    "tune": Cost(0.1, 0.05),
    "evaluate": Cost(0.02, 0.3, sharded=True),
    "baseline": Cost(0.02, 0.002),
    "publish": Cost(0.03, 0.005),
    "report": Cost(0.2, 0.05),
    "train_detector": Cost(0.2, 0.5),
}
# Training samples are drawn up to a fixed count, however few the images.
SAMPLES_MB = {"train": 1400, "train_detector": 1400, "report": 400}


def memory_mb(stage: str, dataset: DatasetPlan, method: MethodPlan | None) -> int:
    # A compressed photo decodes to about ten times its file, in a few copies.
    decoded = min(40 * dataset.inventory.image_bytes / dataset.inventory.images / 2**20, 4000)
    growing = COSTS[stage].megabytes * _work(stage, dataset, method)
    return math.ceil(BASE_MB + SAMPLES_MB.get(stage, 0) + decoded + growing)


def minutes(stage: str, dataset: DatasetPlan, method: MethodPlan | None) -> int:
    decoding = 0.1 * dataset.inventory.image_bytes / dataset.inventory.images / 2**20
    seconds = (COSTS[stage].seconds + decoding) * _work(stage, dataset, method)
    return math.ceil(BASE_MINUTES + seconds / 60)


def _work(stage: str, dataset: DatasetPlan, method: MethodPlan | None) -> float:
    images = dataset.inventory.images / (dataset.shards if COSTS[stage].sharded else 1)
    return images * len(method.searches) if method and stage == "grid" else images
