"""The kinds of dataset. Each module says how one kind is read and split."""

from asmpipe.datasets.files import Entry
from asmpipe.datasets.kinds.base import Kind
from asmpipe.datasets.kinds.bioid import BioId
from asmpipe.datasets.kinds.caltech import Caltech
from asmpipe.datasets.kinds.demo import Demo
from asmpipe.datasets.kinds.folder import OwnFolder
from asmpipe.datasets.kinds.ibug_300w import Ibug300W
from asmpipe.datasets.kinds.imm import Imm, ImmRandom
from asmpipe.datasets.kinds.wflw import Wflw
from asmpipe.datasets.kinds.xm2vts import Xm2vts

KINDS: dict[str, Kind] = {
    kind.name: kind()
    for kind in (Demo, Xm2vts, Imm, ImmRandom, Caltech, Ibug300W, Wflw, BioId, OwnFolder)
}


def kind_of(entry: Entry) -> Kind:
    return KINDS[entry["kind"]]
