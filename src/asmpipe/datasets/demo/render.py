"""One generated photograph: a synthetic subject, two studio lamps and a camera."""

import zlib

import cv2
import numpy as np

from asmpipe.arrays import Array
from asmpipe.datasets.demo.portrait import paint_portrait
from asmpipe.datasets.demo.relief import HEIGHT, ORIGIN, WIDTH
from asmpipe.datasets.demo.synthetic_subject import draw_subject

LAMP_DEGREES = (48, 62)  # to either side of the camera


def render_face(
    subject: str, session: int = 1, shot: str = "1", seed: int = 0
) -> tuple[Array, Array]:
    """A (576, 720, 3) RGB image and its (68, 2) landmarks in XM2VTS's order.

    A shot whose name starts with `l` or `r` has only the lamp on that side of the image.
    """
    of_subject, of_session, of_shot = (
        np.random.default_rng([seed, zlib.crc32(name.encode())])
        for name in (subject, f"{subject}_{session}", f"{subject}_{session}_{shot}")
    )
    person = draw_subject(of_subject, of_session, of_shot)
    relief = paint_portrait(person, of_subject)

    left, right = of_session.uniform(*LAMP_DEGREES, 2) * (-1, 1)
    if shot[0] in "lr":
        image = relief.lit([(left if shot[0] == "l" else right, 0.75)], ambient=0.09)
    else:
        powers = of_session.uniform(0.38, 0.48, 2)
        image = relief.lit([(left, powers[0]), (right, powers[1])], ambient=0.42)

    zoom = of_subject.normal(1, 0.025) * of_session.normal(1, 0.02)
    camera: Array = cv2.getRotationMatrix2D(ORIGIN.tolist(), of_shot.normal(0, 2.5), zoom)
    camera[:, 2] += of_session.normal(0, (14, 9)) + of_shot.normal(0, 4, 2)
    image = cv2.warpAffine(image, camera, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE)
    noise = np.frombuffer(of_shot.bytes(image.size), np.uint8).reshape(image.shape) & 7
    points = (person.landmarks() + ORIGIN) @ camera[:, :2].T + camera[:, 2]
    return cv2.add(image, noise), points
