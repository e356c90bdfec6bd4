"""The square around a face that the cascade works in, at one scale whatever the image's."""

from asmpipe.geometry.resample import middle

SPAN = 96  # pixels of the crop across a typical face
SIDE = 168
MIDDLE = middle(SIDE)
