"""A generated person: a subject's build, a session's looks and a shot's expression.

Lengths are pixels from the point between the eyes, with y down.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from asmpipe.arrays import Array
from asmpipe.shapes.schemes import XM2VTS68

SKINS = ((244, 204, 182), (226, 176, 146), (196, 142, 106), (140, 96, 72))
HAIRS = ((34, 28, 27), (58, 42, 34), (92, 62, 42), (124, 70, 40), (172, 136, 88), (150, 146, 142))
IRISES = ((62, 40, 28), (92, 62, 38), (78, 92, 70), (76, 104, 130))


@dataclass(frozen=True, eq=False)
class SyntheticSubject:
    points: Array  # (68, 2) in XM2VTS's order, facing the camera
    turn: Array  # yaw and pitch, in radians
    nose_height: float
    skin: Array
    lips: Array
    iris: Array
    hair: Array
    hairline: float
    hair_end: float
    hair_volume: float
    parting: float
    beard: float  # its density, 0 for none
    glasses: float  # the lenses' half height, 0 for none
    shirt: Array
    smile: float

    def turned(self, points: ArrayLike, lift: float | Array = 0.0) -> Array:
        """Where points on the face, or `lift` in front of it, appear once the head has turned."""
        points = np.asarray(points, float)
        across = np.minimum((points[..., 0] / self.points[0, 0]) ** 2, 1)
        crown = np.clip((points[..., 1] + 170) / 100, 0, 1)
        return points + np.multiply.outer(80 * (1 - across) * crown + lift, self.turn)

    def landmarks(self) -> Array:
        lift = np.zeros(XM2VTS68.size)
        lift[[41, 46, 47, 67]] = self.nose_height * np.array([0.4, 0.3, 0.3, 1])
        return self.turned(self.points, lift)


def draw_subject(
    subject: np.random.Generator, session: np.random.Generator, shot: np.random.Generator
) -> SyntheticSubject:
    """Each generator decides what stays the same for as long as its name says."""
    smile = shot.beta(1, 2.5)
    points = _points(subject, shot, smile)
    tone = (len(SKINS) - 1) * subject.beta(1, 1.6)
    skin = np.array([np.interp(tone, range(len(SKINS)), band) for band in np.transpose(SKINS)])
    fair = tone < 1.5
    long_hair, bearded, bespectacled = subject.random(3) < (0.4, 0.4, 0.3)
    return SyntheticSubject(
        points=points,
        turn=shot.normal(0, (0.06, 0.035)),
        nose_height=subject.uniform(24, 33),
        skin=skin * session.normal(1, 0.012, 3),
        lips=skin * (0.84, 0.62, 0.66) * subject.uniform(0.88, 1.05),
        iris=subject.choice(IRISES if fair else IRISES[:2]),
        hair=subject.choice(HAIRS if fair else HAIRS[:2]) * session.uniform(0.9, 1.1),
        hairline=subject.uniform(-118, -92) + session.normal(0, 4),
        hair_end=subject.uniform(130, 230) + session.normal(0, 10) if long_hair else 0,
        hair_volume=subject.uniform(8, 20) + session.uniform(0, 7),
        parting=subject.uniform(-55, 55) + session.normal(0, 6),
        beard=session.uniform(0.3, 0.95) * (bearded and not long_hair),
        glasses=subject.uniform(20, 28) * (bespectacled and session.random() < 0.8),
        shirt=session.uniform(50, 190) + session.uniform(-35, 35, 3),
        smile=smile,
    )


def _points(subject: np.random.Generator, shot: np.random.Generator, smile: float) -> Array:
    """The half on the image's left is laid out, and the other mirrors it, not quite exactly."""
    vary = subject.normal
    cheek, jaw, eye_x = vary(110, 4.5), vary(1, 0.05), vary(50, 1.5)
    eye, lid, slant = vary(21, 1.2), vary(8, 0.7) * shot.uniform(0.9, 1.15) - smile, vary(1.2, 1)
    brow, arch, thick = vary(-25, 2.5) - shot.exponential(1.5), vary(6, 1.5), vary(7.5, 1)
    nose, wing = vary(68, 4), vary(27, 2.2) + 2 * smile
    mouth, corner = nose + vary(33, 2.5), vary(39, 2.8) + 9 * smile
    upper, lower = np.array([9, 13]) * vary(1, 0.14) * (1 - 0.2 * smile)
    gap = max(16 * smile + shot.normal(-4, 2), 0.6)
    chin, lift = mouth + vary(67, 5) + 0.7 * gap, vary(0, 1.2) + 7 * smile

    points = np.zeros((XM2VTS68.size, 2))
    points[:8, 0] = -cheek * np.array([1, 0.99, 0.95, 0.87, 0.73, 0.53, 0.29, 0])
    points[:8, 0] *= np.interp(range(8), (1, 5), (1, jaw))
    points[:8, 1] = chin * np.array([0.02, 0.21, 0.4, 0.58, 0.74, 0.87, 0.97, 1])
    points[21:27, 0] = np.array([-35, -18, 6, 31, 6, -17]) - eye_x
    points[21:27, 1] = brow + np.array([6, -arch, -arch, 4, thick - arch, 0.85 * thick - arch])
    points[27:32] = [(-eye, 1 - slant), (0, -lid), (eye, 1 + slant), (-1, 0.9 * lid), (0, -0.5)]
    points[27:32, 0] -= eye_x
    points[37:42] = [(-13, 3), (-17, 0.55 * nose), (-wing, nose - 13), (4 - wing, nose - 2), (0, 0)]
    points[[41, 46, 67]] = [(0, nose + 3), (-0.52 * wing, nose - 4), (0, nose - 15)]
    lips = [48, 49, 50, 51, 57, 58, 59, 60, 61, 64, 65, 66]
    points[lips, 0] = -corner * np.array([1, 0.58, 0.22, 0, 0, 0.36, 0.7, 0.42, 0, 0, 0.42, 0])
    points[[49, 50, 51], 1] = -upper * np.array([0.65, 1, 0.82])
    points[[57, 58, 59], 1] = (gap + lower) * np.array([1, 0.92, 0.58])
    points[[60, 61, 64, 65, 66], 1] = (0.85 * gap - 0.5, gap + 1, 1, -0.8, gap / 2 + 1)
    points[lips, 1] += mouth - lift * (points[lips, 0] / corner) ** 2

    left = np.flatnonzero(points[:, 0] < 0)
    points[np.array(XM2VTS68.mirror)[left]] = points[left] * (-1, 1)
    points[:, 1] += vary(0, 0.012) * points[:, 0] * (points[:, 1] > 20)
    points[15:21, 1] += vary(0, 1)
    points[[31, 36]] += shot.normal(0, (1.2, 0.4))
    return points
