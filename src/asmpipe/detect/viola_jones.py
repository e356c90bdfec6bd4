"""Viola and Jones's detector, with the frontal-face cascade that OpenCV ships."""

import threading
from collections.abc import Iterator

import cv2
import numpy as np

from asmpipe.arrays import Array
from asmpipe.detect.detectors import Detections
from asmpipe.geometry.pyramid import Octaves

CASCADE = "haarcascade_frontalface_alt2.xml"
WINDOW = 20
FACE_SHARE, LEAST_FACE = 1 / 16, WINDOW  # the default smallest face: of the shorter side, and in px
SCALE_STEP = 1.1
MIN_NEIGHBOURS = 3
GROUPING_TOLERANCE = 0.2  # what OpenCV's own grouping uses


class _PerThread(threading.local):
    """A classifier keeps the image that it is scanning, so threads cannot share one."""

    def __init__(self) -> None:
        self.classifier = cv2.CascadeClassifier(cv2.data.haarcascades + CASCADE)  # type: ignore[attr-defined]


_thread = _PerThread()


def find_faces(grey: Array, min_face: float) -> Iterator[Detections]:
    """A face's score is the number of windows that agree on it."""
    octaves, hits = Octaves(grey), []
    smallest = max(min_face, WINDOW)
    # An octave at a time, so that the margin for faces cut by the border grows with the face.
    while smallest <= 1.5 * octaves.shorter_side:
        # OpenCV skips every other pixel for faces under twice its window, so keep them above that.
        step = max(smallest / (2 * WINDOW), 1)
        side = round(smallest / step)
        margin = side // 2
        padded = octaves.shrunk(step, margin)
        windows = _thread.classifier.detectMultiScale(
            padded, SCALE_STEP, 0, minSize=(side, side), maxSize=(2 * side - 1, 2 * side - 1)
        )
        hits += np.rint((np.reshape(windows, (-1, 4)) - (margin, margin, 0, 0)) * step).tolist()
        smallest *= 2
    boxes, votes = cv2.groupRectangles(
        np.array(hits, int).tolist(), MIN_NEIGHBOURS, GROUPING_TOLERANCE
    )
    scores = np.array(votes, float).ravel()
    order = np.argsort(-scores, kind="stable")
    yield Detections.upright(
        np.array(boxes, float).reshape(-1, 4)[order], scores[order], np.ones(len(order), bool)
    )
