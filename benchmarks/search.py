"""The papers' eight methods beside menpofit's ASM, on `imm`, from the given boxes."""

import numpy as np

from asmpipe.evaluation.claims import LE_VO_METHODS, MARCEL_METHODS
from asmpipe.evaluation.metrics import mean_error
from benchmarks.bench import Bench, Split, dataset_of, fit, model_of, table
from benchmarks.peers.client import peer


def run(bench: Bench) -> None:
    results = bench.fresh_run("imm")
    train, test, dark = (Split.of(dataset_of(results), s) for s in ("train", "test", "darkened"))

    def errors(lit: object, darkened: object) -> tuple[float, float]:
        return tuple(
            mean_error(np.array(f), s.shapes).mean() for f, s in ((lit, test), (darkened, dark))
        )

    asm = model_of(results, "asm")
    starts, dark_starts = (
        np.array([asm.fit(i, b, trace=True).trace[0] for i, b in zip(*s[:2], strict=True)])
        for s in (test, dark)
    )
    with peer("menpofit", bench.peers) as menpofit:
        menpofit("train", train.images, train.shapes)
        found, peer_ms = menpofit("fit", test.images, starts)
        in_the_dark, _ = menpofit("fit", dark.images, dark_starts)
    rows = [
        ("The start shape", *errors(starts, dark_starts), None, None),
        ("menpofit's ASM", *errors(found, in_the_dark), peer_ms, 1.0),
    ]
    for method in (*MARCEL_METHODS, *LE_VO_METHODS, "cascade"):
        model = model_of(results, method)
        found, ms = fit(model, *test[:2])
        rows.append((f"`{method}`", *errors(found, fit(model, *dark[:2], 1)[0]), ms, peer_ms / ms))
    header = "Method", "Test, px", "Darkened, px", "CPU ms a face", "Speed over menpofit"
    table("Search on IMM, from the given boxes", header, rows)
