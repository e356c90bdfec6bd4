"""Generated faces, laid out as XM2VTS is. `asmpipe.datasets.demo` draws them."""

from asmpipe.datasets.kinds.xm2vts import Xm2vts

IMAGES_A_SUBJECT = 12
IMAGE_BYTES = 720 * 576 * 3


class Demo(Xm2vts):
    name = "demo"
    options = ("configuration", "subjects")
    where_to_get = "The workflow renders it into"
    generated = True
