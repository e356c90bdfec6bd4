"""The papers' claims, their verdicts, and the comparisons behind each."""

from collections import Counter
from collections.abc import Sequence

from asmpipe.evaluation.claims import Claim, Comparison
from asmpipe.evaluation.summary import Summary
from asmpipe.report.blocks import Block, Section
from asmpipe.report.labels import Quantity, listing, origin, quantities, split_name
from asmpipe.report.tables import Column, Table, text_column


def claims_section(summary: Summary, claims: Sequence[Claim]) -> Section:
    numbers = [str(number) for number in range(1, len(claims) + 1)]
    source = origin(summary.run, ["test", "darkened"])
    blocks: list[Block] = [
        Table(
            "claims",
            "Do the papers' claims hold on this data?",
            "Each claim is a set of paired comparisons of the faithful methods. It holds if every"
            " 95% interval is on the paper's side of zero, does not hold if any is on the other"
            " side, and is otherwise inconclusive.",
            source,
            [
                text_column("number", numbers, "No."),
                text_column("paper", (claim.paper for claim in claims)),
                text_column("claim", (claim.text for claim in claims)),
                text_column("verdict", (claim.verdict for claim in claims)),
                text_column(
                    "evidence", (_evidence(summary, claim) for claim in claims), "Comparisons"
                ),
            ],
        )
    ]
    rows = [(n, c) for n, claim in zip(numbers, claims, strict=True) for c in claim.comparisons]
    if rows:
        comparisons = [comparison for _, comparison in rows]
        shown = quantities(summary.run)
        columns = [
            text_column("number", (number for number, _ in rows), "Claim"),
            text_column("lower", (c.expected.better for c in comparisons), "Should be lower"),
            text_column("higher", (c.expected.worse for c in comparisons), "Should be higher"),
            text_column("measure", (_measure(summary, c) for c in comparisons)),
            text_column("split", (split_name(summary.run, c.expected.split) for c in comparisons)),
            Column(
                "difference",
                Quantity("Difference", digits=3, signed=True),
                [c.difference * shown[c.expected.measure].scale for c in comparisons],
            ),
            text_column("verdict", (c.verdict for c in comparisons)),
        ]
        note = (
            "The first method's measure less the second's, which the paper expects to be negative."
        )
        title = "The comparisons behind the claims"
        blocks.append(Table("claim_comparisons", title, note, source, columns, folded=True))
    return Section("Claims", blocks)


def _measure(summary: Summary, comparison: Comparison) -> str:
    shown, expected = quantities(summary.run), comparison.expected
    beyond = (
        f", less the difference on the {shown[expected.beyond].name.lower()}"
        if expected.beyond
        else ""
    )
    return shown[expected.measure].heading + beyond


def _evidence(summary: Summary, claim: Claim) -> str:
    if claim.lacks:
        return f"Needs {listing(claim.lacks)}."
    signs = Counter(comparison.difference.sign for comparison in claim.comparisons)
    tally = [
        f"{signs[s]} {word}"
        for s, word in ((-1, "for"), (1, "against"), (0, "unclear"))
        if signs[s]
    ]
    text = f"{', '.join(tally)}."
    against = [c for c in claim.comparisons if c.difference.sign > 0]
    if against:
        first = against[0].expected
        if first.beyond:
            part = quantities(summary.run)[first.beyond].name.lower()
            return f"{text} It gains more on the {part}."
        measure = quantities(summary.run)[first.measure].name
        return f"{text} {measure}: {first.worse} is lower than {first.better}."
    return text
