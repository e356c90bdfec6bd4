"""Work on many faces a block at a time, so that temporary arrays stay in the processor's cache."""

from collections.abc import Callable, Iterator

import numpy as np

from asmpipe.arrays import Array


def blocks(count: int, size: int) -> Iterator[slice]:
    """With a `count` of 0, there is one empty block."""
    return (slice(start, start + size) for start in range(0, max(count, 1), size))


def blockwise(function: Callable[..., Array], *arrays: Array) -> Array:
    """`function(*arrays)`, for a function that treats each of their rows by itself."""
    return np.concatenate(
        [function(*(array[block] for array in arrays)) for block in blocks(len(arrays[0]), 512)]
    )
