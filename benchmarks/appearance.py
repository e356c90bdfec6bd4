"""The two Active Appearance Models beside menpofit's, on `imm`, from the same start shapes."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from asmpipe.evaluation.metrics import mean_error
from benchmarks.bench import Bench, Split, dataset_of, fit, model_of, table
from benchmarks.peers.client import peer

METHODS = "aam", "lbp-aam", "lbp-divided"
SETS = "evaluation", "test", "darkened"
NEARLY = 1.05  # a set-up with at most this times the best error may be chosen for its speed


class SetUp(NamedTuple):
    """Of menpofit's AAM, under its own names. It has its default two scales."""

    features: str
    diagonal: int = 120
    n_shape: tuple[int, int] = (3, 12)
    n_appearance: int = 60
    sampling: int = 1
    max_iters: int = 10

    def __str__(self) -> str:
        return ", ".join(f"{name} {value}" for name, value in self._asdict().items())


ALTERNATIVES: dict[str, tuple[Any, ...]] = {
    "n_shape": ((3, 8), (6, 20)),
    "n_appearance": (20, 110),
    "sampling": (2, 4),
    "max_iters": (6, 20),
    "diagonal": (80, 180),
}


def run(bench: Bench) -> None:
    results = bench.fresh_run("imm")
    train, *sets = (Split.of(dataset_of(results), name) for name in ("train", *SETS))
    aam = model_of(results, "aam")
    starts = [
        np.array([aam.fit(i, b, trace=True).trace[0] for i, b in zip(*s[:2], strict=True)])
        for s in sets
    ]

    with peer("menpofit", bench.peers) as menpofit:

        def measured(set_up: SetUp, passes: tuple[int, ...]) -> list[tuple[float, float]]:
            """The error and ms a face on the first sets, one for each count of passes."""
            menpofit("train_aam", train.images, train.shapes, set_up._asdict())
            fits = (
                (menpofit("fit_aam", split.images, start, set_up.max_iters, count), split)
                for split, start, count in zip(sets, starts, passes, strict=False)
            )
            return [(error(found, split), ms) for (found, ms), split in fits]

        on_evaluation = cache(lambda set_up: measured(set_up, (1,))[0])
        first = min(SetUp("no_op"), SetUp("normalize_std"), key=on_evaluation)
        grey, igo = improved(first, on_evaluation), improved(SetUp("igo"), on_evaluation)
        bar = NEARLY * on_evaluation(grey)[0]
        quick = improved(first, lambda s: (max(on_evaluation(s)[0], bar), on_evaluation(s)[1]))
        peers = {"grey levels": grey, "grey levels, quick": quick, "`igo`": igo}
        scores = {
            f"menpofit's AAM, {name}": measured(set_up, (1, 2, 1)) for name, set_up in peers.items()
        }
    quick_ms = scores["menpofit's AAM, grey levels, quick"][1][1]
    for method in METHODS:
        fits = ((fit(model_of(results, method), *split[:2]), split) for split in sets)
        scores[f"`{method}`"] = [(error(found, split), ms) for (found, ms), split in fits]

    rows: list[tuple[object, ...]] = [("The start shape", *map(error, starts, sets), None, None)]
    for name, each in scores.items():
        ms = each[SETS.index("test")][1]
        rows.append((name, *(px for px, _ in each), ms, quick_ms / ms))
    errors = (f"{name.capitalize()}, px" for name in SETS)
    header = "Method", *errors, "CPU ms a face", "Speed over the quick menpofit"
    table("Appearance models on IMM, from the given boxes", header, rows)
    table("menpofit's set-ups, chosen on the evaluation set", ("Row", "Set-up"), peers.items())


def error(found: Any, split: Split) -> float:
    return float(mean_error(np.array(found), split.shapes).mean())


def improved(set_up: SetUp, cost: Callable[[SetUp], Any]) -> SetUp:
    """Try the alternatives for one setting after another, and keep whichever costs least."""
    for name, values in ALTERNATIVES.items():
        set_up = min(set_up, *(set_up._replace(**{name: value}) for value in values), key=cost)
    return set_up
