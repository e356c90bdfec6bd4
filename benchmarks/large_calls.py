"""python -m benchmarks.large_calls CALL PATH...: a row of `large`, in a process of its own.

Each call imports only what it uses, since its time and memory include the imports.
"""

import sys
from collections.abc import Iterator
from typing import Any


def _frames(clip: str) -> Iterator[Any]:
    import av

    with av.open(clip) as container:
        yield from container.decode(video=0)


def decode(clip: str) -> None:
    for _ in _frames(clip):
        pass


def transcode(clip: str, output: str) -> None:
    """With the overlay's encoder, and no conversion to RGB."""
    import av

    with av.open(output, "w") as container:
        stream = container.add_stream("libx264", options={"preset": "veryfast", "crf": "20"})
        for number, frame in enumerate(_frames(clip)):
            if not number:
                stream.cctx.width, stream.cctx.height = frame.width, frame.height
                stream.cctx.time_base = frame.time_base
            frame.pict_type = av.video.frame.PictureType.NONE
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def open_photo(photo: str) -> None:
    from PIL import Image

    Image.open(photo).load()


def read_tables(*tables: str) -> None:
    import pandas as pd

    for table in tables:
        pd.read_csv(table)


def copy_table(table: str, output: str) -> None:
    import pandas as pd

    pd.read_csv(table).to_csv(output, index=False)


def track(clip: str, *extras: str) -> None:
    from av.video.reformatter import VideoReformatter

    import asmpipe

    tracker, converter = asmpipe.load_model().tracker(), VideoReformatter()
    for frame in _frames(clip):
        pixels = converter.reformat(frame, format="rgb24").to_ndarray()
        _use(pixels, tracker.update(pixels), extras)


def locate(photo: str, *extras: str) -> None:
    import asmpipe
    from asmpipe.io.images import as_pixels

    pixels = as_pixels(photo)
    _use(pixels, asmpipe.load_model().locate(pixels), extras)


def _use(pixels: Any, faces: list[Any], extras: tuple[str, ...]) -> list[Any]:
    import asmpipe

    poses = [(face.pose, face.eye_openness) for face in faces if "pose" in extras]
    return poses + [asmpipe.align(pixels, face) for face in faces if "crops" in extras]


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
