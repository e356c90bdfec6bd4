"""The papers' claims, each tested by paired comparisons of the faithful methods."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from asmpipe.evaluation.measures import part_measure
from asmpipe.evaluation.statistics import Estimate
from asmpipe.evaluation.summary import START_SHAPE, Summary

HOLDS, FAILS, INCONCLUSIVE, NOT_RUN = "holds", "does not hold", "inconclusive", "not run"
MARCEL_METHODS = ("asm", "elbp", "lbp-profile", "lbp-square", "lbp-divided")
LE_VO_METHODS = ("asm-2d", "mlp-asm", "asm-svm")


class Lower(NamedTuple):
    """`better` has a lower `measure` than `worse`: by more than on `beyond`, if that is named."""

    better: str
    worse: str
    measure: str
    split: str
    beyond: str | None = None


@dataclass(frozen=True)
class Comparison:
    expected: Lower
    difference: Estimate  # negative where the paper is right

    @property
    def verdict(self) -> str:
        return {-1: HOLDS, 0: INCONCLUSIVE, 1: FAILS}[self.difference.sign]


@dataclass(frozen=True)
class Claim:
    paper: str
    text: str
    comparisons: tuple[Comparison, ...]
    lacks: tuple[str, ...]  # the methods, splits or annotations that the other comparisons need

    @property
    def verdict(self) -> str:
        if self.lacks:
            return NOT_RUN
        verdicts = {comparison.verdict for comparison in self.comparisons}
        return FAILS if FAILS in verdicts else HOLDS if verdicts == {HOLDS} else INCONCLUSIVE


def _accuracy(pairs: Iterable[tuple[str, str]]) -> list[Lower]:
    return [
        Lower(*pair, measure, "test")
        for pair in pairs
        for measure in ("median_mse", "failed_points")
    ]


MARCEL_CLAIMS = {
    "The divided square is the most accurate of the five, and fails least": _accuracy(
        ("lbp-divided", other) for other in MARCEL_METHODS if other != "lbp-divided"
    ),
    "The LBP profile is the weakest": _accuracy(
        (other, "lbp-profile") for other in MARCEL_METHODS if other != "lbp-profile"
    ),
    "ELBP is less accurate than ASM, but fails less often": [
        Lower("asm", "elbp", "median_mse", "test"),
        Lower("elbp", "asm", "failed_points", "test"),
    ],
    "ASM, ELBP and the divided square improve on the detector's eyes": [
        Lower(method, START_SHAPE, "mean_jesorsky", "test")
        for method in ("asm", "elbp", "lbp-divided")
    ],
    "ELBP collapses in the dark": [Lower(START_SHAPE, "elbp", "mean_jesorsky", "darkened")],
    "The square and the divided square fail less than ASM in the dark, the divided square least": [
        Lower(*pair, "failed_eye_points", "darkened")
        for pair in (("lbp-square", "asm"), ("lbp-divided", "asm"), ("lbp-divided", "lbp-square"))
    ],
}


def _le_vo_claims(parts: Iterable[str]) -> dict[str, list[Lower]]:
    jaw = Lower("asm-svm", "asm-2d", part_measure("jaw"), "test")
    return {
        "ASM-SVM beats MLP-ASM, which beats the classical ASM": [
            Lower("asm-svm", "mlp-asm", "mean_error_px", "test"),
            Lower("mlp-asm", "asm-2d", "mean_error_px", "test"),
        ],
        "ASM-SVM gains most on the jaw line": [
            jaw,
            *(jaw._replace(beyond=part_measure(part)) for part in parts if part != "jaw"),
        ],
    }


def judge_claims(summary: Summary) -> list[Claim]:
    papers = {
        "Marcel": MARCEL_CLAIMS,
        "Le and Vo": _le_vo_claims(summary.run.dataset.scheme.parts()),
    }
    return [
        _judge(summary, paper, text, expectations)
        for paper, claims in papers.items()
        for text, expectations in claims.items()
    ]


def _judge(summary: Summary, paper: str, text: str, expectations: list[Lower]) -> Claim:
    comparisons, lacks = [], []
    for expected in expectations:
        if lacking := _lacking(summary, expected):
            lacks += lacking
            continue
        better, worse = (summary.on(expected.split)[method] for method in expected[:2])
        difference = better.minus(worse, expected.measure)
        if expected.beyond:
            difference -= better.minus(worse, expected.beyond)
        comparisons.append(Comparison(expected, difference))
    return Claim(paper, text, tuple(comparisons), tuple(dict.fromkeys(lacks)))


def _lacking(summary: Summary, expected: Lower) -> list[str]:
    measured = summary.on(expected.split)
    if not measured:
        return [f"a {expected.split} set"]
    if absent := [m for m in expected[:2] if m not in measured or not summary.is_faithful(m)]:
        return [f"{m} with its paper's settings" if m in measured else m for m in absent]
    measures = measured[expected.better]
    if expected.measure in ("mean_jesorsky", "failed_eye_points"):
        return [] if measures.has_eyes else ["annotated eyes"]
    if not measures.has_shapes:
        return ["annotated shapes"]
    jaw = part_measure("jaw")
    if expected.measure == jaw and np.isnan(measures.per_face.get(jaw, np.nan)).all():
        return ["an annotated jaw line"]
    return []
