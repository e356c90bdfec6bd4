"""The methods that search a square of candidates with 2-D profiles (Le and Vo)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np

from asmpipe.arrays import Array
from asmpipe.methods.active.method import ActiveShapeMethod, ShapeSettings, TrainingFaces
from asmpipe.methods.active.search import StoppingSearch
from asmpipe.methods.active.windows import Windows
from asmpipe.methods.base import Between


@dataclass(frozen=True)
class WindowSettings(ShapeSettings):
    half_length: Annotated[int, Between(1, 12)]  # pixels on either side of the landmark
    sigmoid_q: Annotated[float, Between(1e-3, 1e6)]  # q of eq. 1


@dataclass(frozen=True)
class ClassifierSettings(WindowSettings):
    negatives: Annotated[int, Between(1, 10_000)]  # a landmark, shared out over the images
    nearest_negative: Annotated[float, Between(1, 15)]  # in pixels of the level
    furthest_negative: Annotated[float, Between(1, 15)]


class WindowMethod(ActiveShapeMethod):
    Search: ClassVar[type] = StoppingSearch
    square = True

    @property
    def images(self) -> tuple[str, ...]:
        return ("gradient",)

    def side(self, level: int) -> int:
        return 2 * self.settings.half_length + 1

    def windows(self, image: Array, side: int) -> Windows:
        """The classical 2-D profile: squared derivatives through the sigmoid of eq. 1."""
        gradient = image.astype(np.float32)
        gradient /= gradient + self.settings.sigmoid_q
        return Windows(gradient, side, normalise=False)

    def profiles(
        self, faces: TrainingFaces, rng: np.random.Generator, with_negatives: bool
    ) -> Iterator[Array]:
        """For each landmark, (images, 1 + m, side²): its own profile, then m from around it."""
        settings, side = self.settings, self.side(faces.level)
        others = math.ceil(settings.negatives / len(faces)) if with_negatives else 0
        size = faces.visible.shape[1]
        stored = np.empty((size, len(faces), 1 + others, side**2), np.float16)
        for index, face in enumerate(faces):
            offsets = np.zeros((size, 1 + others, 2))
            if others:
                low, high = sorted((settings.nearest_negative, settings.furthest_negative))
                radii = rng.uniform(low, high, (size, others, 1))
                angles = rng.uniform(0, 2 * np.pi, (size, others))
                offsets[:, 1:] = radii * np.stack([np.cos(angles), np.sin(angles)], axis=-1)
            windows = self.windows(face.images[0], side)
            stored[:, index] = windows.at(face.points[:, None] + offsets)
        for profiles, visible in zip(stored, faces.visible.T, strict=True):
            yield profiles[visible].astype(float)


def labelled(profiles: Array) -> tuple[Array, Array]:
    """One landmark's `profiles` as a classifier's samples, and which are on the landmark."""
    images, each, length = profiles.shape
    return profiles.reshape(-1, length), np.arange(images * each) % each == 0


def stacked(landmarks: list[dict[str, Array]]) -> dict[str, Array]:
    return {name: np.array([one[name] for one in landmarks], np.float32) for name in landmarks[0]}
