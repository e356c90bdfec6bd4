"""What the page is made of."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from asmpipe.io.atomic import atomic
from asmpipe.report.labels import Origin
from asmpipe.report.tables import Table


@dataclass(frozen=True)
class Picture:
    file: str
    title: str
    note: str
    origin: Origin
    content: bytes  # of the file
    media_type: str
    embedded: bytes  # what the page holds, of `media_type`

    @property
    def uri(self) -> str:
        return f"data:{self.media_type};base64,{base64.b64encode(self.embedded).decode()}"

    def write(self, folder: Path) -> None:
        with atomic(folder / "figures" / self.file) as scratch:
            scratch.write_bytes(self.content)


Block = str | Table | Picture


@dataclass(frozen=True)
class Section:
    """A text block is a paragraph. A section with no blocks is left off the page."""

    title: str
    blocks: Sequence[Block]
