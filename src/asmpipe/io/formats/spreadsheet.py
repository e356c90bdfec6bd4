"""Reading CSV as spreadsheets save it: any separator, decimal commas, titles and empty rows."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from asmpipe.errors import InputError
from asmpipe.io.formats.tables import unguarded
from asmpipe.io.formats.text import number, read_text

HEADER_WITHIN_ROWS = 50

# The whole part of a coordinate has at most five digits, so 145,335 is no grouped number.
_GROUPED = re.compile(r"[+-]?[1-9]\d?([.,'’\s])\d{3}([.,]\d*)?")
_PLAIN_NUMBERS = re.compile(r"(?:-?[0-9]{1,6}+(?:\.[0-9]++)?;)++")
_UNIT_OR_EMPTY = re.compile(r"([(\[]\D*[)\]]|px|pixels?)?", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    """`header` is in lower case with `_` between words. A row is its place and its cells."""

    header: list[str]
    rows: list[tuple[str, list[str]]]
    separator: str

    def decimal_mark(self, columns: Sequence[int]) -> str | None:
        """As the cells of `columns` show it. None where they all read both ways, like 1,234."""
        if self.separator != ";" and not any("," in "".join(cells) for _, cells in self.rows):
            return "."
        marks = set()
        for _, cells in self.rows:
            for cell in (cells[column] for column in columns if column < len(cells)):
                grouped = _GROUPED.fullmatch(cell)
                marks.update({".", ","} & set((grouped[2] or "") if grouped else cell))
        if len(marks) == 1:
            return marks.pop()
        return None if marks or self.separator == ";" else "."

    def check_width(self, where: str, cells: list[str]) -> None:
        if len(cells) < len(self.header) or any(cells[len(self.header) :]):
            raise InputError(
                f"{where}: the header has {len(self.header)} cells, and this row {len(cells)}"
            )


def cell_number(cell: str, mark: str | None, where: str) -> float:
    """`mark` is from `Table.decimal_mark`."""
    grouped = _GROUPED.fullmatch(cell)
    if grouped and grouped[1] != mark:
        if not grouped[2] and grouped[1] in ".," and mark is None:
            raise InputError(
                f"{where}: {cell!r} may have a decimal mark or a thousands separator. "
                "Save the numbers with one kind of decimal mark and no thousands separator"
            )
        cell = cell.replace(grouped[1], "", 1)
    return number(cell.replace(",", "."), where)


def cell_numbers(cells: list[str], mark: str | None, where: str) -> list[float]:
    """NaN for an empty cell. One match clears a whole row of plain numbers, which most rows are."""
    if mark == "." and _PLAIN_NUMBERS.fullmatch(";".join([*cells, ""])):
        with suppress(ValueError):
            return list(map(float, cells))
    return [cell_number(cell, mark, where) if cell else math.nan for cell in cells]


def column_name(text: str) -> str:
    return "_".join(
        re.findall(r"[^\W_]+", re.sub(r"[(\[]\s*(px|pixels?)\s*[)\]]", "", text.lower()))
    )


def read_table(path: Path, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The table under the first row that `is_header` accepts, or None if there is no such row."""
    text = read_text(path)
    for separator in ",;\t| ":
        rows = _rows(path, text, separator)
        for _, cells in islice(rows, HEADER_WITHIN_ROWS):
            header = [column_name(cell) for cell in cells]
            if is_header(header):
                while not header[-1]:
                    header.pop()
                # Files that were joined repeat their header.
                return Table(header, [row for row in rows if row[1] != cells], separator)
    return None


def _rows(path: Path, text: str, separator: str) -> Iterator[tuple[str, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            cells = list(map(str.strip, row))
            if "'" in "".join(cells):
                cells = list(map(unguarded, cells))
            is_comment = cells and cells[0].startswith("#") and not any(cells[2:])
            if not is_comment and not all(map(_UNIT_OR_EMPTY.fullmatch, cells)):
                yield f"{path}, line {reader.line_num}", cells
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: not a CSV row ({error})") from error
