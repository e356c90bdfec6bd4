"""Everything that can spoil a training picture, in the order that it happens in the world."""

from dataclasses import dataclass

import cv2
import numpy as np

from asmpipe.arrays import Array
from asmpipe.augment.camera import expose, photograph
from asmpipe.augment.occluders import cover
from asmpipe.augment.shadows import cast_shadows

# A typical face, from the centre of its box and in the box's heights.
EYES = np.array([-0.17 - 0.1j, 0.17 - 0.1j])
POINTS = np.append(EYES, [-0.38, 0.38, -0.28 + 0.32j, 0.28 + 0.32j, 0.5j, 0.08j, 0.25j, -0.3j])
SPAN = 0.78


@dataclass(frozen=True)
class Hardship:
    """The shares of the pictures that meet each kind of trouble."""

    occluders: float
    shadows: float
    poor_camera: float  # of those with no shadows. Those with shadows always have one
    border: float  # the photo ends within the picture, and may cut the object

    def spoil(
        self,
        image: Array,
        points: Array,
        eyes: Array | None,
        span: float,
        random: np.random.Generator,
    ) -> Array:
        """A float32 image whose object has the complex `points` and is `span` pixels across."""
        covered, shadowed, poor, cut = random.random(4).tolist()
        if covered < self.occluders:
            image = cover(image, points, eyes, span, random)
        if shadowed < self.shadows:
            image = photograph(cast_shadows(image, points, span, random), span, random)
        elif poor < self.poor_camera:
            image = photograph(expose(image, random), span, random)
        if cut < self.border:
            height, width = image.shape
            most = max(int(min(height, width) - 0.7 * span) // 2, 1)
            top, bottom, left, right = random.integers(most, size=4).tolist()
            inside = image[top : height - bottom, left : width - right]
            image = cv2.copyMakeBorder(inside, top, bottom, left, right, cv2.BORDER_REPLICATE)
        return image

    def spoil_face(
        self, image: Array, centre: complex, edge: complex, random: np.random.Generator
    ) -> Array:
        """`spoil`, for a face of which only the pose is known."""
        points, eyes = centre + edge * POINTS, centre + edge * EYES
        return self.spoil(image, points, eyes, SPAN * abs(edge), random)
