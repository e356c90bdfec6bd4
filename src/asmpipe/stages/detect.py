"""Run the detector on one shard of the faces."""

from pathlib import Path

from asmpipe.datasets.faces import Dataset
from asmpipe.detect.detectors import detect
from asmpipe.evaluation.relight import face_image
from asmpipe.stages.shards import in_shard
from asmpipe.stages.stored_detections import write_detections


def run(
    faces: Path, detections: Path, detector: str, min_face: float | None, shard: list[int]
) -> None:
    every = Dataset.load(faces).faces
    rows = in_shard(range(len(every)), shard)
    write_detections(
        detections, {row: detect(face_image(every[row]), detector, min_face) for row in rows}
    )
