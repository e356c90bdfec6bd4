"""`track`, `locate`, `score` and `convert` on small and large inputs, beside their floors."""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from benchmarks import large_inputs as inputs
from benchmarks.bench import REPOSITORY, Bench, table
from benchmarks.processes import measure

SHORT_FRAMES, FRAMES_4K, CROWD_FRAMES = 120, 50, 25
MINUTES = 60
FACES = 50
FEW_ROWS, SCORED_ROWS, CONVERTED_ROWS = 100, 100_000, 20_000


class Case(NamedTuple):
    name: str
    command: Sequence[object]  # the words after `asmpipe`
    python: Sequence[object] = ()  # a function of `large_calls`, and its arguments
    floor: Sequence[object] = ()  # likewise


def run(bench: Bench) -> None:
    photos = sorted((bench.data / "300w" / "lfpw" / "testset").glob("*.jpg"))
    with tempfile.TemporaryDirectory(dir=bench.scratch) as scratch:
        folder = Path(scratch)
        cases = [*_clips(bench.data / "video", folder), *_crowds(photos[:FACES], folder)]
        for compiling in (cases[0], cases[-1]):
            _row(compiling._replace(python=(), floor=()), folder)
        header = "", "Command, s", "MB", "Python, s", "MB", "Floor, s"
        table("Video and crowds", header, (_row(case, folder) for case in cases))
        rows = (_row(case, folder) for case in _tables(photos, folder))
        table("Tables", (*header[:3], "pandas, s"), ((*r[:3], *r[5:]) for r in rows))


def _row(case: Case, folder: Path) -> list[object]:
    """The command writes into an empty folder."""
    with tempfile.TemporaryDirectory(dir=folder) as outputs:
        usage = measure(sys.executable, "-m", "asmpipe", *case.command, cwd=Path(outputs))
    row: list[object] = [case.name, usage.seconds, usage.peak_mb]
    for call in (case.python, case.floor):
        if call:
            usage = measure(sys.executable, "-m", "benchmarks.large_calls", *call, cwd=REPOSITORY)
        row += [usage.seconds, usage.peak_mb] if call else [None, None]
    return row[:-1]  # a floor can end before its memory is sampled


def _tracking(name: str, clip: Path) -> Case:
    command = "track", clip, "--output", "tracks.csv"
    return Case(f"`track`: {name}", command, ("track", clip), ("decode", clip))


def _with_extras(case: Case) -> Iterator[Case]:
    yield case
    for extra, flags in {"pose": ["--pose"], "crops": ["--crops", "crops"]}.items():
        yield Case(f"… with `--{extra}`", (*case.command, *flags), (*case.python, extra))


def _clips(videos: Path, folder: Path) -> Iterator[Case]:
    short = inputs.resized(videos / "carphone.mp4", folder / "short.mp4", (176, 144), SHORT_FRAMES)
    yield from _with_extras(_tracking(f"{SHORT_FRAMES} frames of 176 × 144", short))
    long = inputs.repeated(short, folder / "long.mp4", MINUTES * 60 * inputs.RATE)
    # The command holds the same tracker, so Python would only double the suite's longest row.
    yield _tracking(f"the same for {MINUTES} minutes, at {inputs.RATE} a second", long)._replace(
        python=()
    )
    large = inputs.resized(videos / "webcam.mp4", folder / "4k.mp4", (3840, 2160), FRAMES_4K)
    yield (plain := _tracking(f"{FRAMES_4K} frames of 4K", large))
    floor = "transcode", large, folder / "transcoded.mp4"
    yield Case("… with `--overlay`", (*plain.command, "--overlay", "drawn.mp4"), floor=floor)


def _crowds(photos: list[Path], folder: Path) -> Iterator[Case]:
    picture, photo = inputs.crowd(photos), folder / "crowd.jpg"
    Image.fromarray(picture).save(photo, quality=92)
    clip = inputs.write_clip(folder / "crowd.mp4", inputs.swaying(picture, CROWD_FRAMES))
    yield from _with_extras(_tracking(f"{CROWD_FRAMES} frames of {FACES} faces", clip))
    command = "locate", photo, "--output", "faces.csv"
    name = f"`locate`: a photo of {FACES} faces"
    yield from _with_extras(Case(name, command, ("locate", photo), ("open_photo", photo)))


def _tables(photos: list[Path], folder: Path) -> Iterator[Case]:
    shapes = inputs.true_shapes(photos)
    for count in (FEW_ROWS, SCORED_ROWS):
        files = [
            inputs.write_shapes(folder / f"{name}.csv", shapes, count, noise)
            for name, noise in (("truth", 0), ("tool", 2))
        ]
        name = f"`score`: {count:,} predictions"
        yield Case(name, ("score", *files), floor=("read_tables", *files))
    for count in (FEW_ROWS, CONVERTED_ROWS):
        source = inputs.write_shapes(folder / "source.csv", shapes, count, 0)
        name, floor = f"`convert`: {count:,} faces", ("copy_table", source, folder / "copy.csv")
        yield Case(f"{name}, CSV to CSV", ("convert", source, "-o", "faces.csv"), floor=floor)
