import struct
import warnings
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageFile
from skimage import data

from asmpipe.cli.photos import list_images
from asmpipe.errors import InputError
from asmpipe.io.images import MAX_PIXELS, as_grey, read_grey, read_pixels, to_grey

RGB = np.ascontiguousarray(data.astronaut()[20:260:2, 140:320:2])
LUMA_WEIGHTS = np.array([0.299, 0.587, 0.114])
LUMA = RGB @ LUMA_WEIGHTS
GREY = np.rint(LUMA).astype(np.uint8)
EXACT = {"jpg": {"quality": 100, "subsampling": 0}, "webp": {"lossless": True}}
EXACT |= {"heic": {"quality": -1, "chroma": 444}, "avif": {"quality": 100, "subsampling": "4:4:4"}}
EXACT["jfif"] = EXACT["jpg"]
EXACT["mpo"] = EXACT["jpg"] | {"save_all": True, "append_images": [Image.new("RGB", (30, 40))]}

# How each EXIF orientation stores an upright picture.
STORED = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}


def save(image, folder, suffix, **options):
    path = folder / f"photo.{suffix}"
    image.save(path, **EXACT.get(suffix, {}), **options)
    return path


def assert_is_the_photo(grey, expected=LUMA):
    assert grey.dtype == np.uint8
    assert grey.flags.c_contiguous
    assert grey.shape == expected.shape
    assert np.abs(grey - expected.astype(float)).mean() < 0.6


