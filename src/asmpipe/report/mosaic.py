"""Sheets of faces with their fits drawn on them."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import matplotlib as mpl
import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from asmpipe.arrays import Array
from asmpipe.report.blocks import Picture
from asmpipe.report.canvas import FAINT, INK, short
from asmpipe.report.labels import Origin, printable
from asmpipe.shapes.schemes import Scheme

TILE, GAP, LINE = 172, 6, 20
FONT = Path(mpl.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
SUBPIXEL_BITS = 4


@dataclass(frozen=True)
class Tile:
    pixels: Array  # (TILE, TILE, 3)
    caption: str


MISSED = Tile(np.full((TILE, TILE, 3), 240, np.uint8), "Missed")


def face_tile(
    grey: Array, around: Array, found: Array, true: Array, scheme: Scheme, colour: str
) -> Array:
    """The square that holds the points `around`, with the fit as lines and the truth as dots."""
    height, width = grey.shape
    if np.isnan(around).all() or not np.any(np.nanmax(around, 0) > np.nanmin(around, 0)):
        around = np.array([[0, 0], [width, height]])
    low, high = np.nanmin(around, axis=0), np.nanmax(around, axis=0)
    side = int(np.clip(1.3 * (high - low).max(), 8, 2 * max(width, height)))
    left, top = np.rint((low + high - side) / 2).astype(int)
    # Beyond the image's edge, a crop is black.
    square = Image.fromarray(grey).crop((left, top, left + side, top + side))
    pixels = np.array(square.resize((TILE, TILE), Image.Resampling.BILINEAR).convert("RGB"))

    def placed(points: Array) -> Array:
        inside = ((points - (left, top) + 0.5) * TILE / side - 0.5).clip(-10 * TILE, 10 * TILE)
        return np.rint(inside * 2**SUBPIXEL_BITS).astype(np.int32)

    def dots(points: Array, shade: tuple[int, ...], radius: float) -> None:
        for x, y in placed(points).tolist():
            size = round(radius * 2**SUBPIXEL_BITS)
            cv2.circle(pixels, (x, y), size, shade, -1, cv2.LINE_AA, SUBPIXEL_BITS)

    if np.isfinite(found).all():
        lines = [contour for contour in scheme.contours if len(contour.points) > 1]
        loose = sorted(set(range(scheme.size)).difference(*(line.points for line in lines)))
        # The white edge lets a dark colour show on a dark face.
        for shade, thickness in (((255, 255, 255), 2), (ImageColor.getrgb(colour), 1)):
            for line in lines:
                path = [placed(found[list(line.points)])]
                cv2.polylines(
                    pixels, path, line.closed, shade, thickness, cv2.LINE_AA, SUBPIXEL_BITS
                )
            dots(found[loose], shade, 0.7 + 0.8 * thickness)
    dots(true[~np.isnan(true[:, 0])], (255, 176, 0), 1.0)
    return pixels


def sheet(
    name: str,
    title: str,
    note: str,
    origin: Origin,
    headings: Sequence[str],
    rows: Mapping[str, Sequence[Tile]],
) -> Picture:
    font = ImageFont.truetype(FONT, 13, layout_engine=ImageFont.Layout.BASIC)
    stamp = printable(origin.text)
    left = int(max(font.getlength(short(method)) for method in rows)) + 2 * GAP
    top = LINE if headings else 0
    width = max(left + (TILE + GAP) * max(map(len, rows.values())), int(font.getlength(stamp)) + 12)
    image = Image.new("RGB", (width, top + (TILE + LINE) * len(rows) + LINE + GAP), "white")
    draw = ImageDraw.Draw(image)
    for column, heading in enumerate(headings):
        draw.text((left + column * (TILE + GAP), 2), heading, INK, font)
    for row, (method, tiles) in enumerate(rows.items()):
        y = top + row * (TILE + LINE)
        draw.text((left - GAP, y + TILE // 2), short(method), INK, font, anchor="rm")
        for column, tile in enumerate(tiles):
            x = left + column * (TILE + GAP)
            image.paste(Image.fromarray(tile.pixels), (x, y))
            draw.text((x, y + TILE + 1), tile.caption, FAINT, font)
    draw.text((GAP, image.height - LINE), stamp, FAINT, font)
    png, jpeg = io.BytesIO(), io.BytesIO()
    image.save(png, "PNG", compress_level=1)
    image.save(jpeg, "JPEG", quality=88, subsampling=0)
    return Picture(
        f"{name}.png", title, note, origin, png.getvalue(), "image/jpeg", jpeg.getvalue()
    )
