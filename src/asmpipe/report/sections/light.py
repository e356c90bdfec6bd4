"""The light curves: which kind of bad light each method withstands."""

import operator

import numpy as np
from matplotlib.axes import Axes

from asmpipe.evaluation.light_curves import DIM, GAMMA, SIDE, STRENGTHS
from asmpipe.evaluation.light_errors import LightErrors
from asmpipe.evaluation.statistics import MIN_SUBJECTS, Estimate
from asmpipe.evaluation.summary import START_SHAPE, Summary
from asmpipe.problems import counted
from asmpipe.report.blocks import Block, Picture, Section
from asmpipe.report.canvas import Canvas
from asmpipe.report.columns import change
from asmpipe.report.labels import Quantity, listing, noun, quantities, relit_origin
from asmpipe.report.style import line_groups, line_style, main_methods
from asmpipe.report.tables import Column, Table, Value, record_columns, text_column

LBP_METHODS = "lbp-divided", "lbp-square", "elbp", "lbp-profile"  # the first that ran is compared
PLAIN = "asm"
COST = Quantity("", digits=1, signed=True)
AXES = {SIDE: "The lamp's share of the light", DIM: "Stops darker", GAMMA: "Exponent"}


def light_section(summary: Summary) -> Section:
    errors = LightErrors(summary)
    if not errors.curves:
        return Section("Light", [])
    blocks: list[Block] = [
        *light_answer(errors, summary.best),
        _picture(summary, errors),
        _costs(summary, errors),
        _numbers(summary, errors),
    ]
    return Section("Light", blocks)


def light_answer(errors: LightErrors, best: str) -> list[str]:
    """Paragraphs that answer Marcel's central question, and ask it of the best method too."""
    lbp, paragraphs = _lbp_method(errors), []
    pair = (lbp, PLAIN) if lbp else ()
    if lbp:
        question = "Which bad light does LBP withstand, compared with plain ASM?"
        sentences = [*(_withstood(errors, method) for method in pair), *_against_plain(errors, lbp)]
        paragraphs.append(" ".join([question, *sentences]))
    if best in errors.curves and best not in pair:
        paragraphs.append(_withstood(errors, best))
    if paragraphs and _can_judge(errors):
        paragraphs.append(
            "A method withstands a light if, at full strength, it still clearly beats the start"
            " shape. It does not if it loses that lead and its error clearly rises. In brackets is"
            " how many percentage points the light adds to its error."
        )
    return paragraphs


def _lbp_method(errors: LightErrors) -> str | None:
    """The one to compare with plain ASM, if both ran."""
    return next((m for m in LBP_METHODS if {m, PLAIN} <= errors.curves.keys()), None)


def _can_judge(errors: LightErrors) -> bool:
    start = errors.curves.get(START_SHAPE)
    return start is not None and start[SIDE][0].subjects >= MIN_SUBJECTS


def _withstood(errors: LightErrors, method: str) -> str:
    named = {kind: f"{kind} ({COST.number(errors.cost(method, kind).value)})" for kind in STRENGTHS}
    changes = f"In percentage points, its error changes under {listing([*named.values()])}."
    if not _can_judge(errors):
        return f"This run cannot say which light {method} withstands. {changes}"
    if not errors.beats_start(method, SIDE, step=0):
        return f"{method} does not clearly beat the start shape even in good light. {changes}"
    kept = [named.pop(kind) for kind in STRENGTHS if errors.beats_start(method, kind)]
    lost = [named.pop(kind) for kind in list(named) if errors.cost(method, kind).sign > 0]
    findings = {
        f"{method} withstands {listing(kept)}.": kept,
        f"{'It' if kept else method} does not withstand {listing(lost, 'or')}.": lost,
        f"Whether {method} withstands {listing([*named.values()], 'or')} is unclear.": named,
    }
    return " ".join(sentence for sentence, kinds in findings.items() if kinds)


def _against_plain(errors: LightErrors, lbp: str) -> list[str]:
    signs = {kind: (errors.cost(lbp, kind) - errors.cost(PLAIN, kind)).sign for kind in STRENGTHS}
    verdicts = {
        -1: f"{lbp} loses clearly less than {PLAIN} to",
        1: f"{lbp} loses clearly more than {PLAIN} to",
        0: "This data cannot tell which of the two loses more to",
    }
    return [
        f"{verdict} {listing(kinds, 'and' if sign else 'or')}."
        for sign, verdict in verdicts.items()
        if (kinds := [kind for kind in signs if signs[kind] == sign])
    ]


