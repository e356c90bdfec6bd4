"""One colour a method, in every table and figure."""

from collections.abc import Iterable
from typing import Any

from asmpipe.evaluation.claims import LE_VO_METHODS, MARCEL_METHODS
from asmpipe.evaluation.summary import START_SHAPE, Summary

# Paul Tol's muted scheme, whose nine colours stay distinct under colour blindness. The five
# after them are from his other schemes. A marker tells the lines apart as well.
COLOURS = {
    "asm": "#88ccee",
    "elbp": "#44aa99",
    "lbp-profile": "#ddcc77",
    "lbp-square": "#999933",
    "lbp-divided": "#117733",
    "asm-2d": "#cc6677",
    "mlp-asm": "#aa4499",
    "asm-svm": "#882255",
    "cascade": "#332288",
    "aam": "#ee7733",
    "lbp-aam": "#cc3311",
    "asm-hierarchical": "#997700",
    "cascade-tuned": "#0077bb",
    "bundled": "#ee99aa",
    START_SHAPE: "#aaaaaa",
}
ADDED_METHOD_COLOUR = "#444444"
MARKERS = dict(zip(COLOURS, "o^vsD<>PXphd*H.", strict=True))
DASHES = ((5, 2), (1, 1), (5, 1, 1, 1), (2, 2), (9, 2), (5, 1, 1, 1, 1, 1), (1, 3), (9, 2, 2, 2))
HATCHES = ("///", "\\\\\\", "xxx", "...", "|||", "---", "++", "oo")
FAMILIES = MARCEL_METHODS, (*LE_VO_METHODS, "asm-hierarchical")
MOST_LINES = 6  # that one panel shows clearly, beside the start shape's


def colour(summary: Summary, method: str) -> str:
    return COLOURS.get(summary.base(method), ADDED_METHOD_COLOUR)


def _variant_number(summary: Summary, method: str) -> int | None:
    """Its place among the methods that borrow its colour, or None where the colour is its own."""
    alike = [m for m in summary.run.methods if colour(summary, m) == colour(summary, method)]
    borrowers = [name for name in alike if not (name in COLOURS and summary.is_faithful(name))]
    return borrowers.index(method) % len(DASHES) if method in borrowers else None


def line_style(summary: Summary, method: str) -> dict[str, Any]:
    number = _variant_number(summary, method)
    return {
        "color": colour(summary, method),
        "linestyle": "solid" if number is None else (0, DASHES[number]),
        "marker": MARKERS.get(summary.base(method), "x"),
    }


def bar_style(summary: Summary, method: str) -> dict[str, Any]:
    number = _variant_number(summary, method)
    hatch = None if number is None else HATCHES[number]
    return {"facecolor": colour(summary, method), "edgecolor": "white", "hatch": hatch}


def main_methods(summary: Summary) -> list[str]:
    """Those for crowded figures: no variant whose base is there, unless it is the best."""
    return [
        method
        for method in summary.run.methods
        if method in (summary.base(method), summary.best)
        or summary.base(method) not in summary.run.methods
    ]


def line_groups(summary: Summary, methods: Iterable[str]) -> list[list[str]]:
    """The methods to draw together: all of a few, and else by family. Each has any start shape."""
    methods = list(methods)
    lines = [method for method in methods if method != START_SHAPE]
    families = [[m for m in lines if summary.base(m) in family] for family in FAMILIES]
    families.append([m for m in lines if not any(m in family for family in families)])
    groups: list[list[str]] = [[]]
    for family in families:
        for first in range(0, len(family), MOST_LINES):
            together = family[first : first + MOST_LINES]
            if len(groups[-1]) + len(together) > MOST_LINES:
                groups.append([])
            groups[-1] += together
    return [group + [START_SHAPE] * (START_SHAPE in methods) for group in groups]
