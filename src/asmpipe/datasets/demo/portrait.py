"""A person's head and shoulders on a relief. Features are drawn through the landmarks."""

import cv2
import numpy as np

from asmpipe.arrays import Array
from asmpipe.datasets.demo.relief import HEIGHT, ORIGIN, WIDTH, Patch, Relief, curve, oval, parabola
from asmpipe.datasets.demo.synthetic_subject import SyntheticSubject

BACKDROP = (52, 84, 168)
DARK = (26, 18, 18)
SIDES = (np.array([-1, 1]), np.array([1, 1]))  # multiply a point on the right by each


def paint_portrait(person: SyntheticSubject, subject: np.random.Generator) -> Relief:
    """`subject` decides the grain of the skin and hair."""
    relief, points = Relief(BACKDROP), person.landmarks()
    noise = subject.random((HEIGHT // 2, WIDTH // 2), np.float32) - 0.5
    grain = cv2.resize(noise, (WIDTH, HEIGHT))
    _body(relief, person, points, noise)
    _head(relief, person, points, grain)
    _nose(relief, person, points)
    _mouth(relief, person, points)
    for brow, eye in ((points[21:27], points[27:32]), (points[15:21], points[32:37])):
        _eye(relief, person, eye)
        patch = Patch(curve(brow[:4], brow[[3, 4, 5, 0]]), 1.3)
        relief.paint(patch, 0.55 * person.hair, 0.8 + 0.4 * grain[patch.region])
    if person.glasses:
        _glasses(relief, person)
    _front_hair(relief, person, noise)
    return relief


def _crown(person: SyntheticSubject, margin: float) -> Array:
    """Points over the skull from the image's right to its left, `margin` outside it."""
    return oval((0, -35), person.points[14, 0] + 2 + margin, -112 - 1.3 * margin)[1:15]


def _body(relief: Relief, person: SyntheticSubject, points: Array, noise: Array) -> None:
    cheek, chin = person.points[14, 0], person.points[7, 1]
    if person.hair_end:
        out = cheek + person.hair_volume
        fall = np.array([(out - 25, person.hair_end + 12), (out + 8, person.hair_end - 25)])
        fall = np.vstack([fall, (out + 7, 30)])
        patch = Patch(
            curve([*fall, *_crown(person, person.hair_volume), *fall[::-1] * SIDES[0]]), 2
        )
        relief.solid(patch, 0.85 * person.hair, 22, 18)
        relief.shade(patch, _strands(patch, person, noise))
    neck = 0.68 * cheek
    slope = np.array([(neck, chin + 5), (neck + 60, chin + 42), (255, chin + 88), (315, 345)])
    shirt = Patch(curve(slope, slope[::-1] * SIDES[0]), 2)
    relief.solid(shirt, person.shirt, 0, 40)
    side = np.array([(neck + 4, 60), (neck - 2, chin - 30), (neck + 4, chin + 14)])
    collar = oval((0, chin + 14), neck + 4, 58)[:16]
    relief.shade(Patch(collar, 1, width=14), 0.25)
    throat = Patch(np.vstack([curve(side), collar, curve(side[::-1] * SIDES[0])]))
    relief.solid(throat, 0.93 * person.skin, 32, 24)
    relief.shade(Patch(curve(points[1:14] + np.array([0, 16])), 9).within(throat), 0.36)
    for flip in () if person.hair_end else SIDES:
        ear = Patch(oval((cheek + 2, 24) * flip, 13, 33))
        relief.solid(ear, person.skin * (0.95, 0.86, 0.86), 54, 8)
        relief.shade(Patch(oval((cheek + 4, 24) * flip, 6, 21), 2.5), 0.35)


def _head(relief: Relief, person: SyntheticSubject, points: Array, grain: Array) -> None:
    head = Patch(curve([*points[:15], *_crown(person, 0), points[0]]))
    relief.solid(head, person.skin, 56, 78)
    relief.shade(head, 0.05 * grain[head.region])
    relief.swell(Patch(oval(points[7] - (0, 28), 26, 14), 10), 8)
    for flip, wing, corner in zip(SIDES, points[[39, 43]], points[[48, 54]], strict=True):
        socket = Patch(oval(person.turned((45, -3) * flip), 31, 17), 9)
        relief.swell(socket, -10)
        relief.paint(socket, person.skin * (0.6, 0.53, 0.54), 0.5)
        cheek = Patch(oval(person.turned((62, 50 - 6 * person.smile) * flip), 24, 20), 14)
        relief.swell(cheek, 5 + 5 * person.smile)
        relief.paint(cheek, person.skin * (1, 0.84, 0.84), 0.4)
        fold = curve([wing + (3, -2) * flip, corner + (4, -20) * flip, corner + (10, 4) * flip])
        relief.shade(Patch(fold, 3, width=4), 0.06 + 0.22 * person.smile)
    if person.beard:
        above = [points[13] - (9, 0), points[54] + (30, -6), points[54] + (2, -18)]
        above += [points[41] + (0, 6), points[48] - (2, 18), points[48] - (30, 6)]
        beard = Patch(curve(points[1:14] * 1.06, [*above, points[1] + (9, 0)]), 4).within(head)
        relief.paint(beard, 0.8 * person.hair, person.beard * (0.8 + 0.5 * grain[beard.region]))


def _nose(relief: Relief, person: SyntheticSubject, points: Array) -> None:
    tip, root = points[67], points[[37, 45]].mean(axis=0)
    nose = curve(points[37:46])
    relief.swell(Patch(nose, 3), 0.2 * person.nose_height)
    ridge = np.add([root, tip, tip, tip, root], [(-4, -16), (-11, 0), (0, 10), (11, 0), (4, -16)])
    relief.swell(Patch(ridge, 7), 0.6 * person.nose_height)
    relief.swell(Patch(oval(tip - (0, 3), 10, 12), 7), 0.4 * person.nose_height)
    relief.shade(Patch(curve(points[39:44]), 1.6, width=2), 0.3)
    relief.shade(Patch(oval(points[41], 20, 6), 4), 0.2)
    for nostril in points[46:48]:
        relief.paint(Patch(oval(nostril, 6.5, 3), 1.3), person.lips * 0.25, 0.85)


def _mouth(relief: Relief, person: SyntheticSubject, points: Array) -> None:
    over, under = points[[48, 65, 64, 63, 54]], points[[54, 62, 61, 60, 48]]
    bottom = points[[54, 55, 56, 57, 58, 59, 48]]
    relief.swell(Patch(oval(points[66], 36, 18), 10), 7)
    relief.shade(Patch(oval(points[57] + (0, 7), 20, 4), 4), 0.22)
    relief.paint(Patch(curve(points[48:55], bottom), 0.9), person.lips)
    relief.shade(Patch(curve(points[48:55], over[::-1]), 0.9), 0.14)
    relief.swell(Patch(curve(under[::-1], bottom), 3), 3)
    opening = Patch(curve(over, under))
    relief.paint(opening, person.lips * 0.25)
    if points[61, 1] - points[64, 1] > 3:
        teeth = Patch(oval(points[64] + (0, 1), 29, 8), 1.2).within(opening)
        relief.paint(teeth, (222, 212, 196))
    relief.paint(Patch(curve(over), 0.9, width=1), person.lips * 0.25, 0.8)


def _eye(relief: Relief, person: SyntheticSubject, eye: Array) -> None:
    outer, top, inner, bottom, pupil = eye
    upper, lower = parabola(outer, top, inner), parabola(outer, bottom, inner)
    opening = Patch(np.vstack([upper, lower[::-1]]))
    relief.swell(Patch(oval((top + bottom) / 2, 18, 10), 5), 4)
    relief.shade(Patch(upper - (0, 6), 1.3, width=1.5), 0.3)
    relief.shade(Patch(lower, 1, width=2), 0.28)
    relief.paint(opening, 0.25 * person.skin + (150, 156, 160))
    for radius, colour in ((9.6, 0.5 * person.iris), (8.2, person.iris), (3.8, (10, 8, 8))):
        relief.paint(Patch(oval(pupil, radius, radius)).within(opening), colour)
    relief.shade(Patch(upper, 2, width=6).within(opening), 0.5)
    relief.paint(Patch(upper - (0, 0.5), 0.7, width=2), DARK, 0.9)
    relief.paint(Patch(oval(pupil - (3, 2.5), 1, 1)), (255, 255, 255), 0.8)


def _glasses(relief: Relief, person: SyntheticSubject) -> None:
    lens = oval((0, 0), 1, 1)
    lens = np.sign(lens) * np.abs(lens) ** 0.7 * (39, person.glasses) + (51, 5)
    arm, bridge = curve([(90, -3), (person.points[14, 0] + 2, -8)]), [(0, -7), (7, -6), (13, -2)]
    for flip in SIDES:
        for line, lift in ((lens, 18), (curve(bridge), 18), (arm, np.linspace(18, 0, len(arm)))):
            patch = Patch(person.turned(line * flip, lift), width=2)
            relief.paint(patch, 0.25 * person.hair + 25, 0.9)


def _front_hair(relief: Relief, person: SyntheticSubject, noise: Array) -> None:
    cheek, line, volume = person.points[14, 0], person.hairline, person.hair_volume
    end = 55 if person.hair_end else 2
    outer = np.array([(cheek + (volume if person.hair_end else 3), end), (cheek + volume, -28)])
    temple = np.array([(cheek - 1, end), (cheek - 7, -25), (cheek - 22, 0.68 * line)])
    left, right = (
        person.turned([*temple * flip, (0.45 * flip[0] * cheek + 0.5 * person.parting, line + 7)])
        for flip in SIDES
    )
    peak = person.turned((person.parting, line - 6))
    crown = [*outer, *_crown(person, volume), *outer[::-1] * SIDES[0]]
    outline = curve(crown, [*left, peak], [peak, *right[::-1]])
    relief.shade(Patch(curve([*left[1:], peak, *right[:0:-1]]), 5, width=8), 0.25)
    hair = Patch(outline, 2.5)
    strands = _strands(hair, person, noise)
    hair.cover = np.clip(2 * hair.cover * (1 + strands) - 0.5, 0, 1)
    relief.paint(hair, person.hair)
    relief.shade(hair, strands)
    relief.drape(Patch(outline, 5), 5)


def _strands(patch: Patch, person: SyntheticSubject, noise: Array) -> Array:
    """Streaks of about ±0.5 that run from the parting, round the head, to far below it."""
    rows, columns = patch.region
    x, y = np.meshgrid(
        np.arange(columns.start, columns.stop, dtype=np.float32) - int(ORIGIN[0]),
        np.arange(rows.start, rows.stop, dtype=np.float32) - int(ORIGIN[1]),
    )
    aside, below = np.abs(x - float(person.parting)), y + 150
    meridian = np.arctan2(aside, below) + np.arctan2(aside, 330 - y)
    along = (np.sign(x - float(person.parting)) * (aside + np.abs(below))) / 45 + 20
    return 0.7 * cv2.remap(noise, 60 * meridian, along, cv2.INTER_LINEAR)
