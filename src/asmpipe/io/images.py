"""Any usual image file or array, as upright 8-bit grey."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from asmpipe.arrays import Array
from asmpipe.errors import InputError

MAX_PIXELS = 150_000_000
_LARGE_PIXELS = 13_000_000
_WARNING_FILTERS = threading.Lock()  # two threads that swap them at once would leave them swapped


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    too_large = f"{path}: the image has more than {MAX_PIXELS:,} pixels"
    try:
        # Given a name, Pillow maps a raw grey TIFF into memory and then scrambles its rotation.
        with path.open("rb") as file:
            # It warns of its own, lower, pixel limit and of metadata that we do not use.
            with _WARNING_FILTERS, warnings.catch_warnings(action="ignore"):
                image = Image.open(file, formats=("JPEG", "PNG", "BMP", "PPM", "TIFF", "WEBP"))
            if image.width * image.height > MAX_PIXELS:
                raise InputError(too_large)
            yield image
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(too_large) from error
    except Image.UnidentifiedImageError as error:
        raise InputError(
            f"{path}: cannot read the image (damaged, or an unknown format)"
        ) from error
    except (OSError, ValueError, SyntaxError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot read the image ({cause})") from error


def _upright(image: Image.Image) -> Array:
    # Once read, the raw tags go, or Pillow would rewrite them and fail on any that is ill-typed.
    image.getexif()
    image.info.pop("exif", None)
    image.info.pop("transparency", None)
    ImageOps.exif_transpose(image, in_place=True)
    plain = image.mode in ("L", "RGB", "F") or image.mode.startswith("I")
    return np.asarray(image if plain else image.convert("RGB"))


def read_pixels(path: Path) -> Array:
    """The upright image: (h, w) at its own depth if it is grey, else (h, w, 3) RGB."""
    with _opened(path) as image:
        return _upright(image)


def read_grey(path: Path) -> Array:
    with _opened(path) as image:
        # A JPEG's own grey decodes three times as fast as its colour, but differs a little where
        # colours are saturated. Smaller files give exactly the grey that their pixels would.
        if image.width * image.height > _LARGE_PIXELS:
            image.draft("L", None)
        pixels = _upright(image)
    return to_grey(pixels)


def to_grey(pixels: Array) -> Array:
    """(h, w) grey, or (h, w, c) grey, grey and alpha, RGB or RGBA, as (h, w) uint8."""
    if pixels.ndim == 3 and pixels.shape[2] in (1, 2):
        pixels = pixels[..., 0]
    if pixels.size == 0 or not (pixels.ndim == 2 or pixels.shape[2:] in ((3,), (4,))):
        raise InputError(f"an image has shape (h, w), (h, w, 3) or (h, w, 4), not {pixels.shape}")
    if pixels.shape[0] * pixels.shape[1] > MAX_PIXELS:
        raise InputError(f"the image has more than {MAX_PIXELS:,} pixels")
    if pixels.dtype != np.uint8:
        pixels = to_bytes(pixels if pixels.ndim == 2 else pixels[..., :3])
    pixels = np.ascontiguousarray(pixels)
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def to_bytes(pixels: Array) -> Array:
    """Scale to uint8. White is 1 for fractions, else the least bit depth that holds the values."""
    if pixels.dtype.kind not in "buif":
        raise InputError(f"an image holds numbers, not {pixels.dtype}")
    low, peak = float(pixels.min()), float(pixels.max())
    if not np.isfinite(low + peak):
        raise InputError("the image holds NaN or infinity")
    if pixels.dtype.kind in "bf" and peak < 2:
        white = 1.0
    else:
        # Resampled signed values overshoot a little, which must not be taken for a deeper image.
        top = peak if pixels.dtype.kind == "u" else peak / 1.2
        white = next((2.0**bits - 1 for bits in (8, 10, 12, 14, 16) if top < 2**bits), peak)
    black = low if low < -0.2 * white else 0.0
    scaled = (pixels.astype(np.float32) - black) * (255 / (white - black))
    return np.rint(scaled.clip(0, 255)).astype(np.uint8)
