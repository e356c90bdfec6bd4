"""Finding the image that an annotation speaks of."""

from pathlib import Path

from asmpipe.datasets.files import Folder, located
from asmpipe.errors import InputError
from asmpipe.io.formats.text import folded


class ImageIndex:
    """Letter case, the direction of slashes and a missing extension make no difference."""

    def __init__(self, folder: Folder) -> None:
        self.root = folder.path
        self.folders = {image.parent for image in folder.images}
        self.by_name: dict[str, list[Path]] = {}
        for image in folder.images:
            for name in (image.stem, image.name):
                self.by_name.setdefault(folded(name), []).append(image)

    def has_name(self, name: str) -> bool:
        return folded(name) in self.by_name

    def named_like(self, file: Path, where: str) -> Path | None:
        """For a file named after its image: the one beside it, or else in a parallel folder."""
        images = self.by_name.get(folded(file.stem), [])
        beside = [image for image in images if image.parent == file.parent]
        if beside or (file.parent in self.folders and len(images) > 1):
            return _only(beside, where)
        # Unless the name is in use beside a file of the same kind, which has the better claim.
        images = [image for image in images if not image.with_suffix(file.suffix).exists()]
        shared = [len(set(_parts(image.parent)) & set(_parts(file.parent))) for image in images]
        return _only([i for i, n in zip(images, shared, strict=True) if n == max(shared)], where)

    def named_in(self, file: Path, name: str, where: str) -> Path | None:
        """For a name in a list: relative to the list or the root, or else a path's unique end."""
        written = Path(name.replace("\\", "/"))
        images = self.by_name.get(folded(written.name), [])
        for base in (file.parent, self.root):
            exact = located(base, base / written)
            if exact in images:
                return exact
            if near := [image for image in images if _parts(image.parent) == _parts(exact.parent)]:
                return _only(near, where)
            if written.parent.parts and exact.parent in self.folders:
                return None
        wanted = _parts(written.parent)
        tails = {image: _parts(image.parent.relative_to(self.root)) for image in images}
        fitting = {i: tail for i, tail in tails.items() if _end_alike(tail, wanted)}
        longest = max((min(len(tail), len(wanted)) for tail in fitting.values()), default=0)
        return _only([i for i, tail in fitting.items() if len(tail) >= longest], where)


def _parts(path: Path) -> list[str]:
    return [folded(part) for part in path.parts]


def _end_alike(one: list[str], other: list[str]) -> bool:
    return all(a == b for a, b in zip(reversed(one), reversed(other), strict=False))


def _only(images: list[Path], where: str) -> Path | None:
    if len(images) > 1:
        raise InputError(f"{where}: this fits both {images[0]} and {images[1]}")
    return images[0] if images else None
