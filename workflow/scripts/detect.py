"""Run the detector on one shard of the faces."""

from pathlib import Path

from asmpipe.datasets.faces import Dataset
from asmpipe.detect.detectors import detect
from asmpipe.detect.storage import write_detections
from asmpipe.evaluation.relight import face_image
from asmpipe.stages.shards import in_shard


def main(
    faces: Path, detections: Path, detector: str, min_face: float | None, shard: list[int]
) -> None:
    every = Dataset.load(faces).faces
    own = [every[row] for row in in_shard(range(len(every)), shard)]
    found = {face.key: detect(face_image(face), detector, min_face) for face in own}
    write_detections(detections, found)
