"""A run's progress bar, which names what the running jobs are doing."""

import re
import sys
import threading
from collections.abc import Mapping
from dataclasses import dataclass

from tqdm import tqdm

ACTIVITIES = {
    "render": "drawing faces",
    "ingest": "reading the files",
    "match_scheme": "matching the points",
    "split": "splitting",
    "detect": "detecting",
    "calibrate_boxes": "calibrating boxes",
    "start": "placing start boxes",
    "cache": "caching",
    "train": "training",
    "grid": "searching the grid of",
    "tune": "tuning",
    "evaluate": "testing",
    "baseline": "testing the start shape",
    "publish": "saving",
    "report": "writing the report",
    "train_detector": "training the detector",
    "all": "finishing",
}


@dataclass(frozen=True)
class Job:
    rule: str
    wildcards: Mapping[str, str]

    @property
    def dataset(self) -> str:
        """For a fold or a further seed, the dataset that it repeats."""
        return self.wildcards.get("dataset", "").partition("/")[0]

    @property
    def is_repeat(self) -> bool:
        return "/" in self.wildcards.get("dataset", "")

    def __str__(self) -> str:
        """Such as `imm: training asm, fold 2`."""
        subject = self.wildcards.get("method") or self.wildcards.get("feature")
        doing = " ".join(filter(None, [ACTIVITIES.get(self.rule, self.rule), subject]))
        fold = re.findall(r"/seed-\d+-fold-(\d+)$", self.wildcards.get("dataset", ""))
        return ": ".join(filter(None, [self.dataset, ", fold ".join([doing, *fold])]))


class Progress:
    """Counts jobs. They differ too much in length to tell the time that is left."""

    def __init__(self, total: int) -> None:
        self._running: dict[int, Job] = {}
        self._closed = threading.Event()
        self._bar = tqdm(
            total=total,
            bar_format="{bar:20} {n}/{total} jobs, {elapsed}  {desc}",
            dynamic_ncols=True,
            leave=False,
            disable=not (sys.stdout.isatty() and sys.stderr.isatty()),
        )
        threading.Thread(target=self._keep_time, daemon=True).start()

    def start(self, number: int, job: Job) -> None:
        self._running[number] = job
        self._describe()

    def end(self, number: int, succeeded: bool) -> None:
        self._running.pop(number, None)
        self._bar.update(succeeded)
        self._describe()

    def close(self) -> None:
        with self._bar.get_lock():
            self._closed.set()
            self._bar.close()

    def _describe(self) -> None:
        """By the job that has run longest."""
        if jobs := list(self._running.values()):
            others = f", and {len(jobs) - 1} more" if len(jobs) > 1 else ""
            self._bar.set_description_str(f"{jobs[0]}{others}")

    def _keep_time(self) -> None:
        while not self._closed.wait(1):
            with self._bar.get_lock():
                self._bar.refresh()
