"""A dataset's fingerprint by content, so that touching or copying its files reruns nothing."""

import hashlib
from pathlib import Path

from asmpipe.datasets.faces import stable_hash
from asmpipe.datasets.inventory import Inventory
from asmpipe.io.atomic import write_text


def content_fingerprint(inventory: Inventory) -> str:
    """The files are read only when their names, sizes or times are new."""
    known = Path(".snakemake/asmpipe/contents", inventory.fingerprint or "generated")
    if not known.exists():
        digests = [(name, _digest(path)) for name, path in inventory.files.items()]
        write_text(known, stable_hash(ascii(digests)))
    return known.read_text()


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""  # Ingest lists it among the unreadable files.
