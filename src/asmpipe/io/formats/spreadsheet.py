"""Reading tables as spreadsheets save them: .xlsx, or text with any separator and decimal mark."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from asmpipe.arrays import Array
from asmpipe.errors import InputError
from asmpipe.io.formats.tables import unguarded
from asmpipe.io.formats.text import MAX_BYTES, MAX_COORDINATE, column_name, read_bytes, read_text

HEADER_WITHIN_ROWS = 50
EMPTY_NUMBERS = ("", "-", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null")

# A comment, or a row that holds nothing but units.
_NO_DATA = re.compile(
    r'#[^,;\t"]*+[,;\s]*|([\s,;|-]|""|"?([(\[][a-z.]*[)\]]|px|pixels?)"?)*+', re.I
)


class Sheet(NamedTuple):
    header: list[str]
    places: list[str]  # of each row, for messages
    cells: pd.DataFrame
    numbers: Array  # NaN for an empty cell
    faults: list[str]  # why a row's numbers cannot be used, or ""
    above: list[list[str]]  # the rows above the header

    def column(self, name: str) -> list[str]:
        """The text in a column that is not among the `numbers`."""
        return [unguarded(cell.strip()) for cell in self.cells[self.header.index(name)].tolist()]


def read_tables(path: Path, number_columns: Callable[[list[str]], list[int]]) -> Iterator[Sheet]:
    """A table for each sheet that has a header, which is the first row with `number_columns`."""
    for place, text in _sheets(path):
        lines = text.replace("\0", "\ufffd").replace("\r\n", "\n").split("\n")
        lines = lines if len(lines) > 1 else lines[0].split("\r")  # as old Macs end them
        try:
            for first, separator in product(range(min(len(lines), HEADER_WITHIN_ROWS)), ",;\t| "):
                (titles,) = csv.reader([lines[first]], delimiter=separator, skipinitialspace=True)
                if columns := number_columns(header := list(map(column_name, titles))):
                    while not header[-1]:
                        header.pop()
                    yield _table(place, lines, first, separator, header, columns)
                    break
        except (csv.Error, pd.errors.ParserError) as error:
            raise InputError(f"{path}: not a table ({str(error).strip()})") from error


def _sheets(path: Path) -> list[tuple[str, str]]:
    """Each sheet as CSV text, after the words that name a row of it."""
    if path.suffix.lower() != ".xlsx":
        return [(f"{path}, line", read_text(path))]
    workbook = io.BytesIO(read_bytes(path))
    try:
        if sum(part.file_size for part in zipfile.ZipFile(workbook).filelist) > MAX_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_BYTES >> 20} MB")
        sheets = pd.read_excel(workbook, None, header=None, dtype=object, na_filter=False)
    except Exception as error:  # a damaged workbook raises errors of many kinds
        raise InputError(f"{path}: cannot read the workbook ({error})") from error
    return [
        (f"{path}, {name}, row", s.to_csv(header=False, index=False)) for name, s in sheets.items()
    ]


def _table(
    place: str, lines: list[str], first: int, separator: str, header: list[str], columns: list[int]
) -> Sheet:
    # Files that were joined repeat their header.
    kept = [n for n in range(first, len(lines)) if lines[n] != lines[first]]
    kept = [n for n in kept if not _NO_DATA.fullmatch(lines[n])]
    widths, width = [lines[n].count(separator) + 1 for n in kept], len(header)
    every = range(min(max([width, *widths]) + 4, width + 1000))  # with room for surplus cells
    # Beside semicolons a point may separate thousands, so those numbers are read as text first.
    cells = pd.read_csv(
        _as_file([separator.join(map(str, every)), *(lines[n] for n in kept)]),
        sep=separator,
        lineterminator="\n",
        dtype=dict.fromkeys(every if separator == ";" else set(every) - set(columns), object),
        na_values=dict.fromkeys(columns, EMPTY_NUMBERS),
        keep_default_na=False,
        skipinitialspace=True,
        low_memory=False,
    ).set_axis(every, axis=1)
    if not isinstance(cells.index, pd.RangeIndex):
        raise pd.errors.ParserError("a row is far longer than the header")
    places = [f"{place} {n + 1}" for n in kept[: len(cells)]]
    numbers, unusable = _numbers(cells[columns], places, ".," if separator == ";" else ",")
    faults = [""] * len(cells)
    for row, column in np.argwhere(unusable)[::-1]:
        faults[row] = f"{str(cells.iat[row, columns[column]])[:40]!r} is not a coordinate"
    misfit = cells.iloc[:, width:].map(str.strip).to_numpy(bool).any(axis=1)
    if len(cells) == len(kept):  # no cell holds a line break, so each line is a row
        misfit |= np.less(widths, width)
    for row in np.flatnonzero(misfit):
        faults[row] = f"the header has {width} cells, and this row has more or fewer"
    above = (next(csv.reader([line], delimiter=separator), []) for line in lines[:first])
    return Sheet(header, places, cells, numbers, faults, [[*map(str.strip, row)] for row in above])


def _as_file(lines: list[str]) -> io.BytesIO:
    """Not a `StringIO`, which takes four bytes a character."""
    file = io.BytesIO()
    file.writelines(f"{line}\n".encode() for line in lines)
    file.truncate(file.tell() - 1)
    file.seek(0)
    return file


def _numbers(cells: pd.DataFrame, places: list[str], marks: str) -> tuple[Array, Array]:
    """The cells' values, and which cells are neither empty nor a coordinate.

    One of `marks` is refused if it only ever stands where a thousands separator would.
    """
    filled, values = cells.notna().to_numpy(copy=True), np.full(cells.shape, np.nan)
    parsed = np.array([kind.kind in "iuf" for kind in cells.dtypes])
    values[:, parsed] = cells.loc[:, parsed]
    rows, columns = np.nonzero(filled & ~parsed)
    written = cells.loc[:, ~parsed].to_numpy(object)[filled[:, ~parsed]]
    texts = pd.Series(written, index=rows, dtype=str).str.strip()
    for mark in marks:
        marked = texts[texts.str.contains(mark, regex=False)]
        if len(marked) and marked.str.fullmatch(r"-?[1-9]\d?[.,]\d{3}([.,]\d*)?").all():
            raise InputError(
                f"{places[marked.index[0]]}: {marked.iloc[0]!r} may have a decimal mark or a "
                "thousands separator. Save the numbers with no thousands separator"
            )
    plain = texts.str.replace(",", ".").str.replace("−", "-")
    values[rows, columns] = pd.to_numeric(plain, errors="coerce")
    filled[rows, columns] = texts != ""
    return values, filled & ~(np.abs(values) <= MAX_COORDINATE)
