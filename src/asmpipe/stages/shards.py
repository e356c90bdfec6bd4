"""How faces are shared out among jobs."""

from collections.abc import Sequence


def in_shard(rows: Sequence[int], shard: Sequence[int]) -> list[int]:
    """The rows of shard (index, count).

    Each round of dealing starts one shard later, so that a protocol which splits by position,
    as Lausanne's does, cannot put a whole split in a few shards.
    """
    index, count = shard
    return [row for row in rows if (row + row // count) % count == index]
