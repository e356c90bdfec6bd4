"""Draws the README's picture: `python docs/draw_picture.py`."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from skimage.data import astronaut

import asmpipe
from asmpipe.cli.overlay import draw_shape
from asmpipe.evaluation.relight import side_light

model = asmpipe.load_model()
lit = cv2.resize(astronaut()[20:220, 125:325], (360, 360), interpolation=cv2.INTER_CUBIC)
points = model.locate(lit)[0].points
eyes = model.scheme.eye_centres(points)
panels = [lit]
for seed in (4, 2):
    panels.append(np.dstack([side_light(lit[..., c], points, eyes, seed) for c in range(3)]))
for panel in panels:
    for face in model.locate(panel):
        draw_shape(panel, face.points, model.scheme)
Image.fromarray(np.hstack(panels)).save(Path(__file__).with_name("landmarks.jpg"), quality=88)