@pytest.mark.parametrize(
    ("suffix", "mode"),
    [
        (suffix, mode)
        for suffix, modes in {
            "jpg": "L RGB CMYK",
            "png": "L LA RGB RGBA",
            "tif": "L LA RGB RGBA CMYK F I",
            "webp": "RGB RGBA",
            "bmp": "L RGB RGBA",
            "jfif": "RGB",
            "heic": "L RGB RGBA",
            "avif": "L RGB RGBA",
            "gif": "L",
            "pgm": "L",
            "ppm": "RGB",
        }.items()
        for mode in modes.split()
    ],
)
def test_every_format_and_mode_gives_the_same_grey(tmp_path, suffix, mode):
    assert_is_the_photo(read_grey(save(Image.fromarray(RGB).convert(mode), tmp_path, suffix)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("suffix", "options"),
    [("png", {}), ("png", {"transparency": bytes([128, 200])}), ("bmp", {}), ("tif", {})],
)
def test_a_palette_is_looked_up(tmp_path, suffix, options):
    image = Image.fromarray(RGB).quantize(64)
    colours = np.reshape(image.getpalette(), (-1, 3))[np.asarray(image)]
    grey = read_grey(save(image, tmp_path, suffix, **options))
    assert_is_the_photo(grey, colours @ [0.299, 0.587, 0.114])


@pytest.mark.parametrize("suffix", ["png", "tif", "pgm"])
@pytest.mark.parametrize("bits", [12, 16])
def test_deep_grey_is_scaled_and_not_clipped(tmp_path, suffix, bits):
    deep = np.rint(LUMA * (2**bits - 1) / 255).astype(np.uint16)
    assert_is_the_photo(read_grey(save(Image.fromarray(deep), tmp_path, suffix)))


@pytest.mark.parametrize("white", [255, 4095, 65535])
@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.ppm", "alpha.png", "alpha.tif"])
def test_sixteen_bit_colour_keeps_its_low_bytes(tmp_path, name, white):
    path = tmp_path / name
    channels = [RGB[..., ::-1] * (white / 255)] + [np.full(GREY.shape, 65535)] * ("alpha" in name)
    cv2.imwrite(str(path), np.rint(np.dstack(channels)).astype(np.uint16))
    assert_is_the_photo(as_grey(path))
    with Image.open(path) as image:
        assert_is_the_photo(as_grey(image))
    path.write_bytes(path.read_bytes()[:20_000])
    with pytest.raises(InputError, match=f"{name}: cannot read"):
        as_grey(path)


@pytest.mark.parametrize("orientation", STORED)
def test_sixteen_bit_colour_is_turned_upright(tmp_path, orientation):
    stored, exif = STORED[orientation](RGB).astype(np.uint16), Image.Exif()
    tifffile.imwrite(tmp_path / "a.tif", stored, extratags=[(0x0112, "H", 1, orientation)])
    exif[0x0112] = orientation
    png, chunk = cv2.imencode(".png", stored[..., ::-1])[1].tobytes(), b"eXIf" + exif.tobytes()[6:]
    framed = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    (tmp_path / "a.png").write_bytes(png[:33] + framed + png[33:])
    for name in ("a.tif", "a.png"):
        assert_is_the_photo(as_grey(tmp_path / name))


def test_sixteen_bit_colour_in_planes_is_never_scrambled(tmp_path):
    planes, path = RGB.transpose(2, 0, 1).astype(np.uint16) * 257, tmp_path / "a.tif"
    tifffile.imwrite(path, planes, photometric="rgb", planarconfig="separate", compression="zlib")
    assert_is_the_photo(as_grey(path))
    tifffile.imwrite(path, planes, photometric="rgb", planarconfig="separate")
    with pytest.raises(InputError, match="separate planes"):
        as_grey(path)


@pytest.mark.parametrize(
    ("pixels", "outlier"),
    [
        (GREY.astype(np.uint16), 65535),
        (RGB.astype(np.uint16) * 16, 65535),
        (GREY / 255, 2.5),
        (RGB / 255, 1e6),
        (GREY.astype(np.int16), -9999),
    ],
)
def test_hot_and_dead_pixels_do_not_set_the_range(pixels, outlier):
    spoilt = pixels.copy()
    spoilt[0, 0] = spoilt[50:53, 40:43] = spoilt[:, 7] = outlier
    sound = (np.atleast_3d(spoilt) != outlier).all(axis=2)
    assert np.array_equal(as_grey(spoilt)[sound], as_grey(pixels)[sound])
    assert np.abs(as_grey(spoilt) - LUMA)[sound].mean() < 1


@pytest.mark.parametrize(
    "pixels",
    [GREY / 65535, GREY / 150, GREY / 25, (GREY - GREY.mean()) / GREY.std()],
    ids=["tiny", "bright", "very bright", "standardised"],
)
def test_floats_of_another_range_keep_their_contrast(pixels):
    grey = as_grey(pixels)
    assert np.corrcoef(grey.ravel(), LUMA.ravel())[0, 1] > 0.995
    assert grey.std() > 0.9 * LUMA.std()


def test_a_small_bright_face_on_black_is_not_taken_for_a_speck():
    scene = np.zeros((2000, 2000), np.uint16)
    scene[:30, :23] = GREY[::4, ::4] * np.uint16(257)
    assert np.array_equal(as_grey(scene)[:30, :23], GREY[::4, ::4])


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA", "CMYK", "YCbCr", "F", "I", "I;16"])
def test_a_pil_image_of_any_mode_gives_the_same_grey(mode):
    image = Image.fromarray(GREY if mode == "I;16" else RGB).convert(mode)
    assert np.abs(as_grey(image) - LUMA).mean() < 1


def test_a_pil_image_has_its_palette_looked_up_and_is_left_alone(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    indexed = Image.fromarray(RGB).quantize()
    lumas = np.reshape(indexed.getpalette(), (-1, 3)) @ LUMA_WEIGHTS
    path = save(indexed.transpose(Image.Transpose.ROTATE_90), tmp_path, "png", exif=exif)
    with Image.open(path) as image:
        assert np.abs(as_grey(image) - lumas[np.array(indexed)]).max() < 1
        assert (image.size, image.mode, image.getexif()[0x0112]) == (GREY.shape, "P", 6)


def test_an_animation_gives_its_first_frame(tmp_path):
    later = {"save_all": True, "append_images": [Image.fromarray(255 - GREY)]}
    assert_is_the_photo(as_grey(save(Image.fromarray(GREY), tmp_path, "gif", **later)))


@pytest.mark.parametrize("image", [None, 7, b"a.jpg", [[1, 2], [3]], {}, "a\0.jpg", ""])
def test_what_is_no_picture_is_refused(image):
    with pytest.raises(InputError):
        as_grey(image)


def test_a_closed_pil_image_is_refused(tmp_path):
    with Image.open(save(Image.fromarray(RGB), tmp_path, "png")) as image:
        pass
    with pytest.raises(InputError, match=r"photo\.png: cannot read"):
        as_grey(image)


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize("pixels", [RGB, GREY], ids=["colour", "grey"])
@pytest.mark.parametrize("suffix", ["jpg", "mpo", "png", "tif", "webp", "heic", "avif"])
def test_exif_orientation_is_undone(tmp_path, suffix, pixels, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = save(Image.fromarray(STORED[orientation](pixels)), tmp_path, suffix, exif=exif.tobytes())
    assert_is_the_photo(read_grey(path))
    assert_is_the_photo(to_grey(read_pixels(path)))
    with path.open("rb") as file, Image.open(file) as image:
        for _ in range(2):
            assert_is_the_photo(as_grey(image))


def test_a_phones_jpeg_with_a_second_picture_gives_the_first(tmp_path):
    path = save(Image.fromarray(RGB), tmp_path, "mpo").rename(tmp_path / "IMG_0001.JPG")
    with Image.open(path) as image:
        assert image.format == "MPO"
    assert_is_the_photo(read_grey(path))


@pytest.mark.parametrize("name", ["my photo.PNG", "顔 Ünï лицо.png", "=1+1,'a'.png", "png.jpeg"])
def test_the_name_does_not_matter(tmp_path, name):
    path = save(Image.fromarray(RGB), tmp_path, "png").rename(tmp_path / name)
    assert [image.path for image in list_images([tmp_path]).images] == [path]
    assert_is_the_photo(read_grey(path))


@pytest.mark.parametrize("name", ["notes.txt", "a.pts", "._a.jpg", "jpg"])
def test_other_files_are_not_images(tmp_path, name):
    (tmp_path / name).touch()
    with pytest.raises(InputError, match="there are no images"):
        list_images([tmp_path])


def test_pixels_keep_their_colour(tmp_path):
    assert np.array_equal(read_pixels(save(Image.fromarray(RGB), tmp_path, "png")), RGB)
    assert np.abs(read_pixels(save(Image.fromarray(RGB), tmp_path, "jpg")) - 1.0 * RGB).mean() < 1


ARRAYS = {
    "uint8": lambda a: a,
    "uint16": lambda a: a.astype(np.uint16) * 257,
    "big-endian": lambda a: (a.astype(np.uint16) * 257).astype(">u2"),
    "uint32": lambda a: a.astype(np.uint32) * 0x01010101,
    "int16": lambda a: a.astype(np.int16),
    "int64": lambda a: a.astype(np.int64),
    "float16": lambda a: (a / 255).astype(np.float16),
    "fractions": lambda a: a / 255,
    "float levels": lambda a: a.astype(np.float32),
    "minus one to one": lambda a: a / 127.5 - 1,
    "fortran": np.asfortranarray,
    "strided": lambda a: a.repeat(2, axis=1)[:, ::2],
    "reversed": lambda a: a[::-1].copy()[::-1],
    "read-only": lambda a: np.frombuffer(a.tobytes(), np.uint8).reshape(a.shape),
    "with alpha": lambda a: np.dstack([a, np.full_like(GREY, 255)]),
    "with a channel axis": np.atleast_3d,
}


@pytest.mark.parametrize("pixels", [RGB, GREY], ids=["colour", "grey"])
@pytest.mark.parametrize("kind", ARRAYS)
def test_any_usual_array_gives_the_same_grey_and_is_left_alone(kind, pixels):
    array = ARRAYS[kind](pixels)
    before = array.copy()
    assert_is_the_photo(to_grey(array))
    assert np.array_equal(array, before)


def test_a_mask_is_black_and_white():
    assert np.array_equal(to_grey(GREY > 99), 255 * (GREY > 99))


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.zeros(9), "shape"),
        (np.zeros((0, 9)), "shape"),
        (RGB.transpose(2, 0, 1), "shape"),
        (RGB[None], "shape"),
        (np.full((9, 9), np.nan), "NaN"),
        (np.full((9, 9), "a"), "numbers"),
        (np.broadcast_to(np.uint8(0), (MAX_PIXELS // 1000 + 1, 1000)), "more than"),
    ],
)
def test_an_array_that_is_no_image_is_refused(array, message):
    with pytest.raises(InputError, match=message):
        to_grey(array)


@pytest.mark.parametrize("kept", [0, 0.002, 0.5])
@pytest.mark.parametrize(
    "suffix", ["jpg", "png", "tif", "webp", "bmp", "ppm", "gif", "heic", "avif"]
)
def test_an_empty_or_truncated_file_is_named(tmp_path, suffix, kept):
    path = save(Image.fromarray(RGB), tmp_path, suffix)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match=f"photo.{suffix}: cannot read"):
        read_grey(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.jpg: cannot read"):
        read_grey(tmp_path / "gone.jpg")


def header_only_jpeg(folder, pixels):
    path = save(Image.new("L", (8, 8)), folder, "jpg")
    content = bytearray(path.read_bytes())
    struct.pack_into(">HH", content, content.index(b"\xff\xc0") + 5, pixels // 20_000, 20_000)
    path.write_bytes(content[: content.index(b"\xff\xda") + 10])
    return path


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("pixels", [MAX_PIXELS + 20_000, 5 * MAX_PIXELS])
def test_too_many_pixels_are_refused_before_decoding(tmp_path, monkeypatch, pixels):
    path = header_only_jpeg(tmp_path, pixels)
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda _: pytest.fail("decoded"))
    with pytest.raises(InputError, match=r"photo\.jpg: the image has more than 150,000,000"):
        read_grey(path)


def test_pillow_does_not_warn_of_an_image_within_the_limit(tmp_path):
    path = header_only_jpeg(tmp_path, MAX_PIXELS)
    with warnings.catch_warnings(action="error"), pytest.raises(InputError, match="truncated"):
        read_grey(path)


def test_a_sloppy_exif_tag_does_not_spoil_the_photo(tmp_path):
    orientation = struct.pack("<HHII", 0x0112, 3, 1, 6)
    resolution_as_text = struct.pack("<HHI4s", 0x011A, 2, 3, b"72")
    exif = b"Exif\0\0II*\0\x08\0\0\0\x02\0" + orientation + resolution_as_text + bytes(4)
    path = save(Image.fromarray(STORED[6](RGB)), tmp_path, "jpg", exif=exif)
    assert_is_the_photo(read_grey(path))


def test_a_dark_sixteen_bit_image_keeps_its_highlights():
    levels = np.arange(72, dtype=np.uint16)[None]
    assert np.array_equal(to_grey(levels * 257), levels)


def test_a_jpeg_and_its_decoded_pixels_give_exactly_the_same_grey(tmp_path):
    path = tmp_path / "photo.jpg"
    Image.fromarray(data.astronaut()).save(path)
    with Image.open(path) as image:
        assert np.array_equal(read_grey(path), to_grey(np.asarray(image)))


@pytest.mark.parametrize("mode", ["RGB", "CMYK"])
def test_a_large_jpeg_is_read_upright(tmp_path, mode):
    exif = Image.Exif()
    exif[0x0112] = 6
    large = Image.fromarray(STORED[6](RGB)).convert(mode).resize((4800, 3600), Image.NEAREST)
    assert_is_the_photo(read_grey(save(large, tmp_path, "jpg", exif=exif))[20::40, 20::40].copy())
