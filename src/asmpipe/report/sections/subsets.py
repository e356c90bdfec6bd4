"""The test set's errors by subset, beside any published ones."""

import numpy as np

from asmpipe.evaluation.summary import Summary
from asmpipe.report.blocks import Section
from asmpipe.report.columns import means_note
from asmpipe.report.labels import Quantity, origin, quantities
from asmpipe.report.tables import Table, Value, record_columns


def subsets_section(summary: Summary) -> Section:
    run, tested = summary.run, summary.on("test")
    if not run.subsets:
        return Section("Subsets", [])
    source, published = run.kind.published_nme
    names = ["nme_outer", "failure_outer", "auc_outer"]
    if np.isnan(tested[summary.best].per_face["nme_outer"]).all():
        names = [tested[summary.best].main_error, "failed_fits"]
    records: list[dict[str, Value]] = [
        {"subset": subset, "method": method}
        | {name: part.value(name) for name in ("faces", "missed", *names)}
        | {"published_nme_outer": published.get(subset)}
        for subset, rows in run.subsets.items()
        for method in run.methods
        for part in [tested[method].among(rows)]
    ]
    note = "Each subset is a part of the test set." + means_note(summary)
    if published:
        note += (
            f" The published figures are those of {source}. They are of the whole set, from"
            " that method's own crops, and with no face missed."
        )
    shown = quantities(run) | {"published_nme_outer": Quantity("Published NME", "%")}
    columns = record_columns(records, shown)
    table = Table("subsets", "The test set by subset", note, origin(run, ["test"]), columns)
    return Section("Subsets", [table])
