"""Learn on the training set how the detector frames the annotated faces."""

from pathlib import Path

from asmpipe.data.faces import Dataset
from asmpipe.errors import InputError
from asmpipe.evaluation.matching import Framing
from asmpipe.stages.stored_detections import read_detections


def run(faces: Path, detections: list[Path], framing: Path, start: str) -> None:
    dataset, found = Dataset.load(faces), read_detections(detections)
    rows = dataset.rows("train")
    training = [dataset.faces[row] for row in rows]
    learned = Framing.learn(training, [found[row] for row in rows], given=start == "given")
    if rows and start == "detected" and learned.around_points is None:
        raise InputError(
            "the detector finds few of the annotated faces. For faces smaller than a sixteenth of "
            "the image, set min_face. For other objects, add a boxes.csv with the columns "
            "image,x,y,width,height."
        )
    learned.save(framing)
