"""Where a video cuts to another shot."""

import cv2
import numpy as np

from asmpipe.arrays import Array
from asmpipe.geometry.resample import cut

SIDE = 24  # of a thumbnail's shorter side
MARGIN = 5  # how far the camera may pan in a frame, in its pixels
SAME_SHOT = 0.62  # the least correlation of two thumbnails
STILL = 0.2  # of a thumbnail's contrast: half of its pixels change less if the camera stands
BLANK = 0.4  # grey levels: a thumbnail that varies less shows nothing, as when the light is out


class CutFinder:
    def __init__(self) -> None:
        self._last: Array | None = None
        self._size: tuple[int, ...] = ()

    def is_cut(self, grey: Array) -> bool:
        """Whether this frame begins a shot. A blank frame does not, and is then forgotten."""
        if grey.shape != self._size:
            self._size, self._last = grey.shape, None
            self.is_cut(grey)
            return True
        height, width = grey.shape
        step = min(height, width) / SIDE
        centre = complex(width - 1, height - 1) / 2
        thumbnail = cut(grey, centre, step, round(height / step), round(width / step))
        if cv2.meanStdDev(thumbnail)[1].item() < BLANK:
            return False
        last, self._last = self._last, thumbnail
        if last is None or cv2.compareHist(last, thumbnail, cv2.HISTCMP_CORREL) > 0.9:
            return False
        # Something large may have moved, come or gone before a background that stays.
        old, new = (each / (np.median(each) + 1) for each in (last, thumbnail))
        if np.median(np.abs(new - old)) < STILL * min(old.std(), new.std()):
            return False
        inner = last[MARGIN:-MARGIN, MARGIN:-MARGIN]
        return bool(cv2.matchTemplate(thumbnail, inner, cv2.TM_CCOEFF_NORMED).max() < SAME_SHOT)
