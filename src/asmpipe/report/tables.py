"""A table, and its forms for the page, CSV and LaTeX."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from asmpipe.evaluation.statistics import Estimate
from asmpipe.io.atomic import write_text
from asmpipe.io.formats.tables import write_csv
from asmpipe.report.labels import NOTHING, Origin, Quantity, printable

Value = str | float | Estimate | None

CSV_DECIMALS = 6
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

    def fields(self) -> dict[str, list[str | float | None]]:
        """Its CSV columns. Estimates take three."""
        fields = {self.key: [v.value if isinstance(v, Estimate) else v for v in self.values]}
        if any(isinstance(value, Estimate) for value in self.values):
            for end, suffix in enumerate(("low", "high")):
                fields[f"{self.key}_{suffix}"] = [
                    v.interval[end] if isinstance(v, Estimate) else None for v in self.values
                ]
        return {
            key: [
                round(value, CSV_DECIMALS) if isinstance(value, float) else value
                for value in values
            ]
            for key, values in fields.items()
        }


def text_column(key: str, values: Iterable[str | None], heading: str = "") -> Column:
    return Column(key, Quantity(heading or key.replace("_", " ").capitalize()), list(values))


def write_columns(path: Path, columns: Iterable[Column]) -> None:
    fields = {key: values for column in columns for key, values in column.fields().items()}
    write_csv(path, list(fields), zip(*fields.values(), strict=True))


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    note: str
    origin: Origin
    all_columns: Sequence[Column]
    folded: bool = False  # on the page, until the reader opens it

    @property
    def columns(self) -> list[Column]:
        return [column for column in self.all_columns if not column.is_empty]

    @property
    def rows(self) -> range:
        return range(len(self.all_columns[0].values))

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each heading over the columns, with its span. Empty where there are none."""
        groups = [(name, len(list(run))) for name, run in groupby(c.group for c in self.columns)]
        return groups if any(name for name, _ in groups) else []

    def write(self, folder: Path) -> None:
        csv, tex = (folder / "tables" / f"{self.name}.{suffix}" for suffix in ("csv", "tex"))
        labels = [
            text_column(key, [getattr(self.origin, key)] * len(self.rows))
            for key in ("start", "data")
        ]
        write_columns(csv, [*self.columns, *labels])
        write_text(tex, self._latex())

    def _latex(self) -> str:
        def escaped(text: str) -> str:
            return printable(text).translate(LATEX_ESCAPES)

        def cell(value: str, interval: str) -> str:
            return escaped(value) + (rf" {{\scriptsize ({escaped(interval)})}}" if interval else "")

        columns = self.columns
        head = [
            [rf"\multicolumn{{{span}}}{{c}}{{{escaped(name)}}}" for name, span in self.groups],
            [escaped(column.quantity.heading) for column in columns],
        ]
        body = [[cell(*column.shown(row)) for column in columns] for row in self.rows]
        lines = [
            r"% Needs \usepackage{booktabs,graphicx}.",
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{escaped(f'{self.title}. {self.origin.text} {self.note}')}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{''.join('l' if c.is_text else 'r' for c in columns)}}}",
            r"\toprule",
            *(" & ".join(cells) + r" \\" for cells in head if cells),
            r"\midrule",
            *(" & ".join(cells) + r" \\" for cells in body),
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"
