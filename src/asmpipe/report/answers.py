"""The first screen: which method to use, how sure that is, and what darkness costs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from asmpipe.evaluation.measures import Measures
from asmpipe.evaluation.statistics import MIN_SUBJECTS
from asmpipe.evaluation.summary import START_SHAPE, Summary
from asmpipe.problems import counted
from asmpipe.report.labels import is_simulated, listing, noun, quantities, stated, with_missed


@dataclass(frozen=True)
class Answer:
    question: str
    headline: str
    detail: str
    terms: Sequence[str] = ()  # that the recommended model inherits


def answers(summary: Summary) -> list[Answer]:
    terms = summary.run.methods[summary.best].terms
    found = [
        Answer("Which method should I use?", summary.best, _which(summary), terms),
        Answer("How sure is that?", *_how_sure(summary)),
    ]
    if all(summary.get(summary.best, split) for split in ("test", "darkened")):
        found.append(Answer("What does darkness cost?", *_darkness(summary)))
    return found


def shared_error(lit: Measures, dark: Measures) -> str:
    """The error that both sets' annotations allow."""
    return "relative_error" if lit.has_shapes and dark.has_shapes else "eye_centre_relative"


def _which(summary: Summary) -> str:
    run, best = summary.run, summary.best
    rivals = len(summary.on("evaluation").keys() - {START_SHAPE})
    if len(run.methods) == 1:
        reason = "It is the only method in this run."
    elif summary.get(best, "evaluation"):
        reason = f"Of {counted(rivals, 'method')}, it has the lowest error on the evaluation set."
    elif run.config.get("folds"):
        reason = "It has the lowest error across the folds, and being chosen by that flatters it."
    elif run.methods[best].base:
        reason = "It is the model that this run scores."
    else:
        reason = "With no evaluation set, the test set chose it, which flatters it a little."
    test = summary.get(best, "test")
    if test is None:
        return reason
    if test.missed == test.faces:
        return f"{reason} It missed every test {noun(run)}."
    error = quantities(run)[test.main_error]
    pixels = test["mean_error_px" if test.has_shapes else "eye_centre_px"]
    missed = f", with {test.missed} of {counted(test.faces, noun(run))} missed" * bool(test.missed)
    time = test["ms_per_face"].value
    return (
        f"{reason} On the test set its {error.name.lower()} is"
        f" {stated(test[test.main_error], error.unit)}, or {pixels.value:.2f} px{missed}."
    ) + f" A fit takes {time:.2f} ms." * math.isfinite(time)


def _how_sure(summary: Summary) -> tuple[str, str]:
    others = summary.on("test")
    test = others.pop(summary.best, None)
    if test is None:
        return "Not tested", "This dataset has no test set."
    gaps = {name: other.minus(test, "capped_error") for name, other in others.items()}
    start = gaps.pop(START_SHAPE, None)
    subjects = test["capped_error"].subjects
    sentences = [f"The test set has {counted(subjects, 'subject')}."]
    if gaps:
        rival = min(gaps, key=lambda name: gaps[name].value)
        way, sign = ("higher", 1) if gaps[rival].value >= 0 else ("lower", -1)
        sentences.append(
            f"Its strongest rival there, {rival}, has an error"
            f" {stated(gaps[rival] * sign, f' percentage points {way}')}."
        )
    ahead, level = ([name for name, gap in gaps.items() if gap.sign == sign] for sign in (-1, 0))
    if math.isnan(test["capped_error"].interval[0]):
        headline = "Too few subjects to say"
        sentences.append(f"An interval needs {MIN_SUBJECTS}.")
    elif start and start.sign < 1:
        headline = "Not clear of the start shape"
        sentences.append("It does not clearly improve on the mean shape placed in the box.")
    elif ahead:
        headline = "Beaten on the test set"
        sentences.append(f"{listing(ahead)} did clearly better.")
    elif level:
        headline = f"Level with {level[0] if len(level) == 1 else f'{len(level)} others'}"
        sentences.append(f"This data cannot tell it from {listing(level)}.")
    elif gaps:
        headline = "Best, at 95% confidence"
        sentences.append("Its lead over each of the others is beyond chance.")
    else:
        headline = "Nothing to compare it with"
        sentences += ["It clearly improves on the start shape."] * bool(start)
    return headline, " ".join(sentences)


def _darkness(summary: Summary) -> tuple[str, str]:
    run, best = summary.run, summary.best
    lit, dark = summary.lit(best), summary.on("darkened")[best]
    if any(measures.missed == measures.faces for measures in (lit, dark)):
        return "Not measured", f"{best} missed every {noun(run)} of the lit or of the darkened set."
    name = shared_error(lit, dark)
    error = quantities(run)[name]
    methods = summary.on("darkened")
    lowest = min(
        filter(methods.get, run.methods), key=lambda method: methods[method]["capped_error"].value
    )
    where = "Under simulated side light" if is_simulated(run, "darkened") else "On the darkened set"
    detail = (
        f"{where} its {error.name.lower()}, in {error.unit},"
        f" changes by {stated(dark[name] - lit[name], ' percentage points', signed=True)}."
    )
    if dark.missed:
        detail += f" It misses {dark.missed} of {counted(dark.faces, f'darkened {noun(run)}')}."
    if len(run.methods) > 1:
        detail += f" In the dark, {'it' if lowest == best else lowest} has the lowest error."
    if START_SHAPE in methods and dark.minus(methods[START_SHAPE], name).value >= 0:
        detail += f" But there {best} does no better than the start shape."
    headline = f"{lit[name].value:.2f}% lit, {dark[name].value:.2f}% dark"
    return with_missed(headline, dark.missed), detail
