"""Each reader and writer, beside a general library that does the same with no checks."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from asmpipe.cli.columns import Columns
from asmpipe.cli.output_formats import make_writer
from asmpipe.cli.outputs import Outputs
from asmpipe.cli.photos import InputImage
from asmpipe.io.formats.any_format import read_file
from asmpipe.io.formats.asf import read_asf
from asmpipe.io.formats.boxes import read_boxes
from asmpipe.io.formats.eyes import read_eyes
from asmpipe.io.formats.landmark_csv import read_landmark_csv
from asmpipe.io.formats.pts import read_pts
from asmpipe.model import BUNDLED_MODEL, LocatedFace, load_model
from asmpipe.problems import Problems
from benchmarks.bench import Bench, table
from benchmarks.timing import timed

FACES = 2000
FILES = {
    "csv": "faces.csv",
    "json": "faces.json",
    "coco": "coco.json",
    "cvat": "cvat.xml",
    "tps": "faces.tps",
}


def run(bench: Bench) -> None:
    data, out = bench.data, bench.scratch / "formats"
    shapes = np.random.default_rng(0).uniform(1, 500, (FACES, 68, 2))
    flat = shapes.reshape(FACES, -1)

    model = load_model()

    def write(form: str) -> None:
        columns, outputs = Columns(model, False, None), Outputs(form, overwrite=True)
        with make_writer(out / FILES.get(form, form), form, columns, outputs) as writer:
            for index, points in enumerate(shapes):
                face = LocatedFace(points, (1, 2, 3, 4), 0.5, None, model.anatomy)
                writer.write(
                    InputImage(out / f"{index}.jpg", f"{index}.jpg", str(index), (512, 512)), [face]
                )

    def read(path: Path) -> None:
        read_file(path, Problems())

    def plain_json(path: Path) -> None:
        json.loads(path.read_bytes())

    writers = {
        "csv": ("pandas", lambda: pd.DataFrame(flat.round(3)).to_csv(out / "plain.csv")),
        "json": (
            "json",
            lambda: (out / "plain.json").write_text(json.dumps(flat.round(3).tolist())),
        ),
        "pts": (
            "numpy",
            lambda: [np.savetxt(out / f"{i}.txt", s, "%.3f") for i, s in enumerate(shapes)],
        ),
    }
    writers |= {
        "coco": writers["json"],
        "labelme": writers["pts"],
        "cvat": writers["json"],
        "tps": writers["csv"],
    }
    rows = [
        (
            f"Write {FACES:,} faces as {form}",
            timed(write, [(form,)])[1],
            name,
            timed(plain, [()])[1],
        )
        for form, (name, plain) in writers.items()
    ]
    readers = {
        "a .pts": (
            sorted(data.glob("300w/lfpw/testset/*.pts")),
            read_pts,
            ("numpy", lambda path: np.loadtxt(path, skiprows=3, max_rows=68)),
        ),
        "an .asf": (
            sorted(data.glob("imm/*.asf")),
            read_asf,
            ("numpy", lambda path: np.loadtxt(path, skiprows=16, max_rows=58)),
        ),
        "an .eye": (
            sorted(data.glob("samples/bioid/*.eye")),
            lambda path: read_eyes(path, Problems()),
            ("numpy", np.loadtxt),
        ),
        "dlib's XML, 20 faces": (
            sorted(data.glob("samples/imglab/*.xml")),
            read,
            ("ElementTree", ElementTree.parse),
        ),
        f"a CSV of {FACES:,} faces": (
            [out / "faces.csv"],
            lambda path: read_landmark_csv(path, Problems()),
            ("pandas", pd.read_csv),
        ),
        f"COCO, {FACES:,} faces": ([out / FILES["coco"]], read, ("json", plain_json)),
        f"CVAT, {FACES:,} faces": ([out / FILES["cvat"]], read, ("ElementTree", ElementTree.parse)),
        f"TPS, {FACES:,} faces": ([out / FILES["tps"]], read, ("its text", Path.read_text)),
        "a labelme file": (
            [out / f"labelme/{i}.json" for i in range(200)],
            read,
            ("json", plain_json),
        ),
        f"{FACES:,} boxes": ([out / "faces.csv"], read_boxes, ("pandas", pd.read_csv)),
        "the bundled model": ([BUNDLED_MODEL], load_model, ("its bytes", Path.read_bytes)),
    }
    for what, (paths, ours, (name, plain)) in readers.items():
        files = [(path,) for path in paths]
        rows.append((f"Read {what}", timed(ours, files)[1], name, timed(plain, files)[1]))
    table("Readers and writers, CPU ms", ("", "asmpipe", "Beside", "Its time"), rows)
