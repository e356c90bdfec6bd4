"""Sheets of faces with their fits drawn on them."""

import colorsys
import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import matplotlib as mpl
import numpy as np
from matplotlib.colors import to_rgb
from PIL import Image, ImageDraw, ImageFont

from asmpipe.arrays import Array
from asmpipe.report.blocks import Picture
from asmpipe.report.canvas import FAINT, INK, short
from asmpipe.report.labels import Origin, printable
from asmpipe.shapes.schemes import Scheme

TILE, LARGE_TILE, GAP, LINE = 172, 262, 6, 20
GALLERY_COLUMNS = 4
MOST_OPEN_ROWS = 6  # a taller sheet is folded on the page
FONT = Path(mpl.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
OVERSAMPLING = 2
FEW_POINTS = 30
BLACK, WHITE, RED, YELLOW = (0, 0, 0), (255, 255, 255), (255, 50, 30), (255, 230, 90)


@dataclass(frozen=True)
class Tile:
    pixels: Array  # square, RGB
    caption: str
    detail: str = ""  # a second line, in a gallery


MISSED = Tile(np.full((TILE, TILE, 3), 240, np.uint8), "Missed")


def _brightened(colour: str) -> Sequence[int]:
    hue, _, saturation = colorsys.rgb_to_hls(*to_rgb(colour))
    if not saturation:
        return YELLOW  # as grey would not show on a grey image
    return [round(255 * part) for part in colorsys.hls_to_rgb(hue, 0.75, min(2 * saturation, 1))]


def face_tile(
    grey: Array,
    around: Array,
    found: Array,
    true: Array,
    scheme: Scheme,
    colour: str,
    tile: int = TILE,
    suspects: Sequence[int] = (),
) -> Array:
    """The square that holds the points `around`, with the fit as lines and the truth as dots.

    The true points that are `suspects` get a ring, and a line to their place in the fit.
    """
    height, width = grey.shape
    if np.isnan(around).all() or not np.any(np.nanmax(around, 0) > np.nanmin(around, 0)):
        around = np.array([[0, 0], [width, height]])
    low, high = np.nanmin(around, axis=0), np.nanmax(around, axis=0)
    side = int(np.clip(1.3 * (high - low).max(), 8, 2 * max(width, height)))
    left, top = np.rint((low + high - side) / 2).astype(int).tolist()
    # Beyond the image's edge, a crop is black.
    square = Image.fromarray(grey).crop((left, top, left + side, top + side))
    size = OVERSAMPLING * tile
    pixels = np.array(square.resize((size, size), Image.Resampling.BILINEAR).convert("RGB"))

    def placed(points: Array) -> Array:
        inside = (points - (left, top) + 0.5) * size / side - 0.5
        return np.rint(inside.clip(-10 * size, 10 * size)).astype(np.int32)

    def dots(points: Array, shade: Sequence[int], radius: int) -> None:
        for centre in placed(points).tolist():
            cv2.circle(pixels, centre, radius, shade, -1, cv2.LINE_AA)

    # A few points can be drawn larger without hiding the image.
    larger = 2 * (scheme.size <= FEW_POINTS and tile > TILE)
    if np.isfinite(found).all():
        lines = [contour for contour in scheme.contours if len(contour.points) > 1]
        loose = sorted(set(range(scheme.size)).difference(*(line.points for line in lines)))
        # Bright and edged in black, to show on any face.
        for shade, thickness in ((BLACK, 4), (_brightened(colour), 2)):
            for line in lines:
                cv2.polylines(
                    pixels, [placed(found[list(line.points)])], line.closed, shade, thickness
                )
            dots(found[loose], shade, 2 + thickness // 2 + larger)
    for point in suspects:
        label, fit = placed(np.array([true[point], found[point]])).tolist()
        for shade, thickness in ((BLACK, 5), (RED, 3)):
            cv2.line(pixels, label, fit, shade, thickness, cv2.LINE_AA)
            cv2.circle(pixels, label, 14, shade, thickness, cv2.LINE_AA)
    for shade, radius in ((BLACK, 3), (WHITE, 2)):
        dots(true[~np.isnan(true[:, 0])], shade, radius + larger)
    return cv2.resize(pixels, (tile, tile), interpolation=cv2.INTER_AREA)


def sheet(
    name: str,
    title: str,
    note: str,
    origin: Origin,
    headings: Sequence[str],
    rows: Mapping[str, Sequence[Tile]],
) -> Picture:
    """A row of tiles for each method, under the columns' headings."""
    font = _font()
    left = int(max(font.getlength(short(method)) for method in rows)) + 2 * GAP
    width = left + (TILE + GAP) * max(map(len, rows.values()))
    image = _blank(width, LINE + (TILE + LINE) * len(rows), origin)
    draw = ImageDraw.Draw(image)
    for column, heading in enumerate(headings):
        draw.text((left + column * (TILE + GAP), 2), heading, INK, font)
    for row, (method, tiles) in enumerate(rows.items()):
        y = LINE + row * (TILE + LINE)
        draw.text((left - GAP, y + TILE // 2), short(method), INK, font, anchor="rm")
        for column, tile in enumerate(tiles):
            x = left + column * (TILE + GAP)
            image.paste(Image.fromarray(tile.pixels), (x, y))
            draw.text((x, y + TILE + 1), tile.caption, FAINT, font)
    return replace(_picture(name, title, note, origin, image), folded=len(rows) > MOST_OPEN_ROWS)


def gallery(name: str, title: str, note: str, origin: Origin, tiles: Sequence[Tile]) -> Picture:
    """Large tiles in reading order, each over two lines of text."""
    across, down = LARGE_TILE + GAP, LARGE_TILE + 2 * LINE + GAP
    image = _blank(across * GALLERY_COLUMNS, down * math.ceil(len(tiles) / GALLERY_COLUMNS), origin)
    draw, font = ImageDraw.Draw(image), _font()
    for place, tile in enumerate(tiles):
        x, y = across * (place % GALLERY_COLUMNS), down * (place // GALLERY_COLUMNS)
        image.paste(Image.fromarray(tile.pixels), (x, y))
        draw.text((x, y + LARGE_TILE + 2), short(tile.caption, 34), INK, font)
        draw.text((x, y + LARGE_TILE + LINE), short(tile.detail, 36), FAINT, font)
    return _picture(name, title, note, origin, image)


def _font() -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(FONT, 13, layout_engine=ImageFont.Layout.BASIC)


def _blank(width: int, height: int, origin: Origin) -> Image.Image:
    """With that much room, above a line that states its origin."""
    font, stamp = _font(), printable(origin.text)
    size = max(width, int(font.getlength(stamp)) + 2 * GAP), height + LINE + GAP
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).text((GAP, height + GAP), stamp, FAINT, font)
    return image


def _picture(name: str, title: str, note: str, origin: Origin, image: Image.Image) -> Picture:
    png, jpeg = io.BytesIO(), io.BytesIO()
    image.save(png, "PNG", compress_level=1)
    image.save(jpeg, "JPEG", quality=88, subsampling=0)
    return Picture(
        f"{name}.png", title, note, origin, png.getvalue(), "image/jpeg", jpeg.getvalue()
    )
