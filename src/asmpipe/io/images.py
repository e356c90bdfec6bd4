"""Any usual image file, array or PIL image, as upright 8-bit grey."""

import os
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import cv2
import numpy as np
from PIL import Image, ImageFile, ImageOps, TiffImagePlugin
from pillow_heif import register_heif_opener

from asmpipe.arrays import Array
from asmpipe.errors import InputError, cause_of

Picture = str | os.PathLike[str] | Array | Image.Image

MAX_PIXELS = 150_000_000
_LARGE_PIXELS = 13_000_000
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "HEIF", "TIFF", "WEBP", "AVIF")
_WARNING_FILTERS = threading.Lock()  # two threads that swap them at once would leave them swapped
_SPECK = np.ones((5, 5), np.uint8)  # anything smaller may be a sensor's hot or dead pixels

register_heif_opener()


def as_grey(image: Picture) -> Array:
    """A file, a PIL image, or a grey, RGB or RGBA array, as upright (h, w) uint8."""
    return (
        read_grey(Path(image)) if isinstance(image, str | os.PathLike) else _given(image, to_grey)
    )


def as_pixels(image: Picture) -> Array:
    """`as_grey`, but (h, w, 3) RGB if the image has colour."""
    if isinstance(image, str | os.PathLike):
        return _to_pixels(read_pixels(Path(image)))
    pixels = _given(image, _to_pixels)
    return pixels if pixels.ndim == 2 else np.ascontiguousarray(pixels[..., :3])


def _given(image: Array | Image.Image, convert: Callable[[Array], Array]) -> Array:
    if isinstance(image, Image.Image):
        with _blamed_on(getattr(image, "filename", None) or "PIL image"):
            _check_size(*image.size)
            return convert(_upright(image if _deep_colour_file(image) else image.copy()))
    with _blamed_on(type(image).__name__):
        return convert(np.asarray(image))


def read_pixels(path: Path) -> Array:
    """The upright image at its own depth: (h, w) if it is grey, else (h, w, 3) RGB."""
    with _opened(path) as image:
        return _upright(image)


def read_grey(path: Path) -> Array:
    with _opened(path) as image:
        # A JPEG's own grey decodes three times as fast as its colour, but differs a little where
        # colours are saturated. Smaller files give exactly the grey that their pixels would.
        if image.width * image.height > _LARGE_PIXELS:
            image.draft("L", None)
        return to_grey(_upright(image))


def to_grey(pixels: Array) -> Array:
    """(h, w) grey, or (h, w, c) grey, grey and alpha, RGB or RGBA, as (h, w) uint8."""
    pixels = _to_pixels(pixels)
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def _to_pixels(pixels: Array) -> Array:
    if pixels.ndim == 3 and pixels.shape[2] in (1, 2):
        pixels = pixels[..., 0]
    if pixels.size == 0 or not (pixels.ndim == 2 or pixels.shape[2:] in ((3,), (4,))):
        raise InputError(
            "an image is a path, a PIL image, or an array of shape (h, w), (h, w, 3) or "
            f"(h, w, 4), not {pixels.shape}"
        )
    _check_size(*pixels.shape[:2])
    if pixels.dtype != np.uint8:
        pixels = to_bytes(pixels if pixels.ndim == 2 else pixels[..., :3])
    return np.ascontiguousarray(pixels)


def to_bytes(pixels: Array) -> Array:
    """Scale to uint8. The range is judged with specks removed, and they are clipped to it."""
    if pixels.dtype.kind not in "buif":
        raise InputError(f"an image holds numbers, not {pixels.dtype}")
    values = pixels.astype(np.float32, order="C")
    if not np.isfinite(values).all():
        raise InputError("the image holds NaN or infinity")
    low, peak = float(cv2.dilate(values, _SPECK).min()), float(cv2.erode(values, _SPECK).max())
    white = _white(pixels, peak)
    black = min(low, peak) if low < -0.2 * white else 0.0
    values -= black
    values *= 255 / (white - black)
    return np.rint(values.clip(0, 255, out=values), out=values).astype(np.uint8)


def _white(pixels: Array, peak: float) -> float:
    """The value that stands for white, in an image whose brightest area is `peak`."""
    # Resampled signed values overshoot a little, which must not be taken for a deeper image.
    top = peak if pixels.dtype.kind == "u" else peak / 1.2
    if pixels.dtype.kind in "bf":
        if top <= 0 or 1 / 64 < top <= 1:
            return 1.0
        if top < 32 and (pixels % 1).any():  # neither fractions nor grey levels
            return peak
    return next((2.0**bits - 1 for bits in range(8, 33, 2) if top < 2**bits), peak)


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(f"the image has more than {MAX_PIXELS:,} pixels")


@contextmanager
def _blamed_on(name: object) -> Iterator[None]:
    """Turn a decoder's errors into an InputError that starts with `name`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    except Image.DecompressionBombError as error:
        raise InputError(f"{name}: the image has more than {MAX_PIXELS:,} pixels") from error
    except Image.UnidentifiedImageError as error:
        raise InputError(
            f"{name}: cannot read the image (damaged, or an unknown format)"
        ) from error
    except Exception as error:  # each decoder has its own kinds, and any may run out of memory
        raise InputError(f"{name}: cannot read the image ({cause_of(error)})") from error


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    # Given a name, Pillow maps a raw grey TIFF into memory and then scrambles its rotation.
    with _blamed_on(path), path.open("rb") as file:
        # It warns of its own, lower, pixel limit and of metadata that we do not use.
        with _WARNING_FILTERS, warnings.catch_warnings(action="ignore"):
            image = Image.open(file, formats=_FORMATS)
        _check_size(*image.size)
        yield image


def _upright(image: Image.Image) -> Array:
    """Decode `image`, which this may change."""
    if file := _deep_colour_file(image):
        file.seek(0)
        encoded = np.frombuffer(file.read(), np.uint8)
        pixels = cv2.imdecode(encoded, cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR)
        if pixels is None:
            raise OSError("damaged or truncated")
        return pixels[..., ::-1]
    # Once read, the raw tags go, or Pillow would rewrite them and fail on any that is ill-typed.
    image.getexif()
    image.info.pop("exif", None)
    image.info.pop("transparency", None)
    ImageOps.exif_transpose(image, in_place=True)
    plain = image.mode in ("L", "RGB", "F") or image.mode.startswith("I")
    return np.asarray(image if plain else image.convert("RGB"))


def _deep_colour_file(image: Image.Image) -> IO[bytes] | None:
    """The open file of a 16-bit colour image, whose low bytes Pillow would drop."""
    if not (isinstance(image, ImageFile.ImageFile) and image.tile and "RGB" in image.mode):
        return None
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        deep = image.tag_v2[TiffImagePlugin.BITSPERSAMPLE][0] == 16
        if deep and image.tag_v2.get(TiffImagePlugin.PLANAR_CONFIGURATION) == 2:
            # OpenCV scrambles separate planes, and so does Pillow unless they are compressed.
            if image.info["compression"] == "raw":
                raise OSError("16-bit colour in separate planes: save it with interleaved pixels")
            return None
    else:
        deep = image.tile[0].args in ("RGB;16B", "RGBA;16B", "LA;16B", ("RGB", 65535))
    return image.fp if deep else None
