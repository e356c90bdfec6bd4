"""BioID, which has eye positions only."""

from asmpipe.datasets.files import Entry
from asmpipe.datasets.kinds.base import Kind


class BioId(Kind):
    name = "bioid"
    options = ("model",)
    where_to_get = "Get the images and their .eye files from bioid.com/facedb and unpack them in"
    suffixes = (".eye",)

    def only_scores(self, entry: Entry) -> bool:
        return True
