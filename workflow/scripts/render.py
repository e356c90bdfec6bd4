"""Draw one batch of the demo's subjects."""

from pathlib import Path

from asmpipe.datasets.demo.dataset import demo_subjects, write_subjects
from asmpipe.stages.shards import in_shard


def main(folder: Path, subjects: int, seed: int, shard: list[int]) -> None:
    numbers = demo_subjects(subjects)
    folder.mkdir(parents=True, exist_ok=True)
    write_subjects(folder, [numbers[i] for i in in_shard(range(subjects), shard)], seed)
