"""One colour a method, in every table and figure."""

from typing import Any

from asmpipe.evaluation.summary import START_SHAPE, Summary

# Paul Tol's muted scheme, whose nine colours stay distinct under colour blindness.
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
    START_SHAPE: "#aaaaaa",
}
ADDED_METHOD_COLOUR = "#444444"
MARKERS = dict(zip(COLOURS, "o^vsD<>PX.", strict=True))
DASHES = ((5, 2), (1, 1), (5, 1, 1, 1), (2, 2), (9, 2), (5, 1, 1, 1, 1, 1), (1, 3), (9, 2, 2, 2))
HATCHES = ("///", "\\\\\\", "xxx", "...", "|||", "---", "++", "oo")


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
        "marker": MARKERS.get(summary.base(method), "*"),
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
