"""The papers' claims, their verdicts, and the comparisons behind each."""

from collections import Counter

from asmpipe.evaluation.claims import NOT_RUN, Claim, Comparison, judge_claims
from asmpipe.evaluation.results import OWN_START
from asmpipe.evaluation.summary import Summary
from asmpipe.report.blocks import Block, Section
from asmpipe.report.labels import Quantity, listing, origin, quantities, split_name
from asmpipe.report.tables import Table, Value, record_columns

SHOWN = {
    "number": Quantity("No."),
    "evidence": Quantity("Comparisons"),
    "lower": Quantity("Should be lower"),
    "higher": Quantity("Should be higher"),
    "difference": Quantity("Difference", digits=3, signed=True),
}


def claims_section(summary: Summary) -> Section:
    if summary.run.start == OWN_START:
        return Section("Claims", [])
    judged, claims, comparisons = judge_claims(summary), [], []
    for place, claim in enumerate(judged, 1):
        claims.append(
            {"number": str(place), "paper": claim.paper, "claim": claim.text}
            | {"verdict": claim.verdict, "evidence": _evidence(summary, claim)}
        )
        comparisons += [{"number": str(place)} | _record(summary, c) for c in claim.comparisons]
    source = origin(summary.run, ["test", "darkened"])
    note = (
        "Each claim is a set of paired comparisons of the faithful methods. It holds if every"
        " 95% interval is on the paper's side of zero, does not hold if any is on the other"
        " side, and is otherwise inconclusive."
    )
    run = [place for place, claim in enumerate(judged) if claim.verdict != NOT_RUN]
    if len(run) < len(judged):
        note += (
            f" This run can test {len(run)} of the {len(judged)} claims. The CSV file says what"
            " each of the others needs."
        )
    title = "Do the papers' claims hold on this data?"
    columns = record_columns(claims, SHOWN)
    blocks: list[Block] = [Table("claims", title, note, source, columns, only_rows=run)]
    if comparisons:
        note = "The first method's measure less the second's. The paper expects it to be negative."
        title = "The comparisons behind the claims"
        columns = record_columns(comparisons, SHOWN | {"number": Quantity("Claim")})
        verdicts = [claim.verdict for claim in judged for _ in claim.comparisons]
        rows = [row for row, verdict in enumerate(verdicts) if verdict != NOT_RUN]
        blocks.append(Table("claim_comparisons", title, note, source, columns, True, rows))
    return Section("Claims", blocks)


def _record(summary: Summary, comparison: Comparison) -> dict[str, Value]:
    shown, (lower, higher, measure, split, beyond) = quantities(summary.run), comparison.expected
    less = f", less the difference on the {shown[beyond].name.lower()}" if beyond else ""
    return {
        "lower": lower,
        "higher": higher,
        "measure": shown[measure].heading + less,
        "split": split_name(summary.run, split),
        "difference": comparison.difference * shown[measure].scale,
        "verdict": comparison.verdict,
    }


def _evidence(summary: Summary, claim: Claim) -> str:
    if claim.lacks:
        return f"Needs {listing(claim.lacks)}."
    signs = Counter(comparison.difference.sign for comparison in claim.comparisons)
    words = {-1: "for", 1: "against", 0: "unclear"}
    text = ", ".join(f"{signs[sign]} {word}" for sign, word in words.items() if signs[sign])
    against = next((c.expected for c in claim.comparisons if c.difference.sign > 0), None)
    if against is None:
        return f"{text}."
    shown = quantities(summary.run)
    if against.beyond:
        return f"{text}. It gains more on the {shown[against.beyond].name.lower()}."
    return f"{text}. {shown[against.measure].name}: {against.worse} is lower than {against.better}."
