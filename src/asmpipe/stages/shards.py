"""How faces are shared out among jobs."""

from collections.abc import Sequence


def in_shard(rows: Sequence[int], shard: Sequence[int]) -> list[int]:
    """The rows of shard (index, count). They interleave, so each gets its share of every split."""
    index, count = shard
    return [row for row in rows if row % count == index]
