"""Lines and numbers, as the plain-text formats share them."""

import json
import math
import re
import unicodedata
from pathlib import Path

from asmpipe.errors import InputError

MAX_BYTES = 256 * 2**20
MAX_COORDINATE = 1e7

_FENCE = re.compile(r"^```\w*", re.MULTILINE)  # copied along from a page
_DECIMAL_COMMA = re.compile(r"[^,]*(\d,\d[^,]*)?")
_NUMBER = re.compile(r"[+-]?((\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?|nan|inf(inity)?)", re.IGNORECASE)


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: the file is larger than {MAX_BYTES >> 20} MB")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot read the file ({error.strerror})") from error


def read_text(path: Path) -> str:
    data = read_bytes(path)
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not UTF-8 text. Save the file as UTF-8") from error
    return _FENCE.sub("", text)


def read_lines(path: Path) -> list[tuple[str, list[str]]]:
    """Each line that holds more than a `#` comment: where it is, for messages, and its fields."""
    lines = enumerate(read_text(path).splitlines(), 1)
    split = ((f"{path}, line {row}", _fields(line.partition("#")[0])) for row, line in lines)
    return [(where, fields) for where, fields in split if fields]


def _fields(line: str) -> list[str]:
    """Commas are decimal marks where something else separates the fields, as in `1,5 2,5`."""
    fields = re.findall(r'[^\s;"\x1a]+', line)
    if "," not in line:
        return fields
    if len(fields) > 1 and "." not in line and all(map(_DECIMAL_COMMA.fullmatch, fields)):
        return [field.replace(",", ".") for field in fields]
    return [part for field in fields for part in field.split(",") if part]


def _plain(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", text).replace("−", "-")


def folded(text: str) -> str:
    """For comparing names, which people type in any case and macOS stores with accents apart."""
    return unicodedata.normalize("NFKC", text).casefold()


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(_plain(text)) is not None


def number(text: str, where: str) -> float:
    if not is_number(text):
        raise InputError(f"{where}: {text[:40]!r} is not a number")
    value = float(_plain(text))
    if math.isnan(value) or abs(value) > MAX_COORDINATE:
        raise InputError(f"{where}: {text[:40]!r} is not a coordinate (NaN, infinite or huge)")
    return value
