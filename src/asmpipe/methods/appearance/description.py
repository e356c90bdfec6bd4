"""What an Active Appearance Model reads from an image at a shape."""

from collections.abc import Callable
from typing import NamedTuple

from asmpipe.arrays import Array


class Description(NamedTuple):
    read: Callable[[Array, Array], Array]  # from one level's image and (n, 2) points, to D float32
    landmarks: Array  # (D, any): those on which each value depends
