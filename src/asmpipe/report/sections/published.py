"""The papers' tables, with this run's figures beside the published ones."""

from collections.abc import Mapping, Sequence

from asmpipe.evaluation.claims import LE_VO_METHODS, MARCEL_METHODS
from asmpipe.evaluation.summary import Summary
from asmpipe.report.blocks import Block, Section
from asmpipe.report.columns import measure_columns
from asmpipe.report.labels import Quantity, is_own_data, noun, origin
from asmpipe.report.tables import Column, Table, text_column

# Marcel, Keomany and Rodriguez, IDIAP-RR 06-47, Tables 1 and 2, in the order of MARCEL_METHODS.
MARCEL_SEARCH = {"L": (3, 3, 2, 1, 2), "n_s": (3, 4, 5, 4, 2)}
MARCEL_SECONDS = (2.3, 29.0, 5.3, 4.4, 7.4)
MARCEL_ITERATIONS = (12.6, 13.4, 38.9, 14.6, 23.4)
# Le and Vo, Tables 1 and 2: E_ave in pixels, in the order of LE_VO_METHODS.
LE_VO_CALTECH = (14.021, 12.403, 10.548)
LE_VO_IMM = (11.751, 9.147, 7.176)


def published_section(summary: Summary) -> Section:
    blocks: list[Block] = []
    tuned = any(len(result.grid) for result in summary.run.methods.values())
    if any(map(summary.is_faithful, MARCEL_METHODS)) and tuned:
        blocks += [_marcel_search(summary), _marcel_time(summary)]
    bases = set(map(summary.base, summary.run.methods))
    if bases.intersection(LE_VO_METHODS) and summary.has_shapes("test"):
        blocks.append(_le_vo(summary))
    return Section("Published figures", blocks)


def _rows_to_show(summary: Summary, ran: Sequence[bool]) -> list[int]:
    """Those of the methods that ran. On a user's data, a table is shown only if it is whole."""
    if is_own_data(summary.run) and not all(ran):
        return []
    return [row for row, did in enumerate(ran) if did]


def _marcel_search(summary: Summary) -> Table:
    results = summary.run.methods
    searches: Sequence[Mapping[str, int]] = [
        results[method].settings if summary.is_faithful(method) else {} for method in MARCEL_METHODS
    ]
    shown = {"L": Quantity("L", "coarsest level", 0), "n_s": Quantity("n_s", "px", 0)}
    return Table(
        "marcel_table_1",
        "Marcel's Table 1: the best search settings",
        "Chosen by the lowest median MSE on the evaluation set. Only methods that ran with"
        " their paper's settings count.",
        origin(summary.run, ["evaluation"]),
        [
            text_column("method", MARCEL_METHODS),
            *(Column(k, shown[k], [s.get(k) for s in searches], "This run") for k in shown),
            *(
                Column(f"published_{key}", shown[key], values, "Published, on XM2VTS")
                for key, values in MARCEL_SEARCH.items()
            ),
        ],
        only_rows=_rows_to_show(summary, list(map(bool, searches))),
    )


def _marcel_time(summary: Summary) -> Table:
    published = "Published, on XM2VTS"
    faithful = [method if summary.is_faithful(method) else "" for method in MARCEL_METHODS]
    return Table(
        "marcel_table_2",
        "Marcel's Table 2: time and iterations",
        "Our time is that of a fit from a decoded image and a box, features included. The paper's"
        " is from a 1 GHz PC, so compare the methods' order and not the figures.",
        origin(summary.run, ["test"]),
        [
            text_column("method", MARCEL_METHODS),
            *measure_columns(summary, faithful, "test", ["ms_per_face", "iterations"]),
            Column(
                "published_seconds",
                Quantity("Time", f"s a {noun(summary.run)}", 1),
                MARCEL_SECONDS,
                published,
            ),
            Column(
                "published_iterations", Quantity("Iterations", "", 1), MARCEL_ITERATIONS, published
            ),
        ],
        only_rows=_rows_to_show(summary, list(map(bool, faithful))),
    )


def _le_vo(summary: Summary) -> Table:
    run = summary.run
    beside = [
        method
        for method in run.methods
        if method == "asm"
        or (summary.base(method) in LE_VO_METHODS and method not in LE_VO_METHODS)
    ]
    methods, blanks = [*LE_VO_METHODS, *beside], [None] * len(beside)
    changed = [m for m in run.methods if summary.base(m) == m and not summary.is_faithful(m)]
    return Table(
        "le_vo_tables",
        "Le and Vo's Tables 1 and 2: the mean point error, E_ave",
        "Their classical ASM is asm-2d, and their 68 points are unpublished."
        f" {run.kind.versus_le_vo}",
        origin(run, ["test"]),
        [
            text_column("method", (m + " (changed)" * (m in changed) for m in methods)),
            *measure_columns(summary, methods, "test", ["mean_error_px"]),
            *(
                Column(
                    f"published_{key}_px", Quantity(name, "px", 3), [*values, *blanks], "Published"
                )
                for key, name, values in (
                    ("caltech", "Table 1, Caltech", LE_VO_CALTECH),
                    ("imm", "Table 2, DTU's IMM", LE_VO_IMM),
                )
            ),
        ],
        only_rows=_rows_to_show(summary, [method in run.methods for method in methods]),
    )
