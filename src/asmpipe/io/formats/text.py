"""Lines and numbers, as the plain-text formats share them."""

import math
import re
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from charset_normalizer import from_bytes

from asmpipe.arrays import Array
from asmpipe.errors import InputError

MAX_BYTES = 256 * 2**20
MAX_COORDINATE = 1e7
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]

Line = tuple[str, list[str]]
"""Where a line is, for messages, and its fields."""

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
    readings = from_bytes(read_bytes(path), cp_isolation=ENCODINGS, threshold=math.inf)
    if not readings:
        raise InputError(f"{path}: not text in UTF-8, UTF-16 or Windows-1252")
    # Almost any bytes pass for Windows-1252, so it comes last.
    return str(min(readings, key=lambda reading: reading.encoding == "cp1252"))


def read_lines(path: Path) -> list[Line]:
    """Each line that holds more than a `#` comment."""
    lines = enumerate(read_text(path).splitlines(), 1)
    split = ((f"{path}, line {row}", fields_of(line.partition("#")[0])) for row, line in lines)
    return [(where, fields) for where, fields in split if fields]


def fields_of(line: str) -> list[str]:
    """Commas are decimal marks where something else separates the fields, as in `1,5 2,5`."""
    fields = re.findall(r'[^\s;"\x1a]+', line.replace("−", "-"))
    if "," not in line:
        return fields
    if len(fields) > 1 and "." not in line and all(map(_DECIMAL_COMMA.fullmatch, fields)):
        return [field.replace(",", ".") for field in fields]
    return [part for field in fields for part in field.split(",") if part]


def folded(text: str) -> str:
    """For comparing names, which people type in any case and macOS stores with accents apart."""
    return unicodedata.normalize("NFKC", text).casefold()


def column_name(text: str) -> str:
    """In lower case, with `_` between words and no unit."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"[(\[](px|pixels?)[)\]]", "", text.lower())))


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def plain_numbers(values: list[Any]) -> Array | None:
    """All at once, if `number` would take each. If not, the caller finds the one at fault."""
    kinds = set(map(type, values))
    if kinds <= {int, float} or (kinds == {str} and "_" not in "".join(values)):
        with suppress(ValueError, OverflowError):
            numbers = np.array(list(map(float, values)))
            return numbers if (np.abs(numbers) <= MAX_COORDINATE).all() else None
    return None


def number(text: str, where: str) -> float:
    try:
        if abs(value := float(text)) <= MAX_COORDINATE and "_" not in text:
            return value
    except ValueError:
        pass
    raise InputError(f"{where}: {text[:40]!r} is not a coordinate")
