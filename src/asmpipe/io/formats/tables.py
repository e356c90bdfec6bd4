"""Writing CSV in which users' text stays text in a spreadsheet."""

import csv
import io
import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from asmpipe.io.atomic import atomic

if TYPE_CHECKING:
    import pandas as pd

# Apostrophes that are already there get another, so that `unguarded` is an exact inverse.
_FORMULA = re.compile(r"'*(\s*[=+@-]|[\t\r])")
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)


def write_csv(path: Path, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    with atomic(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        file.write(csv_line(header))
        file.writelines(map(csv_line, rows))


def csv_text(table: "pd.DataFrame") -> str:
    """The header and the rows, without the index."""
    cells = table.astype(object).where(table.notna(), None)
    return "".join(map(csv_line, [table.columns, *cells.itertuples(index=False, name=None)]))


def csv_line(row: Iterable[object]) -> str:
    """One row and its newline. None and NaN are empty cells."""
    line = io.StringIO()
    csv.writer(line).writerow(map(_cell, row))
    return line.getvalue().removesuffix("\r\n") + "\n"


def unguarded(cell: str) -> str:
    """The text that `csv_line` was given."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _cell(value: object) -> object:
    if value is None or value != value:
        return ""
    if type(value) is float and math.isfinite(value):
        return value
    # A file name need not be valid Unicode.
    text = str(value).encode(errors="backslashreplace").decode()
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
