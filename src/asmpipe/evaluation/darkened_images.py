"""The darkened test set as files, so that other tools can meet the same dark."""

from pathlib import Path

from PIL import Image

from asmpipe.datasets.faces import Dataset, Face
from asmpipe.evaluation.relight import face_image
from asmpipe.io.atomic import atomic
from asmpipe.io.formats.tables import write_csv
from asmpipe.io.ledger import Ledger


def darkened_name(face: Face) -> str:
    """Each face has a picture of its own, since the simulated light is placed on that face."""
    return f"{face.path.stem[:50]}-dark-{face.key[:10]}.png"


def replace_darkened_images(dataset: Dataset, folder: Path, wanted: bool) -> None:
    """Delete those that an earlier run wrote to `darkened/`, and write them anew if `wanted`."""
    ledger, target = Ledger(folder), folder / "darkened"
    ledger.delete(ledger.written("darkened/*"))
    if not wanted:
        return
    faces = {darkened_name(face): face for face in dataset.faces if face.split == "darkened"}
    boxes = [(name, *face.box) for name, face in faces.items() if face.box]
    ledger.reserve(target / name for name in [*faces, *["boxes.csv"] * bool(boxes)])
    for name, face in faces.items():
        with atomic(target / name) as scratch:
            Image.fromarray(face_image(face)).save(scratch, "PNG", compress_level=1)
    if boxes:
        write_csv(target / "boxes.csv", ["image", "x", "y", "width", "height"], boxes)
