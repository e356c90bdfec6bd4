"""Reading tables as spreadsheets save them: .xlsx, or text with any separator and decimal mark."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from asmpipe.arrays import Array
from asmpipe.errors import InputError
from asmpipe.io.formats.tables import unguarded
from asmpipe.io.formats.text import MAX_BYTES, MAX_COORDINATE, read_bytes, read_text

HEADER_WITHIN_ROWS = 50
EMPTY_NUMBERS = ("", "NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null")

_UNIT_OR_EMPTY = re.compile(r"\s*([(\[]\D*[)\]]|px|pixels?)?\s*", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    where: str
    text: dict[str, str]  # the cells that are not numbers, by their column's name
    numbers: Array  # NaN for an empty cell
    fault: str  # why the numbers cannot be used, if they cannot


def column_name(text: str) -> str:
    """In lower case, with `_` between words and no unit."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"[(\[](px|pixels?)[)\]]", "", text.lower())))


def read_tables(
    path: Path, number_columns: Callable[[list[str]], list[int]]
) -> Iterator[tuple[list[str], list[Row]]]:
    """The header and rows of each sheet. The header is the first row with `number_columns`."""
    for place, text in _sheets(path):
        lines = io.StringIO(text.replace("\0", "\ufffd"), newline="").readlines()
        candidates = (
            (line, separator, list(map(column_name, cells)))
            for line, content in enumerate(lines[:HEADER_WITHIN_ROWS])
            for separator in ",;\t| "
            for cells in csv.reader([content], delimiter=separator, skipinitialspace=True)
        )
        try:
            for line, separator, header in candidates:
                if columns := number_columns(header):
                    while not header[-1]:
                        header.pop()
                    yield header, _rows(place, lines, line, separator, header, columns)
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


def _rows(
    place: str, lines: list[str], first: int, separator: str, header: list[str], columns: list[int]
) -> list[Row]:
    # pandas forgets line numbers and pads a short row, which would pass for hidden points.
    reader = csv.reader(lines[first:], delimiter=separator, skipinitialspace=True)
    titles, start, width = next(reader), first + reader.line_num, len(header)
    kept, records = [lines[first]], []
    for cells in reader:
        is_empty = all(map(_UNIT_OR_EMPTY.fullmatch, cells))
        # Files that were joined repeat their header.
        if not (is_empty or cells == titles or (cells[0].startswith("#") and not any(cells[2:]))):
            kept += lines[start : first + reader.line_num]
            records.append((f"{place} {start + 1}", cells))
        start = first + reader.line_num
    whole = [(where, cells) for where, cells in records if len(cells) >= width]
    mark = _decimal_mark(whole, columns, separator)
    table = pd.read_csv(
        io.StringIO("".join(kept).replace("\r\n", "\n").replace("\r", "\n").replace("−", "-")),
        sep=separator,
        decimal=mark,
        usecols=columns,
        index_col=False,
        na_values=EMPTY_NUMBERS,
        keep_default_na=False,
        skipinitialspace=True,
        low_memory=False,
    ).iloc[:, np.argsort(np.argsort(columns))]
    filled = table.notna().to_numpy()
    for name in table.select_dtypes(exclude="number"):
        table[name] = pd.to_numeric(table[name].astype(str).str.replace(mark, "."), errors="coerce")
    numbers = table.to_numpy(float)
    unusable = filled & ~(np.abs(numbers) <= MAX_COORDINATE)
    rows, others = [], sorted(set(range(width)) - set(columns))
    for (where, cells), values, bad in zip(records, numbers, unusable.tolist(), strict=True):
        fault = f"{cells[columns[bad.index(True)]][:40]!r} is not a coordinate" if any(bad) else ""
        if len(cells) < width or "".join(cells[width:]).strip():
            fault = f"the header has {width} cells, and this row {len(cells)}"
        text = {header[c]: unguarded("".join(cells[c : c + 1]).strip()) for c in reversed(others)}
        rows.append(Row(where, text, values, fault))
    return rows


def _decimal_mark(records: list[tuple[str, list[str]]], columns: list[int], separator: str) -> str:
    """The commoner mark. It is refused if it only ever stands where a thousands separator would."""
    texts = [" ".join([cells[column] for column in columns]) for _, cells in records]
    text = " ".join(texts)
    mark = max(".,", key=text.count)
    grouped = re.compile(rf"(?<!\d)[1-9]\d?[{mark}]\d{{3}}(?!\d)")
    if (mark == "," or separator == ";") and mark not in grouped.sub("", text):
        for (where, _), numbers in zip(records, texts, strict=True):
            if doubtful := grouped.search(numbers):
                raise InputError(
                    f"{where}: {doubtful[0]!r} may have a decimal mark or a thousands separator. "
                    "Save the numbers with no thousands separator"
                )
    return mark