def _picture(summary: Summary, errors: LightErrors) -> Picture:
    drawn = [method for method in (*main_methods(summary), START_SHAPE) if method in errors.curves]
    groups = line_groups(summary, drawn)
    canvas = Canvas(3.0, *({m: line_style(summary, m) for m in group} for group in groups))
    heading = quantities(summary.run)[errors.measure].heading
    for row, group in enumerate(groups):
        ends = [(e.value, *e.interval) for m in group for c in errors.curves[m].values() for e in c]
        top = 1.05 * np.max(ends, where=np.isfinite(ends), initial=0.1)
        for place, kind in enumerate(STRENGTHS):
            left, y = 0.65 + 3.15 * place, "" if place else heading
            axes = canvas.panel(left, left + 2.8, kind.capitalize(), AXES[kind], y, row)
            axes.set(ylim=(0, top), xticks=STRENGTHS[kind])
            axes.set_xticklabels(f"{strength:g}" for strength in STRENGTHS[kind])
            axes.grid(axis="y")
            _draw_curves(axes, summary, errors, group, kind)
    what = noun(summary.run)
    return canvas.picture(
        "light_curves",
        "Error against the strength of three kinds of bad light",
        f"Each curve starts at the image as it is. Side light varies across the {what}. Dimness"
        " darkens the whole image alike, and each stop halves the light. Both bring sensor noise."
        " Gamma darkens the middle greys, and adds no noise. The curves are of"
        f" {counted(errors.faces, f'test {what}')}, chosen by the seed, and each starts from the"
        " same box in every light. Whiskers and the grey band are 95% intervals.",
        relit_origin(summary.run),
    )


def _draw_curves(
    axes: Axes, summary: Summary, errors: LightErrors, methods: list[str], kind: str
) -> None:
    strengths = np.array(STRENGTHS[kind])
    for number, method in enumerate(methods):
        curve, style = errors.curves[method][kind], line_style(summary, method)
        values, low, high = np.transpose([(each.value, *each.interval) for each in curve])
        if method == START_SHAPE:
            axes.fill_between(strengths, low, high, color=style["color"], alpha=0.2, linewidth=0)
            axes.plot(strengths, values, zorder=1, **style)
        else:
            # A little apart, or the whiskers would hide each other.
            x = strengths + 0.012 * np.ptp(strengths) * (number - len(methods) / 2 + 1)
            axes.vlines(x, low, high, color=style["color"], linewidth=0.8)
            axes.plot(x, values, **style)


def _costs(summary: Summary, errors: LightErrors) -> Table:
    error = quantities(summary.run)[errors.measure]
    rows: dict[str, list[Estimate]] = {
        method: [curves[SIDE][0], *(errors.cost(method, kind) for kind in STRENGTHS)]
        for method, curves in errors.curves.items()
    }
    if lbp := _lbp_method(errors):
        rows[f"{lbp} less {PLAIN}"] = list(map(operator.sub, rows[lbp], rows[PLAIN]))
    lit, *costs = zip(*rows.values(), strict=True)
    columns = [text_column("method", rows), Column(errors.measure, error, lit, "As it is")]
    for kind, values in zip(STRENGTHS, costs, strict=True):
        key, shown = f"{kind.replace(' ', '_')}_cost", change(error, kind.capitalize())
        columns.append(Column(key, shown, values, "Change at full strength"))
    note = "Each change is the error at the right end of a curve, less that at its left end."
    title = "What each kind of bad light costs"
    return Table("light_costs", title, note, relit_origin(summary.run), columns)


def _numbers(summary: Summary, errors: LightErrors) -> Table:
    records: list[dict[str, Value]] = [
        {
            "method": method,
            "light": kind,
            "strength": strength,
            errors.measure: error,
            "faces": errors.faces,
        }
        for method, curves in errors.curves.items()
        for kind, curve in curves.items()
        for strength, error in zip(STRENGTHS[kind], curve, strict=True)
    ]
    columns = record_columns(records, quantities(summary.run) | {"strength": Quantity("Strength")})
    note = "The strength is in the units of the figure's axes."
    title = "The numbers behind the curves"
    return Table("light_curves", title, note, relit_origin(summary.run), columns, folded=True)
