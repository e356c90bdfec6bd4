"""Words for measures, splits and starts, and for where a result comes from."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from asmpipe.datasets.faces import Dataset
from asmpipe.evaluation.measures import part_measure
from asmpipe.evaluation.results import OWN_START, Run
from asmpipe.evaluation.statistics import Estimate

GENERATED = "Generated data: not a measure of accuracy"
NOTHING = "–"


@dataclass(frozen=True)
class Quantity:
    """How a number is shown. CSV files hold it unscaled."""

    name: str
    unit: str = ""
    digits: int = 2
    scale: float = 1
    signed: bool = False

    @property
    def heading(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    def number(self, value: float) -> str:
        if not math.isfinite(value):
            return NOTHING if math.isnan(value) else "∞" if value > 0 else "−∞"
        value *= self.scale
        digits = self.digits if abs(value) < 1000 else 0
        return f"{value:{'+' if self.signed else ''},.{digits}f}".replace("-", "−")

    def interval(self, estimate: Estimate) -> str:
        """Empty where every resample agrees, as at a rate of 100%, which is not certainty."""
        low, high = estimate.interval
        return f"{self.number(low)} to {self.number(high)}" if low < high else ""


def share(name: str) -> Quantity:
    return Quantity(name, "%", 1, 100)


def tally(name: str) -> Quantity:
    return Quantity(name, digits=0)


def quantities(run: Run) -> dict[str, Quantity]:
    """By the names of `Measures`."""
    relative = "% of eye distance" if run.dataset.scheme.eyes else "% of shape size"
    parts = run.dataset.scheme.parts()
    return {part_measure(part): Quantity(part.capitalize(), "px") for part in parts} | {
        "faces": tally(f"{noun(run).capitalize()}s"),
        "missed": tally("Missed"),
        "found": share("Found"),
        "mean_error_px": Quantity("Mean error", "px"),
        "relative_error": Quantity("Mean error", relative),
        "capped_error": Quantity("Capped error", relative),
        "failed_fits": share("Failed fits"),
        "nme_outer": Quantity("NME", "% of outer eye distance"),
        "failure_outer": share("NME over 10%"),
        "auc_outer": Quantity("AUC", "to an NME of 10%", 3),
        "nme_box": Quantity("NME", "% of box size"),
        "mean_mse": Quantity("Mean MSE", "px²", 1),
        "median_mse": Quantity("Median MSE", "px²", 1),
        "variance_mse": Quantity("Variance of MSE", "px⁴", 0),
        "failed_points": share("Points past 14 px"),
        "eye_centre_px": Quantity("Eye error", "px"),
        "eye_centre_relative": Quantity("Eye error", "% of eye distance"),
        "failed_eye_points": share("Eyes past 14 px"),
        "mean_jesorsky": Quantity("Mean Jesorsky", "eye distances", 3),
        "median_jesorsky": Quantity("Median Jesorsky", "eye distances", 3),
        "jesorsky_success": share("Jesorsky under 0.25"),
        "iterations": Quantity("Iterations", digits=1),
        "ms_per_face": Quantity("CPU time", f"ms a {noun(run)}"),
    }


def is_own_data(run: Run) -> bool:
    """Whether it is a user's folder, whose report puts the papers' tables and figures aside."""
    return run.kind.name == "folder"


def noun(run: Run) -> str:
    """What is counted. Only a scheme with eyes is known to be of faces."""
    return "face" if run.dataset.scheme.eyes else "shape"


def numbers_in_images(dataset: Dataset) -> list[int]:
    """Each face's place among those of its image, from 0."""
    counters = defaultdict[tuple[str, str], Iterator[int]](count)
    return [next(counters[face.split, face.image]) for face in dataset.faces]


def stated(estimate: Estimate, unit: str = "", signed: bool = False) -> str:
    """For a sentence: the value, and its interval in brackets."""
    quantity = Quantity("", signed=signed)
    interval = quantity.interval(estimate)
    return f"{quantity.number(estimate.value)}{unit}" + (f" ({interval})" if interval else "")


def is_simulated(run: Run, split: str) -> bool:
    return any(face.shadow_seed is not None for face in run.dataset.faces if face.split == split)


def split_name(run: Run, split: str) -> str:
    return f"{split} (simulated)" if is_simulated(run, split) else split


@dataclass(frozen=True)
class Origin:
    """What a table or figure must say about itself, wherever it is copied to."""

    start: str  # for CSV files: given, detected, or both
    data: str  # likewise: generated, simulated, both, or supplied
    text: str


def origin(run: Run, splits: Iterable[str], starts: Sequence[str] = ()) -> Origin:
    starts = starts or [run.start]
    simulated = any(is_simulated(run, split) for split in set(splits))
    data = ["generated"] * run.kind.generated + ["simulated"] * simulated
    boxes = {"given": "given boxes", "detected": f"boxes detected by {run.detector}"}
    boxes[OWN_START] = "each tool's own"
    if run.whole_image:
        boxes["detected"] = "the whole image"
    sentences = [GENERATED] * run.kind.generated + [
        f"Dataset: {run.name}",
        "Start: " + " and ".join(boxes[start] for start in starts),
        *["The darkened set is simulated"] * simulated,
    ]
    return Origin(
        " and ".join(starts), " and ".join(data) or "supplied", ". ".join(sentences) + "."
    )


def relit_origin(run: Run) -> Origin:
    """Of results on test images whose light the workflow changed."""
    lit = origin(run, ["test"])
    data = "generated and " * run.kind.generated + "simulated"
    return Origin(lit.start, data, f"{lit.text} The light is simulated.")


def settings_text(settings: Mapping[str, Any]) -> str:
    """With values as config.yaml spells them."""
    return ", ".join(f"{key}={json.dumps(value, default=dict)}" for key, value in settings.items())


def listing(words: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join([", ".join(words[:-1]), words[-1]] if len(words) > 1 else words)


def with_missed(text: str, missed: int) -> str:
    return f"{text}, {missed} missed" if missed else text


def printable(text: str) -> str:
    """Control characters are not allowed in SVG, and would act on a terminal."""
    return "".join(c if c.isprintable() else "\N{REPLACEMENT CHARACTER}" for c in text)
