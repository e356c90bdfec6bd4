"""The Modified Census Transform, and a cascade of lookup tables over its codes."""

from dataclasses import dataclass

import numpy as np

from asmpipe.arrays import Array
from asmpipe.jit import kernel

WINDOW = 24
CODES = 512


@dataclass(frozen=True)
class Cascade:
    """A window's score is the sum of `tables[t, code at positions[t]]`.

    The window is dropped as soon as the sum up to a table falls below that table's `floors[t]`.
    """

    positions: Array  # (t,) int32: the window's codes, counted row by row
    tables: Array  # (t, CODES) int8
    floors: Array  # (t,) int32

    def scan(self, codes: Array) -> Array:
        """(k, 3) int32: the left, top and score of each window of `codes` that is not dropped.

        Only the windows whose left and top add up to an even number are tried: a face passes at
        several neighbours, so the others would double the time and add next to nothing.
        """
        return _scan(codes, self.positions, self.tables, self.floors)


@kernel
def census(grey: Array) -> Array:
    """(h - 2, w - 2) 9-bit codes: which pixels of each 3×3 square, row by row, exceed its mean."""
    height, width = grey.shape
    codes = np.empty((height - 2, width - 2), np.uint16)
    for y in range(height - 2):
        above, level, below, row = grey[y], grey[y + 1], grey[y + 2], codes[y]
        for x in range(width - 2):
            a, b, c = above[x], above[x + 1], above[x + 2]
            d, e, f = level[x], level[x + 1], level[x + 2]
            g, h, i = below[x], below[x + 1], below[x + 2]
            # Narrow types put more pixels in a vector. This product is the sum // 9.
            mean = np.uint8((np.uint32(np.uint16(a + b + c + d + e + f + g + h + i)) * 7282) >> 16)
            row[x] = (
                (a > mean) | (b > mean) << 1 | (c > mean) << 2
                | (d > mean) << 3 | (e > mean) << 4 | (f > mean) << 5
                | (g > mean) << 6 | (h > mean) << 7 | (i > mean) << 8
            )  # fmt: skip
    return codes


@kernel
def _scan(codes: Array, positions: Array, tables: Array, floors: Array) -> Array:
    """Each table is applied to all the live windows of a band of rows, which needs no branch."""
    height, width = codes.shape
    flat = codes.reshape(-1)
    band = 32
    # Unsigned, or every lookup would check for a negative index.
    corners, scores = np.empty(band * width, np.uint32), np.empty(band * width, np.int32)
    hits, found = np.empty((0, 3), np.int32), 0
    for top in range(0, height - WINDOW + 1, band):
        live = np.uint64(0)
        for y in range(top, min(top + band, height - WINDOW + 1)):
            for x in range(y % 2, width - WINDOW + 1, 2):
                corners[live], scores[live] = y * width + x, 0
                live += np.uint64(1)
        for t in range(len(tables)):
            shifted = flat[positions[t] // WINDOW * width + positions[t] % WINDOW :]
            table, floor, kept = tables[t], floors[t], np.uint64(0)
            for i in range(live):
                corner = corners[i]
                score = scores[i] + table[shifted[corner]]
                corners[kept], scores[kept] = corner, score
                kept += np.uint64(score >= floor)
            live = kept
            if live == 0:
                break
        if found + int(live) > len(hits):
            full, hits = hits, np.empty((2 * found + band * width, 3), np.int32)
            for k in range(found):
                for column in range(3):
                    hits[k, column] = full[k, column]
        for i in range(live):
            hits[found, 0], hits[found, 1] = corners[i] % width, corners[i] // width
            hits[found, 2] = scores[i]
            found += 1
    return hits[:found]


@kernel
def table_sums(windows: Array, positions: Array, tables: Array) -> Array:
    """(k,) scores of (k, codes) windows, with no floors."""
    scores = np.zeros(len(windows), np.int32)
    for k in range(len(windows)):
        score = 0
        for t in range(len(tables)):
            score += tables[t, windows[k, positions[t]]]
        scores[k] = score
    return scores
