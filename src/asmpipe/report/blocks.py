"""What the page is made of."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass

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
    folded: bool = False  # on the page, until the reader opens it

    @property
    def uri(self) -> str:
        return f"data:{self.media_type};base64,{base64.b64encode(self.embedded).decode()}"

    def files(self) -> dict[str, bytes]:
        return {f"figures/{self.file}": self.content}


Block = str | Table | Picture


@dataclass(frozen=True)
class Section:
    """A text block is a paragraph. A section with nothing to show is left off the page."""

    title: str
    blocks: Sequence[Block]

    @property
    def shown(self) -> list[Block]:
        """A table with no rows for the page is still written to its files."""
        return [each for each in self.blocks if not isinstance(each, Table) or each.page_rows]
