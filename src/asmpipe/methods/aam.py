"""The Active Appearance Model of Cootes, Edwards and Taylor, on grey levels.

The pixels under the shape are warped to the mean shape, triangle by triangle, and normalised for
brightness and contrast. PCA models this texture, and the search moves the shape until the model
explains it. A narrow margin around the shape lets the texture hold the outline's edge.
"""

from dataclasses import asdict, dataclass
from typing import Annotated

import numpy as np

from asmpipe.arrays import Array
from asmpipe.features.view import PYRAMID
from asmpipe.methods.appearance.description import Description
from asmpipe.methods.appearance.mesh import Mesh
from asmpipe.methods.appearance.method import ActiveAppearanceMethod, AppearanceSettings
from asmpipe.methods.base import Between, Weights
from asmpipe.shapes.schemes import Scheme


@dataclass(frozen=True)
class Settings(AppearanceSettings):
    margin: Annotated[float, Between(1, 20)]  # around the shape, in pixels of the level


class Aam(ActiveAppearanceMethod):
    Settings = Settings
    feature = PYRAMID

    def layout(self, reference: Array) -> Weights:
        return asdict(Mesh.over(reference, self.settings.margin))

    def description(self, layout: Weights, scheme: Scheme) -> Description:
        mesh = Mesh(**layout)

        def texture(grey: Array, points: Array) -> Array:
            samples = mesh.sample(grey, points)
            samples -= samples.sum() / len(samples)
            # The added grey level keeps a flat area from being divided by nothing.
            return samples / np.sqrt(samples @ samples / len(samples) + 1)

        return Description(texture, mesh.pixel_corners())


METHOD = Aam
