"""How work is shared out among jobs."""

from collections.abc import Iterable, Sequence


def in_shard(rows: Iterable[int], shard: Sequence[int]) -> list[int]:
    """The rows of shard (index, count).

    Rows go to the shards in turn, and each round starts one shard later. Otherwise a protocol that
    splits by position, as Lausanne's does, could put a whole split in a few shards.
    """
    index, count = shard
    return [row for row in rows if (row + row // count) % count == index]
