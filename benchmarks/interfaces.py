"""The Python call and the command line, on photos that nothing was tuned on."""

import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import cv2
from PIL import Image

from asmpipe.cli.photos import list_images
from asmpipe.detect.detectors import DETECTORS, detect
from asmpipe.io.images import read_grey
from asmpipe.model import Model, load_model
from benchmarks.bench import Bench, table
from benchmarks.processes import measure
from benchmarks.timing import timed

LOCATE = sys.executable, "-m", "asmpipe", "locate"


def run(bench: Bench) -> None:
    samples, model = bench.data / "samples", load_model()
    caltech = _photos(samples / "caltech")
    large = bench.scratch / "48-megapixels.jpg"
    Image.open(caltech[0]).resize((8500, 5650), Image.Resampling.BICUBIC).save(large, quality=92)
    photos = {
        "BioID, 384 × 286 PGM": _photos(samples / "bioid"),
        "Groups, 500 × 375 JPEG": _photos(samples / "imglab"),
        "Caltech, 896 × 592 JPEG": caltech,
        "48-megapixel JPEG": [large],
    }
    header = "Photos", "OpenCV's decoding", "Our decoding", *(f"`{d}`" for d in DETECTORS)
    table(
        "One photo, CPU ms",
        (*header, "`locate(array)`", "`locate(path)`"),
        [(name, *_steps(model, paths)) for name, paths in photos.items()],
    )
    _command_line(bench, model, caltech, large)


def _photos(folder: Path) -> list[Path]:
    return [image.path for image in list_images([folder]).images]


def _steps(model: Model, paths: list[Path]) -> list[float]:
    files = [(path,) for path in paths]
    greys, decoding = timed(read_grey, files)
    arrays = [(grey,) for grey in greys]
    return [
        timed(partial(cv2.imread, flags=cv2.IMREAD_GRAYSCALE), files)[1],
        decoding,
        *(timed(partial(detect, detector=name), arrays, passes=2)[1] for name in DETECTORS),
        timed(model.locate, arrays)[1],
        timed(model.locate, files)[1],
    ]


def _command_line(bench: Bench, model: Model, caltech: list[Path], large: Path) -> None:
    bioid = _photos(bench.data / "samples" / "bioid")
    with tempfile.TemporaryDirectory(dir=bench.scratch) as scratch:

        def batch(photos: list[Path], count: int) -> Path:
            folder = Path(tempfile.mkdtemp(dir=scratch))
            for index in range(count):
                photo = photos[index % len(photos)]
                (folder / f"{index}{photo.suffix}").symlink_to(photo)
            return folder

        cold = os.environ | {"NUMBA_CACHE_DIR": f"{scratch}/numba"}
        thousand = batch(caltech, 1000)
        runs = {
            "One photo, the first call ever": measure(*LOCATE, caltech[0], env=cold),
            "One photo": min(
                (measure(*LOCATE, caltech[0]) for _ in range(3)), key=lambda usage: usage.seconds
            ),
            "One 48-megapixel photo": measure(*LOCATE, large),
            "1,000 Caltech photos, one core": measure(*LOCATE, thousand, "--cores", 1),
            "1,000 Caltech photos, two cores": measure(*LOCATE, thousand, "--cores", 2),
            "1,000 BioID photos": measure(*LOCATE, batch(bioid, 1000)),
            "10,000 BioID photos": measure(*LOCATE, batch(bioid, 10_000)),
        }
    rows = [(name, usage.seconds, usage.peak_mb) for name, usage in runs.items()]
    table("`asmpipe locate`", ("Input", "Seconds", "Peak MB"), rows)

    greys = list(map(read_grey, caltech))
    boxed = [(grey, [face.box]) for grey in greys for face in model.locate(grey)[:1]]
    batches = {
        "Paths": [(path,) for path in caltech] * 10,
        "Arrays": [(grey,) for grey in greys] * 10,
        "Arrays with boxes": boxed * 100,
    }
    rows = [(name, _wall(model, b, 1) / _wall(model, b, 2)) for name, b in batches.items()]
    table("`model.locate` in two threads", ("Batch", "Speed over one thread"), rows)


def _wall(model: Model, batch: list[tuple], threads: int) -> float:
    def work(items: list[tuple]) -> None:
        for item in items:
            model.locate(*item)

    seconds = []
    for _ in range(3):
        began = time.perf_counter()
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(work, [batch[i::threads] for i in range(threads)]))
        seconds.append(time.perf_counter() - began)
    return min(seconds)
