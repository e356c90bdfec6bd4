"""A table, and its forms for the page, CSV and LaTeX."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import pandas as pd

from asmpipe.evaluation.statistics import Estimate
from asmpipe.io.formats.tables import csv_text
from asmpipe.report.labels import NOTHING, Origin, Quantity, printable

Value = str | float | Estimate | None

CSV_DECIMALS = 6
UNSAID_ZEROS = "missed", "face"  # ends of column keys
LATEX_TABLE = r"""%% Needs \usepackage{booktabs,graphicx}.
\begin{table}
\centering
\caption{%s}
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%%
%s}
\end{table}
"""
# pandas's own escaping lacks < > | [ ] * and the symbols of our units.
LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    # After the \\ that ends a row, a bare [ or * would be read as its argument.
    | {character: f"{{{character}}}" for character in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "–": "--",
        "−": "$-$",
        "∞": r"$\infty$",
        "²": "$^2$",
        "⁴": "$^4$",
        "\N{REPLACEMENT CHARACTER}": "?",
    }
)


@dataclass(frozen=True)
class Column:
    key: str  # its name in the CSV file
    quantity: Quantity
    values: Sequence[Value]
    group: str = ""  # a heading over neighbouring columns
    shaded: bool = False  # by its values, which are shares

    @property
    def is_text(self) -> bool:
        return any(isinstance(value, str) for value in self.values)

    @property
    def is_empty(self) -> bool:
        return all(self.shown(row)[0] in ("", NOTHING) for row in range(len(self.values)))

    def shown(self, row: int) -> tuple[str, str]:
        """The text of a value, and that of its interval."""
        value = self.values[row]
        if isinstance(value, Estimate):
            return self.quantity.number(value.value), self.quantity.interval(value)
        if value is None or isinstance(value, str):
            return NOTHING if value is None else printable(value), ""
        return self.quantity.number(value), ""

    def fields(self) -> dict[str, list[Value]]:
        """Its CSV columns. Estimates take three."""
        fields: dict[str, list[Value]] = {
            self.key: [v.value if isinstance(v, Estimate) else v for v in self.values]
        }
        if any(isinstance(value, Estimate) for value in self.values):
            for end, suffix in enumerate(("low", "high")):
                fields[f"{self.key}_{suffix}"] = [
                    v.interval[end] if isinstance(v, Estimate) else None for v in self.values
                ]
        return fields


def text_column(key: str, values: Iterable[str | None], heading: str = "") -> Column:
    return Column(key, Quantity(heading or key.replace("_", " ").capitalize()), list(values))


def record_columns(
    records: pd.DataFrame | Iterable[Mapping[str, Value]], shown: Mapping[str, Quantity]
) -> list[Column]:
    """A column for each key of the records. One that `shown` lacks is text, headed by its key."""
    return [
        Column(key, shown[key], list(values)) if key in shown else text_column(key, values)
        for key, values in pd.DataFrame(records, dtype=object).items()
    ]


def columns_csv(columns: Iterable[Column]) -> str:
    rounded = {
        key: [round(value, CSV_DECIMALS) if isinstance(value, float) else value for value in values]
        for column in columns
        for key, values in column.fields().items()
    }
    # As objects, or a column of counts with a gap in it would turn into floats.
    return csv_text(pd.DataFrame(rounded, dtype=object))


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    note: str
    origin: Origin
    all_columns: Sequence[Column]
    folded: bool = False  # on the page, until the reader opens it
    only_rows: Sequence[int] | None = None  # that the page shows. The files have all

    @property
    def columns(self) -> list[Column]:
        return [column for column in self.all_columns if not column.is_empty]

    @property
    def rows(self) -> range:
        return range(len(self.all_columns[0].values))

    @property
    def page_rows(self) -> Sequence[int]:
        return self.rows if self.only_rows is None else self.only_rows

    @property
    def page_columns(self) -> list[Column]:
        """Without the counts and numberings that say nothing while they are all zero."""
        return [
            column
            for column in self.columns
            if any(column.values) or not column.key.endswith(UNSAID_ZEROS)
        ]

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each heading over the page's columns, with its span. Empty where there are none."""
        names = (column.group for column in self.page_columns)
        groups = [(name, len(list(run))) for name, run in groupby(names)]
        return groups if any(name for name, _ in groups) else []

    def files(self) -> dict[str, bytes]:
        labels = [
            text_column(key, [getattr(self.origin, key)] * len(self.rows))
            for key in ("start", "data")
        ]
        texts = {"csv": columns_csv([*self.columns, *labels]), "tex": self._latex()}
        return {f"tables/{self.name}.{suffix}": text.encode() for suffix, text in texts.items()}

    def _latex(self) -> str:
        def escaped(text: str) -> str:
            return printable(text).translate(LATEX_ESCAPES)

        def cell(value: str, interval: str) -> str:
            return escaped(value) + (rf" {{\scriptsize ({escaped(interval)})}}" if interval else "")

        columns = self.columns
        headings = [[escaped(c.group) for c in columns]] if any(c.group for c in columns) else []
        headings.append([escaped(column.quantity.heading) for column in columns])
        cells = pd.DataFrame([[cell(*c.shown(row)) for c in columns] for row in self.rows])
        tabular = cells.set_axis(headings, axis=1).to_latex(
            index=False,
            column_format="".join("l" if column.is_text else "r" for column in columns),
            multicolumn_format="c",
        )
        return LATEX_TABLE % (escaped(f"{self.title}. {self.origin.text} {self.note}"), tabular)
